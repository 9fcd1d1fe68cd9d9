package dev.tao.node.story;

import dev.tao.node.role.Subscriber;
import dev.tao.node.service.CallDispatcher;
import dev.tao.protocol.async.Callback;
import dev.tao.protocol.shard.LogEntry;
import dev.tao.protocol.wire.Call;
import dev.tao.protocol.wire.Transport;
import dev.tao.schema.ErrorCode;
import dev.tao.schema.TaoException;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/** A node's connection to a leader, in memory. It fails calls as a socket's would. */
final class Link implements Transport, Subscriber {
    private final StoryNode caller;
    private final CallDispatcher leader;
    private final boolean connected;
    private final Consumer<LogEntry> onEntry;
    private final Runnable onClosed;
    private final Map<Callback<?>, Call<?>> pending = new LinkedHashMap<>();
    private boolean closed;

    Link(StoryNode caller, StoryNode leader, boolean connected, Consumer<LogEntry> onEntry, Runnable onClosed) {
        this.caller = caller;
        this.leader = leader.service();
        this.connected = connected;
        this.onEntry = onEntry;
        this.onClosed = onClosed;
        if (!connected) {
            close();
        }
    }

    @Override
    public <R> void send(Call<R> call, long deadline, Callback<R> callback) {
        Callback<R> own = Callback.of(callback::succeed, callback::fail);
        pending.put(own, call);
        if (!closed) {
            Consumer<TaoException> fail = failure -> answer(own, () -> own.fail(failure));
            Runnable handle = () -> leader.handle(
                    call,
                    this,
                    Callback.of(reply -> tap(call, () -> answer(own, () -> own.succeed(reply)), fail), fail));
            if (call instanceof Call.Commit commit) {
                caller.writes.pass(commit.apply(), handle, fail);
            } else {
                handle.run();
            }
            caller.loop.schedule(
                    TimeUnit.NANOSECONDS.toMillis(deadline - caller.loop.nanoTime()),
                    () -> fail.accept(unanswered(call, "the deadline has passed")));
        }
    }

    @Override
    public void push(LogEntry entry) {
        caller.pushes.pass(entry, () -> arrive(() -> onEntry.accept(entry)), failure -> close());
    }

    @Override
    public boolean isClosed() {
        return closed;
    }

    @Override
    public void close() {
        if (!closed) {
            closed = true;
            caller.loop.execute(() -> {
                onClosed.run();
                pending.forEach((callback, call) -> callback.fail(unanswered(call, "the link is closed")));
            });
        }
    }

    private TaoException unanswered(Call<?> call, String why) {
        return new TaoException(connected && call.writes() ? ErrorCode.OUTCOME_UNKNOWN : ErrorCode.UNAVAILABLE, why);
    }

    private void tap(Call<?> call, Runnable deliver, Consumer<TaoException> fail) {
        if (call instanceof Call.Fill fill) {
            caller.fillReplies.pass(fill.read(), deliver, fail);
        } else if (call instanceof Call.Follow follow) {
            caller.logReplies.pass(follow, deliver, fail);
        } else {
            deliver.run();
        }
    }

    private void answer(Callback<?> callback, Runnable outcome) {
        arrive(() -> {
            if (pending.remove(callback) != null) {
                outcome.run();
            }
        });
    }

    private void arrive(Runnable message) {
        caller.loop.execute(() -> {
            if (!closed) {
                message.run();
            }
        });
    }
}
