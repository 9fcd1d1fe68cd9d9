package dev.tao.loadtest.compare.stores;

import static java.util.Objects.requireNonNull;

import dev.tao.loadtest.compare.check.Oracle;
import dev.tao.loadtest.workload.Request;
import dev.tao.protocol.wire.CheckFindings;
import java.io.IOException;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.atomic.LongAdder;
import org.HdrHistogram.Recorder;
import org.jspecify.annotations.Nullable;

/** Redis beside plain MySQL, as applications use it: a miss selects and sets, and a write commits and then deletes. */
public final class LookAsideStore implements StoreDriver {
    /** LinkBench's mix costs the least CPU with about this many. Fewer make the batches to Redis small. */
    private static final int DATABASE_CONNECTIONS_MAX = 32;

    private static final int KEYS_PER_ROUND = 1_000;

    private final List<RedisConnection> connections = new ArrayList<>();
    private final int inFlightEach;
    private final int pageEdges;
    private final SessionPool pool;
    private final Recorder latencies = new Recorder(LATENCY_DIGITS);
    private final LongAdder hits = new LongAdder();
    private final LongAdder misses = new LongAdder();

    /** Takes the most edges that any read will ask for. */
    public LookAsideStore(int redisPort, PlainTables tables, int connections, int inFlightEach, int pageEdges)
            throws IOException, SQLException {
        for (int i = 0; i < connections; i++) {
            this.connections.add(new RedisConnection(redisPort));
        }
        this.inFlightEach = inFlightEach;
        this.pageEdges = pageEdges;
        pool = new SessionPool(tables, Math.min(DATABASE_CONNECTIONS_MAX, connections * inFlightEach));
    }

    @Override
    public long run(Iterator<Request> requests, Oracle oracle, Duration duration) throws InterruptedException {
        var source = new WorkSource<>(requests, duration);
        return source.drain(connections, redis -> new LookAsideClient(this, redis, source, oracle).run(inFlightEach));
    }

    @Override
    public Recorder latencies() {
        return latencies;
    }

    /** Reads that Redis answered alone. */
    public long hits() {
        return hits.sum();
    }

    public long misses() {
        return misses.sum();
    }

    /** Compares every entry in Redis with the database, as {@code tao check} does for a node's cache. */
    public CheckFindings checkCache() throws IOException, InterruptedException {
        RedisConnection redis = connections.get(0);
        redis.send("KEYS", List.of(RedisConnection.bytes("*")));
        List<byte[]> keys = new ArrayList<>();
        for (int left = redis.readLength(); left > 0; left--) {
            keys.add(requireNonNull(redis.read()));
        }
        var wrong = new LongAdder();
        var failure = new AtomicReference<@Nullable Exception>();
        for (int first = 0; first < keys.size() && failure.get() == null; first += KEYS_PER_ROUND) {
            List<byte[]> round = keys.subList(first, Math.min(keys.size(), first + KEYS_PER_ROUND));
            redis.send("MGET", round);
            var done = new CountDownLatch(redis.readLength());
            for (byte[] key : round) {
                byte[] cached = redis.read();
                pool.execute(
                        session -> {
                            if (cached != null
                                    && !Arrays.equals(
                                            cached, LookAsideKey.parse(key).fetch(session))) {
                                wrong.increment();
                            }
                            done.countDown();
                        },
                        thrown -> {
                            failure.set(thrown);
                            done.countDown();
                        });
            }
            done.await();
        }
        if (failure.get() != null) {
            throw new IOException("Redis's entries could not be checked: " + failure.get(), failure.get());
        }
        return new CheckFindings(keys.size(), wrong.sum(), 0, 0, List.of());
    }

    @Override
    public void close() throws IOException, SQLException {
        pool.stop();
        for (RedisConnection redis : connections) {
            redis.close();
        }
        pool.close();
    }

    SessionPool pool() {
        return pool;
    }

    int pageEdges() {
        return pageEdges;
    }

    void countRead(boolean missed) {
        (missed ? misses : hits).increment();
    }
}
