package dev.tao.node.inspect;

import dev.tao.protocol.async.Callback;
import dev.tao.protocol.index.DueTimes;
import dev.tao.protocol.shard.EdgeKey;
import dev.tao.protocol.shard.Key;
import dev.tao.protocol.shard.KeyedRow;
import dev.tao.protocol.shard.Row;
import dev.tao.protocol.write.IndexRepair;
import dev.tao.schema.ExpiryIndex;
import dev.tao.schema.Type;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Compares the rows of types that expire with their due times. */
public record DueTimeAudit(AuditReader reader) implements Audit {
    /** A row and the entry that should list it. One of the two was scanned. */
    private record Pair(ExpiryIndex index, Key row, EdgeKey entry, KeyedRow scanned) {
        Key other() {
            return scanned.key().equals(row) ? entry : row;
        }
    }

    @Override
    public List<Type> types() {
        return reader.typesOf(reader.indexes(ExpiryIndex.class));
    }

    @Override
    public void compare(List<KeyedRow> scanned, Callback<List<Discrepancy>> done) {
        List<Pair> pairs = new ArrayList<>();
        for (ExpiryIndex index : reader.indexes(ExpiryIndex.class)) {
            for (KeyedRow row : scanned) {
                if (row.key().type() == index.number()) {
                    DueTimes.listedIn(row.row())
                            .keySet()
                            .forEach(key -> pairs.add(new Pair(index, key, (EdgeKey) row.key(), row)));
                } else if (row.key().type() == index.source().number()
                        && index.dueIn(row.row().data()).isPresent()) {
                    pairs.add(new Pair(index, row.key(), DueTimes.keyOf(index, row.key(), reader.cluster()), row));
                }
            }
        }
        reader.rows(pairs.stream().map(Pair::other), done, stored -> {
            List<Discrepancy> found = new ArrayList<>();
            for (Pair pair : pairs) {
                Row other = AuditReader.live(stored, pair.other());
                faultOf(pair, other)
                        .ifPresent(fault -> found.add(Discrepancy.of(
                                pair.scanned(),
                                pair.row(),
                                other,
                                pair.row().describe(reader.schema()) + " " + fault,
                                new IndexRepair.DueTime(pair.row(), pair.index().number()))));
            }
            done.succeed(found);
        });
    }

    /** A wrong time is found from its row. */
    private static Optional<String> faultOf(Pair pair, @Nullable Row other) {
        if (pair.other().equals(pair.row())) {
            return other == null
                    ? Optional.of("is due to expire, but does not exist")
                    : pair.index().dueIn(other.data()).isEmpty()
                            ? Optional.of("is due to expire, but has no time")
                            : Optional.empty();
        }
        Map<Key, Long> times = DueTimes.listedIn(other);
        Long listed = times.get(pair.row());
        if (other == null || listed == null) {
            return Optional.of("has a time, but is not due to expire");
        }
        return listed == pair.index().dueIn(pair.scanned().row().data()).orElseThrow()
                        && other.time() == Collections.min(times.values())
                ? Optional.empty()
                : Optional.of("is due to expire at another time than its own");
    }
}
