package dev.tao.node.commit;

import dev.tao.protocol.shard.Key;
import dev.tao.protocol.shard.KeyedRow;
import dev.tao.protocol.write.Write;
import dev.tao.schema.Schema;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** The rows that a write can touch, known before it is decided. */
public final class WriteSet {
    private WriteSet() {}

    /** The rows on the write's own shard that it names. */
    public static List<Key> named(Write write) {
        if (write instanceof Write.Allocate || write instanceof Write.Recount || write instanceof Write.Gate) {
            return List.of();
        }
        if (write instanceof Write.Transaction transaction) {
            return transaction.steps().stream()
                    .flatMap(step -> named(step).stream())
                    .distinct()
                    .toList();
        }
        if (write instanceof Write.Deliver deliver) {
            return deliver.halves().stream().map(KeyedRow::key).toList();
        }
        return write instanceof Write.ChangeType change
                ? Stream.of(change.key(), change.target()).distinct().toList()
                : List.of(write.key());
    }

    /** The inverses of those rows, each on the shard of its {@code id2}. */
    public static List<Key> inverses(Write write, Schema schema) {
        if (write instanceof Write.Deliver) {
            return List.of();
        }
        List<Key> inverses = new ArrayList<>(2);
        for (Key key : named(write)) {
            Key inverse = key.inverse(schema);
            if (inverse != null) {
                inverses.add(inverse);
            }
        }
        return inverses;
    }

    /** All whose locks the write may take: those rows, their inverses, and the counts of their lists. */
    static Stream<Key> locked(Write write, Schema schema) {
        return Stream.concat(named(write).stream(), inverses(write, schema).stream())
                .flatMap(key -> key.isEdge() ? Stream.of(key, key.list()) : Stream.of(key));
    }
}
