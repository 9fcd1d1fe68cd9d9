package dev.tao.loadtest.compare;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tao.loadtest.compare.stores.LookAsideStore;
import dev.tao.loadtest.compare.stores.PlainTables;
import dev.tao.loadtest.compare.stores.RedisConnection;
import dev.tao.loadtest.servers.CacheServer;
import dev.tao.loadtest.servers.ProcessEnvironment;
import java.io.IOException;
import java.sql.SQLException;
import java.util.List;

/** Redis as the cache of some plain tables, and the limit on its memory. */
final class LookAsideCache implements AutoCloseable {
    /** Redis counts its clients' buffers against the limit too. */
    private static final long BUFFER_BYTES = 1 << 20;

    private final CacheServer redis;
    private final RedisConnection admin;
    private final PlainTables tables;
    private final long emptyUsedBytes;
    private final long emptyResidentBytes;
    private long maxmemory;

    LookAsideCache(ProcessEnvironment environment, PlainTables tables) throws IOException, InterruptedException {
        this.tables = tables;
        redis = CacheServer.redis(environment);
        admin = new RedisConnection(redis.port());
        // The keys' popularity is skewed and does not change, which suits counting their uses better than recency.
        admin.configure("maxmemory-policy", "allkeys-lfu");
        emptyUsedBytes = admin.usedMemoryBytes();
        emptyResidentBytes = redis.process().residentBytes();
    }

    LookAsideStore connect(int connections, int inFlightEach, int pageEdges) throws IOException, SQLException {
        return new LookAsideStore(redis.port(), tables, connections, inFlightEach, pageEdges);
    }

    Contender contender(String name, LookAsideStore store, Contender.Work work) {
        return new Contender(
                name,
                List.of(redis.process(), tables.server().process()),
                Count.of(tables.server(), store),
                store.latencies(),
                work);
    }

    void clear() throws IOException {
        admin.send("FLUSHALL", List.of());
        admin.read();
    }

    /** What its keys and values take. */
    long dataBytes() throws IOException {
        return admin.usedMemoryBytes() - emptyUsedBytes;
    }

    void limitData(long bytes) throws IOException {
        maxmemory = emptyUsedBytes + Math.max(BUFFER_BYTES, bytes);
        admin.configure("maxmemory", maxmemory);
    }

    /** Limits the whole process. */
    void limitResident(long bytes) throws IOException {
        limitData(bytes - emptyResidentBytes);
    }

    void describeMemory(ObjectNode json) throws IOException {
        json.put("resident_bytes", redis.process().residentBytes())
                .put("cache_bytes", dataBytes())
                .put("maxmemory_bytes", maxmemory);
    }

    @Override
    public void close() throws IOException {
        admin.close();
        redis.close();
    }
}
