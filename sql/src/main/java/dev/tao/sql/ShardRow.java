package dev.tao.sql;

import dev.tao.protocol.shard.Gates;
import dev.tao.protocol.shard.Position;

/**
 * A shard's own row: its lock, its fence and its position.
 *
 * @param owner the id of the node that last took it over, or {@link #NO_OWNER}
 * @param idTick the counter behind the next allocated id
 * @param moveState changed only through the {@link ShardCopier}
 */
public record ShardRow(int shard, long owner, Position position, long idTick, Gates gates, MoveState moveState) {
    public static final long NO_OWNER = 0;

    public ShardRow(int shard, long owner, Position position, long idTick) {
        this(shard, owner, position, idTick, Gates.NONE, MoveState.FIRST);
    }

    /** Returns a placeholder for a shard that has never been in a database. */
    public static ShardRow absent(int shard) {
        return new ShardRow(shard, NO_OWNER, Position.START, 0, Gates.NONE, MoveState.NONE);
    }

    public ShardRow with(MoveState next) {
        return new ShardRow(shard, owner, position, idTick, gates, next);
    }

    /** The row of a copy of this shard that has reached a position. */
    public ShardRow copyAt(Position reached, MoveState next) {
        return new ShardRow(shard, NO_OWNER, reached, idTick, gates, next);
    }

    /** Returns the row of this copy as it begins to serve, under a new epoch. */
    public ShardRow activated(int generation, long epoch) {
        return copyAt(new Position(epoch, position.stamp() + 1), MoveState.serving(generation));
    }
}
