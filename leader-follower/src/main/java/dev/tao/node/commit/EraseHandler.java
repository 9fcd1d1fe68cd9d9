package dev.tao.node.commit;

import dev.tao.protocol.Cluster;
import dev.tao.protocol.job.ErasureRows;
import dev.tao.protocol.job.JobState;
import dev.tao.protocol.shard.ObjectKey;
import dev.tao.protocol.write.Outcome;
import dev.tao.protocol.write.Write;
import dev.tao.protocol.write.WriteResult;
import dev.tao.schema.ErrorCode;
import dev.tao.schema.Schema;
import dev.tao.schema.TaoException;
import dev.tao.schema.bytes.Blob;
import java.util.Optional;

/** Starts an erasure, with a transaction that deletes the object, writes its markers and queues its job. */
record EraseHandler(Write.Erase write, TransactionHandler transaction) implements DraftingHandler {
    static EraseHandler of(Write.Erase write, Cluster cluster) {
        Blob job = JobState.erasing(write.key(), write.shared()).toFields(cluster.schema());
        return new EraseHandler(write, WriteHandlers.transaction(write, ErasureRows.begin(cluster, write, job)));
    }

    @Override
    public WriteSet writeSet(Schema schema) {
        return transaction.writeSet(schema);
    }

    @Override
    public boolean choosesItsRows() {
        return true;
    }

    @Override
    public void validate(Cluster cluster) {
        cluster.schema().requireFilled(write.key().type());
        cluster.schema().tables().requireWritable(write.key().typeIn(cluster.schema()));
        if (!Schema.isInDeclaredRange(write.key().type())) {
            throw TaoException.invalid(
                    "an object of tao loadtest cannot be erased, since the edges that take any type at its id are not its own");
        }
        if (write.jobNumber() <= Short.MAX_VALUE) {
            throw new TaoException(
                    ErrorCode.FORBIDDEN,
                    "job numbers up to " + Short.MAX_VALUE + " are kept for the cluster's own jobs");
        }
    }

    @Override
    public Optional<Draft> draft(CommitContext commit, LockedShard shard, long minStamp) {
        Optional<ObjectKey> other = write.shared() == null
                ? SharedIdCheck.otherOwner(write.key(), commit.cluster().schema(), commit.batch())
                : Optional.empty();
        return other.map(owner -> Draft.refusal(new WriteResult(Outcome.AMBIGUOUS_ID, owner, null, shard.stamp())))
                .or(() -> transaction.draft(commit, shard, minStamp));
    }

    @Override
    public WriteResult toStored(WriteResult result) {
        return transaction.toStored(result);
    }

    @Override
    public WriteDecision replay(CommitContext commit, LockedShard shard, Receipt first) {
        return transaction.replay(commit, shard, first);
    }
}
