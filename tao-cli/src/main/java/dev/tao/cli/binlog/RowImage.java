package dev.tao.cli.binlog;

import java.util.BitSet;
import org.jspecify.annotations.Nullable;

/** The columns of one row that the log has, which may be only some. They are known by their places, from 0. */
public final class RowImage {
    private final BitSet present;
    private final @Nullable Object[] values;

    RowImage(BitSet present, @Nullable Object[] values) {
        this.present = present;
        this.values = values;
    }

    public boolean has(int column) {
        return present.get(column);
    }

    /** Returns the value of a column that it {@link #has}. An integer is an {@link Integer} or a {@link Long}, with its sign. */
    public @Nullable Object get(int column) {
        return values[
                present.nextClearBit(0) > column
                        ? column
                        : present.get(0, column).cardinality()];
    }
}
