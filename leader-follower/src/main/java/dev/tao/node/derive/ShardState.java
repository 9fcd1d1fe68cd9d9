package dev.tao.node.derive;

import dev.tao.protocol.shard.ListKey;
import dev.tao.protocol.shard.ObjectKey;
import dev.tao.schema.SumIndex;
import dev.tao.schema.bytes.Blob;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** All that an object's list entries depend on, as of one position of its shard. */
public interface ShardState {
    /** Returns an object's fields, or null if it does not exist. */
    @Nullable
    Blob data(ObjectKey object);

    long count(ListKey list);

    long sum(SumIndex sum, long id1);

    /** Returns the id2s of a list, newest first. It may stop at one past {@link ListIndex#OWNERS_MAX}. */
    List<Long> newestTargets(ListKey list);
}
