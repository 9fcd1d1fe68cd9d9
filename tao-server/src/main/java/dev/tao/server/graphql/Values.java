package dev.tao.server.graphql;

import dev.tao.schema.TaoException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The nodes of a result. Its leaves are null, strings, numbers, booleans, byte arrays, and the maps that introspection gives. */
final class Values {
    private Values() {}

    /** An object of the result. */
    static final class Row {
        final List<Selection.Column> columns;
        final @Nullable Object[] values;

        Row(List<Selection.Column> columns, @Nullable Object[] values) {
            this.columns = columns;
            this.values = values;
        }
    }

    /** A list of the result. */
    static final class Items {
        final @Nullable Object[] values;
        final boolean allowsNull;

        Items(@Nullable Object[] values, boolean allowsNull) {
            this.values = values;
            this.allowsNull = allowsNull;
        }
    }

    /** The place of a value that waits for a read. It is filled before the run ends. */
    static final class Pending {
        @Nullable
        Object value;
    }

    /** In place of a value whose read failed. */
    record Failure(TaoException cause) {}
}
