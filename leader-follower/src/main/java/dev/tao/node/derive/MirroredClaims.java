package dev.tao.node.derive;

import dev.tao.protocol.index.Claims;
import dev.tao.protocol.shard.Row;
import dev.tao.protocol.write.DerivedRow;
import dev.tao.schema.Schema;
import dev.tao.schema.bytes.Blob;
import dev.tao.schema.bytes.ByteReader;
import dev.tao.schema.bytes.ByteWriter;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The claims of mirrored objects, which arrive as derived rows: late, twice or out of order. The last holder wins. A table may
 * let two rows have one value, so a claim's fields remember its other holders, and it passes to one when the last gives it up.
 */
public final class MirroredClaims {
    private static final int HOLDERS_MAX = 16;

    /** An object that took the value at a version. One that has given it up is kept, to stop a late copy of its claim. */
    record Holder(long id, long version, boolean holds) {}

    /** A claim's fields. A holder that they do not name is late if its version is at most {@code takenUpTo}. */
    record Holders(long takenUpTo, List<Holder> known) {
        static Holders decode(Blob data) {
            var in = new ByteReader(data);
            return new Holders(in.natural(), in.list(from -> new Holder(from.natural(), from.natural(), from.bool())));
        }

        Blob encode() {
            return ByteWriter.encode(out -> out.varint(takenUpTo)
                    .list(
                            known,
                            (holder, to) -> to.varint(holder.id())
                                    .varint(holder.version())
                                    .bool(holder.holds())));
        }
    }

    private static final Comparator<Holder> LAST_FIRST = Comparator.comparing(Holder::holds)
            .thenComparingLong(Holder::version)
            .thenComparingLong(Holder::id)
            .reversed();

    private MirroredClaims() {}

    /**
     * Returns what to store when a claim arrives, or null to store nothing. A value that nobody holds leaves a tombstone at the version
     * of its last claim. So that stops a late copy of any, but not the next holder's.
     *
     * @param stored the claim's row or tombstone, if there is one
     */
    public static @Nullable Row after(DerivedRow arrival, @Nullable Row stored, Schema schema) {
        // A cut-over drains the outboxes first, so this is a late copy, and transactions now keep the claims.
        if (!schema.tables().feed(arrival.key().type())) {
            return null;
        }
        Row row = arrival.row();
        long takenUpTo = 0;
        Map<Long, Holder> holders = new HashMap<>();
        if (stored != null && stored.deleted()) {
            takenUpTo = stored.version();
        } else if (stored != null && stored.data().size() == 0) {
            holders.put(stored.time(), new Holder(stored.time(), stored.version(), true));
        } else if (stored != null) {
            Holders before = Holders.decode(stored.data());
            takenUpTo = before.takenUpTo();
            before.known().forEach(holder -> holders.put(holder.id(), holder));
        }
        Holder known = holders.get(row.time());
        if (row.version() <= (known == null ? takenUpTo : known.version())) {
            return null;
        }
        if (!row.deleted()) {
            holders.put(row.time(), new Holder(row.time(), row.version(), true));
        } else if (known != null && known.holds()) {
            holders.put(row.time(), new Holder(row.time(), known.version(), false));
        } else {
            return null;
        }
        return rowOf(holders.values().stream().sorted(LAST_FIRST).toList(), takenUpTo, row.origin());
    }

    private static Row rowOf(List<Holder> holders, long takenUpTo, int origin) {
        long version = holders.stream().mapToLong(Holder::version).max().orElseThrow();
        Holder last = holders.get(0);
        Row claim = Claims.rowOf(last.id(), version, origin);
        if (!last.holds()) {
            return claim.expired();
        }
        long forgottenUpTo = holders.stream()
                .skip(HOLDERS_MAX)
                .filter(holder -> !holder.holds())
                .mapToLong(Holder::version)
                .reduce(takenUpTo, Math::max);
        return holders.size() == 1 && takenUpTo == 0
                ? claim
                : claim.withData(new Holders(forgottenUpTo, holders.subList(0, Math.min(HOLDERS_MAX, holders.size())))
                        .encode());
    }
}
