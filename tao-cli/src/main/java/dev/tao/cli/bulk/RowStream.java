package dev.tao.cli.bulk;

import static java.util.Objects.requireNonNull;

import dev.tao.protocol.shard.Key;
import dev.tao.protocol.shard.KeyedRow;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** An iterator over rows that can peek at the next. */
public final class RowStream {
    private final Supplier<@Nullable KeyedRow> source;
    private @Nullable KeyedRow ahead;
    private boolean fetched;

    /** {@code source} returns null at the end. */
    public RowStream(Supplier<@Nullable KeyedRow> source) {
        this.source = source;
    }

    public boolean hasNext() {
        if (!fetched) {
            ahead = source.get();
            fetched = true;
        }
        return ahead != null;
    }

    public KeyedRow peek() {
        return requireNonNull(hasNext() ? ahead : null, "there are no more rows");
    }

    public KeyedRow next() {
        KeyedRow row = peek();
        fetched = false;
        return row;
    }

    public boolean isAt(Key key) {
        return hasNext() && peek().key().equals(key);
    }
}
