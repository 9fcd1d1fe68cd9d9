package dev.tao.cli.bulk;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tao.protocol.shard.Key;
import dev.tao.protocol.shard.KeyedRow;
import dev.tao.protocol.shard.Row;
import dev.tao.schema.bytes.Blob;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.stream.LongStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RowSorterTest {
    @ParameterizedTest
    @ValueSource(longs = {500, 20_000, Long.MAX_VALUE})
    void sortsByKeyAndKeepsTheOrderOfRepeatsHoweverLittleFitsInMemory(long heldBytes) {
        var random = new Random(5);
        List<KeyedRow> rows = LongStream.range(0, 5_001)
                .mapToObj(i -> new KeyedRow(
                        new Key(random.nextInt(30), 1, random.nextInt(30)),
                        new Row(false, false, -i, i, 0, Blob.wrap(new byte[random.nextInt(9)]))))
                .toList();

        List<KeyedRow> sorted = new ArrayList<>();
        try (var sorter = new RowSorter(Comparator.naturalOrder(), heldBytes)) {
            rows.forEach(sorter::add);
            for (RowStream stream = sorter.sorted(); stream.hasNext(); ) {
                sorted.add(stream.next());
            }
        }

        assertThat(sorted)
                .isEqualTo(rows.stream()
                        .sorted(Comparator.comparing(KeyedRow::key))
                        .toList());
    }
}
