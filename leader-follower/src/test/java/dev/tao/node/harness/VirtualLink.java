package dev.tao.node.harness;

import dev.tao.node.role.Subscriber;
import dev.tao.protocol.async.Callback;
import dev.tao.protocol.net.Connection;
import dev.tao.protocol.shard.Push;
import dev.tao.protocol.wire.Call;
import dev.tao.protocol.wire.ClientCall;
import dev.tao.protocol.wire.ConnectionRefused;
import dev.tao.protocol.wire.Frames;
import dev.tao.protocol.wire.Transport;
import dev.tao.schema.ErrorCode;
import dev.tao.schema.TaoException;
import dev.tao.schema.bytes.ByteReader;
import dev.tao.schema.bytes.ByteWriter;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Predicate;

/**
 * A connection to a node. It keeps order in each direction, carries the real wire format, and fails calls and closes on a silent peer as {@link Connection} does.
 */
final class VirtualLink implements Transport, Subscriber {
    private static final long TICK_MS = 100;
    private static final int SILENT_TICKS_TO_PING = 5;
    private static final int SILENT_TICKS_TO_CLOSE = 30;
    private static final long REDIAL_PAUSE_MS = 50;
    private static final int PING_ID = -1;

    private record Pending<R>(Call<R> call, long deadline, Callback<R> callback) {
        void succeed(ByteReader body) {
            callback.succeed(Frames.readReply(call.kind(), body));
        }
    }

    /** One direction, in order. */
    private final class Stream {
        private final Network.Path path;
        private long lastArrival;

        Stream(Network.Path path) {
            this.path = path;
        }

        void send(Scheduler.NodeLoop receiver, Runnable message) {
            lastArrival = Math.max(lastArrival, path.arrival());
            scheduler.at(lastArrival, () -> receiver.run(message));
        }
    }

    final String from;
    final String to;
    private final Scheduler scheduler;
    private final Network network;
    private final Scheduler.NodeLoop loop;
    private final VirtualNode node;
    private final List<Tap<?>> requestTaps;
    private final List<Tap<?>> replyTaps;
    private final Consumer<Push> onEntry;
    private final Runnable onClosed;
    private final Stream up;
    private final Stream down;
    private final Map<Integer, Pending<?>> pending = new LinkedHashMap<>();
    private final List<ByteWriter> unsent = new ArrayList<>();
    private boolean welcomed;
    private boolean refused;
    private boolean closedHere;
    private boolean closedThere;
    private int silentTicks;
    private int lastId;

    /** @param caller null for a client, whose messages pass no tap */
    VirtualLink(
            VirtualCluster cluster,
            VirtualNode caller,
            String from,
            Scheduler.NodeLoop loop,
            String to,
            Consumer<Push> onEntry,
            Runnable onClosed) {
        this.requestTaps = caller == null ? List.of() : caller.requestTaps;
        this.replyTaps = caller == null ? List.of() : caller.replyTaps;
        this.from = from;
        this.to = to;
        this.scheduler = cluster.scheduler;
        this.network = cluster.network;
        this.loop = loop;
        this.node = cluster.node(to);
        this.onEntry = onEntry;
        this.onClosed = onClosed;
        this.up = new Stream(cluster.network.path(from, to));
        this.down = new Stream(cluster.network.path(to, from));
        boolean cut = up.path.isCut() || (caller != null && caller.isCutOff());
        if (node.isDead() || cut) {
            loop.schedule(REDIAL_PAUSE_MS, () -> closeNow("nothing is listening at " + to));
            // After a refusal a follower evicts the leader within half a second of database time. On real databases
            // that would depend on how fast the test runs, so there a crash looks like an unreachable host.
            refused = !cut && cluster.simulatesDatabaseTime();
            return;
        }
        cluster.network.add(this);
        up.send(
                node.io,
                () -> answer(() -> {
                    welcomed = true;
                    unsent.forEach(this::transmit);
                }));
        loop.schedule(TICK_MS, this::tick);
    }

    @Override
    public <R> void send(Call<R> call, long deadline, Callback<R> callback) {
        if (closedHere) {
            callback.fail(TaoException.unavailable("the connection to " + to + " is closed"));
            return;
        }
        int id = ++lastId;
        pending.put(id, new Pending<>(call, deadline, callback));
        Tap.pass(
                requestTaps,
                call,
                () -> write(id, call),
                failure -> end(id, unanswered -> unanswered.callback().fail(failure)));
    }

    @Override
    public void close() {
        loop.execute(() -> closeNow("the connection to " + to + " was closed"));
    }

    @Override
    public void push(Push entry) {
        network.count("Push", 1, answerWith(out -> Frames.writePush(entry, out)));
    }

    @Override
    public boolean isClosed() {
        return closedThere;
    }

    /** Breaks the connection. The caller finds out after the messages that were already on their way. */
    void reset() {
        closedThere = true;
        down.send(loop, () -> closeNow(to + " closed the connection"));
    }

    private void write(int id, Call<?> call) {
        var frame = new ByteWriter(64);
        Frames.writeCall(id, call, frame);
        network.count(call.getClass().getSimpleName(), 1, frame.size());
        if (welcomed) {
            transmit(frame);
        } else {
            unsent.add(frame);
        }
    }

    private void transmit(ByteWriter frame) {
        if (!closedThere) {
            up.send(node.io, () -> {
                ByteReader in = frame.reader();
                in.i32();
                int type = in.u8();
                serve(in.i32(), Frames.readCall(type, in));
            });
        }
    }

    private <R> void serve(int id, Call<R> call) {
        node.serve(
                call,
                this,
                Callback.of(
                        reply -> network.count(
                                call.getClass().getSimpleName(),
                                0,
                                answerWith(out -> Frames.writeReply(id, call, reply, out))),
                        failure -> answerWith(out -> Frames.writeError(id, failure, out))));
    }

    /** Returns the size of the frame. */
    private int answerWith(Consumer<ByteWriter> writer) {
        var frame = new ByteWriter(128);
        writer.accept(frame);
        answer(() -> {
            ByteReader in = frame.reader();
            in.i32();
            onFrame(in.u8(), in.i32(), in);
        });
        return frame.size();
    }

    private void answer(Runnable message) {
        if (!closedThere) {
            down.send(loop, () -> {
                if (!closedHere) {
                    silentTicks = 0;
                    message.run();
                }
            });
        }
    }

    private void onFrame(int type, int id, ByteReader body) {
        if (type == Frames.PUSH) {
            Push entry = Frames.readPush(body);
            Tap.pass(replyTaps, entry, () -> whileOpen(() -> onEntry.accept(entry)), failure -> close());
        } else if (type == Frames.ERROR) {
            end(id, call -> call.callback().fail(Frames.readError(body)));
        } else if (pending.containsKey(id)) {
            Tap.pass(
                    replyTaps,
                    pending.get(id).call(),
                    () -> end(id, call -> call.succeed(body)),
                    failure -> end(id, call -> call.callback().fail(failure)));
        }
    }

    /** Completes a call, unless it has failed while a tap held its request or its reply. */
    private void end(int id, Consumer<Pending<?>> outcome) {
        whileOpen(() -> Optional.ofNullable(pending.remove(id)).ifPresent(outcome));
    }

    private void whileOpen(Runnable task) {
        loop.run(() -> {
            if (!closedHere) {
                task.run();
            }
        });
    }

    private void tick() {
        if (closedHere) {
            return;
        }
        if (++silentTicks >= SILENT_TICKS_TO_CLOSE) {
            closeNow(to + " has not answered for 3 s");
            return;
        }
        if (silentTicks == SILENT_TICKS_TO_PING && welcomed) {
            write(PING_ID, new ClientCall.Ping());
        }
        failPending(call -> call.deadline() - loop.nanoTime() <= 0, true, to + " did not answer before the deadline");
        loop.schedule(TICK_MS, this::tick);
    }

    private void closeNow(String why) {
        if (!closedHere) {
            closedHere = true;
            up.send(node.io, () -> closedThere = true);
            onClosed.run();
            failPending(call -> true, welcomed, why);
        }
    }

    private void failPending(Predicate<Pending<?>> which, boolean mayHaveArrived, String why) {
        if (pending.isEmpty()) {
            return;
        }
        List<Pending<?>> failed = new ArrayList<>();
        pending.values().removeIf(call -> which.test(call) && failed.add(call));
        failed.forEach(call -> call.callback()
                .fail(new TaoException(
                        mayHaveArrived && call.call().writes() ? ErrorCode.OUTCOME_UNKNOWN : ErrorCode.UNAVAILABLE,
                        why,
                        refused ? new ConnectionRefused() : null)));
    }
}
