package dev.tao.cli.mirror;

import static java.util.Objects.requireNonNull;

import dev.tao.protocol.index.Claims;
import dev.tao.protocol.shard.EdgeKey;
import dev.tao.protocol.shard.Key;
import dev.tao.protocol.shard.Row;
import dev.tao.schema.Field;
import dev.tao.schema.FieldCodec;
import dev.tao.schema.Schema;
import dev.tao.schema.Type;
import dev.tao.schema.UniqueIndex;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Compares some rows of a table with the stored ones, and checks that each of their unique values finds them. It shows no value. */
record RowComparison(Destination destination, Schema schema, Type type) {
    /** Takes a row that does not match. {@code evidence} changes if the table's row or the stored one does. */
    interface Listener {
        void onMismatch(Key key, String description, List<Object> evidence);
    }

    private record Claim(Key object, UniqueIndex index, EdgeKey key) {}

    /** A row that the table lacks is {@link Row#ABSENT}. */
    void compare(Map<Key, Row> wanted, Listener listener) {
        List<Claim> claims = new ArrayList<>();
        destination.lookUp(List.copyOf(wanted.keySet()), (key, stored) -> {
            Row row = requireNonNull(wanted.get(key));
            String difference = differenceOf(row, stored);
            if (difference != null) {
                listener.onMismatch(key, difference, List.of(row.hashCode(), stored == null ? 0 : stored.version()));
            } else if (!row.deleted()) {
                schema.indexes().uniqueKeysOf(type.number()).stream()
                        .filter(index -> !schema.filling().contains(index.number()))
                        .forEach(index -> Stream.ofNullable(Claims.keyIn(index, row.data()))
                                .forEach(claim -> claims.add(new Claim(key, index, claim))));
            }
        });
        compareClaims(claims, listener);
    }

    private @Nullable String differenceOf(Row wanted, @Nullable Row stored) {
        if (wanted.deleted() || stored == null) {
            return wanted.deleted() == (stored == null)
                    ? null
                    : stored == null ? "is missing from tao" : "is in tao, but not in its table";
        }
        if (wanted.time() == stored.time() && wanted.data().equals(stored.data())) {
            return null;
        }
        // A stored row may still hold a field that has been retired.
        List<String> names = Stream.concat(
                        wanted.time() == stored.time() ? Stream.empty() : Stream.of("its time"),
                        type.fields().stream()
                                .filter(field -> !Objects.deepEquals(
                                        FieldCodec.valueOf(field, wanted.data()),
                                        FieldCodec.valueOf(field, stored.data())))
                                .map(Field::name))
                .toList();
        return names.isEmpty() ? null : "differs in " + String.join(", ", names);
    }

    private void compareClaims(List<Claim> claims, Listener listener) {
        Map<Key, Row> held = new HashMap<>();
        destination.lookUp(
                claims.stream().<Key>map(Claim::key).distinct().toList(),
                (key, row) -> Optional.ofNullable(row).ifPresent(found -> held.put(key, found)));
        for (Claim claim : claims) {
            Row holder = held.get(claim.key());
            String field = claim.index().field().name();
            if (holder == null) {
                listener.onMismatch(
                        claim.object(), "is not found by its " + field + "; tao check --repair mends that", List.of());
            } else if (holder.time() != claim.object().id()) {
                listener.onMismatch(
                        claim.object(),
                        "has a duplicate " + field + ": a look-up finds " + type.name() + " " + holder.time(),
                        List.of(holder.version()));
            }
        }
    }
}
