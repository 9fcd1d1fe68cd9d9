package dev.tao.node.derive;

import dev.tao.protocol.shard.Row;
import dev.tao.protocol.write.DerivedRow;
import dev.tao.schema.Schema;
import org.jspecify.annotations.Nullable;

/** The claims of mirrored objects, which arrive as derived rows: late, twice or out of order. The last holder wins. */
public final class MirroredClaims {
    private MirroredClaims() {}

    /**
     * Returns what to store when a claim arrives, or null to store nothing. Giving a value up leaves a tombstone that ranks
     * just above the claim that it ends. So it stops a late copy of that claim, but not the next holder's.
     *
     * @param stored the claim's row or tombstone, if there is one
     */
    public static @Nullable Row after(DerivedRow arrival, @Nullable Row stored, Schema schema) {
        Row row = arrival.row();
        // A cut-over drains the outboxes first, so this is a late copy, and transactions now keep the claims.
        if (!schema.tables().feed(arrival.key().type())) {
            return null;
        }
        if (!row.deleted()) {
            return stored == null || row.outranks(stored) ? row : null;
        }
        boolean isHeldByIt = stored != null && !stored.deleted() && stored.time() == row.time();
        return stored != null && isHeldByIt && stored.version() < row.version() ? stored.expired() : null;
    }
}
