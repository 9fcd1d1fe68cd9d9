package dev.tao.protocol.shard;

import dev.tao.schema.bytes.ByteReader;
import dev.tao.schema.bytes.ByteWriter;
import dev.tao.schema.bytes.TaggedReader;
import dev.tao.schema.bytes.TaggedWriter;
import dev.tao.schema.bytes.UnknownFields;
import java.util.Map;
import java.util.TreeMap;

/**
 * The conditions that every commit to a shard must respect. They are stored in the shard's row, so they are read with its
 * lock at no extra cost. Each is a number that only grows, so a repeated or late change is harmless.
 *
 * @param schemaVersion the newest schema that the shard was written under; a leader with an older one may not write
 * @param importingUntil the time, by the database's clock, until which an import counts as running
 * @param purgeBegun the horizon of the latest purge of tombstones
 * @param deliveredUpTo every inverse sent up to this stamp has arrived, so another copy of one is dropped
 * @param purgeEnded the horizon of the latest purge that has ended on every shard
 * @param hasErasures whether the shard may hold markers of erasures
 * @param retriedUpTo the highest {@code seenStamp} of a write that was first applied by its retry, and whose first
 *     attempt may therefore still arrive
 * @param hasIntents whether a transaction has ever been prepared on the shard, so that its commits must look for intents
 * @param mirrorGeneration that of the newest mirror to write to the shard; an older one may not
 * @param mirrorFloor the highest floor of a mirror's write; one with a lower floor is a late copy
 * @param unknown the gates of a later release. They are kept, and a leader does not write past one that is required.
 */
public record Gates(
        int schemaVersion,
        long importingUntil,
        long purgeBegun,
        long deliveredUpTo,
        long purgeEnded,
        boolean hasErasures,
        long retriedUpTo,
        boolean hasIntents,
        long mirrorGeneration,
        long mirrorFloor,
        UnknownFields unknown) {
    private static final int SCHEMA_VERSION = 1;
    private static final int IMPORTING_UNTIL = 2;
    private static final int PURGE_BEGUN = 3;
    private static final int DELIVERED_UP_TO = 4;
    private static final int PURGE_ENDED = 5;
    private static final int HAS_ERASURES = 6;
    private static final int RETRIED_UP_TO = 7;
    private static final int HAS_INTENTS = 8;
    private static final int MIRROR_GENERATION = 9;
    private static final int MIRROR_FLOOR = 10;
    private static final int LAST_TAG = MIRROR_FLOOR;

    public static final Gates NONE = new Gates(0, 0, 0, 0, 0, false, 0, false, 0, 0, UnknownFields.NONE);
    public static final Gates ERASURES = new Gates(0, 0, 0, 0, 0, true, 0, false, 0, 0, UnknownFields.NONE);

    public static final Gates INTENTS = new Gates(0, 0, 0, 0, 0, false, 0, true, 0, 0, UnknownFields.NONE);

    public static Gates schema(int version) {
        return new Gates(version, 0, 0, 0, 0, false, 0, false, 0, 0, UnknownFields.NONE);
    }

    public static Gates importing(long untilMicros) {
        return new Gates(0, untilMicros, 0, 0, 0, false, 0, false, 0, 0, UnknownFields.NONE);
    }

    public static Gates purge(long begun, long upTo, long ended) {
        return new Gates(0, 0, begun, upTo, ended, false, 0, false, 0, 0, UnknownFields.NONE);
    }

    public static Gates retried(long seenStamp) {
        return new Gates(0, 0, 0, 0, 0, false, seenStamp, false, 0, 0, UnknownFields.NONE);
    }

    public static Gates mirror(long generation, long floor) {
        return new Gates(0, 0, 0, 0, 0, false, 0, false, generation, floor, UnknownFields.NONE);
    }

    public boolean isPurging() {
        return purgeBegun > purgeEnded;
    }

    /** Returns the greater value of each gate. */
    public Gates and(Gates other) {
        return new Gates(
                Math.max(schemaVersion, other.schemaVersion),
                Math.max(importingUntil, other.importingUntil),
                Math.max(purgeBegun, other.purgeBegun),
                Math.max(deliveredUpTo, other.deliveredUpTo),
                Math.max(purgeEnded, other.purgeEnded),
                hasErasures || other.hasErasures,
                Math.max(retriedUpTo, other.retriedUpTo),
                hasIntents || other.hasIntents,
                Math.max(mirrorGeneration, other.mirrorGeneration),
                Math.max(mirrorFloor, other.mirrorFloor),
                greaterOfEach(unknown, other.unknown));
    }

    public void write(ByteWriter out) {
        new TaggedWriter(out)
                .varint(SCHEMA_VERSION, schemaVersion)
                .varint(IMPORTING_UNTIL, importingUntil)
                .varint(PURGE_BEGUN, purgeBegun)
                .varint(DELIVERED_UP_TO, deliveredUpTo)
                .varint(PURGE_ENDED, purgeEnded)
                .bool(HAS_ERASURES, hasErasures)
                .varint(RETRIED_UP_TO, retriedUpTo)
                .bool(HAS_INTENTS, hasIntents)
                .varint(MIRROR_GENERATION, mirrorGeneration)
                .varint(MIRROR_FLOOR, mirrorFloor)
                .unknown(unknown)
                .end();
    }

    public static Gates read(ByteReader in) {
        var tags = new TaggedReader(in, LAST_TAG);
        return new Gates(
                tags.small(SCHEMA_VERSION),
                tags.natural(IMPORTING_UNTIL),
                tags.natural(PURGE_BEGUN),
                tags.natural(DELIVERED_UP_TO),
                tags.natural(PURGE_ENDED),
                tags.bool(HAS_ERASURES),
                tags.natural(RETRIED_UP_TO),
                tags.bool(HAS_INTENTS),
                tags.natural(MIRROR_GENERATION),
                tags.natural(MIRROR_FLOOR),
                greaterOfEach(UnknownFields.NONE, tags.unknown()));
    }

    private static UnknownFields greaterOfEach(UnknownFields one, UnknownFields other) {
        if (other.isEmpty()) {
            return one;
        }
        Map<Integer, Long> byTag = new TreeMap<>(one.varintsByTag());
        other.varintsByTag().forEach((tag, value) -> byTag.merge(tag, value, Math::max));
        return new UnknownFields(
                ByteWriter.encode(
                        out -> byTag.forEach((tag, value) -> out.varint(tag).varint(value))),
                one.anyRequired() || other.anyRequired());
    }
}
