package dev.tao.loadtest.history;

import dev.tao.schema.Schema;
import dev.tao.schema.Type;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Names an edge, or with no {@code id2} an object or a whole list. */
public record RowKey(long id, String type, long id2) {
    public static final long NO_ID2 = -1;

    public static RowKey of(long id, String type) {
        return new RowKey(id, type, NO_ID2);
    }

    /** For a row's key, returns whether it is an object and not an edge. */
    public boolean isObject() {
        return id2 == NO_ID2;
    }

    /** Returns the type of an object or an edge. */
    public Type typeIn(Schema schema) {
        return isObject() ? schema.objectType(type) : schema.assocType(type);
    }

    /** The list of an edge. An object counts as a list that holds at most itself. */
    RowKey list() {
        return of(id, type);
    }

    public RowKey to(long other) {
        return new RowKey(id, type, other);
    }

    /** Returns the inverse's key; null for an object, a one-way edge, or an edge that is its own inverse. */
    @Nullable
    RowKey inverseIn(Schema schema) {
        if (isObject() || !schema.assocType(type).hasInverse()) {
            return null;
        }
        var inverse =
                new RowKey(id2, schema.type(schema.assocType(type).inverse()).name(), id);
        return equals(inverse) ? null : inverse;
    }

    /** Returns this key, and then its inverse's if it has one. */
    List<RowKey> withInverseIn(Schema schema) {
        RowKey inverse = inverseIn(schema);
        return inverse == null ? List.of(this) : List.of(this, inverse);
    }

    @Override
    public String toString() {
        return id2 == NO_ID2 ? id + " " + type : id + " " + type + " " + id2;
    }
}
