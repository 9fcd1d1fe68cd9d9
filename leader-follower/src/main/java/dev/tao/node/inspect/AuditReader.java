package dev.tao.node.inspect;

import dev.tao.node.cache.StoreUpstream;
import dev.tao.node.cache.Upstream;
import dev.tao.node.commit.Intent;
import dev.tao.node.placement.Databases;
import dev.tao.node.placement.ShardLocator;
import dev.tao.protocol.Cluster;
import dev.tao.protocol.async.Callback;
import dev.tao.protocol.async.Callbacks;
import dev.tao.protocol.async.Loop;
import dev.tao.protocol.read.Answer;
import dev.tao.protocol.read.Edge;
import dev.tao.protocol.read.EdgeCursor;
import dev.tao.protocol.read.Read;
import dev.tao.protocol.read.Window;
import dev.tao.protocol.shard.Key;
import dev.tao.protocol.shard.ListKey;
import dev.tao.protocol.shard.Row;
import dev.tao.protocol.write.DerivedRow;
import dev.tao.protocol.write.OutboxMessage;
import dev.tao.schema.ErrorCode;
import dev.tao.schema.Index;
import dev.tao.schema.ListIndex;
import dev.tao.schema.Schema;
import dev.tao.schema.TaoException;
import dev.tao.schema.Type;
import dev.tao.schema.bytes.MalformedException;
import dev.tao.sql.OutboxEntry;
import dev.tao.sql.Store;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What the audits read. It all comes from the primary databases, and no two reads share a snapshot. Confined to the loop. */
public final class AuditReader {
    private static final long ROWS_BYTES_MAX = 16 << 20;
    private static final int PAGE_EDGES = 1000;
    private static final int PAGE_OUTBOX_ENTRIES = 500;

    private final Databases databases;
    private final Loop loop;
    private final boolean includesFilling;
    private final ClusterReader reader;
    private final ShardLocator locator;
    private final Upstream stores;

    /** {@code includesFilling} says whether inverses and indexes that are still being filled are audited too. */
    public AuditReader(Databases databases, Loop loop, boolean includesFilling) {
        this.databases = databases;
        this.loop = loop;
        this.includesFilling = includesFilling;
        this.reader = new ClusterReader(databases, loop);
        this.locator = new ShardLocator(databases, loop);
        this.stores = new StoreUpstream(databases, loop);
    }

    /** Like {@link Callback#after}, but a row that someone has damaged fails the call, and does not stop the node. */
    static <T> Callback<T> decoding(Callback<?> done, Consumer<T> next) {
        return done.after(value -> {
            try {
                next.accept(value);
            } catch (MalformedException e) {
                done.fail(new TaoException(ErrorCode.INTERNAL, "a stored row cannot be decoded: " + e.getMessage()));
            }
        });
    }

    /** Returns the row among some, unless it is a tombstone. */
    static @Nullable Row live(Map<Key, Row> rows, Key key) {
        Row row = rows.get(key);
        return row == null || row.deleted() ? null : row;
    }

    Cluster cluster() {
        return databases.cluster().current();
    }

    Schema schema() {
        return databases.cluster().schema();
    }

    /** Returns whether the rows of a type or an index are to be audited. */
    boolean covers(int type) {
        return !schema().isRemoved(type)
                && (includesFilling || !schema().filling().contains(type));
    }

    <T extends Index> List<T> indexes(Class<T> kind) {
        return schema().indexes()
                .all(kind)
                .filter(index -> covers(index.number()))
                .toList();
    }

    /** Returns the types of some indexes' own rows, and of their sources. */
    List<Type> typesOf(List<? extends Index> indexes) {
        return indexes.stream()
                .flatMap(index -> Stream.of(schema().type(index.number()), index.source()))
                .toList();
    }

    /** Reads the live row, or else the tombstone, of each key that has one. */
    void rows(Stream<? extends Key> keys, Callback<?> done, Consumer<Map<Key, Row>> next) {
        reader.rows(keys.<Key>map(key -> key).distinct().toList(), ROWS_BYTES_MAX, decoding(done, next));
    }

    /** Runs a step for each item, enough of them at once for their reads to share statements. */
    <I> void forEach(Collection<I> items, Callbacks.Step<I, Boolean> step, Callback<Boolean> done) {
        Callbacks.forEach(loop, items.iterator(), Store.READS_TOGETHER_MAX, step, done);
    }

    void count(ListKey list, Callback<Long> done) {
        stores.read(new Read.Count(list), 0, done.mapping(found -> ((Answer.Length) found.answer()).count()));
    }

    /** Visits the newest edges of a list, up to {@code most}. */
    void edges(ListKey list, long most, Consumer<Edge> visitor, Callback<Boolean> done) {
        edges(list, Window.newest(ListIndex.OWNERS_MAX), most, visitor, done);
    }

    /** Finds those of some rows for which a message waits in the outbox of one of the senders' shards. */
    void inOutboxes(LongStream senders, Set<Key> rows, Callback<Set<Key>> done) {
        Set<Key> found = new HashSet<>();
        Consumer<OutboxMessage> visitor = message -> {
            if (message instanceof DerivedRow sent && rows.contains(sent.key())) {
                found.add(sent.key());
            }
        };
        Callbacks.forEach(
                loop,
                shardsOf(senders).iterator(),
                1,
                (shard, read) -> outbox(OutboxEntry.Id.after(shard, 0), visitor, read),
                done.mapping(ended -> found));
    }

    /** Finds those of some rows that an intent holds. */
    void inIntents(Set<Key> rows, Callback<Set<Key>> done) {
        Set<Key> found = new HashSet<>();
        Consumer<Edge> visitor = edge -> Intent.decode(edge.data()).held().stream()
                .filter(rows::contains)
                .forEach(found::add);
        forEach(
                shardsOf(rows.stream().mapToLong(Key::id)),
                (shard, read) -> edges(Intent.listOf(shard), Long.MAX_VALUE, visitor, read),
                done.mapping(ended -> found));
    }

    private List<Integer> shardsOf(LongStream ids) {
        return ids.mapToObj(databases.cluster()::shardOf).distinct().toList();
    }

    private void edges(ListKey list, Window window, long most, Consumer<Edge> visitor, Callback<Boolean> done) {
        stores.read(new Read.Range(list, window), 0, decoding(done, found -> {
            var page = (Answer.Edges) found.answer();
            List<Edge> edges = List.copyOf(page.edges());
            edges.stream().limit(most).forEach(visitor);
            if (page.more() && edges.size() < most) {
                EdgeCursor last = edges.get(edges.size() - 1).cursor();
                edges(
                        list,
                        new Window(Long.MAX_VALUE, Long.MIN_VALUE, false, last, 0, PAGE_EDGES),
                        most - edges.size(),
                        visitor,
                        done);
            } else {
                done.succeed(true);
            }
        }));
    }

    private void outbox(OutboxEntry.Id after, Consumer<OutboxMessage> visitor, Callback<Boolean> done) {
        locator.ask(after.shard(), store -> store.readOutbox(after, PAGE_OUTBOX_ENTRIES), done.after(page -> {
            List<OutboxEntry> own = page.stream()
                    .filter(entry -> entry.id().shard() == after.shard())
                    .toList();
            own.forEach(entry -> entry.messages().forEach(visitor));
            if (own.isEmpty() || own.size() < page.size()) {
                done.succeed(true);
            } else {
                outbox(own.get(own.size() - 1).id(), visitor, done);
            }
        }));
    }
}
