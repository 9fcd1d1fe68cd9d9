package dev.tao.sql.jdbc;

import static dev.tao.sql.jdbc.MySqlStoreTest.FOLLOWER;
import static dev.tao.sql.jdbc.MySqlStoreTest.GET;
import static dev.tao.sql.jdbc.MySqlStoreTest.PATIENCE;
import static dev.tao.sql.testing.StoreContract.LIST;
import static dev.tao.sql.testing.StoreContract.SCHEMA;
import static dev.tao.sql.testing.StoreContract.SHARDS;
import static dev.tao.sql.testing.StoreContract.assertFails;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.tao.loadtest.servers.TcpProxy;
import dev.tao.protocol.shard.Position;
import dev.tao.schema.ErrorCode;
import dev.tao.schema.ObjectType;
import dev.tao.sql.Store;
import dev.tao.sql.Transaction;
import dev.tao.sql.testing.Engine;
import dev.tao.sql.testing.StoreContract;
import dev.tao.sql.testing.TestCommit;
import dev.tao.sql.testing.TestDatabases;
import java.sql.SQLException;
import java.util.List;
import java.util.OptionalInt;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** How the store fares when its connections to MySQL stall or break. */
class MySqlConnectionTest {
    private final TestDatabases databases = TestDatabases.create(Engine.MYSQL, 1);
    private Store store;

    @BeforeEach
    void createStore() {
        JdbcDatabases.init(databases.urls(), SCHEMA, OptionalInt.of(SHARDS));
        store = databases.open(databases.urls().get(0));
    }

    @AfterEach
    void dropStore() {
        databases.close();
    }

    @Test
    void aCommitThatTimesOutHasAnUnknownOutcome() {
        TcpProxy proxy = databases.proxy(0);
        Store far = databases.open(databases.urlThrough(0, proxy));

        new TestCommit().commit(far, 7);
        far.readState().join();

        var commit = far.transactOptimistically(Set.of(7), tx -> {
            var positions = new TestCommit().count(LIST, 1).writeTo(tx);
            proxy.stall();
            return positions;
        });

        assertFails(commit, ErrorCode.OUTCOME_UNKNOWN, "db1");
        proxy.resume();
        assertThat(new TestCommit().count(LIST, 2).commit(far, 7))
                .isEqualTo(store.readLog(7, Long.MAX_VALUE).join().head());
    }

    @ParameterizedTest
    @ValueSource(ints = {1, ObjectType.BYTES_MAX})
    void anOptimisticCommitWhoseAnswerIsLostIsNotRunAgain(int size) {
        Store far = databases.open(databases.urls().get(0) + "&queryInterceptors=" + LostAnswer.class.getName());
        new TestCommit().commit(far, 7);
        far.readState().join();
        var runs = new AtomicInteger();

        var commit = far.transactOptimistically(Set.of(7), tx -> {
            LostAnswer.ARMED.set(runs.incrementAndGet() == 1);
            return new TestCommit().put(GET.key(), StoreContract.row(0, size)).writeTo(tx);
        });

        assertFails(commit, ErrorCode.OUTCOME_UNKNOWN, "db1");
        assertThat(runs).hasValue(1);
        assertThat(databases.queryLong(0, "SELECT COUNT(*) FROM tao_log")).isEqualTo(2);
    }

    @Test
    void aConnectionLostBeforeTheCommitIsUnavailableAndTheBodyRunsOnce() {
        TcpProxy proxy = databases.proxy(0);
        var runs = new AtomicInteger();

        var commit = databases.open(databases.urlThrough(0, proxy)).transact(Set.of(7), false, tx -> {
            runs.incrementAndGet();
            proxy.cut();
            return new TestCommit().count(LIST, 1).writeTo(tx);
        });

        assertFails(commit, ErrorCode.UNAVAILABLE, "db1");
        assertThat(runs).hasValue(1);
    }

    @Test
    void closedConnectionsAreReplacedUnnoticed() {
        TcpProxy proxy = databases.proxy(0);
        Store far = databases.open(databases.urlThrough(0, proxy));
        for (int i = 1; i <= 3; i++) {
            Position at = new TestCommit().count(LIST, i).commit(far, 7);
            assertThat(far.read(GET).join().position()).isEqualTo(at);
            far.heartbeat(FOLLOWER).join();
            proxy.cut();
        }
    }

    @Test
    void anIdleWriterReconnectsWithoutAWarning() {
        store.transact(Set.of(7), false, Transaction::shards).join();
        try (var logs = new Logs()) {
            await().atMost(PATIENCE)
                    .until(() -> databases.queryLong(
                                    0,
                                    "SELECT COUNT(*) FROM information_schema.processlist WHERE db = DATABASE() AND command = 'Sleep'")
                            == 0);

            assertThat(store.transact(Set.of(7), false, Transaction::shards).join())
                    .containsOnlyKeys(7);
            assertThat(logs.text()).isEmpty();
        }
    }

    @Test
    void aWholeQueueFailsTogetherWhileTheServerIsSilentAndReadsResumeAfter() {
        TcpProxy proxy = databases.proxy(0);
        Store far = databases.open(databases.urlThrough(0, proxy));
        proxy.stall();

        var reads = Stream.generate(() -> far.read(GET)).limit(2_000).toList();

        reads.forEach(read -> assertFails(read, ErrorCode.UNAVAILABLE, "cannot reach db1"));
        proxy.resume();
        await().atMost(PATIENCE)
                .ignoreExceptions()
                .until(() -> far.read(GET).join().position().equals(Position.START));
    }

    @Test
    void aStatementTooLongForTheSocketsBuffersTimesOutWhenNobodyReadsIt() throws SQLException {
        TcpProxy proxy = databases.proxy(0);
        DatabaseUrl url = DatabaseUrl.parseAll(List.of(databases.urlThrough(0, proxy)), null)
                .get(0);
        try (var connection = new ConnectionFactory(url, ConnectionPurpose.UPKEEP).getConnection()) {
            connection.setNetworkTimeout(Runnable::run, 200);
            var sql = new SqlRunner(connection, url, "db1");
            proxy.stall();

            var sending = CompletableFuture.runAsync(() -> sql.execute("DO '" + "x".repeat(15 << 20) + "'"));

            try {
                await().atMost(PATIENCE).until(sending::isDone);
            } finally {
                proxy.cut();
            }
            assertFails(sending, ErrorCode.UNAVAILABLE, "timed out");
            assertThat(url.dialect().isClosed(sql.failure()))
                    .as("worth repeating")
                    .isFalse();
        }
    }
}
