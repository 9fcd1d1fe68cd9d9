package dev.tao.protocol.async;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/** Combines futures without blocking, for the client. A role uses {@link Callbacks} instead. */
public final class Joins {
    private Joins() {}

    /** Returns the values in order once all have ended, or fails if any did. */
    public static <T> CompletableFuture<List<T>> all(List<CompletableFuture<T>> futures) {
        return CompletableFuture.allOf(futures.toArray(new CompletableFuture<?>[0]))
                .thenApply(done -> futures.stream().map(CompletableFuture::join).toList());
    }

    /** Runs a step until it yields false. Steps that end at once, as cache hits do, do not deepen the stack. */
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
