package dev.tao.protocol.async;

import java.util.function.Consumer;

/**
 * Work that repeats on a loop, one round at a time. A round may wait for I/O. It ends by saying when the next one
 * starts, so rounds never overlap and a slow database is not asked more often. Confined to the loop.
 */
public final class Periodic {
    /** One round in progress. It must be ended exactly once. */
    public final class Round {
        private boolean ended;

        private Round() {}

        /** Ends this round, and starts the next after a pause. */
        public void repeatAfter(long pauseMs) {
            end();
            if (state == State.RUNNING) {
                loop.schedule(pauseMs, Periodic.this::runRound);
            }
        }

        /** Returns a callback that calls {@link #repeatAfter}, whatever the outcome. */
        public <T> Callback<T> thenRepeatAfter(long pauseMs) {
            return Callback.always(() -> repeatAfter(pauseMs));
        }

        /** Ends this round. No other follows until the work is started again. */
        public void stop() {
            end();
            if (state == State.RUNNING) {
                state = State.STOPPED;
            }
        }

        private void end() {
            if (ended) {
                throw new IllegalStateException("a round was ended twice");
            }
            ended = true;
        }
    }

    private enum State {
        STOPPED,
        /** In a round, or in the pause before one. */
        RUNNING,
        CANCELLED
    }

    private final Loop loop;
    private final Consumer<Round> work;
    private State state = State.STOPPED;

    public Periodic(Loop loop, Consumer<Round> work) {
        this.loop = loop;
        this.work = work;
    }

    /** Runs a task that waits for nothing once every period, starting one period from now. Safe on any thread. */
    public static void every(Loop loop, long periodMs, Runnable task) {
        new Periodic(loop, round -> {
                    task.run();
                    round.repeatAfter(periodMs);
                })
                .startAfter(periodMs);
    }

    /** Runs a round now, unless the work is already running or was cancelled. */
    public void start() {
        if (state == State.STOPPED) {
            state = State.RUNNING;
            runRound();
        }
    }

    /** Like {@link #start}, but the first round follows a pause. */
    public void startAfter(long pauseMs) {
        if (state == State.STOPPED) {
            state = State.RUNNING;
            loop.schedule(pauseMs, this::runRound);
        }
    }

    /** Starts no more rounds, ever. A round in progress runs to its end. */
    public void cancel() {
        state = State.CANCELLED;
    }

    public boolean isRunning() {
        return state == State.RUNNING;
    }

    private void runRound() {
        if (state == State.RUNNING) {
            work.accept(new Round());
        }
    }
}
