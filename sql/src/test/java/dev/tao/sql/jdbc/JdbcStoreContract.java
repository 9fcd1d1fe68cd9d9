package dev.tao.sql.jdbc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.tao.protocol.read.Answer;
import dev.tao.protocol.read.Edge;
import dev.tao.protocol.read.Read;
import dev.tao.protocol.read.ScanFilter;
import dev.tao.protocol.read.Window;
import dev.tao.protocol.shard.EdgeKey;
import dev.tao.protocol.shard.LogEntry;
import dev.tao.protocol.shard.ObjectKey;
import dev.tao.protocol.shard.Position;
import dev.tao.protocol.shard.ScanCursor;
import dev.tao.protocol.write.RequestId;
import dev.tao.schema.ErrorCode;
import dev.tao.schema.bytes.Blob;
import dev.tao.sql.DatabaseState;
import dev.tao.sql.IdempotencyRecord;
import dev.tao.sql.Node;
import dev.tao.sql.OutboxEntry;
import dev.tao.sql.ShardCopier;
import dev.tao.sql.Store;
import dev.tao.sql.TimeRange;
import dev.tao.sql.Transaction;
import dev.tao.sql.testing.Engine;
import dev.tao.sql.testing.StoreContract;
import dev.tao.sql.testing.TestCommit;
import dev.tao.sql.testing.TestDatabases;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.LongFunction;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** The contract on a real database, with what takes threads or tampering to show. */
abstract class JdbcStoreContract extends StoreContract {
    TestDatabases databases;
    private final Engine engine;

    JdbcStoreContract(Engine engine) {
        this.engine = engine;
    }

    @Override
    protected Store openStore() {
        databases = TestDatabases.create(engine, 1);
        JdbcDatabases.init(databases.urls(), SCHEMA, OptionalInt.of(SHARDS));
        return databases.open(databases.urls().get(0));
    }

    @AfterEach
    void close() {
        databases.close();
    }

    @Test
    void whatALaterReleaseStoredDisturbsNoOtherShardOrNodeAndStopsItsShardsMove() {
        // An unknown state; tag 50 of a move's state, required and then optional; and an unknown role.
        databases.execute(0, "UPDATE tao_shards SET state = 50 WHERE shard = 1");
        databases.execute(0, "UPDATE tao_shards SET custody = x'ca010100' WHERE shard = 2");
        databases.execute(0, "UPDATE tao_shards SET custody = x'c8010100' WHERE shard = 3");
        databases.execute(0, "INSERT INTO tao_nodes VALUES (1, x'4e4557', x'', x'', x'', 1, 1, 1)");

        DatabaseState state = store.readState().join();

        assertThat(state.heartbeats()).isEmpty();
        assertThat(state.shards()).hasSize(SHARDS - 1);
        assertFails(
                store.copier().change(state.others().get(0), row -> row),
                ErrorCode.UNAVAILABLE,
                "shard 1 uses features of a newer tao");
        assertFails(
                store.copier().readChunk(2, 0, ShardCopier.Part.ROWS, Blob.EMPTY),
                ErrorCode.UNAVAILABLE,
                "shard 2 uses features of a newer tao");
        assertThat(store.copier()
                        .change(state.shards().get(2), row -> row)
                        .join()
                        .shard())
                .isEqualTo(3);
    }

    @Test
    void aSnapshotIsNeverTornByConcurrentWrites() {
        var writes = CompletableFuture.runAsync(() -> {
            for (int i = 1; i <= 300; i++) {
                new TestCommit()
                        .put(new EdgeKey(7, LIKES, i), row(i, i))
                        .count(LIST, i)
                        .commit(store, 7);
            }
        });
        Map<Position, Long> countAt = new HashMap<>();
        do {
            for (var read : Stream.generate(() -> store.read(new Read.Range(LIST, Window.newest(1))))
                    .limit(8)
                    .toList()) {
                var page = (Answer.Edges) read.join().answer();
                assertThat(page.edges().stream().mapToLong(Edge::id2).sum()).isEqualTo(page.count());
                countAt.merge(read.join().position(), page.count(), (a, b) -> a.equals(b) ? a : -1);
            }
        } while (!writes.isDone());
        writes.join();

        List<Position> history = new ArrayList<>(List.of(Position.START));
        store.readLog(7, 0).join().entries().forEach(entry -> history.add(entry.position()));
        assertThat(countAt).allSatisfy((position, count) -> assertThat(count).isEqualTo(history.indexOf(position)));
    }

    @Test
    void twoWritersTrimmingAndHeartbeatsNeitherDeadlockNorLoseAnUpdate() {
        List<CompletableFuture<?>> work = new ArrayList<>();
        List<Store> stores = List.of(store, databases.open(databases.urls().get(0)));
        for (int i = 0; i < 60; i++) {
            Store one = stores.get(i % 2);
            IdempotencyRecord idempotencyRecord = idempotencyRecord(7, i);
            work.add(one.transact(
                    Set.of(7, 8 + i, 250 - i),
                    false,
                    tx -> new TestCommit()
                            .count(LIST, tx.counts(List.of(LIST)).getOrDefault(LIST, 0L) + 1)
                            .idempotencyRecord(idempotencyRecord)
                            .writeTo(tx)));
            work.add(one.trim(Duration.ZERO, TimeRange.at(System.currentTimeMillis() * 1000)));
            work.add(one.heartbeat(
                    new Node(i % 4, i % 4 < 2 ? Node.Role.LEADER : Node.Role.FOLLOWER, "a:1", "", 0, "", 1)));
        }
        work.forEach(CompletableFuture::join);

        assertThat(transact(7, tx -> tx.counts(List.of(LIST))).join()).containsEntry(LIST, 60L);
    }

    @Test
    void everyReadChecksThatTheShardIsStillServed() {
        databases.execute(0, "UPDATE tao_shards SET state = 2 WHERE shard = 7");

        Stream.of(
                        store.read(new Read.Get(new ObjectKey(7, USER))),
                        store.read(new Read.Count(LIST)),
                        store.read(new Read.Range(LIST, Window.newest(5))),
                        store.read(new Read.Members(LIST, Window.newest(5), List.of(1L))),
                        store.readLog(7, Long.MAX_VALUE),
                        store.inspector().compareCounts(7, ScanCursor.START, 5),
                        store.inspector()
                                .scan(7, ScanFilter.all(ScanFilter.Source.EDGES, List.of(LIKES), 5), ScanCursor.START),
                        store.purge(7, ScanCursor.START, 1),
                        store.inspector().rows(List.of(new EdgeKey(7, LIKES, 1)), Long.MAX_VALUE))
                .forEach(read -> assertFails(read, ErrorCode.UNAVAILABLE, "does not serve shard 7"));
        assertThat(transact(7, Transaction::shards).join()).isEmpty();
        assertThat(store.readState().join().shards()).hasSize(SHARDS - 1);
    }

    @Test
    void aFailedStatementRollsEverythingBackEvenIfTheBodyCarriesOn() {
        databases.execute(0, "ALTER TABLE tao_counts RENAME TO hidden");
        var batch = new TestCommit().put(new EdgeKey(7, LIKES, 9), row(1, 1)).count(LIST, 1);

        assertFails(store.transact(Set.of(7), false, batch::writeTo), ErrorCode.UNAVAILABLE, "db1");
        assertFails(
                store.transact(Set.of(7), false, tx -> {
                    new TestCommit().put(new EdgeKey(7, LIKES, 9), row(1, 1)).writeTo(tx);
                    return assertThatThrownBy(() -> tx.counts(List.of(LIST)));
                }),
                ErrorCode.UNAVAILABLE,
                "db1");

        databases.execute(0, "ALTER TABLE hidden RENAME TO tao_counts");
        assertThat(transact(7, tx -> tx.countRows(LIST)).join()).isZero();
    }

    @Test
    void aWriteToAShardThatIsNotLockedIsABug() {
        assertThatThrownBy(() ->
                        transact(8, new TestCommit().count(LIST, 1)::writeTo).join())
                .hasCauseInstanceOf(IllegalStateException.class);
    }

    @Test
    void expiredRequestIdsAndLongDeadNodesAreTrimmed() {
        var byCaller = new IdempotencyRecord(new IdempotencyRecord.Id(7, RequestId.ofKey("k")), 1, Blob.EMPTY);
        new TestCommit()
                .idempotencyRecord(idempotencyRecord(7, 1))
                .idempotencyRecord(byCaller)
                .commit(store, 7);
        LongStream.of(1, 2)
                .forEach(id -> store.heartbeat(new Node(id, Node.Role.FOLLOWER, "a:1", "", 0, "", 1))
                        .join());
        databases.execute(0, "UPDATE tao_requests SET expires = expires - 3600000000");
        databases.execute(0, "UPDATE tao_nodes SET seen = seen - CASE id WHEN 1 THEN 3600000000 ELSE 4000000 END");

        assertThat(store.readState().join().nodes()).isEmpty();
        assertThat(store.trim(Duration.ofHours(24), TimeRange.at(System.currentTimeMillis() * 1000))
                        .join())
                .isFalse();

        assertThat(transact(
                                7,
                                tx -> tx.storedRequestIds(
                                        List.of(idempotencyRecord(7, 1).id(), byCaller.id())))
                        .join())
                .containsExactly(byCaller.id());
        assertThat(databases.queryLong(0, "SELECT SUM(id) FROM tao_nodes")).isEqualTo(2);
    }

    @Test
    void aCallersKeyIsKeptForAWholeDayAndThenTrimmed() {
        var id = new IdempotencyRecord.Id(7, RequestId.ofKey("k"));
        new TestCommit()
                .idempotencyRecord(new IdempotencyRecord(id, 1, Blob.EMPTY))
                .commit(store, 7);
        LongFunction<Collection<IdempotencyRecord.Id>> keptAfterMinutes = minutes -> {
            databases.execute(0, "UPDATE tao_requests SET expires = expires - " + TimeUnit.MINUTES.toMicros(minutes));
            store.trim(Duration.ofHours(24), TimeRange.at(System.currentTimeMillis() * 1000))
                    .join();
            return transact(7, tx -> tx.storedRequestIds(List.of(id))).join();
        };

        assertThat(keptAfterMinutes.apply(24 * 60 - 2)).containsExactly(id);
        assertThat(keptAfterMinutes.apply(4)).isEmpty();
    }

    @Test
    void whatWasStoredWhileAClockWasAheadIsKeptForADayAndNoLonger() {
        long year = TimeUnit.DAYS.toMicros(365);
        var day = Duration.ofHours(24);
        databases.execute(0, "UPDATE tao_shards SET stamp = " + (System.currentTimeMillis() * 1000 + year));
        new TestCommit().idempotencyRecord(idempotencyRecord(7, 1)).commit(store, 7);
        databases.execute(0, "UPDATE tao_requests SET expires = expires + " + year);
        var now = TimeRange.at(System.currentTimeMillis() * 1000);

        assertThat(store.trim(day, now).join()).isFalse();

        assertThat(store.readLog(7, 0).join().entries()).hasSize(1);
        assertThat(databases.queryLong(0, "SELECT expires FROM tao_requests") - now.latestMicros())
                .isBetween(TimeUnit.HOURS.toMicros(24), TimeUnit.HOURS.toMicros(26));

        Position later = new TestCommit().count(LIST, 1).commit(store, 7);
        databases.execute(0, "UPDATE tao_log_marks SET marked = marked - " + TimeUnit.HOURS.toMicros(25));
        assertThat(store.trim(day, now).join()).isFalse();

        assertThat(store.readLog(7, 0).join().entries())
                .extracting(LogEntry::position)
                .containsExactly(later);
    }

    @Test
    void aClockThatIsSetBackKeepsNoDeadLeaderAlive() {
        store.heartbeat(new Node(1, Node.Role.LEADER, "127.0.0.1:7071", "", 1, "", 1))
                .join();
        databases.execute(0, "UPDATE tao_nodes SET seen = seen + 3600000000");
        assertThat(store.readState().join().nodes()).isEmpty();
    }

    @Test
    void aFullQueueRefusesAtOnceAndHoldsUpNoOtherKindOfWork() {
        var release = new CompletableFuture<Boolean>();
        var running = new AtomicBoolean();
        var blocker = store.transact(Set.of(7), false, tx -> {
            running.set(true);
            return release.join();
        });
        await().untilTrue(running);
        var queued = Stream.generate(() -> store.transact(Set.of(), false, tx -> true))
                .limit(5_000)
                .toList();

        assertFails(queued.get(4_999), ErrorCode.OVERLOADED, "db1");
        assertThat(answer(new Read.Get(new ObjectKey(7, USER)))).isEqualTo(new Answer.Objects(List.of()));
        assertThat(store.readState().join().shards()).hasSize(SHARDS);
        assertThat(store.readOutbox(OutboxEntry.Id.BEFORE_ALL, 1).join()).isEmpty();

        release.complete(true);
        store.close();
        await().until(() -> blocker.isDone() && queued.stream().allMatch(CompletableFuture::isDone));
        assertFails(store.readState(), ErrorCode.UNAVAILABLE, "closed");
    }
}
