package dev.tao.cli.mirror;

import dev.tao.cli.source.SourceTable.Column;
import dev.tao.protocol.shard.EdgeKey;
import dev.tao.protocol.shard.Key;
import dev.tao.schema.TaoException;
import dev.tao.schema.Type;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/**
 * The rows whose values tao cannot hold. A mirror refuses no row, so it stores such a one without the value, and says so. Only some
 * are kept, and no message shows a value.
 */
final class Misfits {
    private static final int KEPT_MAX = 1000;

    private record RowName(int type, String ids) {}

    private final Map<RowName, String> kept = new LinkedHashMap<>();
    private final Consumer<String> onNew;
    private final Set<Integer> overflowed = new HashSet<>();
    private @Nullable RowName last;
    private long count;

    /** {@code onNew} gets a sentence for each row that is kept. */
    Misfits(Consumer<String> onNew) {
        this.onNew = onNew;
    }

    void add(Type type, Key key, Column column, String fault) {
        add(type, idsOf(key), "is stored without its %s, which %s".formatted(TaoException.quote(column.name()), fault));
    }

    void addUnkeyed(Type type, String ids) {
        add(type, ids, "is left out, since an id must be from 0 to 2^63-1");
    }

    /** Called before a row is read again. */
    void forget(Type type, Key key) {
        if (!kept.isEmpty()) {
            kept.remove(new RowName(type.number(), idsOf(key)));
        }
    }

    /** Called before whole tables are read again, or when their types are no longer mirrored. */
    void forgetTypes(IntPredicate types) {
        kept.keySet().removeIf(row -> types.test(row.type()));
        overflowed.removeIf(types::test);
    }

    /** Returns how many rows have been added. */
    long count() {
        return count;
    }

    Optional<String> summary() {
        String more = overflowed.isEmpty()
                ? kept.size() == 1 ? "" : ", and " + (kept.size() - 1) + " more rows do not fit"
                : ", and many more rows do not fit";
        return kept.values().stream()
                .findFirst()
                .map(first -> first + more
                        + "; correct the row or the field's type, and tao mirror --verify names any others");
    }

    private void add(Type type, String ids, String what) {
        var row = new RowName(type.number(), ids);
        count += row.equals(last) ? 0 : 1;
        last = row;
        String sentence = "%s (%s) %s".formatted(type.name(), ids, what);
        if (kept.size() == KEPT_MAX) {
            overflowed.add(type.number());
        } else if (kept.putIfAbsent(row, sentence) == null) {
            onNew.accept(sentence);
        }
    }

    private static String idsOf(Key key) {
        return key instanceof EdgeKey edge ? edge.id() + ", " + edge.id2() : Long.toString(key.id());
    }
}
