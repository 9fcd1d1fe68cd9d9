package dev.tao.server.gateway;

import static org.assertj.core.api.Assertions.assertThat;

import io.vertx.core.buffer.Buffer;
import io.vertx.core.internal.buffer.BufferInternal;
import java.util.StringJoiner;
import org.junit.jupiter.api.Test;

class JsonOutTest {
    @Test
    void theResultsThatABatchHoldsBackNeedNoLargeArray() {
        var out = new JsonOut();
        var expected = new StringJoiner(",", "[", "");
        out.write(to -> to.json().writeStartArray());
        for (int i = 0; i < 30; i++) {
            String result = Integer.toString(i % 10).repeat(100_000);
            out.write(to -> to.json().writeString(result));
            expected.add('"' + result + '"');
        }
        assertThat(out.size()).isEqualTo(expected.length());

        Buffer held = out.take();
        assertThat(held.toString()).isEqualTo(expected.toString());
        assertThat(((BufferInternal) held).getByteBuf().nioBuffers()).allMatch(piece -> piece.capacity() < 1 << 20);

        out.write(to -> to.json().writeEndArray());
        assertThat(out.finish().toString()).isEqualTo("]\n");
    }
}
