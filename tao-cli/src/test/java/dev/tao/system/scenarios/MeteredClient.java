package dev.tao.system.scenarios;

import dev.tao.client.Op;
import dev.tao.client.Result;
import dev.tao.client.Tao;
import dev.tao.client.Ticket;
import dev.tao.client.access.Access;
import dev.tao.client.internal.Internals;
import dev.tao.client.internal.route.RemoteTransport;
import dev.tao.node.net.MemoryBudgets;
import dev.tao.protocol.async.Callback;
import dev.tao.protocol.wire.Call;
import dev.tao.protocol.wire.Transport;
import dev.tao.schema.Schema;
import dev.tao.server.gateway.Gateway;
import dev.tao.server.testing.BareGateway;
import dev.tao.server.testing.Http;
import io.vertx.core.Vertx;
import java.time.Duration;
import java.util.List;
import java.util.Queue;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** A client, with a gateway of its own, that counts what it asks of the followers. Its calls all run on the client's loop. */
final class MeteredClient implements AutoCloseable {
    /** A call that is sent after a reply has arrived is one round later than that reply's call. */
    record Cost<T>(T value, int rounds, List<Object> replies) {
        <R> Stream<R> replies(Class<R> kind) {
            return replies.stream().filter(kind::isInstance).map(kind::cast);
        }
    }

    private final Vertx vertx = Gateway.newVertx(1);
    private final RemoteTransport remote;
    private final Tao tao;
    private final Gateway gateway;
    private final Queue<Object> replies = new ConcurrentLinkedQueue<>();
    private final AtomicInteger rounds = new AtomicInteger();

    MeteredClient(String follower, Duration deadline) {
        remote = RemoteTransport.connect(List.of(follower), Access.NONE);
        tao = new OnTheLoop(
                Internals.get().newSession(remote.cluster(), new Meter(), remote.loop(), new Random(), deadline));
        gateway = BareGateway.start(vertx, 1, 0, tao, () -> true, MemoryBudgets.besideCache(0));
    }

    Tao tao() {
        return tao;
    }

    Http http() {
        return new Http("http://127.0.0.1:" + gateway.port());
    }

    List<Queries> ways() {
        return List.of(new Queries.InJava(tao), new QueriesOverHttp(http()));
    }

    <T> Cost<T> costOf(Supplier<T> query) {
        replies.clear();
        rounds.set(0);
        T value = query.get();
        return new Cost<>(value, rounds.get(), List.copyOf(replies));
    }

    @Override
    public void close() {
        gateway.close();
        tao.close();
        vertx.close().await();
    }

    private final class Meter implements Transport {
        @Override
        public <R> void send(Call<R> call, long deadline, Callback<R> callback) {
            int round = rounds.get() + 1;
            remote.send(call, deadline, callback.after(reply -> {
                rounds.accumulateAndGet(round, Math::max);
                replies.add(reply);
                callback.succeed(reply);
            }));
        }

        @Override
        public void close() {
            remote.close();
        }
    }

    /** So that no reply can arrive while a round is still being sent. */
    private final class OnTheLoop implements Tao {
        private final Tao session;

        OnTheLoop(Tao session) {
            this.session = session;
        }

        @Override
        public <T> CompletableFuture<Result<T>> submit(Op<T> op) {
            return CompletableFuture.completedFuture(op).thenComposeAsync(session::submit, remote.loop());
        }

        @Override
        public Schema schema() {
            return session.schema();
        }

        @Override
        public Ticket ticket() {
            return session.ticket();
        }

        @Override
        public void adopt(Ticket ticket) {
            session.adopt(ticket);
        }

        @Override
        public void close() {
            session.close();
        }
    }
}
