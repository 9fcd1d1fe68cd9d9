package dev.tao.node.cache;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tao.node.placement.Databases;
import dev.tao.node.timing.Timings;
import dev.tao.protocol.Cluster;
import dev.tao.protocol.ClusterHolder;
import dev.tao.protocol.async.Callback;
import dev.tao.protocol.async.Loop;
import dev.tao.protocol.read.Answer;
import dev.tao.protocol.read.Read;
import dev.tao.protocol.read.Snapshot;
import dev.tao.protocol.shard.ObjectKey;
import dev.tao.protocol.shard.Position;
import dev.tao.protocol.wire.SubscribeResponse;
import dev.tao.schema.ErrorCode;
import dev.tao.schema.SchemaFile;
import dev.tao.schema.TaoException;
import dev.tao.sql.DatabaseState;
import dev.tao.sql.ShardRow;
import dev.tao.sql.Store;
import java.lang.reflect.Proxy;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Eight shards, the even ones in one database and the odd ones in another. Each database gets four reads at a time. */
class FairUpstreamTest {
    private static final int SHARDS = 8;
    private static final Snapshot EMPTY = new Snapshot(Position.START, new Answer.Objects(List.of()));

    private record Sent(long id, Callback<Snapshot> callback) {}

    private final Deque<Sent> inFlight = new ArrayDeque<>();
    private long nowNanos;
    private boolean failingAtOnce;

    private final FairUpstream fair = new FairUpstream(
            new Upstream() {
                @Override
                public void read(Read read, long minStamp, Callback<Snapshot> callback) {
                    if (failingAtOnce) {
                        callback.fail(TaoException.unavailable("down"));
                    } else {
                        inFlight.add(new Sent(read.key().id(), callback));
                    }
                }

                @Override
                public void subscribe(int shard, long afterStamp, Callback<SubscribeResponse> callback) {
                    throw new UnsupportedOperationException();
                }
            },
            databases(),
            new Loop() {
                @Override
                public void schedule(long delayMs, Runnable task) {
                    throw new UnsupportedOperationException();
                }

                @Override
                public void execute(Runnable task) {
                    task.run();
                }

                @Override
                public long nanoTime() {
                    return nowNanos;
                }
            },
            Timings.DEFAULT,
            4);

    @Test
    void shardGetsHalfOfItsDatabasesReadsAndAFullDatabaseHoldsUpNoOther() {
        for (int shard : new int[] {0, 2, 4, 1}) {
            read(shard, 5);
        }

        assertThat(inFlight).map(Sent::id).containsExactly(0L, 0L, 2L, 2L, 1L, 1L);
    }

    @Test
    void quietShardDoesNotWaitBehindTheQueuesOfHotOnes() {
        var hot = read(0, 100);
        read(2, 100);
        var quiet = read(4, 1);

        inFlight.remove().callback().succeed(EMPTY);
        assertThat(inFlight).map(Sent::id).contains(4L);

        while (!inFlight.isEmpty()) {
            assertThat(inFlight).hasSizeLessThanOrEqualTo(4);
            inFlight.remove().callback().succeed(EMPTY);
        }
        assertThat(hot).allMatch(read -> EMPTY.equals(read.getNow(null)));
        assertThat(quiet.get(0)).isCompleted();
    }

    @Test
    void fullQueueRefusesAtOnceAndLeavesRoomForOtherShards() {
        var flood = read(0, 10_000);

        assertThat(flood.get(8000)).isNotDone();
        assertThat(codeOf(flood.get(9000))).isEqualTo(ErrorCode.OVERLOADED);
        assertThat(read(2, 3)).noneMatch(CompletableFuture::isDone);

        read(2, 10_000);
        assertThat(codeOf(read(4, 1).get(0))).isEqualTo(ErrorCode.OVERLOADED);
        assertThat(read(1, 1).get(0)).isNotDone();
    }

    @Test
    void readThatWaitedTooLongIsRefusedRatherThanSent() {
        var reads = read(0, 3);
        nowNanos += TimeUnit.SECONDS.toNanos(4);

        inFlight.remove().callback().succeed(EMPTY);

        assertThat(codeOf(reads.get(2))).isEqualTo(ErrorCode.OVERLOADED);
        assertThat(inFlight).hasSize(1);
    }

    @Test
    void longQueueThatFailsAtOnceIsDrainedAndFreesItsPlaces() {
        var reads = read(0, 8000);
        failingAtOnce = true;

        inFlight.remove().callback().fail(TaoException.unavailable("down"));
        inFlight.remove().callback().fail(TaoException.unavailable("down"));

        assertThat(reads).allMatch(read -> codeOf(read) == ErrorCode.UNAVAILABLE);
        failingAtOnce = false;
        read(0, 3);
        assertThat(inFlight).hasSize(2);
    }

    private List<CompletableFuture<Snapshot>> read(int shard, int times) {
        List<CompletableFuture<Snapshot>> reads =
                Stream.generate(CompletableFuture<Snapshot>::new).limit(times).toList();
        reads.forEach(read -> fair.read(new Read.Get(new ObjectKey(shard, 1)), 0, Callback.completing(read)));
        return reads;
    }

    private static ErrorCode codeOf(CompletableFuture<Snapshot> read) {
        return read.handle((value, failure) -> TaoException.from(failure).code())
                .getNow(null);
    }

    private static Databases databases() {
        List<Store> stores = List.of(named("db1"), named("db2"));
        return new Databases(
                "secret",
                new ClusterHolder(new Cluster(1, SHARDS, SchemaFile.parse("objects: {user: }"))),
                stores,
                IntStream.range(0, 2)
                        .mapToObj(database -> Optional.of(DatabaseState.of(
                                0,
                                IntStream.range(0, SHARDS)
                                        .filter(shard -> shard % 2 == database)
                                        .mapToObj(shard -> new ShardRow(shard, 0, Position.START, 0))
                                        .toList(),
                                List.of())))
                        .toList(),
                null);
    }

    /** Returns a store that has only a name and an identity. */
    private static Store named(String name) {
        return (Store) Proxy.newProxyInstance(
                Store.class.getClassLoader(),
                new Class<?>[] {Store.class},
                (proxy, method, arguments) -> method.getName().equals("name") ? name : method.invoke(name, arguments));
    }
}
