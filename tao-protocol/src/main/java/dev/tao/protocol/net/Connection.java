package dev.tao.protocol.net;

import static java.util.Objects.requireNonNull;

import dev.tao.protocol.Address;
import dev.tao.protocol.async.Callback;
import dev.tao.protocol.shard.LogEntry;
import dev.tao.protocol.wire.Call;
import dev.tao.protocol.wire.ConnectionRefused;
import dev.tao.protocol.wire.Frames;
import dev.tao.protocol.wire.HandshakeResponse;
import dev.tao.protocol.wire.Transport;
import dev.tao.schema.ErrorCode;
import dev.tao.schema.TaoException;
import dev.tao.schema.bytes.ByteReader;
import dev.tao.schema.bytes.ByteWriter;
import dev.tao.schema.bytes.MalformedException;
import io.netty.buffer.ByteBuf;
import io.netty.channel.ConnectTimeoutException;
import io.netty.handler.ssl.NotSslRecordException;
import io.vertx.core.Future;
import io.vertx.core.net.ConnectOptions;
import io.vertx.core.net.NetClient;
import io.vertx.core.net.NetClientOptions;
import io.vertx.core.net.NetSocket;
import java.net.ConnectException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;

/**
 * One multiplexed connection to a node. Any thread may send; calls made while the loop is busy, or before the
 * handshake is done, leave in one write. Replies and pushes are delivered on the loop, in the order they arrive. Once
 * closed it stays closed.
 */
public final class Connection implements Transport {
    /** Hears of the connection's life, on its loop. */
    public interface Listener {
        /** Throws to refuse the node, before any call is sent to it. */
        void onWelcome(HandshakeResponse welcome);

        default void onEntry(LogEntry entry) {}

        void onClosed(TaoException cause);
    }

    private static final int TICK_MS = 100;
    /** Silence is counted in ticks, not by the clock, so that a pause of this process is not blamed on the peer. */
    private static final int SILENT_TICKS_TO_PING = 5;

    private static final int SILENT_TICKS_TO_CLOSE = 30;
    /** A failure before the handshake is reported this late, so that callers who retry at once cannot spin. */
    private static final int REDIAL_PAUSE_MS = 50;

    private static final int CALLS_MAX = 65_536;
    private static final int UNSENT_BYTES_MAX = 32 << 20;
    private static final int HELLO_ID = -1;
    private static final int PING_ID = -2;

    private record Pending<R>(Call<R> call, long deadline, Callback<R> callback) {
        void succeed(ByteReader body) {
            callback.succeed(call.kind().readReply().apply(body));
        }
    }

    /** Kept because Vert.x closes the sockets of a client that is garbage collected. */
    private final NetClient client;

    private final Address address;
    private final ConnectionSettings access;
    private final VertxLoop loop;
    private final Listener listener;
    private final FrameReader frames = new FrameReader(Frames.REPLY_BYTES_MAX);
    private @Nullable Pipe socket;
    private boolean welcomed;
    private boolean refused;
    private ErrorCode closingCode = ErrorCode.UNAVAILABLE;
    private @Nullable ConnectionRefused closingCause;
    private int silentTicks;

    // Guarded by this.
    private final Map<Integer, Pending<?>> pending = new HashMap<>();
    private ByteWriter unsent = new ByteWriter();
    private int lastId;
    private boolean flushDue;
    private @Nullable String closedBecause;

    private Connection(
            NetClient client, Address address, ConnectionSettings access, VertxLoop loop, Listener listener) {
        this.access = access;
        this.client = client;
        this.address = address;
        this.loop = loop;
        this.listener = listener;
    }

    public static NetClient newClient(VertxLoop loop) {
        return loop.vertx().createNetClient(new NetClientOptions().setConnectTimeout(SILENT_TICKS_TO_CLOSE * TICK_MS));
    }

    /** Starts connecting and returns at once. */
    public static Connection open(
            NetClient client, VertxLoop loop, String address, ConnectionSettings access, Listener listener) {
        var connection = new Connection(client, Address.parse(address), access, loop, listener);
        loop.execute(connection::dial);
        return connection;
    }

    @Override
    public <R> void send(Call<R> call, long deadline, Callback<R> callback) {
        TaoException refusal = enqueue(new Pending<>(call, deadline, callback));
        if (refusal != null) {
            callback.fail(refusal);
        }
    }

    @Override
    public void close() {
        loop.execute(() -> closeNow("the connection to " + address + " was closed"));
    }

    private synchronized boolean isClosed() {
        return closedBecause != null;
    }

    private synchronized @Nullable TaoException enqueue(Pending<?> call) {
        if (closedBecause != null) {
            return TaoException.unavailable(closedBecause);
        }
        if (pending.size() >= CALLS_MAX || unsent.size() > UNSENT_BYTES_MAX) {
            return new TaoException(
                    ErrorCode.OVERLOADED, pending.size() + " calls to " + address + " are already waiting");
        }
        lastId = lastId % Integer.MAX_VALUE + 1;
        pending.put(lastId, call);
        Frames.writeCall(lastId, call.call(), unsent);
        if (!flushDue) {
            flushDue = true;
            loop.execute(this::flush);
        }
        return null;
    }

    private void dial() {
        tick();
        // Through a future, since a client whose process is stopping throws, as does a file that has gone.
        Future.succeededFuture()
                .map(now -> new Call.Hello(access.token()))
                .compose(hello -> client.connect(new ConnectOptions()
                                .setHost(address.host())
                                .setPort(address.port())
                                .setSsl(access.usesTls())
                                .setSslOptions(ClientTls.of(access)))
                        .onSuccess(opened -> greet(opened, hello)))
                .onFailure(failure -> {
                    closingCause = isRefusal(failure) ? new ConnectionRefused() : null;
                    close("cannot reach " + address + ": " + explain(failure));
                });
    }

    private void greet(NetSocket opened, Call.Hello hello) {
        if (isClosed()) {
            opened.close();
        } else {
            socket = new Pipe(opened, new SocketEvents());
            sendOwn(HELLO_ID, hello);
        }
    }

    private static boolean isRefusal(Throwable failure) {
        return failure instanceof ConnectException && !(failure instanceof ConnectTimeoutException);
    }

    private static String explain(Throwable failure) {
        if (isRefusal(failure)) {
            return "nothing is listening there";
        }
        Throwable cause = failure.getCause();
        if (!(failure instanceof SSLException) || cause == null) {
            return String.valueOf(failure.getMessage());
        }
        return cause instanceof NotSslRecordException
                ? "it does not speak TLS"
                : "TLS failed, so check that its certificate names this host and is from a trusted authority ("
                        + cause.getMessage() + ")";
    }

    private final class SocketEvents implements Pipe.Listener {
        @Override
        public void onBytes(ByteBuf bytes) {
            loop.runHere(() -> read(bytes));
        }

        @Override
        public void onDrained() {
            flush();
        }

        @Override
        public void onClosed(@Nullable Throwable cause) {
            String hint = welcomed || access.usesTls() ? "" : "; it may be starting, or may speak only TLS";
            String reason = cause == null
                    ? address + " closed the connection"
                    : "the connection to " + address + " failed: " + cause.getMessage();
            loop.runHere(() -> close(reason + hint));
        }
    }

    private void sendOwn(int id, Call<?> call) {
        var out = new ByteWriter();
        Frames.writeCall(id, call, out);
        requireNonNull(socket).write(out);
    }

    private void flush() {
        if (socket == null || !welcomed || socket.isFull()) {
            return;
        }
        ByteWriter batch;
        synchronized (this) {
            flushDue = false;
            if (unsent.size() == 0 || closedBecause != null) {
                return;
            }
            batch = unsent;
            unsent = new ByteWriter(Math.min(batch.size(), 4096) + 64);
        }
        socket.write(batch);
    }

    private void read(ByteBuf chunk) {
        if (refused) {
            return;
        }
        silentTicks = 0;
        try {
            frames.append(chunk);
            for (ByteReader frame = frames.next(); frame != null; frame = frames.next()) {
                onFrame(frame.u8(), frame.i32(), frame);
            }
        } catch (MalformedException e) {
            close(address + " does not answer in tao's binary protocol; is it a node's --port?");
        }
    }

    private void onFrame(int type, int id, ByteReader body) {
        if (type == Frames.ENTRY) {
            listener.onEntry(LogEntry.read(body));
        } else if (type == Frames.ERROR && id <= Frames.NO_CALL) {
            TaoException refusal = Frames.readError(body);
            closingCode = refusal.code() == ErrorCode.UNAUTHORIZED ? refusal.code() : closingCode;
            close(address + " refused the connection: " + refusal.getMessage());
        } else if (id == HELLO_ID) {
            onWelcome(Call.Hello.KIND.readReply().apply(body));
        } else {
            onReply(type, id, body);
        }
    }

    private void onWelcome(HandshakeResponse welcome) {
        try {
            listener.onWelcome(welcome);
        } catch (TaoException refusal) {
            close(address + " " + refusal.getMessage());
            return;
        }
        welcomed = true;
        flush();
    }

    private void onReply(int type, int id, ByteReader body) {
        Pending<?> call;
        synchronized (this) {
            call = pending.remove(id);
        }
        if (call == null) {
            return;
        }
        try {
            if (type == Frames.ERROR) {
                call.callback().fail(Frames.readError(body));
            } else {
                call.succeed(body);
            }
        } catch (MalformedException e) {
            fail(call, address + " sent a reply that cannot be read: " + e.getMessage());
        }
    }

    private void tick() {
        if (isClosed()) {
            return;
        }
        if (++silentTicks >= SILENT_TICKS_TO_CLOSE) {
            close(address + " has not answered for " + SILENT_TICKS_TO_CLOSE * TICK_MS / 1000 + " s");
            return;
        }
        if (silentTicks == SILENT_TICKS_TO_PING && welcomed) {
            sendOwn(PING_ID, new Call.Ping());
        }
        long now = loop.nanoTime();
        // A late call may still be among the unsent bytes, so even before the handshake it may yet arrive.
        take(call -> call.deadline() - now <= 0)
                .forEach(call -> fail(call, address + " did not answer before the deadline"));
        loop.schedule(TICK_MS, this::tick);
    }

    private void close(String reason) {
        if (welcomed) {
            closeNow(reason);
        } else if (!refused) {
            refused = true;
            loop.schedule(REDIAL_PAUSE_MS, () -> closeNow(reason));
        }
    }

    private void closeNow(String reason) {
        synchronized (this) {
            if (closedBecause != null) {
                return;
            }
            closedBecause = reason;
        }
        if (socket != null) {
            socket.close();
        }
        listener.onClosed(new TaoException(closingCode, reason));
        for (Pending<?> call : take(call -> true)) {
            if (welcomed) {
                fail(call, reason);
            } else {
                call.callback().fail(new TaoException(ErrorCode.UNAVAILABLE, reason, closingCause));
            }
        }
    }

    private synchronized List<Pending<?>> take(Predicate<Pending<?>> which) {
        List<Pending<?>> taken = new ArrayList<>();
        pending.values().removeIf(call -> which.test(call) && taken.add(call));
        return taken;
    }

    private static void fail(Pending<?> call, String reason) {
        call.callback()
                .fail(new TaoException(
                        call.call().writes() ? ErrorCode.OUTCOME_UNKNOWN : ErrorCode.UNAVAILABLE, reason));
    }
}
