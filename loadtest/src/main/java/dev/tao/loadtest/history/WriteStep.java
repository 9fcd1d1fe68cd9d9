package dev.tao.loadtest.history;

import dev.tao.schema.Fields;
import java.util.Locale;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/**
 * One write, or one step of a transaction, in a form that any {@link CheckedClient} can send.
 *
 * @param rowKey the row; for an allocation, the id to be near
 * @param target the row that it stores, which is another only for a change of type
 * @param time an edge's, if it gives one
 */
public record WriteStep(
        Kind kind,
        RowKey rowKey,
        RowKey target,
        OptionalLong time,
        Fields fields,
        @Nullable Precondition condition) {
    /** Each applies to an object or an edge, as far as the API has it. */
    public enum Kind {
        PUT,
        ALLOCATE,
        PATCH,
        DELETE,
        CHANGE_TYPE,
        REQUIRE,
        IMPORT,
        /** Its fields are the amounts. */
        ADD,
        ERASE
    }

    static WriteStep of(Kind kind, RowKey rowKey) {
        return of(kind, rowKey, OptionalLong.empty(), Fields.NONE);
    }

    static WriteStep of(Kind kind, RowKey rowKey, Fields fields) {
        return of(kind, rowKey, OptionalLong.empty(), fields);
    }

    static WriteStep of(Kind kind, RowKey rowKey, OptionalLong time, Fields fields) {
        return new WriteStep(kind, rowKey, rowKey, time, fields, null);
    }

    static WriteStep changeType(RowKey rowKey, String to) {
        return new WriteStep(
                Kind.CHANGE_TYPE,
                rowKey,
                new RowKey(rowKey.id(), to, rowKey.id2()),
                OptionalLong.empty(),
                Fields.NONE,
                null);
    }

    /** Returns whether it writes an edge without giving a time. */
    boolean omitsTime() {
        return !rowKey.isObject() && time.isEmpty();
    }

    WriteStep onlyIf(Precondition wanted) {
        return new WriteStep(kind, rowKey, target, time, fields, wanted);
    }

    @Override
    public String toString() {
        return kind.name().toLowerCase(Locale.ROOT) + " " + rowKey
                + (rowKey.equals(target) ? "" : " to " + target.type())
                + (time.isPresent() ? " time=" + time.getAsLong() : "")
                + (fields.isEmpty()
                        ? ""
                        : " " + fields.names() + RowValue.of(fields, 0, 0).others())
                + (condition instanceof Precondition.Exists wanted ? " if_exists=" + wanted.exists() : "")
                + (condition instanceof Precondition.AtVersion wanted ? " if_version=" + wanted.version() : "");
    }
}
