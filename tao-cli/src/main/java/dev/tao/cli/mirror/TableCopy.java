package dev.tao.cli.mirror;

import dev.tao.protocol.mirror.Moment;
import dev.tao.schema.bytes.ByteReader;
import dev.tao.schema.bytes.ByteWriter;
import org.jspecify.annotations.Nullable;

/**
 * One pass over a type's table, which is done in steps between the rounds of the log. It first deletes the stored rows that
 * the table lacks, and then reads the table in ranges of ids.
 */
final class TableCopy {
    enum Phase {
        WAITING,
        DELETING,
        READING
    }

    final int type;

    /** When the type was last whole. Null if the pass only makes sure, and the type counts as current meanwhile. */
    @Nullable
    Moment behindSince;

    /** Whether tao's lists lead to every row of the table meanwhile, because the pass only makes up for a cascade. */
    boolean isListed;

    Phase phase = Phase.WAITING;
    long nextId = Long.MIN_VALUE;
    long rows;

    /** The pass to make after this one, for something that happened once this one had begun. */
    @Nullable
    TableCopy next;

    TableCopy(int type, @Nullable Moment behindSince) {
        this.type = type;
        this.behindSince = behindSince;
    }

    void write(ByteWriter out) {
        writeOwn(out.varint(type).bool(next != null));
        if (next != null) {
            next.writeOwn(out);
        }
    }

    static TableCopy read(ByteReader in) {
        int type = in.small();
        boolean hasNext = in.bool();
        TableCopy copy = readOwn(type, in);
        copy.next = hasNext ? readOwn(type, in) : null;
        return copy;
    }

    /** The deleting is not resumed, but done again. */
    private void writeOwn(ByteWriter out) {
        out.bool(behindSince != null);
        if (behindSince != null) {
            behindSince.write(out);
        }
        out.bool(isListed).bool(phase == Phase.READING).signed(nextId).varint(rows);
    }

    private static TableCopy readOwn(int type, ByteReader in) {
        var copy = new TableCopy(type, in.bool() ? Moment.read(in) : null);
        copy.isListed = in.bool();
        copy.phase = in.bool() ? Phase.READING : Phase.WAITING;
        copy.nextId = in.signed();
        copy.rows = in.natural();
        return copy;
    }
}
