package dev.tao.node.leader;

import dev.tao.node.commit.SharedIdCheck;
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
import dev.tao.protocol.write.OutboxMessage;
import dev.tao.protocol.write.Outcome;
import dev.tao.protocol.write.Resolution;
import dev.tao.protocol.write.TwoPhase;
import dev.tao.protocol.write.Write;
import dev.tao.protocol.write.WriteRequest;
import dev.tao.protocol.write.WriteResult;
import dev.tao.schema.ErrorCode;
import dev.tao.schema.TaoException;
import dev.tao.schema.write.Inverse;
import dev.tao.sql.OutboxEntry;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Carries the outbox's messages to their shards, and holds each write's reply until its own have arrived.
 * Delivering a row twice is harmless, since the higher rank wins.
 */
final class OutboxRelay {
    /** An entry is a few dozen bytes, so this many fit in one call. */
    private static final int ENTRIES_TOGETHER_MAX = 4096;

    /** The inverses that one write derived for one shard travel together, so that no reader sees part of a transaction. */
    private record DeliveryKey(int shard, DerivedRow.Kind kind, long version, int origin) {}

    /** A write to another shard, and the messages that it carries. */
    private record Delivery(Write write, List<? extends OutboxMessage> messages) {}

    private final ClusterHolder cluster;
    private final Loop loop;
    private final Timings timings;
    private final RoleCounters counters;
    private final RepairTrigger repairs;
    private final WriteRouter leaders;
    private final Consumer<OutboxEntry.Id> onDelivered;
    private final Redactor redactor;

    /** The entries that are not to be sent again, each with its latest attempt. None of that attempt's messages has failed. */
    private final Map<OutboxEntry.Id, Object> underWay = new HashMap<>();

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
    void deliverThenReply(List<OutboxEntry> entries, List<PendingReply> replies) {
        IdentityHashMap<OutboxMessage, List<PendingReply>> waiting = new IdentityHashMap<>();
        Map<Timing, List<PendingReply>> byPatience = new EnumMap<>(Timing.class);
        for (PendingReply reply : replies) {
            reply.decision()
                    .queued()
                    .forEach(message -> waiting.computeIfAbsent(message, first -> new ArrayList<>(1))
                            .add(reply));
            if (reply.isWaiting()) {
                byPatience
                        .computeIfAbsent(reply.patience(), first -> new ArrayList<>())
                        .add(reply);
            } else {
                send(reply);
            }
        }
        for (OutboxEntry entry : entries) {
            deliver(
                    entry,
                    true,
                    (message, stored) -> waiting.getOrDefault(message, List.of())
                            .forEach(reply -> onAnswered(reply, message, stored)),
                    Callback.ignoring());
        }
        byPatience.forEach((wait, group) -> replyWithin(timings.ms(wait), group));
    }

    /**
     * Delivers an entry that was found in the outbox, unless it is already on its way. One with a message that only a
     * later release knows is left whole for such a leader, since its messages may belong to one transaction.
     */
    void redeliver(OutboxEntry entry, Callback<Boolean> done) {
        if (underWay.containsKey(entry.id())
                || entry.messages().stream().anyMatch(OutboxMessage.Unknown.class::isInstance)) {
            done.succeed(false);
            return;
        }
        counters.add(Stat.REPAIRED_INVERSES, entry.messages().size());
        deliver(entry, false, (row, stored) -> {}, done);
    }

    /** Called when a delivered entry has been removed, or will not be. {@link OutboxPoller} sends it again if it is still there. */
    void forget(OutboxEntry.Id entry) {
        underWay.remove(entry);
    }

    /** {@code onMessage} gets each message with the result of its delivery, or with null if that failed. */
    private void deliver(
            OutboxEntry entry,
            boolean isAwaited,
            BiConsumer<OutboxMessage, @Nullable WriteResult> onMessage,
            Callback<Boolean> done) {
        OutboxEntry.Id id = entry.id();
        var attempt = new Object();
        underWay.put(id, attempt);
        Runnable checkForLoss = repairs.watchDelivery();
        Callbacks.<Delivery, WriteResult>all(
                deliveriesOf(entry, isAwaited),
                (delivery, ended) -> leaders.route(
                        new WriteRequest(null, delivery.write()),
                        Callback.of(
                                stored -> {
                                    ended.succeed(stored);
                                    delivery.messages().forEach(message -> onMessage.accept(message, stored));
                                },
                                failure -> {
                                    // At once, since the entry's other messages may be parked until this one arrives.
                                    underWay.remove(id, attempt);
                                    ended.fail(failure);
                                    delivery.messages().forEach(message -> onMessage.accept(message, null));
                                })),
                Callback.of(
                        stored -> {
                            checkForLoss.run();
                            onDelivered.accept(id);
                            done.succeed(true);
                        },
                        failure -> {
                            checkForLoss.run();
                            done.fail(failure);
                        }));
    }

    private List<Delivery> deliveriesOf(OutboxEntry entry, boolean isAwaited) {
        List<Delivery> deliveries = new ArrayList<>();
        Map<DeliveryKey, List<DerivedRow>> groups = new LinkedHashMap<>();
        for (OutboxMessage message : entry.messages()) {
            if (message instanceof DerivedRow derived) {
                groups.computeIfAbsent(
                                new DeliveryKey(
                                        cluster.shardOf(derived.key().id()),
                                        derived.kind(),
                                        derived.row().version(),
                                        derived.row().origin()),
                                first -> new ArrayList<>(1))
                        .add(derived);
            } else {
                deliveries.add(new Delivery(new TwoPhase.Resolve((Resolution) message, isAwaited), List.of(message)));
            }
        }
        groups.forEach((key, rows) -> {
            int most = key.kind() == DerivedRow.Kind.ENTRY ? ENTRIES_TOGETHER_MAX : rows.size();
            for (int first = 0; first < rows.size(); first += most) {
                List<DerivedRow> part = rows.subList(first, Math.min(rows.size(), first + most));
                // A write and its retry in one commit derive equal rows.
                deliveries.add(new Delivery(
                        new Write.Deliver(
                                part.size() == 1
                                        ? part
                                        : part.stream().distinct().toList(),
                                entry.id().stamp(),
                                isAwaited),
                        part));
            }
        });
        return deliveries;
    }

    private void onAnswered(PendingReply reply, OutboxMessage message, @Nullable WriteResult stored) {
        reply.onAnswered(message, stored);
        if (!reply.isWaiting()) {
            send(reply);
        }
    }

    /** Checks often and stops once all are answered, so that a fast import does not keep seconds of replies in memory. */
    private void replyWithin(long waitMs, List<PendingReply> replies) {
        long stepMs = Math.min(waitMs, timings.ms(Timing.DERIVED_WAIT));
        loop.schedule(stepMs, () -> {
            // Only its resolutions make a transaction wait longer than other writes.
            replies.stream()
                    .filter(reply -> stepMs == waitMs || reply.patience() == Timing.DERIVED_WAIT)
                    .forEach(this::send);
            replies.removeIf(reply -> !reply.isWaiting());
            if (!replies.isEmpty()) {
                replyWithin(waitMs - stepMs, replies);
            }
        });
    }

    /** Sends a reply, unless it has been sent. */
    private void send(PendingReply reply) {
        Callback<WriteResult> callback = reply.takeCallback();
        if (callback == null) {
            return;
        }
        if (!reply.isResolved()) {
            callback.fail(new TaoException(
                    ErrorCode.OUTCOME_UNKNOWN,
                    "the transaction is committed, but not all of its shards have written their rows yet"));
            return;
        }
        WriteResult result = reply.result();
        if (result.inverse() == Inverse.PENDING) {
            counters.increment(Stat.PENDING_INVERSES);
        }
        // Another kind of write has this outcome if its client wrongly reused the request id of an erasure.
        if (result.outcome() == Outcome.AMBIGUOUS_ID && reply.write() instanceof Write.Erase erase) {
            callback.fail(SharedIdCheck.refusal(cluster.schema(), erase.key(), result.key()));
        } else if (reply.decision().outdated().isEmpty()) {
            callback.succeed(result);
        } else {
            redactor.redact(
                    result,
                    reply.decision().outdated(),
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
