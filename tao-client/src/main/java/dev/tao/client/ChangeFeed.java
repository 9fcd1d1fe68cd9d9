package dev.tao.client;

import java.time.Duration;
import java.util.Iterator;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The changes to the graph, in order within each shard, for one thread. Read them with {@link #poll} or {@link #take},
 * either of which can be called again after a failure.
 *
 * <p>As an {@link Iterator} it ends each time that it has caught up, and goes on when there are more changes.
 */
public final class ChangeFeed implements Iterator<GraphChange> {
    /** In place of a cursor: only what changes from now on. */
    public static final String NOW = "now";

    private static final int PAGE_CHANGES = 1000;

    private final Tao tao;
    private final Duration wait;
    private final List<String> types;
    private ChangePage page;
    private int returned;

    /** Reads the first page at once, so that "now" is the time of this call. */
    ChangeFeed(Tao tao, @Nullable String after, Duration wait, List<String> types) {
        this.tao = tao;
        this.wait = wait;
        this.types = types;
        this.page = tao.call(Op.changes(after, PAGE_CHANGES, Duration.ZERO, types));
    }

    /**
     * Returns the next change. Once the feed has caught up, waits as long as it was opened to.
     *
     * @return nothing if there was no change in that time
     */
    public Optional<GraphChange> poll() {
        return hasNext() ? Optional.of(next()) : Optional.empty();
    }

    /**
     * Waits for the next change, however long that takes. An interrupt ends the wait with a {@code TaoException}.
     *
     * @return the change
     */
    public GraphChange take() {
        while (returned == page.changes().size()) {
            readPage(ChangePageReader.WAIT_MAX);
        }
        return next();
    }

    /** Returns whether {@link #poll} would return a change. Unlike other iterators, a feed may say no and later yes. */
    @Override
    public boolean hasNext() {
        if (returned == page.changes().size()) {
            readPage(wait);
        }
        return returned < page.changes().size();
    }

    @Override
    public GraphChange next() {
        if (!hasNext()) {
            throw new NoSuchElementException("the change feed has caught up");
        }
        return page.changes().get(returned++);
    }

    /**
     * Returns where to resume after the changes returned so far. In the middle of a transaction, that is its start.
     *
     * @return a cursor for {@link Tao#changes(String)}
     */
    public String cursor() {
        return page.cursorAfter(returned);
    }

    private void readPage(Duration waitMax) {
        do {
            page = tao.call(Op.changes(page.next(), PAGE_CHANGES, waitMax, types));
            returned = 0;
        } while (page.changes().isEmpty() && !page.caughtUp());
    }
}
