package dev.tao.node.role;

import dev.tao.protocol.async.Loop;

/** The loop to which a role's state is confined. */
public interface RoleLoop extends Loop {
    /** Returns whether the caller is running on this loop. */
    boolean isCurrent();

    /** Guards a role's entry points, since a call from another thread would corrupt its state silently. */
    default void requireCurrent() {
        if (!isCurrent()) {
            throw new IllegalStateException("a role was called from outside its loop");
        }
    }
}
