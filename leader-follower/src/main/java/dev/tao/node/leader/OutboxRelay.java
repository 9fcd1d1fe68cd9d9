package dev.tao.node.leader;

import static java.util.Objects.requireNonNull;

import dev.tao.node.cache.RoleCounters;
import dev.tao.node.cache.ShardLocator;
import dev.tao.node.commit.SharedIdCheck;
import dev.tao.node.commit.WriteDecision;
import dev.tao.node.inspect.Redactor;
import dev.tao.node.placement.Databases;
import dev.tao.node.role.RepairTrigger;
import dev.tao.node.role.WriteRouter;
import dev.tao.node.timing.Timing;
import dev.tao.node.timing.Timings;
import dev.tao.protocol.async.Callback;
import dev.tao.protocol.async.Loop;
import dev.tao.protocol.shard.KeyedRow;
import dev.tao.protocol.wire.Stat;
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
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Carries inverses from the outbox to their shards. Delivering one twice is harmless, since the greater rank wins. */
final class OutboxRelay {

    private record Bundle(int shard, long version, int origin) {}

    /** A committed write whose sender is waiting. */
    static final class Reply {
        private final Write write;
        private final WriteDecision decision;
        private @Nullable Callback<WriteResult> callback;
        private int undelivered;
        private final Map<Integer, Long> inverseStamps = new HashMap<>(2);

        Reply(Write write, WriteDecision decision, Callback<WriteResult> callback) {
            this.write = write;
            this.decision = decision;
            this.callback = callback;
            this.undelivered = decision.outboxRows().size();
        }
    }

    private final Databases databases;
    private final Loop loop;
    private final Timings timings;
    private final LedShards ledShards;
    private final RoleCounters counters;

    private final RepairTrigger alarm;
    private final ShardLocator locator;
    private final Committers committers;
    private final WriteRouter leaders;
    /** Parcels on their way, or delivered and about to be removed, which the repairer can leave alone. */
    private final Set<OutboxEntry.Id> underWay = new HashSet<>();

    OutboxRelay(
            Databases databases,
            Loop loop,
            Timings timings,
            LedShards ledShards,
            Committers committers,
            WriteRouter leaders,
            RepairTrigger alarm,
            RoleCounters counters) {
        this.leaders = leaders;
        this.databases = databases;
        this.loop = loop;
        this.timings = timings;
        this.ledShards = ledShards;
        this.counters = counters;

        this.alarm = alarm;
        this.locator = new ShardLocator(databases, loop);
        this.committers = committers;
    }

    /** Answers each write of a commit once its inverses are stored, or as pending if that fails or takes too long. */
    void deliverThenReply(List<OutboxEntry> outboxEntries, List<Reply> replies) {
        IdentityHashMap<KeyedRow, Reply> waiting = new IdentityHashMap<>();
        Map<Long, List<Reply>> byPatience = new HashMap<>();
        for (Reply reply : replies) {
            reply.decision.outboxRows().forEach(half -> waiting.put(half, reply));
            if (reply.undelivered == 0) {
                send(reply, false);
            } else {
                byPatience
                        .computeIfAbsent(
                                reply.write instanceof Write.Import
                                        ? timings.ms(Timing.IMPORT_INVERSE_WAIT)
                                        : timings.ms(Timing.INVERSE_WAIT),
                                wait -> new ArrayList<>())
                        .add(reply);
            }
        }
        outboxEntries.forEach(outboxEntry -> deliver(outboxEntry, delivered -> {}, (half, stored) -> {
            Reply reply = requireNonNull(waiting.get(half));
            if (stored == null) {
                send(reply, false);
                return;
            }
            reply.inverseStamps.merge(databases.cluster().shardOf(half.key().id()), stored.stamp(), Math::max);
            if (--reply.undelivered == 0) {
                send(reply, true);
            }
        }));
        byPatience.forEach(this::replyAtTheLatest);
    }

    /** Delivers a parcel that was found in the outbox, unless it is already on its way. */
    void redeliver(OutboxEntry outboxEntry, Consumer<Boolean> then) {
        if (underWay.contains(outboxEntry.id())
                || !ledShards.leads(outboxEntry.id().shard())) {
            then.accept(true);
            return;
        }
        counters.add(Stat.REPAIRED_INVERSES, outboxEntry.inverses().size());
        deliver(outboxEntry, then, (half, stored) -> {});
    }

    /** The parcel's row was removed, or could not be and is the repairer's again. */
    void forget(OutboxEntry.Id outboxEntry) {
        underWay.remove(outboxEntry);
    }

    private void send(Reply reply, boolean delivered) {
        Callback<WriteResult> waiting = reply.callback;
        reply.callback = null;
        if (waiting != null) {
            WriteResult result = delivered
                    ? reply.decision
                            .result()
                            .map(step -> step.inverse() == Inverse.PENDING
                                    ? step.withInverse(
                                            Inverse.DONE,
                                            reply.inverseStamps.getOrDefault(
                                                    databases.cluster().shardOf(step.id2()), 0L))
                                    : step)
                    : reply.decision.result();
            if (result.inverse() == Inverse.PENDING) {
                counters.increment(Stat.PENDING_INVERSES);
            }
            answer(reply, result, waiting);
        }
    }

    private void answer(Reply reply, WriteResult result, Callback<WriteResult> callback) {
        if (result.outcome() == Outcome.AMBIGUOUS_ID) {
            callback.fail(SharedIdCheck.refusal(
                    databases.cluster().schema(), ((Write.Erase) reply.write).key(), result.key()));
        } else if (reply.decision.outdated().isEmpty()) {
            callback.succeed(result);
        } else {
            locator.ask(
                    located -> loop.when(new Redactor(databases).of(result, reply.decision.outdated()), located),
                    Callback.of(
                            callback::succeed,
                            // Not "unavailable", which would say that the write was not made.
                            failure -> callback.fail(new TaoException(
                                    ErrorCode.OUTCOME_UNKNOWN,
                                    "the first result of this write cannot be checked for erased fields: "
                                            + failure.getMessage()))));
        }
    }

    /** Looks often and stops once all are answered, so that a fast import does not keep seconds of replies in memory. */
    private void replyAtTheLatest(long waitMs, List<Reply> replies) {
        loop.schedule(Math.min(waitMs, timings.ms(Timing.INVERSE_WAIT)), () -> {
            replies.removeIf(reply -> reply.callback == null);
            if (waitMs <= timings.ms(Timing.INVERSE_WAIT)) {
                replies.forEach(reply -> send(reply, false));
            } else if (!replies.isEmpty()) {
                replyAtTheLatest(waitMs - timings.ms(Timing.INVERSE_WAIT), replies);
            }
        });
    }

    /** The halves that one write owes one shard travel together, so that no reader there sees part of a transaction. */
    private void deliver(
            OutboxEntry outboxEntry, Consumer<Boolean> then, BiConsumer<KeyedRow, @Nullable WriteResult> onHalf) {
        OutboxEntry.Id id = outboxEntry.id();
        underWay.add(id);
        Collection<List<KeyedRow>> groups = outboxEntry.inverses().stream()
                .collect(Collectors.groupingBy(
                        half -> new Bundle(
                                databases.cluster().shardOf(half.key().id()),
                                half.row().version(),
                                half.row().origin()),
                        LinkedHashMap::new,
                        Collectors.toList()))
                .values();
        Runnable onArrival = alarm.untilArrival();
        var all = new Countdown<Boolean>(groups.size(), delivered -> {
            onArrival.run();
            if (delivered) {
                committers.of(id.shard()).onDelivered(id);
            } else {
                forget(id);
            }
            then.accept(delivered);
        });
        for (List<KeyedRow> halves : groups) {
            Consumer<@Nullable WriteResult> end = stored -> {
                all.count(stored != null);
                halves.forEach(half -> onHalf.accept(half, stored));
            };
            leaders.route(
                    new WriteRequest(
                            null,
                            new Write.Deliver(
                                    halves.size() == 1
                                            ? halves
                                            : halves.stream().distinct().toList(),
                                    id.stamp())),
                    Callback.of(end, failure -> end.accept(null)));
        }
    }
}
