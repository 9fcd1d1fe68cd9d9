package dev.tao.node.net;

import static java.util.Objects.requireNonNull;

import dev.tao.node.access.Keyring;
import dev.tao.node.role.Subscriber;
import dev.tao.node.service.CallDispatcher;
import dev.tao.protocol.AccessLevel;
import dev.tao.protocol.async.Callback;
import dev.tao.protocol.async.Loop;
import dev.tao.protocol.net.FrameReader;
import dev.tao.protocol.shard.Push;
import dev.tao.protocol.wire.Call;
import dev.tao.protocol.wire.ClientCall;
import dev.tao.protocol.wire.Frames;
import dev.tao.protocol.wire.PeerCall;
import dev.tao.schema.ErrorCode;
import dev.tao.schema.TaoException;
import dev.tao.schema.bytes.ByteReader;
import dev.tao.schema.bytes.ByteWriter;
import dev.tao.schema.bytes.MalformedException;
import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.util.concurrent.EventExecutor;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One accepted connection. Hits are answered on its own event loop, by the loop's {@link HitBatch}.
 * Every other call goes to the role's loop and is answered when it is done, so a hit never waits behind it.
 */
final class ServerConnection implements Subscriber, SocketHandler.Listener, HitBatch.Caller {
    private static final Logger LOG = LoggerFactory.getLogger(ServerConnection.class);
    private static final int CALLS_MAX = 65_536;
    /** The heap that a call in flight takes beside its payload. */
    private static final int CALL_BYTES = 640;
    /** Past this, reads are refused rather than answered into a queue that the peer is not emptying. */
    private static final long UNSENT_BYTES_BUSY = 32 << 20;

    /** The same limit while the node's buffers as a whole are filling up. */
    private static final long UNSENT_BYTES_BUSY_IF_SCARCE = 256 << 10;

    private static final long UNSENT_BYTES_MAX = 64 << 20;
    private static final long STALLED_BYTES_MAX = 1 << 20;
    private static final long STALL_NANOS_MAX = TimeUnit.SECONDS.toNanos(5);

    /** Where tokens are required, a caller without one may not keep a connection or much memory. */
    private static final long HANDSHAKE_MS_MAX = 10_000;

    private static final int HANDSHAKE_BYTES_MAX = 4096;

    private final SocketHandler socket;
    private final Keyring keyring;
    private final String peer;
    private final Loop loop;
    private final CallDispatcher dispatcher;
    private final HitBatch batch;

    private final EventExecutor thread;
    private final MemoryBudgets.Account account;

    private final FrameReader frames = new FrameReader(Frames.CALL_BYTES_MAX);
    private final Deque<Map.Entry<Integer, ClientCall.Query>> deferred = new ArrayDeque<>(0);
    private final OutgoingFrames outgoing = new OutgoingFrames();
    private final AtomicInteger calls = new AtomicInteger();
    private long lastReadNanos;
    private long inputBytes;
    private long deferredBytes;
    private Keyring.@Nullable Principal principal;
    private boolean paused;
    private volatile boolean closed;

    /** Serves the channel until it closes. */
    ServerConnection(
            Channel channel,
            Loop loop,
            CallDispatcher dispatcher,
            HitBatch batch,
            MemoryBudgets memory,
            Keyring keyring) {
        this.keyring = keyring;
        this.loop = loop;
        this.dispatcher = dispatcher;
        this.batch = batch;
        this.lastReadNanos = loop.nanoTime();

        this.peer = String.valueOf(channel.remoteAddress());
        this.socket = new SocketHandler(this);
        this.thread = channel.eventLoop();
        this.account = memory.open(this::cutOff);
        channel.pipeline().addFirst(new UnsentMeter(account)).addLast(socket);
        if (!keyring.isOpen()) {
            loop.schedule(HANDSHAKE_MS_MAX, () -> {
                if (principal == null) {
                    close();
                }
            });
        }
    }

    @Override
    public void push(Push entry) {
        send(out -> Frames.writePush(entry, out));
    }

    @Override
    public boolean isClosed() {
        return closed;
    }

    @Override
    public void onBytes(ByteBuf chunk) {
        long before = lastReadNanos;
        lastReadNanos = loop.nanoTime();
        if (lastReadNanos - before > CallDispatcher.ABANDONED_NANOS) {
            // A live peer pings twice a second, so these bytes were held up in a frozen process or a broken network.
            close();
        } else if (!closed) {
            frames.append(chunk, chunk.readableBytes(), ByteBuf::readBytes);
            readFrames();
        }
    }

    private void readFrames() {
        try {
            while (!paused && !closed) {
                Map.Entry<Integer, ClientCall.Query> waiting = deferred.poll();
                if (waiting != null) {
                    deferredBytes -= bytesOf(waiting.getValue());
                    batch.add(this, waiting.getKey(), waiting.getValue());
                    continue;
                }
                ByteReader frame = frames.next();
                if (frame == null) {

                    return;
                }
                onFrame(frame);
            }
        } catch (MalformedException e) {
            dismiss(TaoException.invalid(requireNonNull(e.getMessage())));
        } finally {
            chargeInput();
        }
    }

    private void chargeInput() {
        long held = frames.trim();
        if (principal == null && held > HANDSHAKE_BYTES_MAX && !keyring.isOpen()) {
            close();
            return;
        }
        held += deferredBytes;
        long change = held - inputBytes;
        inputBytes = held;
        account.buffer(change);
    }

    private void onFrame(ByteReader frame) {
        int type = frame.u8();
        int id = frame.i32();
        if (principal == null) {
            onHandshake(type, id, frame);
            return;
        }
        AccessLevel accessLevel = principal.accessLevel();
        if (accessLevel == AccessLevel.STRANGER) {
            dismiss(AccessLevel.unauthorized());
            return;
        }
        Call<?> call;
        try {
            call = Frames.readCall(type, frame);
        } catch (MalformedException e) {
            // The frame's length is known, so the next one can still be read.
            Frames.writeError(id, unsupported(e), batch.repliesTo(this));
            return;
        }
        if (call instanceof ClientCall.Query query) {
            batch.add(this, id, query);
        } else if (call instanceof ClientCall.Ping ping) {
            Frames.writeReply(id, ping, dispatcher.pong(), batch.repliesTo(this));
        } else {
            try {
                accessLevel.require(call.accessLevel());
            } catch (TaoException refusal) {
                refuse(id, call, refusal);
                return;
            }
            if (!(call instanceof PeerCall.Fill fill && batch.tryFill(this, id, fill))) {
                forward(id, call);
            }
        }
    }

    private void onHandshake(int type, int id, ByteReader body) {
        if (type != ClientCall.Hello.KIND.frameType()
                || !(Frames.readCall(type, body) instanceof ClientCall.Hello hello)) {
            throw new MalformedException("the first call must be the handshake");
        }
        principal = keyring.principalOf(hello.token());
        if (principal.accessLevel() == AccessLevel.STRANGER) {
            dismiss(AccessLevel.unauthorized());
        } else {
            Frames.writeReply(id, hello, dispatcher.handshake(hello), batch.repliesTo(this));
        }
    }

    private static TaoException unsupported(MalformedException cause) {
        return new TaoException(
                ErrorCode.UNSUPPORTED,
                "this node cannot read the call: " + cause.getMessage()
                        + "; if the caller is of a later release, upgrade the node");
    }

    /** Answers the hits so far, sends the reason, and closes. */
    private void dismiss(TaoException reason) {
        batch.flush();
        Frames.writeError(Frames.NO_CALL, reason, batch.repliesTo(this));
        batch.flush();
        close();
    }

    private void refuse(int id, Call<?> call, TaoException reason) {
        dispatcher.meters().onAnswered(call, 0, reason.code());
        Frames.writeError(id, reason, batch.repliesTo(this));
    }

    @Override
    public void onMiss(int id, ClientCall.Query query) {
        forward(id, query);
    }

    @Override
    public void defer(int id, ClientCall.Query query) {
        if (!closed) {
            deferred.add(Map.entry(id, query));
            deferredBytes += bytesOf(query);
            chargeInput();
        }
    }

    @Override
    public boolean isPaused() {
        return paused || closed;
    }

    @Override
    public void queue(ByteWriter replies) {
        if (!closed) {
            socket.queue(replies);
        }
    }

    @Override
    public void flush() {
        if (!closed) {
            socket.flush();
            if (socket.isFull()) {
                paused = true;
                socket.setReading(false);
            }
        }
    }

    private static long bytesOf(Call<?> call) {
        return CALL_BYTES + call.payloadBytes();
    }

    private <R> void forward(int id, Call<R> call) {
        if (calls.get() >= CALLS_MAX) {
            refuse(
                    id,
                    call,
                    new TaoException(
                            ErrorCode.OVERLOADED, CALLS_MAX + " calls are already in flight on this connection"));
            return;
        }
        long bytes = bytesOf(call);
        if (!account.admit(bytes, !call.isSheddable())) {
            refuse(
                    id,
                    call,
                    new TaoException(
                            ErrorCode.OVERLOADED, "this node holds too many unanswered calls; try again shortly"));
            return;
        }
        calls.incrementAndGet();
        dispatcher.handle(call, this, new Callback<>() {
            @Override
            public void succeed(R reply) {
                if (!call.writes() && !(call instanceof PeerCall.GetWatermarks) && isBusy()) {
                    fail(new TaoException(
                            ErrorCode.OVERLOADED, "replies are being asked for faster than they are read"));
                } else {
                    calls.decrementAndGet();
                    account.release(bytes);
                    send(out -> Frames.writeReply(id, call, reply, out));
                }
            }

            @Override
            public void fail(TaoException failure) {
                calls.decrementAndGet();
                account.release(bytes);
                send(out -> Frames.writeError(id, failure, out));
            }
        });
    }

    private boolean isBusy() {
        return outgoing.bytes() > (account.buffersAreScarce() ? UNSENT_BYTES_BUSY_IF_SCARCE : UNSENT_BYTES_BUSY);
    }

    /** Queues a frame from any thread, or cuts off a peer that does not take what is queued. */
    private void send(Consumer<ByteWriter> frame) {
        if (closed) {
            return;
        }
        long unsent = outgoing.bytes();
        if (unsent > UNSENT_BYTES_MAX || (unsent > STALLED_BYTES_MAX && outgoing.stalledNanos() > STALL_NANOS_MAX)) {
            LOG.warn("cut off {}, which left {} bytes unread", peer, unsent);
            closed = true;
            loop.execute(this::close);
            return;
        }
        OutgoingFrames.Added added = outgoing.add(frame);
        account.buffer(added.bytes());
        if (added.wasEmpty()) {
            loop.execute(this::flushOutgoing);
        }
    }

    /** Safe on any thread. On the connection's own it frees the memory at once, since many sockets may be read before a task runs. */
    private void cutOff() {
        closed = true;
        if (thread.inEventLoop()) {
            var lastFrame = new ByteWriter();
            Frames.writeError(
                    Frames.NO_CALL,
                    new TaoException(
                            ErrorCode.OVERLOADED,
                            "this node is short of memory, and this connection was slow to send or to read"),
                    lastFrame);
            socket.write(lastFrame);
            close();
        } else {
            outgoing.clear();
            loop.execute(this::cutOff);
        }
    }

    private void close() {
        socket.close();
        onClosed(null);
    }

    private void flushOutgoing() {
        while (!closed && !socket.isFull()) {
            ByteWriter piece = outgoing.take();
            if (piece == null) {
                return;
            }
            account.buffer(-piece.size());
            socket.write(piece);
        }
    }

    @Override
    public void onDrained() {
        flushOutgoing();
        if (paused && !closed && !socket.isFull()) {
            paused = false;
            readFrames();
            if (!paused) {
                socket.setReading(true);
            }
        }
    }

    @Override
    public void onInputEnded() {
        batch.flush();
    }

    @Override
    public void onClosed(@Nullable Throwable cause) {
        closed = true;
        outgoing.clear();
        frames.clear();
        deferred.clear();
        account.close();
        if (cause != null && !(cause instanceof IOException)) {
            LOG.error("closed the connection from {} after a fault", peer, cause);
        }
    }
}
