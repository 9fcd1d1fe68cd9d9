package dev.tao.loadtest.history;

import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What a write's condition or its reply says of a row just before the write. */
public sealed interface Precondition {
    RowKey rowKey();

    /** Null stands for an absent row. */
    boolean holdsFor(@Nullable RowValue value);

    /** As {@link #holdsFor}, but a version that no reply has reported matches any. */
    default boolean mayHoldFor(@Nullable RowValue value) {
        return holdsFor(value);
    }

    /** The row was there, or was not. */
    record Exists(RowKey rowKey, boolean exists) implements Precondition {
        @Override
        public boolean holdsFor(@Nullable RowValue value) {
            return exists == (value != null);
        }
    }

    /** The row was there at a version. */
    record AtVersion(RowKey rowKey, long version) implements Precondition {
        @Override
        public boolean holdsFor(@Nullable RowValue value) {
            return value != null && value.version() == version;
        }

        @Override
        public boolean mayHoldFor(@Nullable RowValue value) {
            return holdsFor(value) || (value != null && value.version() == 0);
        }
    }

    /** The write kept some of the row's fields and perhaps its time, so the row had them as the reply shows them. */
    record Kept(RowKey rowKey, Set<String> names, boolean time, RowValue shown) implements Precondition {
        @Override
        public boolean holdsFor(@Nullable RowValue value) {
            return value != null
                    && (!time || value.time() == shown.time())
                    && value.with(names, shown).equals(value);
        }
    }

    /** An import stored nothing: the row was either already that import's ({@code own}) or another write's. */
    record MadeBy(RowKey rowKey, long mark, boolean own) implements Precondition {
        @Override
        public boolean holdsFor(@Nullable RowValue value) {
            return own == (value != null && value.mark() == mark);
        }
    }
}
