package dev.tao.loadtest.history;

import static java.util.Objects.requireNonNull;

import dev.tao.client.Result;
import dev.tao.client.Ticket;
import dev.tao.client.WriteOp;
import dev.tao.loadtest.history.Violation.Rule;
import dev.tao.loadtest.history.WriteEvent.Fate;
import dev.tao.schema.ErrorCode;
import dev.tao.schema.TaoException;
import dev.tao.schema.write.Inverse;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** One write, from its first attempt until its fate is known or cannot be, as a careful application would see it through. */
final class Writing<T> {
    private static final long RESEND_PAUSE_MS = 100;
    private static final int REPEAT_DELAY_MS_MAX = 2000;
    private static final Set<ErrorCode> DECIDED = Set.of(ErrorCode.CONDITION_FAILED, ErrorCode.NOT_FOUND);

    private final Scene scene;
    private final FeedFollower feed;
    private final long number;
    private final long startNanos;
    private final WritePlan<T> plan;
    private final WriteOp<T> op;
    private final boolean keyed;
    private final @Nullable Promise after;
    private boolean mayHaveApplied;

    private Writing(Scene scene, FeedFollower feed, long number, long startNanos, WritePlan<T> plan) {
        this.feed = feed;
        this.scene = scene;
        this.number = number;
        this.startNanos = startNanos;
        this.plan = plan;
        this.keyed = plan.ifUnanswered() == null || scene.oneIn(3);
        Scene.Written earlier = scene.oneIn(5) ? scene.recentWrite() : null;
        this.after = earlier == null
                ? null
                : new Promise(
                        earlier.event().inverseStamps().values().stream()
                                .reduce(earlier.event().stamp(), Math::max),
                        earlier.event());
        this.op = (keyed ? plan.op().requestId(scene.shape.firstId() + "-" + number) : plan.op())
                .ticket(earlier == null ? Ticket.NONE : earlier.ticket());
    }

    static void start(Scene scene, FeedFollower feed, WritePlans plans) {
        long now = scene.loop.nanoTime();
        long number = scene.checker.begin(now);
        scene.begin("writes");
        new Writing<>(scene, feed, number, now, plans.draw(number)).attempt();
    }

    private void attempt() {
        Caller caller = scene.anyOf(scene.callers);
        scene.loop.when(
                caller.tao.submit(op), result -> onApplied(caller, result), failure -> onFailure(caller, failure));
    }

    private void onApplied(Caller caller, Result<T> result) {
        WritePlan.Told told = plan.told(result);
        Map<Integer, Long> inverseStamps = new TreeMap<>();
        told.effects().stream()
                .map(WriteEvent.Effect::slot)
                .filter(slot -> result.inverse() == Inverse.DONE && slot.inverseIn(scene.cluster.schema()) != null)
                .map(slot -> scene.cluster.shardOf(slot.id2()))
                .forEach(shard -> inverseStamps.put(shard, result.ticket().stampOn(shard)));
        WriteEvent event = finish(caller, told.text(), Fate.APPLIED, result.stamp(), inverseStamps, told);
        if (inverseStamps.containsValue(0L)) {
            scene.checker.violated(Rule.TICKET, "a ticket leaves out an inverse that is done", event);
        }
        if (told.effects().stream()
                .map(WriteEvent.Effect::value)
                .anyMatch(value -> value != null && value.version() != 0 && value.version() != result.stamp())) {
            scene.checker.violated(Rule.ONCE, "a write's version is not its stamp", event);
        }
        caller.wrote(scene.cluster.shardOf(plan.id()), new Promise(result.stamp(), event));
        // The ticket that it carried may have raised that stamp, and the client keeps only the write's own.
        if (after == null) {
            inverseStamps.forEach((shard, stamp) -> caller.wrote(shard, new Promise(stamp, event)));
        }
        feed.onAcknowledged(event);
        scene.remember(new Scene.Written(event, result.ticket()));
        repeatSometimes(event, told);
    }

    private void onFailure(Caller caller, TaoException failure) {
        ErrorCode code = failure.code();
        mayHaveApplied |= code == ErrorCode.OUTCOME_UNKNOWN;
        boolean open = mayHaveApplied && code.retryable();
        if (open && keyed) {
            scene.lastSetback = plan.text() + ": " + failure.getMessage();
            scene.loop.schedule(RESEND_PAUSE_MS, this::attempt);
            return;
        }
        var told = new WritePlan.Told(
                "",
                open ? requireNonNull(plan.ifUnanswered()) : List.of(),
                DECIDED.contains(code) ? plan.needs() : List.of());
        WriteEvent event = finish(
                caller,
                code.code() + " (" + failure.getMessage() + ")",
                open ? Fate.UNKNOWN : Fate.REFUSED,
                0,
                Map.of(),
                told);
        if (!code.retryable() && (!DECIDED.contains(code) || plan.needs().isEmpty())) {
            scene.checker.violated(Rule.ERROR, "a write failed with " + code.code(), event);
        }
    }

    private WriteEvent finish(
            Caller caller, String reply, Fate fate, long stamp, Map<Integer, Long> inverseStamps, WritePlan.Told told) {
        var event = new WriteEvent(
                number,
                "client " + caller.number + ": " + plan.text() + " -> " + reply,
                plan.id(),
                startNanos,
                scene.loop.nanoTime(),
                fate,
                stamp,
                inverseStamps,
                after,
                told.effects(),
                told.premises());
        scene.end("writes");
        scene.checker.record(event);
        return event;
    }

    /** Sends an answered write again from any client, which must get the first result. */
    private void repeatSometimes(WriteEvent event, WritePlan.Told first) {
        if (!keyed || !scene.oneIn(8)) {
            return;
        }
        scene.begin("repeats");
        scene.loop.schedule(
                scene.random.nextInt(REPEAT_DELAY_MS_MAX),
                () -> scene.loop.when(
                        scene.anyOf(scene.callers).tao.submit(op),
                        again -> {
                            scene.end("repeats");
                            if (again.stamp() != event.stamp()
                                    || !plan.told(again).equals(first)) {
                                scene.checker.violated(
                                        Rule.ONCE,
                                        "sent again under its key, a write gave "
                                                + plan.told(again).text() + " at stamp " + again.stamp(),
                                        event);
                            }
                        },
                        failure -> {
                            scene.end("repeats");
                            if (!failure.code().retryable()) {
                                scene.checker.violated(
                                        Rule.ONCE,
                                        "sent again under its key, a write failed: " + failure.getMessage(),
                                        event);
                            }
                        }));
    }
}
