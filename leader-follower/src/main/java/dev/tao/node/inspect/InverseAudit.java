package dev.tao.node.inspect;

import dev.tao.node.derive.Inverses;
import dev.tao.protocol.async.Callback;
import dev.tao.protocol.shard.EdgeKey;
import dev.tao.protocol.shard.Key;
import dev.tao.protocol.shard.KeyedRow;
import dev.tao.protocol.shard.Row;
import dev.tao.protocol.write.Write;
import dev.tao.schema.ExpiryIndex;
import dev.tao.schema.Schema;
import dev.tao.schema.Type;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Compares edges, or their tombstones, with their inverses. The half of higher rank is sent again, so an edge survives if either half did.
 *
 * @param horizon later writes are left to their outboxes, which deliver a transaction whole
 * @param expiredByMs a half that is due by this time may have outlived the other and its tombstone, and is about to go too
 */
public record InverseAudit(AuditReader reader, long horizon, LongSupplier expiredByMs) implements Audit {
    @Override
    public List<Type> types() {
        Schema schema = reader.schema();
        return schema.twoWayTypes().stream()
                .filter(type -> reader.covers(schema.assocType(type).inverse()))
                .map(schema::type)
                .toList();
    }

    @Override
    public void compare(List<KeyedRow> scanned, Callback<List<Discrepancy>> done) {
        Schema schema = reader.schema();
        Map<KeyedRow, EdgeKey> inverses = new LinkedHashMap<>();
        for (KeyedRow half : scanned) {
            EdgeKey inverse = half.key().inverse(schema);
            if (inverse != null && reader.covers(inverse.type())) {
                inverses.put(half, inverse);
            }
        }
        reader.rows(inverses.values().stream(), done, stored -> {
            List<Discrepancy> found = new ArrayList<>();
            inverses.forEach((half, inverse) ->
                    compare(half, inverse, stored.get(inverse)).ifPresent(found::add));
            done.succeed(found);
        });
    }

    /** An inverse waits on the shard of the other half, whichever shard gave the write its version. */
    @Override
    public void findInTransit(Set<Key> rows, Callback<Set<Key>> done) {
        reader.inOutboxes(rows.stream().mapToLong(row -> ((EdgeKey) row).id2()), rows, done);
    }

    /** If the other half wins and is live, the scan of its own shard finds that. */
    private Optional<Discrepancy> compare(KeyedRow half, EdgeKey inverse, @Nullable Row stored) {
        return Inverses.winner(half, inverse, stored)
                .filter(winner -> winner.key().equals(half.key())
                        || (winner.row().deleted() && !half.row().deleted()))
                .filter(winner -> winner.row().version() <= horizon && !isLeftByExpiry(half, stored))
                .map(winner -> Discrepancy.of(
                        half,
                        winner.key().equals(inverse) ? half.key() : inverse,
                        stored,
                        describe(half, inverse, stored),
                        new Write.Resend(winner.key())));
    }

    /** Each half expires by itself, and each tombstone is reclaimed by itself. */
    private boolean isLeftByExpiry(KeyedRow half, @Nullable Row stored) {
        ExpiryIndex expiry = reader.schema().indexes().expiryOf(half.key().type());
        if (expiry == null) {
            // A mirror's deletes leave the same kind of tombstone.
            return half.row().isExpired() && stored == null;
        }
        if (half.row().deleted()) {
            return stored == null || stored.deleted() || half.row().equals(stored.expired());
        }
        return stored == null
                ? expiry.dueIn(half.row().data()).stream().anyMatch(dueMs -> dueMs <= expiredByMs.getAsLong())
                : stored.equals(half.row().expired());
    }

    private String describe(KeyedRow half, EdgeKey inverse, @Nullable Row stored) {
        return "%s %s, but its inverse %s %s"
                .formatted(
                        half.key().describe(reader.schema()),
                        half.row().deleted() ? "is deleted" : "exists",
                        inverse.describe(reader.schema()),
                        stored == null ? "is missing" : stored.deleted() ? "is deleted" : "differs");
    }
}
