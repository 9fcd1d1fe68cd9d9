package dev.tao.node.role;

import dev.tao.protocol.async.AsyncTask;
import dev.tao.protocol.async.Callback;
import dev.tao.protocol.async.Loop;

/** The loop to which a role's state is confined. */
public interface RoleLoop extends Loop {
    /** Returns whether the caller is running on this loop. */
    boolean isCurrent();

    /** Runs a task of this loop for a caller on any other, where the callback then runs. */
    default <T> void runFor(RoleLoop caller, AsyncTask<T> task, Callback<T> callback) {
        if (equals(caller)) {
            task.run(callback);
        } else {
            execute(() -> task.run(Callback.of(
                    value -> caller.execute(() -> callback.succeed(value)),
                    failure -> caller.execute(() -> callback.fail(failure)))));
        }
    }

    /** Guards a role's entry points, since a call from another thread would corrupt its state silently. */
    default void requireCurrent() {
        if (!isCurrent()) {
            throw new IllegalStateException("a role was called from outside its loop");
        }
    }
}
