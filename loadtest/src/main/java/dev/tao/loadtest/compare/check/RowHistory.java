package dev.tao.loadtest.compare.check;

import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;

/** The values that one row has had, and when each was surely replaced. The caller guards it. */
final class RowHistory {
    /** The value of a row that is not there. Any other is a hash, which is never negative. */
    static final long ABSENT = -1;

    private static final long NEVER = Long.MAX_VALUE;

    /** How a value that was read fits the history, from best to worst. */
    enum Fit {
        CURRENT,
        STALE,
        NEVER_WRITTEN;

        Fit worse(Fit other) {
            return compareTo(other) >= 0 ? this : other;
        }
    }

    /** One write. Writes that were in flight together may have applied in any order, so neither replaces the other. */
    static final class Write {
        private final long value;
        private final long sentNanos;
        private long answeredNanos = NEVER;
        private long replacedNanos = NEVER;

        private Write(long value, long sentNanos) {
            this.value = value;
            this.sentNanos = sentNanos;
        }
    }

    private final List<Write> writes = new ArrayList<>(2);
    private final List<Write> unreplaced = new ArrayList<>(2);

    RowHistory(long loaded) {
        sending(loaded, Long.MIN_VALUE).answeredNanos = Long.MIN_VALUE;
    }

    Write sending(long value, long nanos) {
        var write = new Write(value, nanos);
        writes.add(write);
        unreplaced.add(write);
        return write;
    }

    void answered(Write write, long nanos) {
        write.answeredNanos = nanos;
        for (Iterator<Write> others = unreplaced.iterator(); others.hasNext(); ) {
            Write other = others.next();
            if (other.answeredNanos < write.sentNanos) {
                other.replacedNanos = nanos;
                others.remove();
            }
        }
    }

    /** Judges a read that must show the writes which were answered by {@code dueNanos}. */
    Fit fit(long value, long dueNanos) {
        Fit fit = Fit.NEVER_WRITTEN;
        for (int i = writes.size() - 1; i >= 0; i--) {
            Write write = writes.get(i);
            if (write.value == value) {
                if (write.replacedNanos > dueNanos) {
                    return Fit.CURRENT;
                }
                fit = Fit.STALE;
            }
        }
        return fit;
    }

    /** Whether a delete that has just been answered must have found the row, with no other write in flight beside it. */
    boolean surelyRemovedRow(Write delete) {
        int count = writes.size();
        return writes.indexOf(delete) == count - 1
                && writes.get(count - 2).value != ABSENT
                && writes.subList(0, count - 2).stream().allMatch(older -> older.replacedNanos < delete.sentNanos);
    }

    /** Whether such a read may find the row. */
    boolean mayBePresent(long dueNanos) {
        return writes.stream().anyMatch(write -> write.value != ABSENT && write.replacedNanos > dueNanos);
    }
}
