package dev.tao.node.leader;

import dev.tao.protocol.async.Callback;
import dev.tao.schema.TaoException;
import java.util.function.Consumer;

/** One callback for several requests. After the last, it tells whether all of them succeeded. */
final class Countdown<T> implements Callback<T> {
    private final Consumer<Boolean> then;
    private int left;
    private boolean succeeded = true;

    Countdown(int requests, Consumer<Boolean> then) {
        this.left = requests;
        this.then = then;
    }

    @Override
    public void succeed(T value) {
        count(true);
    }

    @Override
    public void fail(TaoException failure) {
        count(false);
    }

    void count(boolean success) {
        succeeded &= success;
        if (--left == 0) {
            then.accept(succeeded);
        }
    }
}
