package dev.tao.system.scenarios;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.tao.client.Assoc;
import dev.tao.client.BatchException;
import dev.tao.client.ChangeFeed;
import dev.tao.client.GraphChange;
import dev.tao.client.Op;
import dev.tao.client.Range;
import dev.tao.client.Result;
import dev.tao.client.Tao;
import dev.tao.client.TaoObject;
import dev.tao.client.Ticket;
import dev.tao.client.access.Access;
import dev.tao.client.internal.Internals;
import dev.tao.client.internal.route.RemoteTransport;
import dev.tao.loadtest.servers.TcpProxy;
import dev.tao.node.net.MemoryBudgets;
import dev.tao.protocol.Address;
import dev.tao.protocol.async.Callback;
import dev.tao.protocol.wire.Call;
import dev.tao.protocol.wire.ClientCall;
import dev.tao.protocol.wire.Transport;
import dev.tao.schema.ErrorCode;
import dev.tao.schema.Fields;
import dev.tao.schema.Metadata;
import dev.tao.schema.TaoException;
import dev.tao.server.gateway.Gateway;
import dev.tao.server.testing.BareGateway;
import dev.tao.server.testing.TestCluster;
import dev.tao.sql.testing.Engine;
import io.vertx.core.Vertx;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** The builder, deadlines, cancellation, streams and records of the Java client. Each test has its own ids. */
class ClientApiTest {
    private static final Duration SHORT = Duration.ofMillis(30);
    private static final Duration LONG = Duration.ofHours(1);

    private static TestCluster cluster;
    private static Tao tao;

    private final List<String> events = new CopyOnWriteArrayList<>();

    @BeforeAll
    static void start() {
        cluster = TestCluster.start(Engine.SQLITE, TestCluster.SMALL_SCHEMA);
        tao = cluster.tao();
    }

    @AfterAll
    static void stop() {
        cluster.close();
    }

    @Test
    void aLazyClientStartsWhileTaoIsDownAndKeepsItsCallsAndTickets() {
        Result<TaoObject> written = tao.execute(Op.objPut("user", 1, Fields.of("name", "Ada")));
        Ticket ofAnotherCluster = Ticket.parse("AQUAAf9_AA");
        try (TcpProxy proxy = proxy()) {
            proxy.refuse();
            try (Tao lazy = Tao.builder(address(proxy)).deadline(LONG).connectLazily()) {
                lazy.adopt(ofAnotherCluster);
                lazy.adopt(written.ticket());
                var waiting = lazy.objGetAsync("user", 1);
                lazy.objPutAsync("user", 2, Fields.NONE).cancel(false);
                assertFails(
                        ErrorCode.UNAVAILABLE,
                        "not connected yet",
                        () -> lazy.call(Op.objPut("user", 2, Fields.NONE).deadline(SHORT)));
                assertThat(waiting).isNotDone();

                proxy.resume();

                assertThat(lazy.schema().version()).isEqualTo(tao.schema().version());
                assertThat(waiting.join()).contains(written.value());
                assertThat(lazy.call(Op.objGet("user", 2).latest())).isEmpty();
                assertThat(lazy.ticket()).isEqualTo(written.ticket());
            }
        }
    }

    @Test
    void noThreadOutlivesAClientThatWasClosedOrNeverConnected() {
        Set<Thread> before = clientThreads();
        assertFails(
                ErrorCode.INVALID_REQUEST,
                "must be positive",
                () -> Tao.connect(List.of(cluster.address()), Duration.ZERO));
        Tao.connect(cluster.address()).close();
        try (TcpProxy proxy = proxy()) {
            proxy.refuse();
            assertFails(ErrorCode.UNAVAILABLE, address(proxy), () -> Tao.connect(address(proxy)));
            proxy.stall();
            Tao lazy = Tao.builder(address(proxy)).deadline(LONG).connectLazily();
            var waiting = lazy.objGetAsync("user", 1);
            lazy.close();
            assertThatThrownBy(waiting::join).hasMessageContaining("closed");

            await().until(() -> before.containsAll(clientThreads()));
        }
    }

    @Test
    void aStalledFollowerHoldsNoCallPastItsOwnDeadline() {
        try (TcpProxy proxy = proxy();
                Tao client = Tao.builder(address(proxy)).deadline(LONG).connect()) {
            proxy.stall();
            // More than the sockets' buffers take, so that the writing thread blocks.
            var large = Op.objPut("user", 10, Fields.of("name", "x".repeat(900_000)));
            var stuck = Stream.generate(() -> client.submit(large)).limit(20).toList();

            assertFails(
                    ErrorCode.UNAVAILABLE,
                    "did not answer before the deadline",
                    () -> client.call(Op.objGet("user", 10).deadline(SHORT)));
            assertFails(
                    ErrorCode.UNAVAILABLE,
                    "did not answer before the deadline",
                    () -> client.call(
                            Op.expand(Op.feed(10, "follows", "likes", Range.ALL).deadline(SHORT))));
            assertFails(
                    ErrorCode.OUTCOME_UNKNOWN,
                    "did not answer before the deadline",
                    () -> client.call(Op.objDelete("user", 10).deadline(SHORT)));
            assertThat(stuck).noneMatch(CompletableFuture::isDone);
        }
        assertFails(
                ErrorCode.INVALID_REQUEST,
                "put it on the transaction",
                () -> tao.transaction(Op.objDelete("user", 10).deadline(LONG)));
    }

    @Test
    void streamsReadEveryPageButNoMoreThanTheyNeed() {
        List<Long> ids = LongStream.range(101, 108).boxed().toList();
        tao.batch(ids.stream()
                .flatMap(id -> Stream.of(
                        Op.assocAdd(100, "follows", id, -id, Fields.NONE),
                        Op.assocAdd(100, "likes", id, -id, Fields.NONE),
                        Op.assocAdd(id, "likes", 99, -id, Fields.NONE)))
                .toList());
        Range two = Range.newest(2);
        var list = Op.assocRange(100, "follows", two);

        assertThat(tao.stream(list)).map(Assoc::id2).isEqualTo(ids);
        assertThat(tao.stream(Op.assocRange(100, "follows", two.pos(3))))
                .map(Assoc::id2)
                .isEqualTo(ids.subList(3, 7));
        assertThat(tao.stream(Op.assocGet(100, "follows", ids, two)))
                .map(Assoc::id2)
                .isEqualTo(ids);
        assertThat(tao.stream(Op.expand(list))).map(edge -> edge.assoc().id2()).isEqualTo(ids);
        assertThat(tao.stream(Op.feed(100, "follows", "likes", two)))
                .map(Assoc::id1)
                .isEqualTo(ids);
        assertThat(tao.stream(Op.intersect(100, "follows", 100, "likes", 2, null)))
                .isEqualTo(ids);
        assertThat(tao.pages(list)).hasSize(4);

        try (Tao observed = observed()) {
            Stream<Assoc> edges = observed.stream(list);
            assertThat(events).isEmpty();
            assertThat(edges.limit(3)).hasSize(3);
            assertThat(events).containsExactly("assoc_range ok", "assoc_range ok");
        }
    }

    @Test
    void objectsAndEdgesMapToRecords() {
        record User(@Metadata long id, String name, Optional<Long> karma) {}
        record Follow(@Metadata long id2, @Metadata long time) {}
        var ada = new User(20, "Ada", Optional.empty());
        tao.objPut("user", ada.id(), Fields.from(ada));

        TaoObject read = tao.objGet("user", 20).orElseThrow();
        assertThat(read.as(User.class)).isEqualTo(ada);
        assertFails(
                ErrorCode.INVALID_REQUEST,
                "user has no field",
                () -> read.fields().has("typo"));
        assertThat(tao.assocAdd(20, "follows", 21, 5, Fields.NONE).as(Follow.class))
                .isEqualTo(new Follow(21, 5));
    }

    @Test
    void aListenerSeesEachOutcomeOnceAndCannotBreakACall() {
        try (Tao observed = observed()) {
            observed.batch(List.of(Op.assocCount(30, "follows"), Op.assocCount(31, "follows")));
            assertFails(ErrorCode.NOT_FOUND, "does not exist", () -> observed.objUpdate("user", 30, Fields.NONE));
            var poll = Op.changes(ChangeFeed.NOW, 1, LONG);
            observed.callAsync(poll).cancel(false);
            observed.batchAsync(List.of(poll)).cancel(false);
            Thread.currentThread().interrupt();
            assertThatThrownBy(() -> observed.call(poll)).hasMessageContaining("interrupted");
            assertThat(Thread.interrupted()).isTrue();
        }
        assertThat(events)
                .containsExactly(
                        "assoc_count ok",
                        "assoc_count ok",
                        "obj_update not_found",
                        "changes cancelled",
                        "changes cancelled",
                        "changes cancelled");

        try (Tao broken = Tao.builder(cluster.address())
                .listener(op -> (outcome, failure) -> {
                    if (op.name().equals("obj_get")) {
                        throw new NoClassDefFoundError("a listener's missing library");
                    }
                    throw new IllegalStateException("a listener's bug");
                })
                .connect()) {
            assertThat(broken.assocCount(30, "follows")).isZero();
            assertThat(broken.objGet("user", 30)).isEmpty();
        }
    }

    @Test
    void aBatchWithANullSendsNothingOrReportsEachWrite() {
        var put = Op.objPut("user", 60, Fields.NONE);
        assertThatThrownBy(() -> tao.batch(Arrays.asList(put, null))).isInstanceOf(NullPointerException.class);

        assertThatExceptionOfType(BatchException.class)
                .isThrownBy(() -> tao.batch(List.of(put.ifExists(false), Op.objPut("user", 61, null))))
                .satisfies(failure -> assertThat(failure.failedWrites()).containsExactly(1));
    }

    @Test
    void runningOutOfMemoryOnAReplyFailsItsCallAndClosesTheConnection() {
        RemoteTransport node = RemoteTransport.connectToAnyRole(cluster.address(), Access.NONE);
        try {
            var failed = new CompletableFuture<TaoException>();
            node.send(
                    new ClientCall.Ping(),
                    System.nanoTime() + LONG.toNanos(),
                    Callback.of(
                            reply -> {
                                throw new OutOfMemoryError("the heap is full");
                            },
                            failed::complete));

            assertThat(failed.join()).hasMessageContaining("no memory for the reply");
            assertThatThrownBy(node.ask(new ClientCall.Ping(), LONG)::join).hasMessageContaining("the heap is full");
        } finally {
            node.close();
        }
    }

    @Test
    void aLongPollStopsWhenItsHttpCallerLeaves() throws IOException, InterruptedException {
        RemoteTransport remote = RemoteTransport.connect(List.of(cluster.address()), Access.NONE);
        BlockingQueue<Runnable> held = new LinkedBlockingQueue<>();
        var holding = new Transport() {
            @Override
            public <R> void send(Call<R> call, long deadline, Callback<R> callback) {
                held.add(() -> remote.send(call, deadline, callback));
            }

            @Override
            public void close() {
                remote.close();
            }
        };
        Vertx vertx = Vertx.vertx();
        try (Tao session = Internals.get().newSession(remote.cluster(), holding, remote.loop(), new Random(), LONG);
                Gateway gateway = BareGateway.start(vertx, 1, 0, session, () -> true, MemoryBudgets.besideCache(0))) {
            try (var caller = new Socket(InetAddress.getLoopbackAddress(), gateway.port())) {
                caller.getOutputStream()
                        .write("GET /v1/changes?after=now&wait=60000 HTTP/1.1\r\nHost: localhost\r\n\r\n"
                                .getBytes(StandardCharsets.US_ASCII));
                for (int polls = 0; polls < 3; polls++) {
                    held.take().run();
                }
            }
            // A poll that went on would send twenty requests a second for a minute.
            int later = 0;
            for (Runnable request; later < 100 && (request = held.poll(500, TimeUnit.MILLISECONDS)) != null; later++) {
                request.run();
            }
            assertThat(later).isLessThan(100);
        } finally {
            vertx.close().await();
        }
    }

    @Test
    void aChangeFeedCanBePolledOrAwaited() {
        ChangeFeed feed = tao.changes(ChangeFeed.NOW);
        assertThat(feed.poll()).isEmpty();
        assertThat(tao.call(Op.changes(feed.cursor(), 1, LONG).deadline(Duration.ofSeconds(2)))
                        .changes())
                .isEmpty();

        var taken = CompletableFuture.supplyAsync(feed::take);
        TaoObject first = tao.objPut("user", 40, Fields.NONE);
        assertThat(((GraphChange.ObjPut) taken.join()).object()).isEqualTo(first);
        tao.objDelete("user", 40);
        assertThat(feed.poll()).containsInstanceOf(GraphChange.ObjDelete.class);
    }

    @Test
    void aBlockingCallOnANetworkThreadThrowsInsteadOfHanging() {
        var nested = tao.callAsync(Op.changes(ChangeFeed.NOW, 1, Duration.ofMillis(200)))
                .thenApply(page -> tao.objGet("user", 50));
        await().until(nested::isDone);
        assertThatThrownBy(nested::join).hasMessageContaining("network thread");
    }

    private Tao observed() {
        return Tao.builder(cluster.address())
                .listener(op -> (outcome, failure) -> events.add(op.name() + " " + outcome))
                .connect();
    }

    private static TcpProxy proxy() {
        return TcpProxy.to(Address.parse(cluster.address()).port());
    }

    private static String address(TcpProxy proxy) {
        return "127.0.0.1:" + proxy.port();
    }

    private static Set<Thread> clientThreads() {
        return Thread.getAllStackTraces().keySet().stream()
                .filter(thread -> thread.getName().startsWith("tao-client-"))
                .collect(Collectors.toSet());
    }

    private static void assertFails(ErrorCode code, String message, ThrowingCallable call) {
        assertThatExceptionOfType(TaoException.class)
                .isThrownBy(call)
                .withMessageContaining(message)
                .satisfies(failure -> assertThat(failure.code()).isEqualTo(code));
    }
}
