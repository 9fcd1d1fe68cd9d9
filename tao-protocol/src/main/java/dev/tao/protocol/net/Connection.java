package dev.tao.protocol.net;

import dev.tao.protocol.Address;
import dev.tao.protocol.async.Callback;
import dev.tao.protocol.async.Loop;
import dev.tao.protocol.shard.Push;
import dev.tao.protocol.wire.Call;
import dev.tao.protocol.wire.ClientCall;
import dev.tao.protocol.wire.ConnectionRefused;
import dev.tao.protocol.wire.Frames;
import dev.tao.protocol.wire.HandshakeResponse;
import dev.tao.protocol.wire.Transport;
import dev.tao.schema.ErrorCode;
import dev.tao.schema.TaoException;
import dev.tao.schema.bytes.ByteReader;
import dev.tao.schema.bytes.ByteWriter;
import dev.tao.schema.bytes.MalformedException;
import java.net.ConnectException;
import java.net.UnknownHostException;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.function.Predicate;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;

/**
 * One multiplexed connection to a node. Any thread may send; calls made while the socket is busy, or before the
 * handshake is done, leave together. Replies and pushes are delivered on the loop, in the order they arrive. Once
 * closed it stays closed.
 */
public final class Connection implements Transport {
    /** Receives the connection's events, on its loop. */
    public interface Listener {
        /** Throws to refuse the node, before any call is sent to it. */
        void onWelcome(HandshakeResponse welcome);

        default void onPush(Push push) {}

        void onClosed(TaoException cause);
    }

    /** How long a peer may stay silent, while connecting or later, before the connection is closed. */
    public static final int SILENCE_MS_MAX = 3000;

    private static final int TICK_MS = 100;
    /** Silence is counted in ticks, not by the clock, so that a pause of this process is not blamed on the peer. */
    private static final int SILENT_TICKS_TO_PING = 5;

    private static final int SILENT_TICKS_TO_CLOSE = SILENCE_MS_MAX / TICK_MS;
    /** A failure before the handshake is reported this late, so that callers who retry at once cannot spin. */
    private static final int REDIAL_PAUSE_MS = 50;

    private static final int CALLS_MAX = 65_536;
    private static final int UNSENT_BYTES_MAX = 32 << 20;
    /** A long backlog is kept in pieces, because a heap with room to spare may have no gap for one array of many megabytes. */
    private static final int PIECE_BYTES = 256 << 10;
    /** A lone call of up to this size fits the socket's buffer, which the peer has emptied by answering the earlier ones. */
    private static final int LONE_CALL_BYTES_MAX = 4096;

    private static final int HELLO_ID = -1;
    private static final int PING_ID = -2;

    private record Pending<R>(Call<R> call, long deadline, Callback<R> callback) {
        void succeed(ByteReader body) {
            callback.succeed(Frames.readReply(call.kind(), body));
        }
    }

    private final Connector connector;
    private final Address address;
    private final Loop loop;
    private final Listener listener;
    private final FrameReader frames = new FrameReader(Frames.REPLY_BYTES_MAX);
    /** The handshake has failed, and the connection closes after {@link #REDIAL_PAUSE_MS}. */
    private boolean refused;

    private ErrorCode closingCode = ErrorCode.UNAVAILABLE;
    private @Nullable ConnectionRefused closingCause;
    private int silentTicks;

    // Guarded by this. The loop alone sets socket and welcomed, so it may read them without the lock.
    private final Map<Integer, Pending<?>> pending = new HashMap<>();
    private @Nullable ByteSocket socket;
    private @Nullable ByteWriter unsentHello;
    private ByteWriter unsent = new ByteWriter();
    private final Queue<ByteWriter> fullPieces = new ArrayDeque<>(0);
    private int fullPiecesBytes;
    private int lastId;
    private boolean welcomed;
    private boolean writeRequested;
    private @Nullable String closedBecause;

    private Connection(Connector connector, Address address, Listener listener) {
        this.connector = connector;
        this.address = address;
        this.loop = connector.loop();
        this.listener = listener;
    }

    /** Starts connecting and returns at once. */
    public static Connection open(Connector connector, String address, Listener listener) {
        var connection = new Connection(connector, Address.parse(address), listener);
        connection.loop.execute(connection::dial);
        return connection;
    }

    @Override
    public <R> void send(Call<R> call, long deadline, Callback<R> callback) {
        TaoException refusal = enqueue(new Pending<>(call, deadline, callback));
        if (refusal != null) {
            callback.fail(refusal);
        } else {
            requestWrite();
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
        if (pending.size() >= CALLS_MAX || unsentBytes() > UNSENT_BYTES_MAX) {
            return new TaoException(
                    ErrorCode.OVERLOADED, pending.size() + " calls to " + address + " are already waiting");
        }
        lastId = lastId % Integer.MAX_VALUE + 1;
        pending.put(lastId, call);
        if (unsent.size() >= PIECE_BYTES) {
            fullPieces.add(unsent);
            fullPiecesBytes += unsent.size();
            unsent = new ByteWriter();
        }
        Frames.writeCall(lastId, call.call(), unsent);
        return null;
    }

    private int unsentBytes() {
        return fullPiecesBytes + unsent.size();
    }

    private void requestWrite() {
        ByteSocket open;
        boolean isLoneCall;
        synchronized (this) {
            open = socket;
            if (!welcomed || writeRequested || open == null) {
                return;
            }
            writeRequested = true;
            isLoneCall = pending.size() == 1 && unsentBytes() <= LONE_CALL_BYTES_MAX;
        }
        if (isLoneCall) {
            open.writeSmallOutput();
        } else {
            open.requestWrite();
        }
    }

    /** Returns the handshake first, and the calls only once the node has accepted it. */
    private synchronized @Nullable ByteWriter takeUnsent() {
        if (!welcomed) {
            ByteWriter hello = unsentHello;
            unsentHello = null;
            return hello;
        }
        writeRequested = false;
        if (unsentBytes() == 0 || closedBecause != null) {
            return null;
        }
        ByteWriter piece = fullPieces.poll();
        if (piece != null) {
            fullPiecesBytes -= piece.size();
            // Not from here, or the socket could write the next piece before this one.
            loop.execute(this::requestWrite);
            return piece;
        }
        ByteWriter batch = unsent;
        unsent = new ByteWriter(Math.min(batch.size(), 4096) + 64);
        return batch;
    }

    private void dial() {
        tick();
        var events = new SocketEvents();
        var hello = new ByteWriter();
        try {
            Frames.writeCall(HELLO_ID, new ClientCall.Hello(connector.token()), hello);
        } catch (TaoException unreadableToken) {
            events.onConnectFailed(unreadableToken);
            return;
        }
        synchronized (this) {
            unsentHello = hello;
            socket = connector.connect(address, events);
        }
    }

    private static String explain(Throwable failure) {
        if (failure instanceof ConnectException) {
            return "nothing is listening there";
        }
        if (failure instanceof UnknownHostException) {
            return "its name cannot be resolved (" + failure.getMessage() + ")";
        }
        if (failure instanceof SSLException) {
            Throwable cause = failure.getCause() == null ? failure : failure.getCause();
            return "TLS failed, so check that it speaks TLS, and that its certificate names this host and is from a trusted authority ("
                    + cause.getMessage() + ")";
        }
        return String.valueOf(failure.getMessage());
    }

    private final class SocketEvents implements ByteSocket.Listener {
        @Override
        public @Nullable ByteWriter takeOutput() {
            return takeUnsent();
        }

        @Override
        public void onBytes(ByteBuffer bytes) {
            read(bytes);
        }

        @Override
        public void onConnectFailed(Throwable cause) {
            closingCause = cause instanceof ConnectException ? new ConnectionRefused() : null;
            close("cannot reach " + address + ": " + explain(cause));
        }

        @Override
        public void onClosed(@Nullable Throwable cause) {
            String hint = welcomed || connector.usesTls() ? "" : "; it may be starting, or may speak only TLS";
            String reason = cause == null
                    ? address + " closed the connection"
                    : "the connection to " + address + " failed: " + cause.getMessage();
            close(reason + hint);
        }
    }

    private void read(ByteBuffer chunk) {
        if (refused || isClosed()) {
            return;
        }
        silentTicks = 0;
        try {
            frames.append(chunk, chunk.remaining(), ByteBuffer::get);
            for (ByteReader frame = frames.next(); frame != null; frame = frames.next()) {
                onFrame(frame.u8(), frame.i32(), frame);
            }
        } catch (MalformedException e) {
            close(
                    welcomed
                            ? address + " sent a frame that cannot be read: " + e.getMessage()
                            : address + " does not answer in tao's binary protocol (" + e.getMessage()
                                    + "); is it a node's --port?");
        }
    }

    private void onFrame(int type, int id, ByteReader body) {
        if (type == Frames.PUSH) {
            listener.onPush(Frames.readPush(body));
        } else if (type == Frames.ERROR && id <= Frames.NO_CALL) {
            TaoException refusal = Frames.readError(body);
            closingCode = refusal.code() == ErrorCode.UNAUTHORIZED ? refusal.code() : closingCode;
            close(address + " refused the connection: " + refusal.getMessage());
        } else if (id == HELLO_ID) {
            onWelcome(Frames.readReply(ClientCall.Hello.KIND, body));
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
        synchronized (this) {
            welcomed = true;
        }
        requestWrite();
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
            } else if (type == Frames.REPLY) {
                call.succeed(body);
            } else {
                throw new MalformedException("no reply has the frame type " + type);
            }
        } catch (MalformedException e) {
            fail(call, address + " sent a reply that cannot be read: " + e.getMessage());
        } catch (OutOfMemoryError e) {
            // The call is no longer pending, so its deadline would not end it.
            fail(call, "there was no memory for the reply from " + address);
            throw e;
        }
    }

    private void tick() {
        if (isClosed()) {
            return;
        }
        if (++silentTicks >= SILENT_TICKS_TO_CLOSE) {
            close(address + " has not answered for " + SILENCE_MS_MAX / 1000 + " s");
            return;
        }
        if (silentTicks == SILENT_TICKS_TO_PING && welcomed) {
            synchronized (this) {
                Frames.writeCall(PING_ID, new ClientCall.Ping(), unsent);
            }
            requestWrite();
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
