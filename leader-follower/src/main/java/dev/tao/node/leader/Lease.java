package dev.tao.node.leader;

import dev.tao.protocol.async.Callback;
import dev.tao.protocol.async.Loop;
import dev.tao.schema.TaoException;
import dev.tao.sql.Node;
import dev.tao.sql.Store;
import java.util.function.Consumer;

/** A leader's heartbeat row in one database. At most one heartbeat is in flight at a time. */
final class Lease {
    private enum State {
        NONE,
        /** A heartbeat is in flight, and the one before it was not stored. */
        ACQUIRING,
        HELD,
        /** A heartbeat is in flight, and the one before it was stored. */
        RENEWING
    }

    private final Node self;
    private final Store store;
    private final Loop loop;
    private State state = State.NONE;

    Lease(Node self, Store store, Loop loop) {
        this.self = self;
        this.store = store;
        this.loop = loop;
    }

    /** Returns whether the last heartbeat that ended was stored. It may have lapsed since. */
    boolean isHeld() {
        return state == State.HELD || state == State.RENEWING;
    }

    /** Sends a heartbeat, unless one is in flight. */
    void renew(Consumer<TaoException> onFailure) {
        if (isInFlight()) {
            return;
        }
        state = isHeld() ? State.RENEWING : State.ACQUIRING;
        loop.when(store.heartbeat(self), stored -> state = State.HELD, failure -> {
            state = State.NONE;
            onFailure.accept(failure);
        });
    }

    void release(Callback<Boolean> done) {
        state = isInFlight() ? State.ACQUIRING : State.NONE;
        loop.when(store.leave(self.id()), done.mapping(deleted -> true));
    }

    private boolean isInFlight() {
        return state == State.ACQUIRING || state == State.RENEWING;
    }
}
