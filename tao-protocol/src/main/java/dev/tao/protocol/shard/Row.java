package dev.tao.protocol.shard;

import dev.tao.schema.bytes.Blob;
import dev.tao.schema.bytes.ByteReader;
import dev.tao.schema.bytes.ByteWriter;
import dev.tao.schema.bytes.MalformedException;
import java.util.Comparator;

/**
 * The state of an object or of one direction of an edge, or the tombstone that its deletion left. An edge and its
 * inverse hold equal rows.
 *
 * @param imported whether an import wrote it and no ordinary write has since
 * @param time an edge's sort key; 0 for objects and tombstones, but 1 for the tombstone of an expired row
 * @param version the stamp of the write, on the shard where it was made
 * @param origin that shard
 */
public record Row(boolean deleted, boolean imported, long time, long version, int origin, Blob data) {
    private static final long EXPIRED = 1;

    private static final Comparator<Row> RANK = Comparator.comparing((Row row) -> !row.imported)
            .thenComparing(Row::compareImportTimes)
            .thenComparingLong(Row::version)
            .thenComparingInt(Row::origin)
            // Content matters only after lost history, when two writes can get the same version.
            .thenComparing(Row::deleted)
            .thenComparingLong(Row::time)
            .thenComparing(Row::data);

    /** A delete that leaves no tombstone, and removes any that the key had. No write has version 0. */
    public static final Row ABSENT = tombstone(0, 0);

    public static Row tombstone(long version, int origin) {
        return new Row(true, false, 0, version, origin, Blob.EMPTY);
    }

    /** Returns the tombstone that ranks just above this row, and so below any later write of its key. */
    public Row expired() {
        return new Row(true, imported, EXPIRED, version, origin, Blob.EMPTY);
    }

    /** Whether it is the tombstone of an expired row, which is reclaimed wherever it is stored. */
    public boolean isExpired() {
        return deleted && time == EXPIRED;
    }

    public boolean isAbsent() {
        return deleted && version == 0;
    }

    /** Whether an import of a row with this time must leave this one as it is. An expired import has no time left to compare. */
    public boolean supersedesImportAt(long importedTime) {
        return !imported || (!deleted && time > importedTime);
    }

    /** Returns the row as a transaction's decision stamps it. */
    public Row withVersion(long newVersion, int newOrigin) {
        return new Row(deleted, imported, time, newVersion, newOrigin, data);
    }

    /** An imported row's tombstone, which only its expiry leaves, has no time to compare. */
    private static int compareImportTimes(Row one, Row other) {
        return one.imported && !one.deleted && !other.deleted ? Long.compare(one.time, other.time) : 0;
    }

    /**
     * Whether this row wins when writes race. The order is total, so both ends of an edge pick the same winner.
     * The exception is an expired import, which has lost its time. For those the two ends tell each other what won.
     */
    public boolean outranks(Row other) {
        return RANK.compare(this, other) > 0;
    }

    public Row withData(Blob newData) {
        return new Row(deleted, imported, time, version, origin, newData);
    }

    public void write(ByteWriter out) {
        out.u8((deleted ? 1 : 0) | (imported ? 2 : 0))
                .signed(time)
                .varint(version)
                .varint(origin)
                .blob(data);
    }

    public static Row read(ByteReader in) {
        int flags = in.u8();
        if (flags > 3) {
            throw new MalformedException("no row has the flags " + flags);
        }
        return new Row((flags & 1) != 0, (flags & 2) != 0, in.signed(), in.natural(), in.small(), in.blob());
    }
}
