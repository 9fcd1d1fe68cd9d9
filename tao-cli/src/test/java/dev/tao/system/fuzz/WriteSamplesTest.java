package dev.tao.system.fuzz;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tao.protocol.write.Write;
import dev.tao.schema.bytes.ByteReader;
import dev.tao.schema.bytes.ByteWriter;
import dev.tao.schema.bytes.MalformedException;
import org.junit.jupiter.api.Test;

class WriteSamplesTest {
    @Test
    void everyKindOfWriteReadsBackWholeAndAnyPartOfItIsRefused() {
        assertThat(Samples.writes()).extracting(Write::kind).contains(Write.Kind.values());
        for (Write write : Samples.writes()) {
            byte[] bytes = ByteWriter.encode(write::write).array();
            var in = new ByteReader(bytes);
            assertThat(Write.read(in)).isEqualTo(write);
            assertThat(in.hasMore()).isFalse();
            for (int length = 0; length < bytes.length; length++) {
                var cut = new ByteReader(bytes, 0, length);
                assertThatThrownBy(() -> Write.read(cut)).isInstanceOf(MalformedException.class);
            }
        }
    }
}
