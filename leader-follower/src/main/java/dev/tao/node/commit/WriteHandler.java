package dev.tao.node.commit;

import dev.tao.protocol.Cluster;
import dev.tao.protocol.write.WriteResult;
import dev.tao.schema.Schema;
import java.util.List;
import java.util.Optional;

/** Validates and decides one write. {@link WriteHandlers} picks the handler for each kind. */
interface WriteHandler {
    /** Returns what the write may touch, so that the commit can lock and read it all beforehand. */
    WriteSet writeSet(Schema schema);

    /** Throws unless the write fits the schema. {@link WriteValidator} has already checked the keys of its write set. */
    void validate(Cluster cluster);

    /**
     * Decides the write and adds its changes to the batch. Returns empty if it must wait for a later batch.
     *
     * @param minStamp the least stamp that the write may take
     */
    Optional<WriteDecision> apply(CommitContext commit, LockedShard shard, long minStamp);

    /** Whether the handler chooses the rows, and not the sender. Only then may a user's write touch the system's rows. */
    default boolean choosesItsRows() {
        return false;
    }

    /** Whether the write is parked while an intent holds one of its rows. One that is not must look for intents itself. */
    default boolean waitsForIntents() {
        return true;
    }

    /** Whether the write suggests that the tables were changed without the cache's knowledge. */
    default boolean distrustsCache() {
        return false;
    }

    /** Returns the form of a result that is stored under the write's request id. */
    default WriteResult toStored(WriteResult result) {
        return result;
    }

    /** Answers a retry from the receipt of the first attempt. */
    default WriteDecision replay(CommitContext commit, LockedShard shard, Receipt first) {
        return commit.writer().retry(shard, List.of(), first);
    }
}
