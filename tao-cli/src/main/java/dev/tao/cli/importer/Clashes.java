package dev.tao.cli.importer;

import dev.tao.cli.bulk.StoredRows;
import dev.tao.protocol.index.Claims;
import dev.tao.protocol.shard.EdgeKey;
import dev.tao.protocol.shard.Key;
import dev.tao.schema.Field;
import dev.tao.schema.FieldCodec;
import dev.tao.schema.Type;
import dev.tao.schema.UniqueIndex;
import dev.tao.schema.bytes.Blob;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds which of some rows want a unique value that another object holds. It looks their claims up when it is first asked. */
final class Clashes {
    private final StoredRows stored;
    private final Type type;
    private final List<UniqueIndex> keys;
    private final List<Blob> rows;
    private @Nullable Map<Key, Long> holders;

    /** {@code rows} has the fields of every row that will be asked about. */
    Clashes(StoredRows stored, ImportTarget target, List<Blob> rows) {
        this.stored = stored;
        this.type = target.type();
        this.rows = rows;
        // A key that is still being filled cannot be read.
        this.keys = target.uniqueKeys().stream()
                .filter(key -> !target.schema().filling().contains(key.number()))
                .toList();
    }

    /** Returns the fault of a row that clashes. */
    static String describe(Type type, long id, Field field, Blob data, String holder) {
        return "%s %d cannot have the %s %s, which %s has"
                .formatted(
                        type.name(), id, field.name(), DifferenceReport.show(FieldCodec.valueOf(field, data)), holder);
    }

    /** Returns the fault, if an object cannot have these fields. */
    Optional<String> find(long id, Blob data) {
        for (UniqueIndex key : keys) {
            EdgeKey claim = Claims.keyIn(key, data);
            Long holder = claim == null ? null : holders().get(claim);
            if (holder != null && holder != id) {
                return Optional.of(describe(type, id, key.field(), data, type.name() + " " + holder));
            }
        }
        return Optional.empty();
    }

    private Map<Key, Long> holders() {
        if (holders == null) {
            Map<Key, Long> found = new HashMap<>();
            for (UniqueIndex key : keys) {
                List<Key> claims = rows.stream()
                        .<Key>flatMap(data -> Stream.ofNullable(Claims.keyIn(key, data)))
                        .toList();
                stored.lookUp(claims, claim -> claim, (claim, row) -> {
                    if (row != null && !row.deleted()) {
                        found.put(claim, row.time());
                    }
                });
            }
            holders = found;
        }
        return holders;
    }
}
