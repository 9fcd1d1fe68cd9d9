package dev.tao.protocol.shard;

import dev.tao.schema.bytes.ByteReader;
import dev.tao.schema.bytes.ByteWriter;

/**
 * What every commit to a shard must respect. It is kept in the shard's own row, and so is read with the lock at no cost.
 * Each part only ever grows, so a repeated or late change to it is harmless.
 *
 * @param schemaVersion the newest schema that the shard was written under; a leader with an older one may not write
 * @param importingUntil the database's clock up to which an import counts as running
 * @param purgeBegun the horizon of the latest purge of tombstones
 * @param deliveredUpTo inverses sent up to this stamp have all arrived, and the tombstones that would stop a copy may be gone
 * @param purgeEnded the horizon of the latest purge that is over on every shard
 * @param hasErasures whether it is worth looking for their markers
 */
public record Gates(
        int schemaVersion,
        long importingUntil,
        long purgeBegun,
        long deliveredUpTo,
        long purgeEnded,
        boolean hasErasures) {
    public static final Gates NONE = new Gates(0, 0, 0, 0, 0, false);
    public static final Gates ERASURES = new Gates(0, 0, 0, 0, 0, true);

    public static Gates schema(int version) {
        return new Gates(version, 0, 0, 0, 0, false);
    }

    public static Gates importing(long untilMicros) {
        return new Gates(0, untilMicros, 0, 0, 0, false);
    }

    public static Gates purge(long begun, long upTo, long ended) {
        return new Gates(0, 0, begun, upTo, ended, false);
    }

    public boolean isPurging() {
        return purgeBegun > purgeEnded;
    }

    public Gates and(Gates other) {
        return new Gates(
                Math.max(schemaVersion, other.schemaVersion),
                Math.max(importingUntil, other.importingUntil),
                Math.max(purgeBegun, other.purgeBegun),
                Math.max(deliveredUpTo, other.deliveredUpTo),
                Math.max(purgeEnded, other.purgeEnded),
                hasErasures || other.hasErasures);
    }

    public void write(ByteWriter out) {
        out.varint(schemaVersion)
                .varint(importingUntil)
                .varint(purgeBegun)
                .varint(deliveredUpTo)
                .varint(purgeEnded)
                .bool(hasErasures);
    }

    public static Gates read(ByteReader in) {
        return new Gates(in.small(), in.natural(), in.natural(), in.natural(), in.natural(), in.bool());
    }
}
