package dev.tao.cli.mirror;

import dev.tao.protocol.mirror.Progress;
import dev.tao.schema.bytes.Blob;
import dev.tao.schema.bytes.ByteReader;
import dev.tao.schema.bytes.ByteWriter;
import dev.tao.schema.bytes.TaggedReader;
import dev.tao.schema.bytes.TaggedWriter;
import java.util.List;
import java.util.Optional;

/**
 * The part of a mark that only a mirror reads: where to go on from.
 *
 * @param place in the binary log
 * @param incarnation of the server that it was read from
 * @param origin the database and the time zone that the rows came from
 * @param lastRepair as {@link Destination#lastRepair} gave it
 */
record Checkpoint(String place, String incarnation, String origin, long lastRepair, List<TableCopy> copies) {
    private static final int PLACE = 1;
    private static final int INCARNATION = 2;
    private static final int ORIGIN = 3;
    private static final int LAST_REPAIR = 4;
    private static final int COPIES = 5;

    /** Returns empty if no mirror has stored one. */
    static Optional<Checkpoint> in(Progress progress) {
        if (progress.checkpoint().size() == 0) {
            return Optional.empty();
        }
        var tags = new TaggedReader(new ByteReader(progress.checkpoint()), COPIES);
        return Optional.of(new Checkpoint(
                tags.string(PLACE),
                tags.string(INCARNATION),
                tags.string(ORIGIN),
                tags.natural(LAST_REPAIR),
                tags.list(COPIES, TableCopy::read)));
    }

    Blob encode() {
        return ByteWriter.encode(out -> new TaggedWriter(out)
                .string(PLACE, place)
                .string(INCARNATION, incarnation)
                .string(ORIGIN, origin)
                .varint(LAST_REPAIR, lastRepair)
                .list(COPIES, copies, TableCopy::write)
                .end());
    }
}
