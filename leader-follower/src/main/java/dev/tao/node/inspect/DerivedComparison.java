package dev.tao.node.inspect;

import dev.tao.node.derive.Inverses;
import dev.tao.protocol.async.Callback;
import dev.tao.protocol.shard.KeyedRow;
import dev.tao.protocol.shard.Row;
import dev.tao.protocol.write.DerivedRow;
import dev.tao.schema.Schema;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A row that a source derives, beside what is stored under its key.
 *
 * @param stored the row or tombstone, if there is one
 */
public record DerivedComparison(
        KeyedRow source, DerivedRow expected, @Nullable Row stored) {
    /** Derives from each source, and reads what is stored. A source is not compared with itself. */
    public static void read(
            List<KeyedRow> sources, Schema schema, ClusterReader reader, Callback<List<DerivedComparison>> done) {
        List<DerivedComparison> unread = sources.stream()
                .flatMap(source -> Inverses.of(source.key(), source.row(), schema).stream()
                        .filter(derived -> !derived.key().equals(source.key()))
                        .map(derived -> new DerivedComparison(source, derived, null)))
                .toList();
        reader.rows(
                unread.stream().map(pair -> pair.expected.key()).distinct().toList(),
                Long.MAX_VALUE,
                done.mapping(found -> unread.stream()
                        .map(pair -> new DerivedComparison(pair.source, pair.expected, found.get(pair.expected.key())))
                        .toList()));
    }

    /** Returns the row to derive from again, or empty if the two agree. */
    public Optional<KeyedRow> repairSource() {
        return Inverses.winner(source, expected.key(), stored);
    }
}
