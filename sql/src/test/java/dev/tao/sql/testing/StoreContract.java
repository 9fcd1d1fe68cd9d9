package dev.tao.sql.testing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.tao.protocol.Limits;
import dev.tao.protocol.read.Answer;
import dev.tao.protocol.read.Edge;
import dev.tao.protocol.read.EdgeCursor;
import dev.tao.protocol.read.PageBuilder;
import dev.tao.protocol.read.Read;
import dev.tao.protocol.read.ScanFilter;
import dev.tao.protocol.read.ScanPage;
import dev.tao.protocol.read.Snapshot;
import dev.tao.protocol.read.StoredObject;
import dev.tao.protocol.read.Window;
import dev.tao.protocol.shard.AnyObjectKey;
import dev.tao.protocol.shard.EdgeKey;
import dev.tao.protocol.shard.Gates;
import dev.tao.protocol.shard.Key;
import dev.tao.protocol.shard.KeyedRow;
import dev.tao.protocol.shard.ListKey;
import dev.tao.protocol.shard.LogEntry;
import dev.tao.protocol.shard.LogPage;
import dev.tao.protocol.shard.ObjectKey;
import dev.tao.protocol.shard.Position;
import dev.tao.protocol.shard.Row;
import dev.tao.protocol.shard.ScanCursor;
import dev.tao.protocol.write.DerivedRow;
import dev.tao.protocol.write.OutboxMessage;
import dev.tao.protocol.write.RequestId;
import dev.tao.schema.AssocType;
import dev.tao.schema.ErrorCode;
import dev.tao.schema.ObjectType;
import dev.tao.schema.Schema;
import dev.tao.schema.SchemaChange;
import dev.tao.schema.SchemaFile;
import dev.tao.schema.SystemTypes;
import dev.tao.schema.TaoException;
import dev.tao.schema.bytes.Blob;
import dev.tao.schema.bytes.UnknownFields;
import dev.tao.sql.DatabaseState;
import dev.tao.sql.Heartbeat;
import dev.tao.sql.IdempotencyRecord;
import dev.tao.sql.Inspector;
import dev.tao.sql.MoveState;
import dev.tao.sql.Mutations;
import dev.tao.sql.Node;
import dev.tao.sql.OutboxEntry;
import dev.tao.sql.ShardRow;
import dev.tao.sql.Store;
import dev.tao.sql.TimeRange;
import dev.tao.sql.Transaction;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** What every {@link Store} must do. A subclass says how to get one. */
public abstract class StoreContract {
    public static final int SHARDS = 251;
    public static final Schema SCHEMA =
            SchemaFile.parse("objects: {user: , movie: , tag: }\nassociations: {likes: {from: user, to: any}}");
    public static final int USER = 1;
    protected static final int LIKES = 4;
    public static final ListKey LIST = new ListKey(7, LIKES);
    private static final long[] TIMES = {Long.MIN_VALUE, -5, 0, 0, 0, 1, 2, 2, 9, Long.MAX_VALUE};

    protected Store store;

    /** An empty store, named db1, that serves all of {@link #SHARDS} shards. */
    protected abstract Store openStore();

    @BeforeEach
    void open() {
        store = openStore();
    }

    @Test
    void objectsAreFoundByTypeOrAsTheTwoLowestTypes() {
        Position at = new TestCommit()
                .put(new ObjectKey(7, 3), row(0, 3))
                .put(new ObjectKey(7, 1), row(0, ObjectType.BYTES_MAX))
                .put(new ObjectKey(7, 2), row(0, 0))
                .commit(store, 7);

        assertThat(store.read(new Read.Get(new ObjectKey(7, 3))).join())
                .isEqualTo(new Snapshot(at, new Answer.Objects(List.of(object(3, 3)))));
        assertThat(answer(new Read.GetAny(new AnyObjectKey(7))))
                .isEqualTo(new Answer.Objects(List.of(object(1, ObjectType.BYTES_MAX), object(2, 0))));
        assertThat(store.read(new Read.Get(new ObjectKey(7 + SHARDS, USER))).join())
                .isEqualTo(new Snapshot(at, new Answer.Objects(List.of())));
        assertThat(transact(7, tx -> tx.usedIds(List.of(7L, 7L + SHARDS))).join())
                .containsExactly(7L);
    }

    @Test
    void readsTogetherAreAnsweredAsEachIsAloneOrNotAtAll() {
        var random = new Random(2);
        var batch = new TestCommit();
        List<Read> all = new ArrayList<>();
        for (long id = Long.MAX_VALUE; id > Long.MAX_VALUE - 30; id--) {
            var list = new ListKey(id, LIKES);
            int length = List.of(0, 0, 1, 2, 5, 20, 140).get(random.nextInt(7));
            for (int id2 = 0; id2 < length; id2++) {
                batch.edge(
                        list,
                        id2,
                        row(
                                TIMES[random.nextInt(TIMES.length)],
                                random.nextInt(3) * (id % 10 == 0 && length < 9 ? 30_000 : 9)));
            }
            batch.count(list, length);
            if (random.nextBoolean()) {
                batch.put(new ObjectKey(id, USER), row(0, random.nextInt(3) * (id % 5 == 0 ? 100_000 : 9)));
            }
            all.addAll(List.of(
                    new Read.Get(new ObjectKey(id, USER)),
                    new Read.Count(list),
                    new Read.Range(list, Window.newest(2)),
                    new Read.Range(list, Window.newest(500))));
        }
        batch.commit(store, 7);

        for (int size : List.of(1, 1, 1, 1, 2, 3, 17, Store.READS_TOGETHER_MAX, Store.READS_TOGETHER_MAX)) {
            Collections.shuffle(all, random);
            List<Read> reads = List.copyOf(all.subList(0, size));
            List<Optional<Snapshot>> answers = store.readTogether(reads).join();
            for (int i = 0; i < size; i++) {
                Snapshot alone = store.read(reads.get(i)).join();
                boolean mayBeLong = reads.get(i).key().id() % 5 == 0
                        || (alone.answer() instanceof Answer.Edges page && page.count() > 20);
                if (answers.get(i).isPresent() || !mayBeLong) {
                    assertThat(answers.get(i)).as("%s", reads.get(i)).contains(alone);
                }
            }
        }
    }

    @Test
    void aLoggedRecordIsFoundOnlyBetweenTheStampsAroundItsEntry() {
        IdempotencyRecord record = loggedRecord(7, 1);
        Set<RequestId> ids =
                Set.of(record.id().request(), loggedRecord(7, 3).id().request());
        long stamp = new TestCommit()
                .loggedRecord(loggedRecord(7, 2))
                .loggedRecord(record)
                .commit(store, 7)
                .stamp();

        assertThat(transact(7, tx -> tx.loggedRecords(7, stamp - 1, stamp, ids)).join())
                .containsExactly(record);
        assertThat(transact(7, tx -> tx.loggedRecords(7, stamp, Long.MAX_VALUE, ids))
                        .join())
                .isEmpty();
        assertThat(transact(7, tx -> tx.loggedRecords(7, 0, stamp - 1, ids)).join())
                .isEmpty();
    }

    @Test
    void optimisticTransactionsLeaveWhatLockingOnesWould() {
        for (int size : List.of(0, 5, ObjectType.BYTES_MAX, 9)) {
            var batch = new TestCommit().put(new ObjectKey(7, USER), row(0, size));

            Map<Integer, Position> at =
                    store.transactOptimistically(Set.of(7, 8), batch::writeTo).join();

            assertThat(store.read(new Read.Get(new ObjectKey(7, USER))).join())
                    .isEqualTo(new Snapshot(at.get(7), new Answer.Objects(List.of(object(USER, size)))));
            assertThat(store.readLog(8, Long.MAX_VALUE).join().head()).isEqualTo(at.get(8));
        }
        assertThat(transact(7, Transaction::shards).join().get(7).idTick()).isEqualTo(4);
    }

    @Test
    void everyWindowGivesThePageThatPageBuilderDefines() {
        var random = new Random(1);
        var batch = new TestCommit();
        List<Edge> edges = new ArrayList<>();
        for (int i = 0; i < 40; i++) {
            edges.add(batch.edge(LIST, id2(i), row(time(random), random.nextInt(3))));
            batch.edge(new ListKey(7, LIKES + 1), i, row(1, 0));
            batch.edge(new ListKey(7 + SHARDS, LIKES), i, row(1, 0));
        }
        batch.count(LIST, edges.size()).commit(store, 7);

        for (int i = 0; i < 600; i++) {
            var window = new Window(
                    random.nextBoolean() ? Long.MAX_VALUE : time(random),
                    random.nextBoolean() ? Long.MIN_VALUE : time(random),
                    random.nextBoolean(),
                    random.nextBoolean() ? null : new EdgeCursor(time(random), id2(random.nextInt(40))),
                    random.nextInt(3) == 0 ? random.nextInt(12) : 0,
                    1 + random.nextInt(random.nextBoolean() ? 4 : 45));
            assertPages(
                    edges,
                    window,
                    random.ints(random.nextInt(20), 0, 50)
                            .mapToObj(StoreContract::id2)
                            .distinct()
                            .toList());
        }
        assertThat(answer(new Read.Count(LIST))).isEqualTo(new Answer.Length(40));
        assertThat(answer(new Read.Range(new ListKey(8, LIKES), Window.newest(5))))
                .isEqualTo(new Answer.Edges(0, List.of(), false));
    }

    @Test
    void pagesOfLongEdgesEndAtThePageSize() {
        List<Edge> edges = new ArrayList<>();
        var batch = new TestCommit();
        for (int i = 0; i < 300; i++) {
            edges.add(batch.edge(LIST, i, row(i / 7, i % 3 == 0 ? AssocType.BYTES_MAX : i)));
        }
        batch.count(LIST, edges.size()).commit(store, 7);
        List<Long> all = LongStream.range(0, Limits.ASSOC_GET_IDS).boxed().toList();

        assertThat(Window.newest(6_000).select(edges).edges()).hasSizeLessThan(200);
        assertPages(edges, Window.newest(6_000), all);
        assertPages(edges, Window.newest(100), all);
        assertPages(edges, new Window(Long.MAX_VALUE, 1, true, null, 3, AssocType.LIMIT_MAX), all);
        assertPages(edges, new Window(Long.MAX_VALUE, 0, false, new EdgeCursor(10, 72), 0, 6_000), all);
    }

    @Test
    void aDeleteLeavesATombstoneThatOutlivesTheNextWrite() {
        List<Key> keys = List.of(new ObjectKey(7, USER), new EdgeKey(7, LIKES, 0), new EdgeKey(7, LIKES, 1));
        var live = new Row(false, true, 0, 5, 250, bytes(3));
        Row tombstone = Row.tombstone(6, 9);
        new TestCommit().putAll(keys, live).commit(store, 7);
        new TestCommit().putAll(keys.subList(0, 2), tombstone).commit(store, 7);

        assertThat(transact(7, tx -> tx.liveRows(keys)).join())
                .isEqualTo(Map.of(keys.get(2), new Transaction.Found(live, true)));
        new TestCommit().put(keys.get(0), live).commit(store, 7);
        assertThat(transact(7, tx -> tx.liveRows(keys)).join()).containsOnlyKeys(keys.get(0), keys.get(2));
        assertThat(transact(7, tx -> tx.tombstones(keys)).join())
                .isEqualTo(Map.of(keys.get(0), tombstone, keys.get(1), tombstone));
        assertThat(store.inspector()
                        .rows(List.of(keys.get(1), keys.get(2), new EdgeKey(7, LIKES, 2)), Long.MAX_VALUE)
                        .join())
                .isEqualTo(Map.of(keys.get(1), tombstone, keys.get(2), live));
    }

    @Test
    void longFieldsAreLeftOutUntilAskedFor() {
        var inline = new EdgeKey(7, LIKES, 1);
        var edge = new EdgeKey(7, LIKES, 2);
        var object = new ObjectKey(7, USER);
        Row fits = row(0, Transaction.INLINE_DATA_BYTES);
        Row tooLong = row(0, Transaction.INLINE_DATA_BYTES + 1);
        new TestCommit()
                .put(inline, fits)
                .putAll(List.of(edge, object), tooLong)
                .commit(store, 7);

        var partial = new Transaction.Found(tooLong.withData(Blob.EMPTY), false);
        assertThat(transact(7, tx -> tx.liveRows(List.of(inline, edge, object))).join())
                .isEqualTo(Map.of(inline, new Transaction.Found(fits, true), edge, partial, object, partial));
        assertThat(transact(7, tx -> List.of(tx.data(edge), tx.data(object))).join())
                .containsOnly(tooLong.data());
    }

    @Test
    void eachOfManyListsGivesItsNewestEdgesUpToItsOwnLimit() {
        var batch = new TestCommit();
        Map<ListKey, Integer> limits = new HashMap<>();
        for (int id = 0; id < 70; id++) {
            limits.put(new ListKey(id, LIKES), 1 + id % 4);
            for (int id2 = 1; id2 <= id % 5; id2++) {
                batch.put(new EdgeKey(id, LIKES, id2), row(id2 / 2, 3));
            }
        }
        batch.commit(store, 0);

        assertThat(transact(0, tx -> tx.newestEdges(limits)).join())
                .hasSize(70)
                .allSatisfy((list, edges) -> assertThat(edges)
                        .extracting(Edge::id2)
                        .isEqualTo(LongStream.iterate(list.id() % 5, id2 -> id2 > 0, id2 -> id2 - 1)
                                .limit(limits.get(list))
                                .boxed()
                                .toList()));
    }

    @Test
    void oneTransactionTakesEightThousandRowsOnEveryShard() {
        var batch = new TestCommit();
        List<Key> keys = new ArrayList<>();
        for (int i = 0; i < 8_000; i++) {
            keys.add(new EdgeKey(i, LIKES, i + 1));
            batch.put(keys.get(i), row(i, 520))
                    .count(new ListKey(i, LIKES), 1)
                    .idempotencyRecord(idempotencyRecord(i % SHARDS, i));
        }
        batch.commit(store, 0);
        List<ListKey> lists = keys.stream().map(key -> ((EdgeKey) key).list()).toList();
        List<IdempotencyRecord.Id> ids = IntStream.range(0, 8_010)
                .mapToObj(i -> idempotencyRecord(i % SHARDS, i).id())
                .toList();

        assertThat(transact(0, tx -> tx.liveRows(keys)).join())
                .hasSize(8_000)
                .containsEntry(keys.get(77), new Transaction.Found(row(77, 520), true));
        assertThat(transact(0, tx -> tx.counts(lists)).join().values())
                .hasSize(8_000)
                .containsOnly(1L);
        assertThat(transact(0, tx -> tx.storedRequestIds(ids)).join()).isEqualTo(Set.copyOf(ids.subList(0, 8_000)));
        new TestCommit().putAll(keys, Row.tombstone(9, 0)).commit(store, 0);
        assertThat(transact(0, tx -> tx.liveRows(keys)).join()).isEmpty();
        assertThat(transact(0, tx -> tx.tombstones(keys)).join()).hasSize(8_000);
    }

    @Test
    void aBodyThatThrowsWritesNothing() {
        var thrown = new IllegalArgumentException("refused");
        assertThatThrownBy(() -> transact(7, tx -> {
                            new TestCommit()
                                    .put(new ObjectKey(7, USER), row(0, 1))
                                    .writeTo(tx);
                            throw thrown;
                        })
                        .join())
                .cause()
                .isSameAs(thrown);

        new TestCommit().count(new ListKey(8, LIKES), 1).commit(store, 8);
        assertThat(store.read(new Read.Get(new ObjectKey(7, USER))).join())
                .isEqualTo(new Snapshot(Position.START, new Answer.Objects(List.of())));
    }

    @Test
    void aShardThatIsNotServedIsMissingFromTheLocksAndUnavailable() {
        assertThat(store.transact(Set.of(3, SHARDS), false, Transaction::shards).join())
                .isEqualTo(Map.of(3, new ShardRow(3, ShardRow.NO_OWNER, Position.START, 0)));
        assertThat(store.transact(Set.of(), false, Transaction::clockMicros).join())
                .isPositive();
        assertFails(store.readLog(SHARDS, 0), ErrorCode.UNAVAILABLE, "db1");
    }

    @Test
    void anIdempotencyRecordIsFoundByItsShardAndWholeRequestId() {
        IdempotencyRecord kept = idempotencyRecord(7, -1);
        new TestCommit().idempotencyRecord(kept).commit(store, 7);
        var otherKind = new IdempotencyRecord.Id(7, new RequestId(-1, 1, true));

        assertThat(transact(
                                7,
                                tx -> tx.storedRequestIds(List.of(
                                        kept.id(),
                                        otherKind,
                                        idempotencyRecord(8, -1).id())))
                        .join())
                .containsExactly(kept.id());
        assertThat(transact(7, tx -> tx.idempotencyRecord(kept.id())).join()).contains(kept);
        assertThat(transact(7, tx -> tx.idempotencyRecord(otherKind)).join()).isEmpty();
    }

    @Test
    void theLogComesInPagesOfBoundedSizeThatChain() {
        List<Position> at = new ArrayList<>();
        for (int objects : new int[] {3, 1, 0, 1}) {
            var batch = new TestCommit().count(LIST, 0);
            IntStream.range(0, objects)
                    .forEach(type -> batch.put(new ObjectKey(7, type + 1), row(0, ObjectType.BYTES_MAX)));
            at.add(batch.commit(store, 7));
        }

        LogPage first = store.readLog(7, 0).join();
        assertThat(first.head()).isEqualTo(at.get(3));
        assertThat(first.continues(Position.START)).isTrue();
        assertThat(first.entries())
                .singleElement()
                .satisfies(entry -> assertThat(entry.changes()).hasSize(3));
        LogPage second = store.readLog(7, at.get(0).stamp()).join();
        assertThat(second.continues(at.get(0))).isTrue();
        assertThat(second.entries()).extracting(LogEntry::position).containsExactly(at.get(1), at.get(2));
        assertThat(store.readLog(7, at.get(3).stamp()).join()).isEqualTo(new LogPage(at.get(3), List.of()));
        assertThat(store.readLog(7, Long.MAX_VALUE).join()).isEqualTo(new LogPage(at.get(3), List.of()));
    }

    @Test
    void trimmingRemovesOnlyOldLogEntriesAndInSteps() {
        List<LogEntry> old = LongStream.range(0, 2_500)
                .mapToObj(i -> new LogEntry(7, new Position(1, i), new Position(1, i + 1), List.of()))
                .toList();
        transact(7, tx -> {
                    tx.write(new Mutations(
                            Map.of(), Map.of(), List.of(), List.of(), List.of(), Map.of(), old, List.of(), 0));
                    return true;
                })
                .join();
        Position recent =
                new TestCommit().idempotencyRecord(idempotencyRecord(7, 1)).commit(store, 7);
        assertThat(store.readLog(7, 0).join().entries()).isEqualTo(old.subList(0, 1_000));

        var now = TimeRange.at(recent.stamp());
        assertThat(store.trim(Duration.ofHours(1), now.including(0)).join()).isFalse();
        assertThat(store.readLog(7, 0).join().entries())
                .as("while one clock says that they are new")
                .isEqualTo(old.subList(0, 1_000));
        assertThat(store.trim(Duration.ofHours(1), now).join()).isTrue();
        await().until(() -> !store.trim(Duration.ofHours(1), now).join());
        assertThat(store.trim(Duration.ofHours(1), now.plus(TimeUnit.DAYS.toMicros(365)))
                        .join())
                .isFalse();

        assertThat(store.readLog(7, 0).join().entries())
                .extracting(LogEntry::position)
                .containsExactly(recent);
        assertThat(transact(
                                7,
                                tx -> tx.idempotencyRecord(
                                        idempotencyRecord(7, 1).id()))
                        .join())
                .isPresent();
    }

    @Test
    void onlyANodeThatHasFallenSilentIsEvicted() {
        var leader = new Node(1, Node.Role.LEADER, "a:1", "", 0, "", 1);
        store.heartbeat(leader).join();

        store.evict(1, Duration.ofHours(1)).join();
        assertThat(store.readState().join().heartbeats())
                .extracting(Heartbeat::node)
                .containsExactly(leader);

        await().until(() -> store.evict(1, Duration.ZERO)
                .thenCompose(done -> store.readState())
                .join()
                .heartbeats()
                .isEmpty());
    }

    @Test
    void intentsAreCountedWithTheOldestStamp() {
        assertThat(store.inspector().pendingIntents().join().count()).isZero();
        new TestCommit()
                .put(new EdgeKey(7, SystemTypes.INTENTS, 1), new Row(false, false, 30, 30, 7, Blob.EMPTY))
                .put(new EdgeKey(7, SystemTypes.INTENTS, 2), new Row(false, false, 20, 20, 7, Blob.EMPTY))
                .put(new EdgeKey(7, SystemTypes.RECLAIMABLE, 10), new Row(false, false, 10, 10, 7, Blob.EMPTY))
                .commit(store, 7);

        Inspector.Backlog pending = store.inspector().pendingIntents().join();

        assertThat(List.of(pending.count(), pending.oldestStamp())).containsExactly(2L, 20L);
        assertThat(pending.shards())
                .isEqualTo(store.inspector().pendingMessages().join().shards());
    }

    @Test
    void outboxEntriesWaitInOrderUntilDelivered() {
        List<OutboxMessage> messages = List.of(
                new DerivedRow(DerivedRow.Kind.INVERSE, new EdgeKey(1, LIKES, 7), row(4, 2)),
                // Of kind 50.
                new OutboxMessage.Unknown(Blob.wrap(new byte[] {4, 50, 0})));
        List<OutboxEntry> outboxEntries = List.of(
                new OutboxEntry(new OutboxEntry.Id(7, 20, -9), 10, messages),
                new OutboxEntry(new OutboxEntry.Id(7, 40, -9), 30, messages),
                new OutboxEntry(new OutboxEntry.Id(8, 5, -9), 5, messages));
        new TestCommit()
                .outboxEntry(outboxEntries.get(2))
                .outboxEntry(outboxEntries.get(0))
                .outboxEntry(outboxEntries.get(1))
                .commit(store, 7);

        assertThat(store.readOutbox(OutboxEntry.Id.BEFORE_ALL, 2).join()).isEqualTo(outboxEntries.subList(0, 2));
        assertThat(store.readOutbox(outboxEntries.get(0).id(), 9).join()).isEqualTo(outboxEntries.subList(1, 3));
        assertThat(store.inspector().pendingMessages().join().count()).isEqualTo(6);
        assertThat(LongStream.of(9, 10, 20, 21, 35, 41)
                        .filter(stamp -> store.transact(
                                        Set.of(7),
                                        false,
                                        transaction -> transaction
                                                .outboxEntryAt(7, stamp)
                                                .isPresent())
                                .join()))
                .containsExactly(10L, 20L, 35L);
        assertThat(store.transact(
                                Set.of(7),
                                false,
                                transaction -> LongStream.of(21, 35)
                                        .mapToObj(stamp -> transaction.outboxEntryAt(7, stamp))
                                        .toList())
                        .join())
                .containsExactly(
                        Optional.empty(), Optional.of(outboxEntries.get(1).id()));

        new TestCommit()
                .delivered(outboxEntries.get(0).id())
                .delivered(outboxEntries.get(2).id())
                .delivered(new OutboxEntry.Id(7, 40, 9))
                .commit(store, 0);
        assertThat(store.readOutbox(OutboxEntry.Id.BEFORE_ALL, 9).join()).containsExactly(outboxEntries.get(1));
    }

    @Test
    void countsAreComparedForListsWithOnlyRowsOrOnlyACount() {
        var batch = new TestCommit();
        List<Inspector.ListCount> expected = new ArrayList<>();
        for (int i = 0; i < 30; i++) {
            ListKey list = new ListKey(7 + (long) SHARDS * (i / 2), LIKES + i % 2);
            var listCount = new Inspector.ListCount(list, i < 8 ? 0 : 2, i > 20 ? 0 : 1 + i % 3);
            expected.add(listCount);
            LongStream.range(0, listCount.actual()).forEach(id2 -> batch.edge(list, id2, row(id2, 1)));
            if (listCount.stored() > 0) {
                batch.count(list, listCount.stored());
            }
        }
        batch.commit(store, 7);

        List<Inspector.ListCount> listCounts = new ArrayList<>();
        for (ScanCursor after = ScanCursor.START; after != null; ) {
            Inspector.ListCountPage some =
                    store.inspector().compareCounts(7, after, 4).join();
            listCounts.addAll(some.lists());
            after = some.next();
        }
        assertThat(listCounts).isEqualTo(expected);
        assertThat(transact(7, tx -> tx.countRows(expected.get(2).list())).join())
                .isEqualTo(3);
    }

    @Test
    void theStateShowsTheShardsAndTheNodesThatHaveNotLeft() {
        var leader = new Node(-3, Node.Role.LEADER, "127.0.0.1:7071", "", 11, "wëst", 3);
        var follower = new Node(5, Node.Role.FOLLOWER, "[::1]:7072", "东京 \\'🙂", 12, "wëst", 3);
        Position at = new TestCommit().count(LIST, 0).commit(store, 7);

        await().untilAsserted(() -> {
            store.heartbeat(leader).join();
            store.heartbeat(follower).join();
            assertThat(store.readState().join().nodes()).containsExactlyInAnyOrder(leader, follower);
            assertThat(store.nodes().join()).containsExactlyInAnyOrder(leader, follower);
        });
        var unawaited = store.heartbeat(leader);
        CompletableFuture.allOf(unawaited, store.leave(leader.id()), store.leave(follower.id()))
                .join();

        DatabaseState databaseState = store.readState().join();
        assertThat(databaseState.nodes()).isEmpty();
        assertThat(store.nodes().join()).isEmpty();
        assertThat(databaseState.shards())
                .hasSize(SHARDS)
                .element(7)
                .isEqualTo(new ShardRow(7, TestCommit.OWNER, at, 1));
        assertThat(databaseState.clockMicros()).isGreaterThanOrEqualTo(at.stamp());
    }

    @Test
    void aScanKeepsTheWantedRowsInKeyOrderHoweverManyStepsItTakes() {
        var batch = new TestCommit()
                .put(new ObjectKey(0, USER), row(0, 1))
                .put(new ObjectKey(SHARDS, USER), row(0, 2))
                .put(new ObjectKey(SHARDS, 2), row(0, 3));
        // More than one window, and with the least id and id2 that there are.
        List<Key> edges = LongStream.range(0, ScanFilter.WINDOW_ROWS + 100)
                .<Key>mapToObj(i -> new EdgeKey(i / 100 * SHARDS, LIKES + (int) (i % 100 / 50), i % 50))
                .toList();
        List<Key> deleted = List.of(new ObjectKey(2 * SHARDS, USER), new EdgeKey(2 * SHARDS, LIKES, 99));
        Position at = batch.putAll(edges, row(3, 1))
                .put(new EdgeKey(1, LIKES, 0), row(3, 1))
                .putAll(deleted, Row.tombstone(6, 9))
                .commit(store, 0);

        assertThat(scanAll(ScanFilter.edgesTo(0, List.of(LIKES), 1_000)))
                .extracting(KeyedRow::key)
                .isEqualTo(edges.stream()
                        .filter(key -> key.type() == LIKES && ((EdgeKey) key).id2() == 0)
                        .toList());
        assertThat(scanAll(ScanFilter.edgesFrom(SHARDS, List.of(LIKES, LIKES + 1), 7)))
                .isEqualTo(edges.subList(100, 200).stream()
                        .map(key -> new KeyedRow(key, row(3, 1)))
                        .toList());
        assertThat(scanAll(ScanFilter.all(ScanFilter.Source.OBJECTS, List.of(USER), 1)))
                .containsExactly(
                        new KeyedRow(new ObjectKey(0, USER), row(0, 1)),
                        new KeyedRow(new ObjectKey(SHARDS, USER), row(0, 2)));
        assertThat(scanAll(ScanFilter.all(ScanFilter.Source.TOMBSTONES, List.of(LIKES), 5)))
                .containsExactly(new KeyedRow(deleted.get(1), Row.tombstone(6, 9)));

        ScanPage none = store.inspector()
                .scan(0, ScanFilter.all(ScanFilter.Source.EDGES, List.of(LIKES + 2), 5), ScanCursor.START)
                .join();
        assertThat(none.position()).isEqualTo(at);
        assertThat(none.rows()).isEmpty();
        assertThat(none.next()).as("where the window ended").isNotNull();
        assertFails(
                store.inspector()
                        .scan(SHARDS, ScanFilter.all(ScanFilter.Source.EDGES, List.of(LIKES), 5), ScanCursor.START),
                ErrorCode.UNAVAILABLE,
                "db1");
    }

    @Test
    void longRowsEndAScansStepAndAreRefusedPastASize() {
        List<Key> keys = LongStream.range(0, 5)
                .<Key>mapToObj(i -> new ObjectKey(i * SHARDS, USER))
                .toList();
        Row large = row(0, ObjectType.BYTES_MAX);
        new TestCommit().putAll(keys, large).commit(store, 0);
        ScanFilter users = ScanFilter.all(ScanFilter.Source.OBJECTS, List.of(USER), 100);

        assertThat(store.inspector().scan(0, users, ScanCursor.START).join().next())
                .isEqualTo(ScanCursor.after(keys.get(3)));
        assertThat(scanAll(users)).extracting(KeyedRow::key).isEqualTo(keys);
        assertThat(store.inspector()
                        .rows(keys.subList(0, 4), Limits.PAGE_BYTES)
                        .join()
                        .values())
                .hasSize(4)
                .containsOnly(large);
        assertFails(store.inspector().rows(keys, Limits.PAGE_BYTES), ErrorCode.TOO_LARGE, "ask for fewer");
    }

    @Test
    void aPurgeDeletesOneShardsOldTombstonesInSteps() {
        List<Key> old = LongStream.rangeClosed(0, ScanFilter.WINDOW_ROWS)
                .<Key>mapToObj(i -> i == 0 ? new ObjectKey(0, USER) : new EdgeKey(0, LIKES, 2 * i))
                .toList();
        List<Key> kept = List.of(new EdgeKey(0, LIKES, 3), new EdgeKey(1, LIKES, 2), new EdgeKey(0, LIKES, 5));
        new TestCommit()
                .putAll(old, Row.tombstone(6, 0))
                .put(kept.get(0), Row.tombstone(7, 0))
                .put(kept.get(1), Row.tombstone(1, 0))
                .put(kept.get(2), row(0, 1))
                .commit(store, 0);

        List<Integer> steps = new ArrayList<>();
        for (ScanCursor after = ScanCursor.START; after != null; ) {
            Store.Purged step = store.purge(0, after, 6).join();
            steps.add(step.rows());
            after = step.next();
        }
        assertThat(steps).hasSizeGreaterThan(1);
        assertThat(steps.stream().mapToInt(rows -> rows).sum()).isEqualTo(old.size());
        assertThat(store.inspector().rows(old, Long.MAX_VALUE).join()).isEmpty();
        assertThat(store.inspector().rows(kept, Long.MAX_VALUE).join()).containsOnlyKeys(kept);
        assertFails(store.purge(SHARDS, ScanCursor.START, 6), ErrorCode.UNAVAILABLE, "db1");
    }

    @Test
    void onlyListsWithEdgesHaveACountRow() {
        List<ListKey> lists = List.of(LIST, new ListKey(8, LIKES), new ListKey(9, LIKES));
        new TestCommit().count(LIST, 3).count(lists.get(1), 1).commit(store, 7);
        new TestCommit().count(lists.get(1), 0).commit(store, 8);
        assertThat(store.inspector().counts(lists).join()).isEqualTo(Map.of(LIST, 3L));
    }

    @Test
    void aPageOfTheLogEndsAtTheEntriesAskedFor() {
        Position first = new TestCommit().commit(store, 7);
        Position head = new TestCommit().commit(store, 7);
        LogPage page = store.readLog(7, 0, 1).join();
        assertThat(page.head()).isEqualTo(head);
        assertThat(page.entries()).extracting(LogEntry::position).containsExactly(first);
    }

    @Test
    void aSchemaIsReplacedOnlyAtTheVersionNamedAndKeptOnlyIfItIsNewer() {
        Schema second = withObjectType(SCHEMA, "one");
        assertThat(store.schemaUnlessAt(1).join()).isEmpty();
        assertThat(store.replaceSchema(1, second).join()).isTrue();
        assertThat(store.replaceSchema(1, second).join()).as("the same again").isTrue();
        assertThat(store.replaceSchema(1, withObjectType(SCHEMA, "rival")).join())
                .isFalse();
        assertThat(store.schemaUnlessAt(1).join().orElseThrow().describe()).isEqualTo(second.describe());

        Schema third = withObjectType(second, "two");
        for (Schema offered : List.of(third, second)) {
            transact(7, tx -> {
                        tx.storeSchemaIfNewer(offered);
                        return true;
                    })
                    .join();
            assertThat(store.schemaUnlessAt(2).join().orElseThrow().describe()).isEqualTo(third.describe());
        }
    }

    @Test
    void aShardKeepsItsGates() {
        var row = new ShardRow(
                7,
                1,
                Position.START,
                0,
                new Gates(3, Long.MAX_VALUE, 5, 6, 4, true, 8, true, 9, 10, UnknownFields.NONE),
                MoveState.FIRST);
        transact(7, tx -> {
                    tx.write(new Mutations(
                            Map.of(), Map.of(), List.of(), List.of(), List.of(), Map.of(), List.of(), List.of(row), 0));
                    return true;
                })
                .join();
        assertThat(transact(7, Transaction::shards).join()).isEqualTo(Map.of(7, row));
        assertThat(store.readState().join().shards()).contains(row);
    }

    private List<KeyedRow> scanAll(ScanFilter filter) {
        List<KeyedRow> rows = new ArrayList<>();
        for (ScanCursor after = ScanCursor.START; after != null; ) {
            ScanPage step = store.inspector().scan(0, filter, after).join();
            assertThat(step.rows()).hasSizeLessThanOrEqualTo(filter.limit());
            rows.addAll(step.rows());
            after = step.next();
        }
        return rows;
    }

    private static Schema withObjectType(Schema stored, String name) {
        return SchemaChange.between(
                        stored,
                        SchemaFile.parse(
                                SchemaFile.format(stored).replace("objects:\n", "objects:\n  " + name + ":\n")),
                        Set.of())
                .result();
    }

    protected <T> CompletableFuture<T> transact(int shard, Function<Transaction, T> body) {
        return store.transact(Set.of(shard), false, body);
    }

    protected Answer answer(Read read) {
        return store.read(read).join().answer();
    }

    public static void assertFails(CompletableFuture<?> future, ErrorCode code, String words) {
        assertThatThrownBy(future::join)
                .cause()
                .hasMessageContaining(words)
                .isInstanceOfSatisfying(
                        TaoException.class,
                        failure -> assertThat(failure.code()).isEqualTo(code));
    }

    /** A live row whose fields run through every byte value. */
    public static Row row(long time, int size) {
        return new Row(false, false, time, 1_000 + size, 7, bytes(size));
    }

    protected static IdempotencyRecord idempotencyRecord(int shard, long number) {
        return new IdempotencyRecord(
                new IdempotencyRecord.Id(shard, new RequestId(number, -number, false)), ~number, bytes(30));
    }

    protected static IdempotencyRecord loggedRecord(int shard, long number) {
        return new IdempotencyRecord(idempotencyRecord(shard, number).id(), 0, bytes(30));
    }

    private void assertPages(List<Edge> edges, Window window, List<Long> id2s) {
        PageBuilder range = window.select(edges);
        assertThat(answer(new Read.Range(LIST, window)))
                .as("%s", window)
                .isEqualTo(new Answer.Edges(edges.size(), range.edges(), range.more()));
        PageBuilder members = window.select(
                edges.stream().filter(edge -> id2s.contains(edge.id2())).toList());
        assertThat(answer(new Read.Members(LIST, window, id2s)))
                .as("members in %s", window)
                .isEqualTo(new Answer.Edges(0, members.edges(), members.more()));
    }

    private static long time(Random random) {
        return TIMES[random.nextInt(TIMES.length)];
    }

    /** Both ends of the range of ids, where neighbours are equal as doubles. */
    private static long id2(int index) {
        return index % 2 == 0 ? index / 2 : Long.MAX_VALUE - index / 2;
    }

    private static StoredObject object(int type, int size) {
        return new StoredObject(type, row(0, size).version(), bytes(size));
    }

    private static Blob bytes(int size) {
        byte[] bytes = new byte[size];
        for (int i = 0; i < size; i++) {
            bytes[i] = (byte) (i + size);
        }
        return Blob.wrap(bytes);
    }
}
