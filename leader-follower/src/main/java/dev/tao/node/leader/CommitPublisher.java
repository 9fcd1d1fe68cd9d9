package dev.tao.node.leader;

import static java.util.Objects.requireNonNull;

import dev.tao.node.cache.GraphCache;
import dev.tao.node.commit.CommitResult;
import dev.tao.node.commit.ParsedWrite;
import dev.tao.node.commit.WriteDecision;
import dev.tao.node.counters.RoleCounters;
import dev.tao.protocol.ClusterHolder;
import dev.tao.protocol.shard.Position;
import dev.tao.protocol.wire.Stat;
import dev.tao.protocol.write.Outcome;
import dev.tao.protocol.write.Resolution;
import dev.tao.schema.TaoException;
import dev.tao.sql.OutboxEntry;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;

/** Makes a finished commit visible: first in the leader's cache and its followers', and then to the writers. */
record CommitPublisher(
        String database,
        ClusterHolder cluster,
        LedShards ledShards,
        GraphCache cache,
        OutboxRelay relay,
        RoleCounters counters) {
    /** Reports that these outbox entries no longer wait for a commit, whether or not one has removed them. */
    void onRemovalEnded(List<OutboxEntry.Id> entries) {
        entries.forEach(relay::forget);
    }

    /** This comes before {@link #reply}, so that a follower has applied a write by the time it gets the reply. */
    void apply(CommitResult result, Map<Integer, Position> before) {
        result.countsRead()
                .forEach((list, count) ->
                        cache.learnCount(list, count, requireNonNull(before.get(cluster.shardOf(list.id())))));
        result.log().forEach(cache::offer);
        result.lost().forEach(ledShards::resign);
    }

    /**
     * Answers the writes that the commit decided, and returns how many it did. The writes that must be tried again go
     * to {@code requeue}, last first.
     */
    int reply(
            List<WriteQueue.Queued> batch,
            CommitResult result,
            Consumer<WriteQueue.Queued> requeue,
            IntConsumer onCommit) {
        List<PendingReply> replies = new ArrayList<>();
        for (int i = batch.size() - 1; i >= 0; i--) {
            WriteQueue.Queued write = batch.get(i);
            WriteDecision decision = result.decisions().get(i).orElse(null);
            String refusal = refusalOf(write.parsed(), decision, result);
            if (refusal != null) {
                write.callback().fail(TaoException.unavailable(refusal));
            } else if (decision != null) {
                if (!decision.resolutions().isEmpty()
                        && decision.queued().stream().anyMatch(Resolution.class::isInstance)) {
                    counters.increment(Stat.TWO_PHASE_COMMITS);
                }
                replies.add(new PendingReply(cluster.current(), write.parsed().change(), decision, write.callback()));
            } else if (!result.parked().containsKey(i)) {
                requeue.accept(write);
            }
        }
        Collections.reverse(replies);
        if (!replies.isEmpty()) {
            onCommit.accept(replies.size());
        }
        counters.increment(Stat.COMMITS);
        counters.add(Stat.WRITES, replies.size());
        counters.add(Stat.PARKED_WRITES, result.parked().size());
        counters.add(
                Stat.FENCED, (long) result.lost().size() + result.diverged().size());
        relay.deliverThenReply(result.outboxEntries(), replies);
        return replies.size();
    }

    /** Returns why a write cannot be made for now, or null if it was decided or can be tried again at once. */
    private @Nullable String refusalOf(ParsedWrite write, @Nullable WriteDecision decision, CommitResult result) {
        if (decision != null) {
            return decision.result().outcome() == Outcome.PURGING
                    ? "imports are refused while tombstones are being purged; import again when tao purge-tombstones has ended"
                    : null;
        }
        int shard = write.shard();
        if (result.unsupported().contains(shard)) {
            return "shard " + shard + " uses features of a newer tao than its leader; upgrade tao";
        }
        return result.locks()
                .blocking(write)
                .map(locked -> locked + " is locked by another session on " + database)
                .orElse(null);
    }
}
