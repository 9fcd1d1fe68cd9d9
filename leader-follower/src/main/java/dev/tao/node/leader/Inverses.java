package dev.tao.node.leader;

import static java.util.Objects.requireNonNull;

import dev.tao.client.async.Callback;
import dev.tao.client.wire.Call;
import dev.tao.client.wire.NodeStats;
import dev.tao.node.commit.Decision;
import dev.tao.schema.shard.Half;
import dev.tao.schema.write.Inverse;
import dev.tao.schema.write.Write;
import dev.tao.schema.write.WriteResult;
import dev.tao.sql.Parcel;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/** Carries inverses from the outbox to their shards. Delivering one twice is harmless, since the greater rank wins. */
final class Inverses {
    private static final long DELIVERY_TIMEOUT_NANOS = TimeUnit.SECONDS.toNanos(10);
    private static final long REPLY_WAIT_MS = 500;
    /** An import would rather be slowed down than fill the outbox. */
    private static final long IMPORT_REPLY_WAIT_MS = 5000;

    /** A committed write whose sender is waiting. */
    static final class Reply {
        private final Write write;
        private final Decision decision;
        private @Nullable Callback<WriteResult> callback;
        private long inverseStamp;

        Reply(Write write, Decision decision, Callback<WriteResult> callback) {
            this.write = write;
            this.decision = decision;
            this.callback = callback;
        }
    }

    private final LeaderParts parts;
    private final IntFunction<Committer> committerOfShard;
    /** Parcels on their way, or delivered and about to be removed, which the repairer can leave alone. */
    private final Set<Parcel.Id> underWay = new HashSet<>();

    Inverses(LeaderParts parts, IntFunction<Committer> committerOfShard) {
        this.parts = parts;
        this.committerOfShard = committerOfShard;
    }

    /** Answers each write of a commit once its inverses are stored, or as pending if that fails or takes too long. */
    void deliverThenReply(List<Parcel> parcels, List<Reply> replies) {
        Map<Integer, Countdown<WriteResult>> byShard = new HashMap<>();
        parcels.forEach(parcel -> byShard.put(parcel.id().shard(), track(parcel, delivered -> {})));
        Map<Long, List<Reply>> byPatience = new HashMap<>();
        for (Reply reply : replies) {
            List<Half> owed = reply.decision.owed();
            if (owed.isEmpty()) {
                send(reply, false);
                continue;
            }
            byPatience
                    .computeIfAbsent(
                            reply.write instanceof Write.Import ? IMPORT_REPLY_WAIT_MS : REPLY_WAIT_MS,
                            wait -> new ArrayList<>())
                    .add(reply);
            Countdown<WriteResult> parcel = requireNonNull(
                    byShard.get(parts.cluster().shardOf(reply.write.key().id())));
            var own = new Countdown<WriteResult>(owed.size(), delivered -> send(reply, delivered));
            owed.forEach(half -> deliver(
                    half,
                    Callback.of(
                            stored -> {
                                reply.inverseStamp = Math.max(reply.inverseStamp, stored.stamp());
                                parcel.count(true);
                                own.count(true);
                            },
                            failure -> {
                                parcel.count(false);
                                own.count(false);
                            })));
        }
        byPatience.forEach(this::replyAtTheLatest);
    }

    /** Delivers a parcel that was found in the outbox, unless it is already on its way. */
    void redeliver(Parcel parcel, Consumer<Boolean> then) {
        if (underWay.contains(parcel.id())
                || !parts.leadership().leads(parcel.id().shard())) {
            then.accept(true);
            return;
        }
        parts.counters().add(NodeStats.REPAIRED_INVERSES, parcel.halves().size());
        Countdown<WriteResult> all = track(parcel, then);
        parcel.halves().forEach(half -> deliver(half, all));
    }

    /** The parcel's row was removed, or could not be and is the repairer's again. */
    void forget(Parcel.Id parcel) {
        underWay.remove(parcel);
    }

    private void send(Reply reply, boolean delivered) {
        Callback<WriteResult> waiting = reply.callback;
        reply.callback = null;
        if (waiting != null) {
            WriteResult result = delivered
                    ? reply.decision.result().withInverse(Inverse.DONE, reply.inverseStamp)
                    : reply.decision.result();
            if (result.inverse() == Inverse.PENDING) {
                parts.counters().increment(NodeStats.PENDING_INVERSES);
            }
            waiting.succeed(result);
        }
    }

    /** Looks often and stops once all are answered, so that a fast import does not keep seconds of replies in memory. */
    private void replyAtTheLatest(long waitMs, List<Reply> replies) {
        parts.loop().schedule(Math.min(waitMs, REPLY_WAIT_MS), () -> {
            replies.removeIf(reply -> reply.callback == null);
            if (waitMs <= REPLY_WAIT_MS) {
                replies.forEach(reply -> send(reply, false));
            } else if (!replies.isEmpty()) {
                replyAtTheLatest(waitMs - REPLY_WAIT_MS, replies);
            }
        });
    }

    private Countdown<WriteResult> track(Parcel parcel, Consumer<Boolean> then) {
        Parcel.Id id = parcel.id();
        underWay.add(id);
        return new Countdown<>(parcel.halves().size(), delivered -> {
            if (delivered) {
                committerOfShard.apply(id.shard()).onDelivered(id);
            } else {
                forget(id);
            }
            then.accept(delivered);
        });
    }

    private void deliver(Half half, Callback<WriteResult> callback) {
        int shard = parts.cluster().shardOf(half.key().id());
        var call = new Call.Apply(null, new Write.Deliver(half.key(), half.row()));
        if (parts.leadership().leads(shard)) {
            committerOfShard.apply(shard).submit(call, callback);
        } else {
            parts.links()
                    .send(shard, new Call.Commit(call), parts.loop().nanoTime() + DELIVERY_TIMEOUT_NANOS, callback);
        }
    }
}
