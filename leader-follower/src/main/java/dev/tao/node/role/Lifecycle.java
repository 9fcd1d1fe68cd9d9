package dev.tao.node.role;

/** Where a role is between its start and its stop. It only moves forward. Any thread may read it. */
public final class Lifecycle {
    private enum State {
        STARTING,
        READY,
        LEAVING
    }

    private volatile State state = State.STARTING;

    /** Has no effect once the role is leaving. */
    public void markReady() {
        if (state == State.STARTING) {
            state = State.READY;
        }
    }

    public void markLeaving() {
        state = State.LEAVING;
    }

    public boolean isStarting() {
        return state == State.STARTING;
    }

    public boolean isReady() {
        return state == State.READY;
    }

    public boolean isLeaving() {
        return state == State.LEAVING;
    }
}
