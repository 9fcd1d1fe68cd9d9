package dev.tao.node.move;

import dev.tao.sql.Store;

/** Tells a {@link ShardMover} which moves are its leader's to run. This only avoids duplicate work. */
public interface MoveResponsibility {
    /** Returns whether the leader holds a lease somewhere and is not leaving. */
    boolean isActive();

    /** Returns whether the leader is a database's first candidate, or the database has none. */
    boolean isFirstIn(Store store);
}
