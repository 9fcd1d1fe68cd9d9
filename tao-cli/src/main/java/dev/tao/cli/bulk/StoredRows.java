package dev.tao.cli.bulk;

import dev.tao.client.Tao;
import dev.tao.client.internal.Internals;
import dev.tao.client.internal.admin.Endpoint;
import dev.tao.client.internal.route.RemoteTransport;
import dev.tao.protocol.Cluster;
import dev.tao.protocol.ClusterHolder;
import dev.tao.protocol.async.Futures;
import dev.tao.protocol.read.ScanFilter;
import dev.tao.protocol.read.ScanPage;
import dev.tao.protocol.shard.Key;
import dev.tao.protocol.shard.KeyedRow;
import dev.tao.protocol.shard.LogPage;
import dev.tao.protocol.shard.Row;
import dev.tao.protocol.shard.ScanCursor;
import dev.tao.protocol.wire.Call;
import dev.tao.protocol.wire.ClientCall;
import dev.tao.schema.ErrorCode;
import dev.tao.schema.FieldCodec;
import dev.tao.schema.Fields;
import dev.tao.schema.Schema;
import dev.tao.schema.TaoException;
import dev.tao.schema.Type;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.Collections;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Reads rows as the databases hold them, through the followers but bypassing their caches. The client retries a failed
 * read for long enough to outlast a failover or a restart.
 */
public final class StoredRows implements AutoCloseable {
    public static final int KEYS_MAX = 1_000;

    private static final Duration DEADLINE = Duration.ofSeconds(30);

    private final RemoteTransport transport;
    private final ClusterHolder cluster;
    private final Tao session;

    public StoredRows(Endpoint server) {
        this.transport = RemoteTransport.connect(List.of(server.address()), server.access());
        this.cluster = transport.cluster();
        this.session = Internals.get().newSession(cluster, transport, transport.loop(), new SecureRandom(), DEADLINE);
    }

    public Cluster cluster() {
        return cluster.current();
    }

    public int shardOf(Key key) {
        return cluster.shardOf(key.id());
    }

    /** Returns the catalog's current schema, which may be newer than the follower's. */
    public Schema schema() {
        cluster.adopt(call(new ClientCall.GetSchema(true)));
        return cluster.schema();
    }

    /**
     * Decodes a row's fields, with defaults. Throws if it has a field that was added since the command began, which
     * would otherwise be lost.
     */
    public static Fields fieldsOf(Type type, Row row) {
        try {
            return FieldCodec.decode(type, row.data());
        } catch (TaoException e) {
            throw e.code() == ErrorCode.UNKNOWN_TYPE
                    ? TaoException.invalid(type.name() + " has gained a field meanwhile; run the command again")
                    : e;
        }
    }

    public ScanPage page(int shard, Type type, ScanCursor after) {
        return call(new ClientCall.ScanShard(shard, type.number(), after, ScanFilter.WINDOW_ROWS));
    }

    public LogPage log(int shard, long afterStamp) {
        return call(new ClientCall.ReadLog(shard, afterStamp, LogPage.ENTRIES_MAX));
    }

    /** Returns a shard's live rows of one type, in order of key. Each page is read when it is reached. */
    public RowStream scan(int shard, Type type) {
        return new RowStream(new Supplier<@Nullable KeyedRow>() {
            private Iterator<KeyedRow> rows = Collections.emptyIterator();
            private @Nullable ScanCursor after = ScanCursor.START;

            @Override
            public @Nullable KeyedRow get() {
                while (!rows.hasNext() && after != null) {
                    ScanPage page = page(shard, type, after);
                    rows = page.rows().iterator();
                    after = page.next();
                }
                return rows.hasNext() ? rows.next() : null;
            }
        });
    }

    /** Calls {@code found} for each of up to {@link #KEYS_MAX} items, in order, with its row or tombstone, or null. */
    public <T> void lookUp(List<T> items, Function<T, Key> keyOf, BiConsumer<T, @Nullable Row> found) {
        lookUp(this::call, items, keyOf, found);
    }

    /** The same, through any way of making the call. */
    public static <T> void lookUp(
            Function<ClientCall.ReadRows, List<KeyedRow>> reader,
            List<T> items,
            Function<T, Key> keyOf,
            BiConsumer<T, @Nullable Row> found) {
        if (items.isEmpty()) {
            return;
        }
        Map<Key, Row> rows;
        try {
            rows = byKey(reader.apply(
                    new ClientCall.ReadRows(items.stream().map(keyOf).toList())));
        } catch (TaoException e) {
            if (e.code() != ErrorCode.TOO_LARGE || items.size() == 1) {
                throw e;
            }
            lookUp(reader, items.subList(0, items.size() / 2), keyOf, found);
            lookUp(reader, items.subList(items.size() / 2, items.size()), keyOf, found);
            return;
        }
        items.forEach(item -> found.accept(item, rows.get(keyOf.apply(item))));
    }

    /** Looks keys up with no retry and without blocking, for a caller that can do without the answer. A key with no row gets {@link Row#ABSENT}. */
    public CompletableFuture<Map<Key, Row>> tryLookUp(List<Key> keys) {
        return transport.ask(new ClientCall.ReadRows(keys), DEADLINE).thenApply(found -> {
            Map<Key, Row> rows = new HashMap<>(byKey(found));
            keys.forEach(key -> rows.putIfAbsent(key, Row.ABSENT));
            return rows;
        });
    }

    @Override
    public void close() {
        session.close();
    }

    private static Map<Key, Row> byKey(List<KeyedRow> rows) {
        return rows.stream().collect(Collectors.toMap(KeyedRow::key, KeyedRow::row));
    }

    private <R> R call(Call<R> call) {
        return Futures.await(Internals.get().call(session, call));
    }
}
