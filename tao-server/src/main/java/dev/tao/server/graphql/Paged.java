package dev.tao.server.graphql;

import dev.tao.client.Page;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A page that has been read, as a Relay connection shows it.
 *
 * @param cursors gives the cursor after an item, or null if the items have none of their own
 */
record Paged<T>(Page<T> page, Function<T, @Nullable String> cursors) {
    /** One of a page's items. Its cursor is made only if it is asked for. */
    record Item<T>(T value, Function<T, @Nullable String> cursors) {
        @Nullable
        String cursor() {
            return cursors.apply(value);
        }
    }

    List<T> values() {
        return page.items();
    }

    List<Item<T>> items() {
        List<Item<T>> items = new ArrayList<>(values().size());
        values().forEach(value -> items.add(new Item<>(value, cursors)));
        return items;
    }

    boolean hasNextPage() {
        return page.next() != null;
    }

    @Nullable
    String startCursor() {
        return values().isEmpty() ? null : cursors.apply(values().get(0));
    }

    /** A filtered page can end beyond its last item, and even have none. */
    @Nullable
    String endCursor() {
        return page.next() != null || values().isEmpty()
                ? page.next()
                : cursors.apply(values().get(values().size() - 1));
    }
}
