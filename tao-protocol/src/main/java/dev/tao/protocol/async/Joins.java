package dev.tao.protocol.async;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Combines futures without blocking, for the client. A role uses {@link Callbacks} instead. */
public final class Joins {
    private Joins() {}

    /** Returns the values in order once all have ended, or fails if any did. */
    public static <T> CompletableFuture<List<T>> all(List<CompletableFuture<T>> futures) {
        return CompletableFuture.allOf(futures.toArray(new CompletableFuture<?>[0]))
                .thenApply(done -> futures.stream().map(CompletableFuture::join).toList());
    }

    /** Returns {@code dependent}, which cancels {@code source} if it is cancelled or otherwise ends first. */
    public static <T> CompletableFuture<T> cancelling(CompletableFuture<?> source, CompletableFuture<T> dependent) {
        if (!source.isDone()) {
            var unused = dependent.whenComplete((value, failure) -> source.cancel(false));
        }
        return dependent;
    }

    /** Returns {@code target}, which gets the outcome of {@code source} and passes a cancellation back to it. */
    public static <T> CompletableFuture<T> relay(CompletableFuture<T> source, CompletableFuture<T> target) {
        return relay(source, target, failure -> {});
    }

    /** As above, and first gives {@code onEnd} the failure of {@code source}, or null. */
    public static <T> CompletableFuture<T> relay(
            CompletableFuture<T> source, CompletableFuture<T> target, Consumer<@Nullable Throwable> onEnd) {
        var unused = source.whenComplete((value, failure) -> {
            onEnd.accept(failure);
            if (failure == null) {
                target.complete(value);
            } else {
                target.completeExceptionally(failure);
            }
        });
        return cancelling(source, target);
    }

    /** Runs a step until it completes with false. Steps that end at once, as cache hits do, do not deepen the stack. */
    public static CompletableFuture<Boolean> repeat(Supplier<CompletableFuture<Boolean>> step) {
        var done = new CompletableFuture<Boolean>();
        repeat(step, done);
        return done;
    }

    @SuppressWarnings("FutureReturnValueIgnored") // Every outcome reaches done.
    private static void repeat(Supplier<CompletableFuture<Boolean>> step, CompletableFuture<Boolean> done) {
        try {
            CompletableFuture<Boolean> again = step.get();
            while (again.isDone() && !again.isCompletedExceptionally() && again.join()) {
                again = step.get();
            }
            again.whenComplete((more, failure) -> {
                if (failure != null) {
                    done.completeExceptionally(failure);
                } else if (more) {
                    repeat(step, done);
                } else {
                    done.complete(true);
                }
            });
        } catch (RuntimeException e) {
            done.completeExceptionally(e);
        }
    }
}
