package dev.tao.client;

import dev.tao.protocol.shard.Position;
import java.util.List;

/** The next changes of the change feed. Unless it is of some types alone, it is empty only if the feed has caught up. */
public final class ChangePage {
    private final List<GraphChange> changes;
    private final List<Long> epochs;
    private final ChangeCursor start;
    private final ChangeCursor end;
    private final boolean caughtUp;

    ChangePage(List<GraphChange> changes, List<Long> epochs, ChangeCursor start, ChangeCursor end, boolean caughtUp) {
        this.changes = changes;
        this.epochs = epochs;
        this.start = start;
        this.end = end;
        this.caughtUp = caughtUp;
    }

    /** {@return the changes, in order within each shard} */
    public List<GraphChange> changes() {
        return changes;
    }

    /** {@return the cursor to continue from, which is never null} */
    public String next() {
        return end.toString();
    }

    /** {@return whether the feed has now returned every change that was committed before this page was asked for} */
    public boolean caughtUp() {
        return caughtUp;
    }

    /** Returns the cursor after {@code count} changes, or before their last transaction if they hold only part of it. */
    String cursorAfter(int count) {
        if (count == changes.size()) {
            return next();
        }
        ChangeCursor cursor = start.copy();
        for (int i = 0;
                i < count && !changes.get(i).origin().equals(changes.get(count).origin());
                i++) {
            GraphChange.Origin origin = changes.get(i).origin();
            cursor.set(origin.shard(), new Position(epochs.get(i), origin.stamp()));
        }
        return cursor.toString();
    }
}
