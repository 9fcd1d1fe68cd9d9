package dev.tao.node.leader;

import static java.util.Objects.requireNonNull;

import dev.tao.node.commit.SharedIdCheck;
import dev.tao.node.commit.WriteDecision;
import dev.tao.node.counters.RoleCounters;
import dev.tao.node.inspect.ClusterReader;
import dev.tao.node.inspect.Redactor;
import dev.tao.node.placement.Databases;
import dev.tao.node.role.RepairTrigger;
import dev.tao.node.role.WriteRouter;
import dev.tao.node.timing.Timing;
import dev.tao.node.timing.Timings;
import dev.tao.protocol.ClusterHolder;
import dev.tao.protocol.async.Callback;
import dev.tao.protocol.async.Callbacks;
import dev.tao.protocol.async.Loop;
import dev.tao.protocol.wire.Stat;
import dev.tao.protocol.write.DerivedRow;
import dev.tao.protocol.write.DerivedStamps;
import dev.tao.protocol.write.OutboxMessage;
import dev.tao.protocol.write.Outcome;
import dev.tao.protocol.write.Write;
import dev.tao.protocol.write.WriteRequest;
import dev.tao.protocol.write.WriteResult;
import dev.tao.schema.ErrorCode;
import dev.tao.schema.TaoException;
import dev.tao.schema.write.Inverse;
import dev.tao.sql.OutboxEntry;
import java.util.ArrayList;
import java.util.Collection;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Carries derived rows from the outbox to their shards, and holds each write's reply until its rows have arrived.
 * Delivering a row twice is harmless, since the higher rank wins.
 */
final class OutboxRelay {
    /** The rows that one write derived for one shard travel together, so that no reader sees part of a transaction. */
    private record DeliveryKey(int shard, long version, int origin) {}

    /** A committed write whose sender is waiting. */
    static final class Reply {
        private final Write write;
        private final WriteDecision decision;

        /** For each shard that has stored rows of this write, the stamps that its delivery returned. */
        private final Map<Integer, Set<DerivedStamps.ShardStamp>> arrivals = new HashMap<>(2);

        /** Null once the reply has been sent. */
        private @Nullable Callback<WriteResult> callback;

        private int undelivered;

        Reply(Write write, WriteDecision decision, Callback<WriteResult> callback) {
            this.write = write;
            this.decision = decision;
            this.callback = callback;
            this.undelivered = decision.queued().size();
        }
    }

    private final ClusterHolder cluster;
    private final Loop loop;
    private final Timings timings;
    private final RoleCounters counters;
    private final RepairTrigger repairs;
    private final WriteRouter leaders;
    private final Consumer<OutboxEntry.Id> onDelivered;
    private final Redactor redactor;

    /** Entries that are on their way, or delivered and about to be removed. They are not sent again. */
    private final Set<OutboxEntry.Id> underWay = new HashSet<>();

    /** {@code onDelivered} must have the entry removed, and then call {@link #forget}. */
    OutboxRelay(
            Databases databases,
            Loop loop,
            Timings timings,
            RoleCounters counters,
            RepairTrigger repairs,
            WriteRouter leaders,
            Consumer<OutboxEntry.Id> onDelivered) {
        this.cluster = databases.cluster();
        this.loop = loop;
        this.timings = timings;
        this.counters = counters;
        this.repairs = repairs;
        this.leaders = leaders;
        this.onDelivered = onDelivered;
        this.redactor = new Redactor(cluster, new ClusterReader(databases, loop));
    }

    /** Answers each write of a commit once its derived rows are stored, or as pending if that fails or takes too long. */
    void deliverThenReply(List<OutboxEntry> entries, List<Reply> replies) {
        IdentityHashMap<DerivedRow, Reply> waiting = new IdentityHashMap<>();
        Map<Timing, List<Reply>> byWait = new EnumMap<>(Timing.class);
        for (Reply reply : replies) {
            reply.decision.queued().forEach(row -> waiting.put(row, reply));
            if (reply.undelivered == 0) {
                send(reply, reply.decision.result());
            } else {
                Timing wait = QueuePolicy.of(reply.write).derivedWait();
                byWait.computeIfAbsent(wait, first -> new ArrayList<>()).add(reply);
            }
        }
        for (OutboxEntry entry : entries) {
            deliver(
                    entry,
                    (row, stored) -> onArrival(requireNonNull(waiting.get(row)), row, stored),
                    Callback.ignoring());
        }
        byWait.forEach((wait, group) -> replyWithin(timings.ms(wait), group));
    }

    /**
     * Delivers an entry that was found in the outbox, unless it is already on its way. One with a message that only a
     * later release knows is left whole for such a leader, since its messages may belong to one transaction.
     */
    void redeliver(OutboxEntry entry, Callback<Boolean> done) {
        if (underWay.contains(entry.id())
                || entry.messages().stream().anyMatch(OutboxMessage.Unknown.class::isInstance)) {
            done.succeed(false);
            return;
        }
        counters.add(Stat.REPAIRED_INVERSES, entry.messages().size());
        deliver(entry, (row, stored) -> {}, done);
    }

    /** Called when an entry has been removed, or when that failed and {@link OutboxPoller} must send it again. */
    void forget(OutboxEntry.Id entry) {
        underWay.remove(entry);
    }

    /** {@code onRow} gets each row with the result of its delivery, or with null if that failed. */
    private void deliver(
            OutboxEntry entry, BiConsumer<DerivedRow, @Nullable WriteResult> onRow, Callback<Boolean> done) {
        OutboxEntry.Id id = entry.id();
        underWay.add(id);
        Collection<List<DerivedRow>> deliveries = entry.messages().stream()
                .map(DerivedRow.class::cast)
                .collect(Collectors.groupingBy(
                        derived -> new DeliveryKey(
                                cluster.shardOf(derived.key().id()),
                                derived.row().version(),
                                derived.row().origin()),
                        LinkedHashMap::new,
                        Collectors.toList()))
                .values();
        Runnable checkForLoss = repairs.watchDelivery();
        Callbacks.<List<DerivedRow>, WriteResult>all(
                deliveries,
                (rows, ended) -> {
                    // A write and its retry in one commit derive equal rows.
                    var delivery = new Write.Deliver(
                            rows.size() == 1 ? rows : rows.stream().distinct().toList(), id.stamp());
                    leaders.route(
                            new WriteRequest(null, delivery),
                            Callback.of(
                                    stored -> {
                                        ended.succeed(stored);
                                        rows.forEach(row -> onRow.accept(row, stored));
                                    },
                                    failure -> {
                                        ended.fail(failure);
                                        rows.forEach(row -> onRow.accept(row, null));
                                    }));
                },
                Callback.of(
                        stored -> {
                            checkForLoss.run();
                            onDelivered.accept(id);
                            done.succeed(true);
                        },
                        failure -> {
                            checkForLoss.run();
                            forget(id);
                            done.fail(failure);
                        }));
    }

    /** A delivered row may derive further rows, so its delivery can itself be pending, or name more shards. */
    private void onArrival(Reply reply, DerivedRow row, @Nullable WriteResult stored) {
        if (stored == null || stored.inverse() == Inverse.PENDING) {
            send(reply, reply.decision.result());
            return;
        }
        int shard = cluster.shardOf(row.key().id());
        Set<DerivedStamps.ShardStamp> stamps = reply.arrivals.computeIfAbsent(shard, first -> new LinkedHashSet<>(2));
        stamps.add(new DerivedStamps.ShardStamp(shard, stored.stamp()));
        stamps.addAll(stored.derived().stored());
        if (--reply.undelivered == 0) {
            send(reply, reply.decision.result().afterArrivals(target -> reply.arrivals.getOrDefault(target, Set.of())));
        }
    }

    /** Checks often and stops once all are answered, so that a fast import does not keep seconds of replies in memory. */
    private void replyWithin(long waitMs, List<Reply> replies) {
        long stepMs = Math.min(waitMs, timings.ms(Timing.DERIVED_WAIT));
        loop.schedule(stepMs, () -> {
            replies.removeIf(reply -> reply.callback == null);
            if (stepMs == waitMs) {
                replies.forEach(reply -> send(reply, reply.decision.result()));
            } else if (!replies.isEmpty()) {
                replyWithin(waitMs - stepMs, replies);
            }
        });
    }

    /** Sends a reply, unless it has been sent. */
    private void send(Reply reply, WriteResult result) {
        Callback<WriteResult> callback = reply.callback;
        if (callback == null) {
            return;
        }
        reply.callback = null;
        if (result.inverse() == Inverse.PENDING) {
            counters.increment(Stat.PENDING_INVERSES);
        }
        // Another kind of write has this outcome if its client wrongly reused the request id of an erasure.
        if (result.outcome() == Outcome.AMBIGUOUS_ID && reply.write instanceof Write.Erase erase) {
            callback.fail(SharedIdCheck.refusal(cluster.schema(), erase.key(), result.key()));
        } else if (reply.decision.outdated().isEmpty()) {
            callback.succeed(result);
        } else {
            redactor.redact(
                    result,
                    reply.decision.outdated(),
                    Callback.of(
                            callback::succeed,
                            // Not "unavailable", which would say that the write was not made.
                            failure -> callback.fail(new TaoException(
                                    ErrorCode.OUTCOME_UNKNOWN,
                                    "the first result of this write cannot be checked for erased fields: "
                                            + failure.getMessage()))));
        }
    }
}
