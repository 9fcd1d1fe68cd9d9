package dev.tao.cli.mirror;

import dev.tao.protocol.mirror.Moment;
import dev.tao.schema.TaoException;
import dev.tao.schema.bytes.ByteReader;
import dev.tao.schema.bytes.ByteWriter;
import dev.tao.schema.bytes.MalformedException;
import org.jspecify.annotations.Nullable;

/**
 * One pass over a type's table, which is done in steps between the rounds of the log. It reads the table in ranges of ids, and then
 * deletes the stored rows that the table lacks. In the other order, it would miss a row that InnoDB deleted in between.
 */
final class TableCopy {
    enum Phase {
        WAITING,
        READING,
        /** Read to its end, but the log has yet to be applied up to then. It may have deletes of rows that the pass never saw. */
        CATCHING_UP,
        READ,
        DELETING
    }

    /** What may be wrong with the stored rows. */
    enum Cause {
        /** Nothing: the type began empty, and the log has kept the few that it gave right. So none need be deleted. */
        EMPTY,
        /** Anything. Until the table is read, tao's lists do not lead to all of a parent's children. */
        UNKNOWN,
        /** Only that InnoDB has deleted some, or unset their keys. */
        CASCADE
    }

    final int type;
    Cause cause;

    /** When the type was last whole. Null if the pass only makes sure, and the type counts as current meanwhile. */
    @Nullable
    Moment behindSince;

    Phase phase = Phase.WAITING;
    long nextId = Long.MIN_VALUE;
    long rows;

    /** The pass to make after this one, for something that happened once this one had begun. */
    @Nullable
    TableCopy next;

    TableCopy(int type, Cause cause, @Nullable Moment behindSince) {
        this.type = type;
        this.cause = cause;
        this.behindSince = behindSince;
    }

    /** Whether tao may lack some of the table's rows, or have them under other parents. */
    boolean mayLackRows() {
        return (cause != Cause.CASCADE && phase.compareTo(Phase.READ) < 0) || (next != null && next.mayLackRows());
    }

    /** Makes a pass that has not begun do for another too, and returns whether that changed it. */
    boolean absorb(TableCopy other) {
        // The log's rows are stored while a first copy waits, and some of those may be gone now.
        boolean widens = cause == Cause.EMPTY || (cause == Cause.CASCADE && other.cause == Cause.UNKNOWN);
        boolean fallsBehind = behindSince == null && other.behindSince != null;
        cause = widens ? Cause.UNKNOWN : cause;
        behindSince = fallsBehind ? other.behindSince : behindSince;
        return widens || fallsBehind;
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
        out.string(cause.name())
                .string((phase == Phase.DELETING ? Phase.READ : phase).name())
                .signed(nextId)
                .varint(rows);
    }

    private static TableCopy readOwn(int type, ByteReader in) {
        Moment behindSince = in.bool() ? Moment.read(in) : null;
        var copy = new TableCopy(type, readName(Cause.class, in), behindSince);
        copy.phase = readName(Phase.class, in);
        copy.nextId = in.signed();
        copy.rows = in.natural();
        return copy;
    }

    private static <E extends Enum<E>> E readName(Class<E> kind, ByteReader in) {
        String name = in.string();
        try {
            return Enum.valueOf(kind, name);
        } catch (IllegalArgumentException e) {
            throw new MalformedException(
                    "the mirror's checkpoint has a copy in the unknown state " + TaoException.quote(name));
        }
    }
}
