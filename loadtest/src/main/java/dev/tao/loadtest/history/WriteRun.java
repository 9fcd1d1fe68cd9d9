package dev.tao.loadtest.history;

import static java.util.Objects.requireNonNull;

import dev.tao.client.Result;
import dev.tao.client.Ticket;
import dev.tao.loadtest.history.CheckedClient.StepReply;
import dev.tao.loadtest.history.Violation.Rule;
import dev.tao.loadtest.history.WriteEvent.Effect;
import dev.tao.loadtest.history.WriteEvent.Status;
import dev.tao.protocol.write.Outcome;
import dev.tao.schema.ErrorCode;
import dev.tao.schema.TaoException;
import dev.tao.schema.write.Inverse;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.LongFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One write, retried as a careful application would until its outcome is known or cannot be. */
final class WriteRun {
    private static final String BODY = "body";
    private static final long RESEND_PAUSE_MS = 100;
    private static final int REPEAT_DELAY_MS_MAX = 2000;
    private static final int LARGE_BYTES = 8 << 10;
    private static final int STEPS_SHOWN = 6;

    private final TrafficState traffic;
    private final FeedFollower feed;
    private final WriteModel model;
    private final long number;
    private final long startNanos;
    private final long startMs;
    private final List<WriteStep> steps;
    private final long id;
    private final @Nullable List<Effect> ifUnanswered;
    private final CheckedClient.Submission submission;
    private final @Nullable RequiredStamp after;
    private boolean mayHaveApplied;

    private WriteRun(TrafficState traffic, FeedFollower feed, long number, long startNanos, List<WriteStep> steps) {
        this.feed = feed;
        this.traffic = traffic;
        this.model = new WriteModel(traffic.cluster);
        this.number = number;
        this.startNanos = startNanos;
        this.startMs = traffic.nowMs();
        this.steps = steps;
        this.id = steps.get(0).rowKey().id();
        this.ifUnanswered = steps.size() == 1 ? model.ifUnanswered(steps.get(0)) : null;
        TrafficState.Written earlier = traffic.oneIn(5) ? traffic.recentWrite() : null;
        this.after = earlier == null
                ? null
                : new RequiredStamp(
                        earlier.event().inverseStamps().values().stream()
                                .reduce(earlier.event().stamp(), Math::max),
                        earlier.event());
        this.submission = new CheckedClient.Submission(
                steps,
                ifUnanswered == null || traffic.oneIn(3) ? traffic.shape.firstId() + "-" + number : null,
                earlier == null ? Ticket.NONE : earlier.ticket());
    }

    static void start(TrafficState traffic, FeedFollower feed, LongFunction<List<WriteStep>> stepsOfMark) {
        long now = traffic.loop.nanoTime();
        long number = traffic.checker.begin(now);
        traffic.begin("writes");
        new WriteRun(traffic, feed, number, now, stepsOfMark.apply(number)).attempt();
    }

    private void attempt() {
        ClientState caller = traffic.anyCallerOf(steps);
        long sentNanos = traffic.loop.nanoTime();
        traffic.loop.when(
                caller.client.write(submission),
                result -> onApplied(caller, result),
                failure -> onFailure(caller, failure, sentNanos));
    }

    private void onApplied(ClientState caller, Result<List<StepReply>> result) {
        List<StepReply> replies = result.value();
        List<StepReply> rightReplies = new ArrayList<>();
        List<Effect> effects = new ArrayList<>();
        List<Precondition> preconditions = new ArrayList<>();
        for (int i = 0; i < steps.size(); i++) {
            WriteModel.Expected expected = model.expect(steps.get(i), replies.get(i), result.stamp());
            rightReplies.add(expected.reply());
            effects.addAll(expected.effects());
            preconditions.addAll(expected.preconditions());
            Stream.ofNullable(steps.get(i).condition()).forEach(preconditions::add);
        }
        Map<Integer, Long> inverseStamps = new TreeMap<>();
        effects.stream()
                .map(Effect::rowKey)
                .filter(rowKey ->
                        result.inverse() == Inverse.DONE && rowKey.inverseIn(traffic.cluster.schema()) != null)
                .map(rowKey -> traffic.cluster.shardOf(rowKey.id2()))
                .forEach(shard -> inverseStamps.put(shard, result.ticket().stampOn(shard)));
        Map<Integer, Long> partStamps = new TreeMap<>();
        if (traffic.spansShards(steps)) {
            steps.stream()
                    .map(step -> traffic.cluster.shardOf(step.rowKey().id()))
                    .forEach(shard -> partStamps.put(shard, result.ticket().stampOn(shard)));
            traffic.checker.count(CoverageCounter.WRITES_ACROSS_SHARDS);
        }
        WriteEvent event = finish(
                caller,
                describe(replies),
                Status.APPLIED,
                result.stamp(),
                partStamps,
                inverseStamps,
                effects,
                preconditions);
        if (!replies.equals(rightReplies)) {
            traffic.checker.violated(Rule.OUTCOME, "a write should have answered " + describe(rightReplies), event);
        }
        checkTicketAndInverse(result, event);
        checkNewTimes(replies, event);
        caller.wrote(traffic.cluster.shardOf(id), new RequiredStamp(result.stamp(), event));
        // The ticket that it carried may have raised that stamp, and the client keeps only the write's own.
        if (after == null) {
            Stream.of(partStamps, inverseStamps)
                    .forEach(stamps ->
                            stamps.forEach((shard, stamp) -> caller.wrote(shard, new RequiredStamp(stamp, event))));
        }
        count(caller, preconditions);
        feed.onAcknowledged(event);
        traffic.remember(new TrafficState.Written(event, result.ticket()));
        repeatSometimes(event, replies);
    }

    private void checkTicketAndInverse(Result<?> result, WriteEvent event) {
        if (result.ticket().stampOn(traffic.cluster.shardOf(id)) < result.stamp()
                || event.partStamps().values().stream().anyMatch(stamp -> stamp < result.stamp())
                || event.inverseStamps().containsValue(0L)) {
            traffic.checker.violated(Rule.TICKET, "a ticket leaves out its write, or an inverse that is done", event);
        }
        if (result.inverse() == Inverse.PENDING) {
            traffic.checker.count(CoverageCounter.WRITES_PENDING);
        }
        // A one-way type may be getting an inverse, so it can be answered either way.
        List<RowKey> rows = event.effects().stream().map(Effect::rowKey).toList();
        if (result.inverse() == Inverse.NONE
                ? !isImport() && rows.stream().anyMatch(row -> row.inverseIn(traffic.cluster.schema()) != null)
                : rows.stream().allMatch(RowKey::isObject)) {
            traffic.checker.violated(Rule.OUTCOME, "a write says that its inverse is " + result.inverse(), event);
        }
    }

    /** A new edge that was given no time has the time at which it was written. */
    private void checkNewTimes(List<StepReply> replies, WriteEvent event) {
        long errorMs = traffic.checker.faults().clockErrorMs() + 1;
        for (int i = 0; i < steps.size(); i++) {
            if (steps.get(i).omitsTime() && replies.get(i).outcome() == Outcome.CREATED) {
                long time = requireNonNull(replies.get(i).row()).value().time();
                if (time < startMs - errorMs || time > traffic.nowMs() + errorMs) {
                    traffic.checker.violated(
                            Rule.OUTCOME, "a new edge's time is not the present, which was " + startMs, event);
                }
            }
        }
    }

    private void count(ClientState caller, List<Precondition> preconditions) {
        traffic.answeredBy(caller);
        if (preconditions.stream().anyMatch(Precondition.Kept.class::isInstance)) {
            traffic.checker.count(CoverageCounter.WRITES_DERIVED);
        }
        if (steps.stream()
                .anyMatch(step -> step.fields().get(BODY) instanceof byte[] body && body.length > LARGE_BYTES)) {
            traffic.checker.count(CoverageCounter.WRITES_LARGE);
        }
    }

    private void onFailure(ClientState caller, TaoException failure, long sentNanos) {
        ErrorCode code = failure.code();
        List<Precondition> needs = steps.size() > 1 && failure.step().isEmpty()
                ? List.of()
                : model.needs(steps.get(failure.step().orElse(0)), code).toList();
        if (needs.isEmpty()) {
            traffic.failed(caller + ": " + describe(steps), failure, sentNanos, shards());
        }
        mayHaveApplied |= code == ErrorCode.OUTCOME_UNKNOWN;
        boolean open = mayHaveApplied && code.retryable();
        if (open && submission.key() != null) {
            traffic.lastRetryReason = describe(steps) + ": " + failure.getMessage();
            traffic.loop.schedule(RESEND_PAUSE_MS, this::attempt);
            return;
        }
        finish(
                caller,
                code.code() + " (" + failure.getMessage() + ")",
                open ? Status.UNKNOWN : Status.REFUSED,
                0,
                Map.of(),
                Map.of(),
                open ? requireNonNull(ifUnanswered) : List.of(),
                needs);
    }

    private WriteEvent finish(
            ClientState caller,
            String reply,
            Status status,
            long stamp,
            Map<Integer, Long> partStamps,
            Map<Integer, Long> inverseStamps,
            List<Effect> effects,
            List<Precondition> preconditions) {
        var event = new WriteEvent(
                number,
                caller + ": " + describe(steps) + " -> " + reply,
                id,
                startNanos,
                traffic.loop.nanoTime(),
                status,
                stamp,
                partStamps,
                inverseStamps,
                after,
                effects,
                preconditions);
        traffic.end("writes");
        traffic.checker.record(event);
        return event;
    }

    /** Sends an answered write again from any client, which must get the first result. */
    private void repeatSometimes(WriteEvent event, List<StepReply> first) {
        if (submission.key() == null || !traffic.oneIn(8)) {
            return;
        }
        traffic.begin("repeats");
        traffic.loop.schedule(traffic.random.nextInt(REPEAT_DELAY_MS_MAX), () -> {
            long sentNanos = traffic.loop.nanoTime();
            traffic.loop.when(
                    traffic.anyCallerOf(steps).client.write(submission),
                    again -> {
                        traffic.end("repeats");
                        if (again.stamp() != event.stamp() || !again.value().equals(first)) {
                            traffic.checker.violated(
                                    Rule.ONCE,
                                    "sent again under its key, a write gave " + describe(again.value()) + " at stamp "
                                            + again.stamp(),
                                    event);
                        }
                    },
                    failure -> {
                        traffic.end("repeats");
                        if (failure.code().retryable()) {
                            traffic.failed("a repeat of " + event, failure, sentNanos, shards());
                        } else {
                            traffic.checker.violated(
                                    Rule.ONCE,
                                    "sent again under its key, a write failed: " + failure.getMessage(),
                                    event);
                        }
                    });
        });
    }

    private boolean isImport() {
        return steps.get(0).kind() == WriteStep.Kind.IMPORT;
    }

    /**
     * Returns its own shard and those of its edges' far ends, since waiting for an inverse can outlast a short deadline.
     * Beside transactions across shards, or with lists, it may wait for any shard.
     */
    private List<Integer> shards() {
        if (traffic.uses(Traffic.Feature.ACROSS_SHARDS) || traffic.rowsAreListed) {
            return traffic.allShards;
        }
        return steps.stream()
                .map(WriteStep::rowKey)
                .flatMap(rowKey -> rowKey.isObject() ? Stream.of(rowKey.id()) : Stream.of(rowKey.id(), rowKey.id2()))
                .map(traffic.cluster::shardOf)
                .toList();
    }

    private static String describe(List<?> parts) {
        return parts.stream().limit(STEPS_SHOWN).map(Object::toString).collect(Collectors.joining("; "))
                + (parts.size() > STEPS_SHOWN ? " and " + (parts.size() - STEPS_SHOWN) + " more" : "");
    }
}
