package dev.tao.sql.testing;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tao.protocol.read.Read;
import dev.tao.protocol.shard.EdgeKey;
import dev.tao.protocol.shard.Key;
import dev.tao.protocol.shard.ListKey;
import dev.tao.protocol.shard.LogEntry;
import dev.tao.protocol.shard.LogPage;
import dev.tao.protocol.shard.ObjectKey;
import dev.tao.protocol.shard.Position;
import dev.tao.protocol.shard.Row;
import dev.tao.protocol.shard.ScanCursor;
import dev.tao.protocol.write.DerivedRow;
import dev.tao.protocol.write.RequestId;
import dev.tao.schema.ErrorCode;
import dev.tao.schema.ObjectType;
import dev.tao.schema.bytes.Blob;
import dev.tao.sql.IdempotencyRecord;
import dev.tao.sql.MoveState;
import dev.tao.sql.Mutations;
import dev.tao.sql.OutboxEntry;
import dev.tao.sql.ShardCopier;
import dev.tao.sql.ShardRow;
import dev.tao.sql.Store;
import dev.tao.sql.Transaction;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** What every {@link ShardCopier} must do. A subclass says how to get two stores of one cluster. */
public abstract class ShardCopierContract {
    protected static final int SHARD = 6;
    private static final int SHARDS = StoreContract.SHARDS;
    private static final ListKey LIST = new ListKey(SHARD, StoreContract.LIKES);
    private static final ObjectKey OBJECT = new ObjectKey(SHARD, StoreContract.USER);
    private static final MoveState.Move MOVE = new MoveState.Move(-5, 2, 1000, 70);
    private static final MoveState COPYING = new MoveState(MoveState.State.COPYING, 1, MOVE, MoveState.Progress.NONE);

    protected Store from;
    protected Store to;
    protected ShardRow source;
    protected ShardRow copy;

    /** Two empty stores. The first serves the even shards, and the second does not. */
    protected abstract List<Store> openStores();

    @BeforeEach
    void open() {
        List<Store> stores = openStores();
        from = stores.get(0);
        to = stores.get(1);
    }

    @Test
    void aPassBesideWritesLeavesAnExactCopy() {
        List<Key> edges = LongStream.range(0, 2500)
                .<Key>mapToObj(ShardCopierContract::edgeTo)
                .toList();
        IdempotencyRecord early = StoreContract.idempotencyRecord(SHARD, -1);
        new TestCommit()
                .putAll(edges, row(3, 2))
                .count(LIST, edges.size())
                .put(OBJECT, row(0, ObjectType.BYTES_MAX))
                .put(new ObjectKey(SHARD + SHARDS, StoreContract.USER), row(0, ObjectType.BYTES_MAX))
                .put(new ObjectKey(SHARD + 2, StoreContract.USER), row(0, 1))
                .idempotencyRecord(early)
                .loggedRecord(StoreContract.loggedRecord(SHARD, -2))
                .commit(from, SHARD);
        begin();

        var writes = new AtomicInteger();
        pass(ShardCopier.Part.ROWS, () -> {
            int n = writes.incrementAndGet();
            // Deleted and written again, on both sides of wherever the pass has got to.
            for (Key edge : List.of(edges.get(n), edges.get(edges.size() - n))) {
                new TestCommit()
                        .put(edge, Row.tombstone(n, SHARD))
                        .count(LIST, edges.size() - 1)
                        .commit(from, SHARD);
                new TestCommit().put(edge, row(n, 1)).count(LIST, edges.size()).commit(from, SHARD);
            }
        });
        IdempotencyRecord late = StoreContract.idempotencyRecord(SHARD, 1);
        new TestCommit()
                .idempotencyRecord(late)
                .loggedRecord(StoreContract.loggedRecord(SHARD, 2))
                .commit(from, SHARD);
        step(ShardCopier.Part.OUTBOX, Blob.EMPTY);
        List<LogEntry> log = wholeLog(from);
        Map<Key, Row> rows = from.inspector().rows(edges, Long.MAX_VALUE).join();

        assertThat(copy.position()).isEqualTo(log.get(log.size() - 1).position());
        activate();
        assertThat(to.inspector().rows(edges, Long.MAX_VALUE).join()).isEqualTo(rows);
        assertThat(wholeLog(to)).startsWith(log.toArray(LogEntry[]::new)).hasSize(log.size() + 1);
        assertThat(to.transact(Set.of(SHARD), false, tx -> tx.tombstones(edges)).join())
                .hasSize(2 * writes.get());
        assertThat(to.transact(Set.of(SHARD), false, tx -> tx.storedRequestIds(List.of(early.id(), late.id())))
                        .join())
                .hasSize(2);
        List<IdempotencyRecord> logged =
                List.of(StoreContract.loggedRecord(SHARD, -2), StoreContract.loggedRecord(SHARD, 2));
        Set<RequestId> ids =
                logged.stream().map(record -> record.id().request()).collect(Collectors.toSet());
        assertThat(to.transact(Set.of(SHARD), false, tx -> tx.loggedRecords(SHARD, 0, Long.MAX_VALUE, ids))
                        .join())
                .isEqualTo(logged);
        assertThat(to.transact(Set.of(SHARD), false, tx -> tx.data(OBJECT))
                        .join()
                        .size())
                .isEqualTo(ObjectType.BYTES_MAX);
        assertThat(to.inspector().counts(List.of(LIST)).join()).containsEntry(LIST, 2500L);
        assertThat(to.transact(Set.of(), false, tx -> tx.usedIds(List.of(SHARD + 2L)))
                        .join())
                .as("another shard's")
                .isEmpty();
    }

    @Test
    void aPassCountsAndMendsWhatTheLogDidNotTell() {
        new TestCommit()
                .put(edgeTo(1), row(1, 1))
                .put(OBJECT, row(0, 1))
                .count(LIST, 1)
                .commit(from, SHARD);
        begin();
        assertThat(pass(ShardCopier.Part.ROWS, () -> {})).isEqualTo(3);
        assertThat(pass(ShardCopier.Part.ROWS, () -> {})).isZero();

        from.transact(Set.of(SHARD), false, tx -> {
                    tx.write(new Mutations(
                            Map.of(OBJECT, row(0, 2), edgeTo(1), Row.tombstone(9, SHARD)),
                            Map.of(),
                            List.of(),
                            List.of(),
                            List.of(),
                            Map.of(),
                            List.of(),
                            List.of(),
                            0));
                    return true;
                })
                .join();

        assertThat(pass(ShardCopier.Part.ROWS, () -> {}))
                .as("a changed object, an edge too many and a tombstone too few")
                .isEqualTo(3);
        assertThat(pass(ShardCopier.Part.ROWS, () -> {})).isZero();
    }

    @Test
    void theOutboxBecomesWhatTheSourceHasLeft() {
        List<OutboxEntry> outboxEntries = LongStream.of(1, 2)
                .mapToObj(stamp -> new OutboxEntry(
                        new OutboxEntry.Id(SHARD, stamp, -stamp),
                        stamp,
                        List.of(new DerivedRow(DerivedRow.Kind.INVERSE, edgeTo(stamp), row(1, 1)))))
                .toList();
        new TestCommit()
                .outboxEntry(outboxEntries.get(0))
                .outboxEntry(outboxEntries.get(1))
                .commit(from, SHARD);
        begin();
        pass(ShardCopier.Part.OUTBOX, () -> {});
        assertThat(to.inspector().pendingMessages().join().count())
                .as("of a shard that it does not serve")
                .isZero();

        new TestCommit().delivered(outboxEntries.get(0).id()).commit(from, SHARD);
        pass(ShardCopier.Part.OUTBOX, () -> {});
        activate();

        assertThat(to.readOutbox(OutboxEntry.Id.BEFORE_ALL, 9).join()).containsExactly(outboxEntries.get(1));
        assertThat(to.inspector().pendingMessages().join().shards()).contains(SHARD);
    }

    @Test
    void aSealedShardIsNeitherReadNorWrittenAndALeavingOneIsNotPurged() {
        begin();
        StoreContract.assertFails(from.purge(SHARD, ScanCursor.START, 1), ErrorCode.UNAVAILABLE, "shard " + SHARD);
        new TestCommit().put(OBJECT, row(0, 1)).commit(from, SHARD);
        assertThat(from.readState().join().shards())
                .extracting(ShardRow::moveState)
                .contains(source.moveState());

        seal();

        for (Store store : List.of(from, to)) {
            StoreContract.assertFails(store.read(new Read.Get(OBJECT)), ErrorCode.UNAVAILABLE, "does not serve");
            assertThat(store.transact(Set.of(SHARD), false, Transaction::shards).join())
                    .isEmpty();
        }
        assertThat(from.readState().join().others()).containsExactly(source);
    }

    @Test
    void aStepOnACopyThatHasChangedSinceIsRefused() {
        new TestCommit().put(OBJECT, row(0, 1)).commit(from, SHARD);
        begin();
        ShardRow old = copy;
        ShardCopier.Chunk chunk = from.copier()
                .readChunk(SHARD, old.position().stamp(), ShardCopier.Part.ROWS, Blob.EMPTY)
                .join();
        new TestCommit().put(OBJECT, row(0, 2)).commit(from, SHARD);
        pass(ShardCopier.Part.ROWS, () -> {});

        Stream.of(
                        to.copier().writeChunk(old, chunk, differences -> COPYING),
                        to.copier().change(old, row -> row.activated(1, 1)),
                        to.copier().change(ShardRow.absent(SHARD), row -> old))
                .forEach(step -> StoreContract.assertFails(step, ErrorCode.UNAVAILABLE, "has changed"));
    }

    @Test
    void clearingLeavesNothingOfTheShardAndAllOfTheOthers() {
        List<Key> edges = LongStream.range(0, 1500)
                .<Key>mapToObj(ShardCopierContract::edgeTo)
                .toList();
        ObjectKey other = new ObjectKey(SHARD + 2, StoreContract.USER);
        IdempotencyRecord idempotencyRecord = StoreContract.idempotencyRecord(SHARD, 1);
        new TestCommit()
                .putAll(edges, row(1, 1))
                .put(OBJECT, Row.tombstone(1, SHARD))
                .put(other, row(0, 1))
                .count(LIST, 1)
                .idempotencyRecord(idempotencyRecord)
                .outboxEntry(new OutboxEntry(
                        new OutboxEntry.Id(SHARD, 1, 1),
                        1,
                        List.of(new DerivedRow(DerivedRow.Kind.INVERSE, edges.get(0), row(1, 1)))))
                .commit(from, SHARD);
        begin();

        ShardRow row = from.copier()
                .change(
                        source,
                        seen -> seen.with(new MoveState(
                                MoveState.State.CLEARING, 1, seen.moveState().move(), MoveState.Progress.NONE)))
                .join();
        while (row.moveState().state() != MoveState.State.GONE) {
            row = from.copier().clear(row).join();
        }

        assertThat(row.moveState().generation()).isOne();
        assertThat(from.transact(
                                Set.of(),
                                false,
                                tx -> List.of(
                                        tx.liveRows(edges).size(),
                                        tx.tombstones(List.of(OBJECT)).size(),
                                        tx.counts(List.of(LIST)).size(),
                                        tx.storedRequestIds(List.of(idempotencyRecord.id()))
                                                .size()))
                        .join())
                .containsOnly(0);
        assertThat(from.readOutbox(OutboxEntry.Id.BEFORE_ALL, 1).join()).isEmpty();
        assertThat(from.copier()
                        .readChunk(SHARD, 0, ShardCopier.Part.ROWS, Blob.EMPTY)
                        .join()
                        .log()
                        .entries())
                .isEmpty();
        assertThat(from.inspector().rows(List.of(other), Long.MAX_VALUE).join()).hasSize(1);
    }

    protected void begin() {
        ShardRow serving = new ShardRow(SHARD, 0, Position.START, 0);
        source = from.copier()
                .change(
                        serving,
                        row -> row.with(new MoveState(MoveState.State.LEAVING, 0, MOVE, MoveState.Progress.NONE)))
                .join();
        copy = to.copier()
                .change(ShardRow.absent(SHARD), row -> source.copyAt(source.position(), COPYING))
                .join();
    }

    protected CompletableFuture<ShardRow> sealing(Store store) {
        return store.copier().change(source, row -> row.with(row.moveState().in(MoveState.State.SEALED)));
    }

    /** Returns how many rows differed. */
    protected long pass(ShardCopier.Part part, Runnable betweenSteps) {
        long before = copy.moveState().progress().differences();
        for (Blob cursor = step(part, Blob.EMPTY); cursor != null; cursor = step(part, cursor)) {
            betweenSteps.run();
        }
        return copy.moveState().progress().differences() - before;
    }

    protected void activate() {
        copy = to.copier().change(copy, row -> row.activated(1, 77)).join();
    }

    private static List<LogEntry> wholeLog(Store store) {
        List<LogEntry> log = new ArrayList<>();
        for (LogPage page = store.readLog(SHARD, 0).join(); !page.entries().isEmpty(); ) {
            log.addAll(page.entries());
            page = store.readLog(SHARD, log.get(log.size() - 1).position().stamp())
                    .join();
        }
        return log;
    }

    private void seal() {
        source = sealing(from).join();
    }

    private Blob step(ShardCopier.Part part, Blob cursor) {
        ShardCopier.Chunk chunk = from.copier()
                .readChunk(SHARD, copy.position().stamp(), part, cursor)
                .join();
        assertThat(chunk.log().continues(copy.position())).isTrue();
        long soFar = copy.moveState().progress().differences();
        copy = to.copier()
                .writeChunk(copy, chunk, found -> COPYING.at(new MoveState.Progress(cursor, 0, soFar + found)))
                .join();
        return chunk.next();
    }

    private static Row row(long time, int size) {
        return StoreContract.row(time, size);
    }

    private static EdgeKey edgeTo(long id2) {
        return new EdgeKey(SHARD, StoreContract.LIKES, id2);
    }
}
