package dev.tao.sql;

import dev.tao.schema.shard.Gates;
import dev.tao.schema.shard.Position;

/**
 * A shard's own row: its lock, its fence and its position.
 *
 * @param owner the id of the node that last took it over, or {@link #NO_OWNER}
 * @param idTick the counter behind the next allocated id
 */
public record ShardRow(int shard, long owner, Position position, long idTick, Gates gates) {
    public static final long NO_OWNER = 0;

    public ShardRow(int shard, long owner, Position position, long idTick) {
        this(shard, owner, position, idTick, Gates.NONE);
    }
}
