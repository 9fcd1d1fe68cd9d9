package dev.tao.node.inspect;

import dev.tao.protocol.shard.Key;
import dev.tao.protocol.shard.KeyedRow;
import dev.tao.protocol.shard.Row;
import dev.tao.protocol.write.Write;
import dev.tao.protocol.write.WriteRequest;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A derived row that is not what its source says. Two are equal only if nothing that they were found from has changed in between.
 *
 * @param scanned the row whose comparison found it
 * @param rows those that are wrong or missing
 * @param versions of the other rows that were compared, with 0 for one that is absent
 * @param description a sentence, which has no field's value
 * @param repairs to be made in order; none if only the application can say which row is right
 */
public record Discrepancy(
        KeyedRow scanned, List<Key> rows, List<Long> versions, String description, List<WriteRequest> repairs) {
    static Discrepancy of(KeyedRow scanned, Key wrong, @Nullable Row other, String description, Write repair) {
        return new Discrepancy(
                scanned,
                List.of(wrong),
                List.of(versionOf(other)),
                description,
                List.of(new WriteRequest(null, repair)));
    }

    static long versionOf(@Nullable Row row) {
        return row == null ? 0 : row.version();
    }
}
