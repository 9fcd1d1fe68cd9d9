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
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** One write, from its first attempt until its fate is known or cannot be, as a careful application would see it through. */
final class Writing<T> {
    private static final long RESEND_PAUSE_MS = 100;
    private static final int REPEAT_DELAY_MS_MAX = 2000;
    private static final Set<ErrorCode> DECIDED = Set.of(ErrorCode.CONDITION_FAILED, ErrorCode.NOT_FOUND);

    private final Scene scene;
    private final long number;
    private final long startNanos;
    private final WritePlan<T> plan;
    private final WriteOp<T> op;
    private final boolean keyed;
    private final @Nullable Promise after;
    private boolean mayHaveApplied;

    private Writing(Scene scene, long number, long startNanos, WritePlan<T> plan) {
        this.scene = scene;
        this.number = number;
        this.startNanos = startNanos;
        this.plan = plan;
        this.keyed = plan.ifUnanswered() == null || scene.oneIn(3);
        Scene.Written earlier = scene.oneIn(5) ? scene.recentWrite() : null;
        this.after = earlier == null
                ? null
                : new Promise(Math.max(earlier.event().stamp(), earlier.event().inverseStamp()), earlier.event());
        this.op = (keyed ? plan.op().requestId(scene.shape.firstId() + "-" + number) : plan.op())
                .ticket(earlier == null ? Ticket.NONE : earlier.ticket());
    }

    static void start(Scene scene, WritePlans plans) {
        long now = scene.loop.nanoTime();
        long number = scene.checker.begin(now);
        scene.outstanding++;
        new Writing<>(scene, number, now, plans.draw(number)).attempt();
    }

    private void attempt() {
        Caller caller = scene.anyOf(scene.callers);
        scene.loop.when(
                caller.tao.submit(op), result -> onApplied(caller, result), failure -> onFailure(caller, failure));
    }

    private void onApplied(Caller caller, Result<T> result) {
        WritePlan.Told told = plan.ifApplied().apply(result);
        Slot slot = told.effects().get(0).slot();
        boolean done = result.inverse() == Inverse.DONE;
        long inverseStamp = done ? result.ticket().stampOn(scene.cluster.shardOf(slot.id2())) : 0;
        WriteEvent event = finish(caller, told.text(), Fate.APPLIED, result.stamp(), inverseStamp, told);
        if (done && inverseStamp == 0) {
            scene.checker.violated(Rule.TICKET, "a ticket leaves out an inverse that is done", event);
        }
        if (told.effects().stream()
                .map(WriteEvent.Effect::value)
                .anyMatch(value -> value != null && value.version() != 0 && value.version() != result.stamp())) {
            scene.checker.violated(Rule.ONCE, "a write's version is not its stamp", event);
        }
        caller.wrote(scene.cluster.shardOf(plan.id()), new Promise(result.stamp(), event));
        // The ticket that it carried may have raised that stamp, and the client keeps only the write's own.
        if (done && after == null) {
            caller.wrote(scene.cluster.shardOf(slot.id2()), new Promise(inverseStamp, event));
        }
        scene.remember(new Scene.Written(event, result.ticket()));
        repeatSometimes(event, result);
    }

    private void onFailure(Caller caller, TaoException failure) {
        ErrorCode code = failure.code();
        mayHaveApplied |= code == ErrorCode.OUTCOME_UNKNOWN;
        boolean open = mayHaveApplied && code.retryable();
        if (open && keyed) {
            scene.loop.schedule(RESEND_PAUSE_MS, this::attempt);
            return;
        }
        var told = new WritePlan.Told("", open ? requireNonNull(plan.ifUnanswered()) : List.of(), List.of());
        WriteEvent event = finish(
                caller,
                code.code() + " (" + failure.getMessage() + ")",
                open ? Fate.UNKNOWN : Fate.REFUSED,
                0,
                0,
                told);
        if (!code.retryable() && !DECIDED.contains(code)) {
            scene.checker.violated(Rule.ERROR, "a write failed with " + code.code(), event);
        }
    }

    private WriteEvent finish(
            Caller caller, String reply, Fate fate, long stamp, long inverseStamp, WritePlan.Told told) {
        var event = new WriteEvent(
                number,
                "client " + caller.number + ": " + plan.text() + " -> " + reply,
                plan.id(),
                startNanos,
                scene.loop.nanoTime(),
                fate,
                stamp,
                inverseStamp,
                after,
                told.effects(),
                told.premises());
        scene.outstanding--;
        scene.checker.record(event);
        return event;
    }

    /** Sends an answered write again from any client, which must get the first result. */
    private void repeatSometimes(WriteEvent event, Result<T> first) {
        if (!keyed || !scene.oneIn(8)) {
            return;
        }
        scene.outstanding++;
        scene.loop.schedule(
                scene.random.nextInt(REPEAT_DELAY_MS_MAX),
                () -> scene.loop.when(
                        scene.anyOf(scene.callers).tao.submit(op),
                        again -> {
                            scene.outstanding--;
                            if (again.stamp() != first.stamp()
                                    || !again.value().equals(first.value())
                                    || again.created() != first.created()) {
                                scene.checker.violated(
                                        Rule.ONCE,
                                        "sent again under its key, a write gave " + again.value() + " at stamp "
                                                + again.stamp(),
                                        event);
                            }
                        },
                        failure -> {
                            scene.outstanding--;
                            if (!failure.code().retryable()) {
                                scene.checker.violated(
                                        Rule.ONCE,
                                        "sent again under its key, a write failed: " + failure.getMessage(),
                                        event);
                            }
                        }));
    }
}
