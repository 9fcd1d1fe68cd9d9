package dev.tao.client;

import static java.util.Objects.requireNonNullElse;

import dev.tao.client.access.Access;
import dev.tao.client.internal.net.JdkConnector;
import dev.tao.client.internal.route.RemoteTransport;
import dev.tao.protocol.async.Futures;
import dev.tao.protocol.async.Joins;
import dev.tao.protocol.async.Loop;
import dev.tao.schema.ErrorCode;
import dev.tao.schema.Schema;
import dev.tao.schema.TaoException;
import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A client that connects in the background. A {@link Session} cannot exist before a follower has sent the schema and the
 * shard count, so until then this holds the calls and the adopted tickets.
 */
final class LazyTao implements Tao {
    private static final long RECONNECT_PAUSE_MS = 200;
    private static final int HELD_MAX = 65_536;

    private final List<String> followers;
    private final Duration deadline;
    private final JdkConnector connector;
    private final Loop loop;
    private volatile @Nullable Session session;
    private volatile String lastFailure = "no follower has answered yet";

    // Guarded by this.
    private final Set<CompletableFuture<Session>> waiting = new LinkedHashSet<>();
    private final Set<Ticket> adopted = new LinkedHashSet<>();
    private boolean closed;

    private LazyTao(List<String> followers, Access access, Duration deadline) {
        this.followers = followers;
        this.deadline = deadline;
        this.connector = new JdkConnector(access);
        this.loop = connector.loop();
    }

    static LazyTao start(List<String> followers, Access access, Duration deadline) {
        var tao = new LazyTao(followers, access, deadline);
        tao.connect();
        return tao;
    }

    @Override
    public Schema schema() {
        Session connected = session;
        return connected != null
                ? connected.schema()
                : Futures.await(whenConnected(deadline, ready -> CompletableFuture.completedFuture(ready.schema())));
    }

    @Override
    public <T> CompletableFuture<Result<T>> submit(Op<T> op) {
        Session connected = session;
        if (connected != null) {
            return connected.submit(op);
        }
        Duration allowed = requireNonNullElse(Session.deadlineOf(op), deadline);
        long startNanos = loop.nanoTime();
        return whenConnected(allowed, ready -> {
            Duration left = allowed.minusNanos(loop.nanoTime() - startNanos);
            return left.isNegative() || left.isZero()
                    ? CompletableFuture.failedFuture(notConnected())
                    : ready.submit(op.deadline(left));
        });
    }

    @Override
    public synchronized Ticket ticket() {
        return session != null ? session.ticket() : adopted.stream().reduce(Ticket.NONE, Ticket::and);
    }

    @Override
    public void adopt(Ticket ticket) {
        Session connected = session;
        if (connected == null) {
            connected = holdUnlessConnected(ticket);
        }
        if (connected != null) {
            connected.adopt(ticket);
        }
    }

    @Override
    public void close() {
        Session connected;
        synchronized (this) {
            closed = true;
            connected = session;
        }
        failWaiting(Retrier.closedClient());
        if (connected == null) {
            connector.close();
        } else {
            connected.close();
        }
    }

    /** Closing the connector drops the timer, which ends the attempts. */
    private void connect() {
        loop.when(RemoteTransport.connectAsync(followers, connector), this::onConnected, failure -> {
            lastFailure = failure.getMessage();
            if (failure.code() == ErrorCode.UNAUTHORIZED) {
                failWaiting(failure);
            }
            loop.schedule(RECONNECT_PAUSE_MS, this::connect);
        });
    }

    private void onConnected(RemoteTransport transport) {
        Session connected = Session.over(transport, deadline);
        synchronized (this) {
            if (closed) {
                return;
            }
            adopted.stream().filter(connected::canAdopt).forEach(connected::adopt);
            adopted.clear();
            session = connected;
        }
        takeWaiting().forEach(call -> call.complete(connected));
    }

    /** Tickets are kept apart, since one that turns out to be invalid must not take the others with it. */
    private synchronized @Nullable Session holdUnlessConnected(Ticket ticket) {
        if (session == null) {
            checkRoom(adopted, "tickets");
            adopted.add(ticket);
        }
        return session;
    }

    private <T> CompletableFuture<T> whenConnected(Duration timeout, Function<Session, CompletableFuture<T>> call) {
        var connected = new CompletableFuture<Session>();
        try {
            enqueue(connected);
        } catch (TaoException refused) {
            return CompletableFuture.failedFuture(refused);
        }
        loop.schedule(timeout.toMillis(), () -> connected.completeExceptionally(notConnected()));
        var result = new CompletableFuture<T>();
        var unused = connected.whenComplete((ready, failure) -> {
            dequeue(connected);
            if (failure != null) {
                result.completeExceptionally(failure);
                return;
            }
            try {
                var unusedRelay = Joins.relay(call.apply(ready), result);
            } catch (RuntimeException e) {
                result.completeExceptionally(TaoException.from(e));
            }
        });
        return Joins.cancelling(connected, result);
    }

    private synchronized void enqueue(CompletableFuture<Session> call) {
        if (closed) {
            throw Retrier.closedClient();
        } else if (session != null) {
            call.complete(session);
        } else {
            checkRoom(waiting, "calls");
            waiting.add(call);
        }
    }

    @SuppressWarnings("CollectionUndefinedEquality") // Futures are compared by identity, as is meant.
    private synchronized void dequeue(CompletableFuture<Session> call) {
        waiting.remove(call);
    }

    private synchronized List<CompletableFuture<Session>> takeWaiting() {
        List<CompletableFuture<Session>> calls = List.copyOf(waiting);
        waiting.clear();
        return calls;
    }

    private void failWaiting(TaoException failure) {
        takeWaiting().forEach(call -> call.completeExceptionally(failure));
    }

    private void checkRoom(Set<?> held, String what) {
        if (held.size() >= HELD_MAX) {
            throw new TaoException(
                    ErrorCode.OVERLOADED, HELD_MAX + " " + what + " already wait for a connection: " + lastFailure);
        }
    }

    private TaoException notConnected() {
        return TaoException.unavailable("the client has not connected yet: " + lastFailure);
    }
}
