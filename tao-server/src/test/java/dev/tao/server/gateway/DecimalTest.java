package dev.tao.server.gateway;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tao.schema.bytes.ByteWriter;
import java.util.Random;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class DecimalTest {
    @Test
    void writesWhatLongDoes() {
        var random = new Random(1);
        LongStream powers = LongStream.iterate(1, power -> 10 * power)
                .limit(19)
                .flatMap(power -> LongStream.of(power - 1, power, power + 1));
        LongStream others = LongStream.generate(() -> random.nextLong() >> random.nextInt(Long.SIZE))
                .limit(200_000);

        Stream.of(powers, others, LongStream.of(Long.MIN_VALUE, Long.MAX_VALUE))
                .flatMapToLong(values -> values)
                .forEach(value -> {
                    var out = new ByteWriter(1).u8(':');
                    Decimal.write(value, out);
                    assertThat(new String(out.toArray(), UTF_8)).isEqualTo(":" + value);
                });
    }
}
