package dev.tao.client;

import java.util.Iterator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One page of a longer answer.
 *
 * @param <T> the type of an item
 * @param items this page's items
 * @param next the cursor for {@link Range#after}; null only when nothing more matches
 */
public record Page<T>(List<T> items, @Nullable String next) implements Iterable<T> {
    @Override
    public Iterator<T> iterator() {
        return items.iterator();
    }
}
