package dev.tao.cli.bulk;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tao.protocol.shard.EdgeKey;
import dev.tao.protocol.shard.Key;
import dev.tao.protocol.shard.KeyedRow;
import dev.tao.protocol.shard.Row;
import dev.tao.schema.bytes.Blob;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.function.ToIntFunction;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class TempRowTableTest {
    @Test
    void sortsByShardAndKeyAndKeepsTheOrderOfRepeatsThoughTheRowsOutgrowMemory() {
        var random = new Random(5);
        Blob large = Blob.wrap(new byte[16_000]);
        List<KeyedRow> rows = LongStream.range(0, 5_000)
                .mapToObj(i -> new KeyedRow(
                        new EdgeKey(Long.MAX_VALUE - random.nextInt(30), 1, random.nextInt(30)),
                        new Row(false, false, -i, i, 0, random.nextBoolean() ? large : Blob.EMPTY)))
                .toList();
        ToIntFunction<Key> shardOf = key -> (int) (key.id() % 7);

        List<KeyedRow> sorted = new ArrayList<>();
        try (var table = new TempRowTable(shardOf)) {
            rows.forEach(table::add);
            for (RowStream stream = table.sorted(); stream.hasNext(); ) {
                sorted.add(stream.next());
            }
        }

        Comparator<Key> order = Comparator.comparingInt(shardOf).thenComparing(Comparator.naturalOrder());
        assertThat(sorted)
                .isEqualTo(rows.stream()
                        .sorted(Comparator.comparing(KeyedRow::key, order))
                        .toList());
    }
}
