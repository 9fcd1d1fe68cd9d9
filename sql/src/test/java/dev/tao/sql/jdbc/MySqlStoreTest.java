package dev.tao.sql.jdbc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.tao.protocol.Limits;
import dev.tao.protocol.read.Answer;
import dev.tao.protocol.read.Read;
import dev.tao.protocol.read.StoredObject;
import dev.tao.protocol.read.Window;
import dev.tao.protocol.shard.ObjectKey;
import dev.tao.protocol.shard.Row;
import dev.tao.schema.AssocType;
import dev.tao.schema.ErrorCode;
import dev.tao.schema.ObjectType;
import dev.tao.sql.DatabaseState;
import dev.tao.sql.Node;
import dev.tao.sql.Store;
import dev.tao.sql.testing.Engine;
import dev.tao.sql.testing.TestCommit;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The contract on MySQL, and how the store fares with odd settings and with other sessions' locks. */
class MySqlStoreTest extends JdbcStoreContract {
    static final Duration PATIENCE = Duration.ofSeconds(60);
    static final Read.Get GET = new Read.Get(new ObjectKey(7, USER));
    static final Node FOLLOWER = new Node(1, Node.Role.FOLLOWER, "a:1", "ünï 🙂 \\ '", 0, "", 1);

    MySqlStoreTest() {
        super(Engine.MYSQL);
    }

    @ParameterizedTest
    @ValueSource(strings = {"READ UNCOMMITTED", "SERIALIZABLE"})
    void textBytesClockAndIsolationSurviveOddServerDefaults(String isolation) {
        databases.execute(0, "ALTER DATABASE CHARACTER SET latin1");
        // Connector/J runs these as each session starts, which spares the other tests a change of the server's globals.
        String odd = "sessionVariables=sql_mode='NO_BACKSLASH_ESCAPES,ANSI_QUOTES',time_zone='-09:30',autocommit=0,"
                + "sql_select_limit=1,sql_safe_updates=1,completion_type=2," + isolationVariable() + "='"
                + isolation.replace(' ', '-') + "'"
                + "&characterEncoding=ISO8859_1&useAffectedRows=true&maxRows=1";
        Store oddStore = openWith(odd);
        Row row = row(0, 600);
        new TestCommit().put(GET.key(), row).commit(oddStore, 7);
        var expected = new Answer.Objects(List.of(new StoredObject(USER, row.version(), row.data())));

        assertThat(oddStore.read(GET).join().answer()).isEqualTo(expected);
        Answer duringWrite = oddStore.transact(Set.of(7), false, tx -> {
                    new TestCommit().put(GET.key(), Row.tombstone(1, 7)).writeTo(tx);
                    return oddStore.read(GET).join().answer();
                })
                .join();

        assertThat(duringWrite).isEqualTo(expected);
        assertThat(oddStore.read(GET).join().answer()).isEqualTo(new Answer.Objects(List.of()));
        await().untilAsserted(() -> {
            oddStore.heartbeat(FOLLOWER).join();
            assertThat(store.readState().join().nodes()).containsExactly(FOLLOWER);
        });
        DatabaseState databaseState = oddStore.readState().join();
        assertThat(databaseState.shards()).hasSize(SHARDS);
        assertThat(Duration.between(Instant.ofEpochMilli(databaseState.clockMicros() / 1000), Instant.now())
                        .abs())
                .isLessThan(Duration.ofMinutes(20));
    }

    @Test
    void aPageOfLongEdgesFetchesLittleMoreThanItReturns() throws SQLException {
        var batch = new TestCommit();
        LongStream.range(0, 200).forEach(id2 -> batch.edge(LIST, id2, row(0, AssocType.BYTES_MAX)));
        batch.commit(store, 7);
        DatabaseUrl url = DatabaseUrl.parseAll(databases.urls(), null).get(0);

        try (var connection = new ConnectionFactory(url, ConnectionPurpose.READER).getConnection()) {
            var sql = new SqlRunner(connection, url, "db1");
            ReadQuery.answer(sql, 7, new Read.Range(LIST, Window.newest(6_000)));

            long sent = sql.list(new SqlStatement("SHOW SESSION STATUS LIKE 'Bytes_sent'"), row -> row.getLong(2))
                    .get(0);
            assertThat(sent).isBetween(63L * AssocType.BYTES_MAX, Limits.PAGE_BYTES * 5L / 4);
        }
    }

    @Test
    void aFrozenLockHolderLosesItsLocksAndItsWrites() {
        var thaw = new CompletableFuture<Boolean>();
        var frozen = new AtomicBoolean();
        // Inside a transaction, MariaDB lets these outrank wait_timeout.
        Store lenient = databases.isMariaDb()
                ? openWith("sessionVariables=idle_transaction_timeout=600,idle_readonly_transaction_timeout=600,"
                        + "idle_write_transaction_timeout=600")
                : store;
        var old = lenient.transact(Set.of(7), false, tx -> {
            frozen.set(true);
            thaw.join();
            return new TestCommit().count(LIST, 1).writeTo(tx);
        });
        await().untilTrue(frozen);
        Store successor = databases.open(databases.urls().get(0));

        await().atMost(PATIENCE)
                .ignoreExceptions()
                .until(() -> new TestCommit().count(LIST, 2).commit(successor, 7) != null);
        thaw.complete(true);

        assertFails(old, ErrorCode.UNAVAILABLE, "db1");
        assertThat(transact(7, tx -> tx.counts(List.of(LIST))).join()).containsEntry(LIST, 2L);
    }

    @Test
    void aTransactionWaitsForNoShardButItsOwn() throws SQLException {
        try (var holder = databases.connect(0);
                var statement = holder.createStatement()) {
            holder.setAutoCommit(false);
            statement.execute("SELECT * FROM tao_shards WHERE shard = 7 FOR UPDATE");
            for (int count : new int[] {2, 8, SHARDS}) {
                Set<Integer> others = IntStream.range(0, count)
                        .filter(shard -> shard != 7)
                        .boxed()
                        .collect(Collectors.toSet());
                assertThat(store.transact(others, false, new TestCommit()::writeTo)
                                .join())
                        .containsOnlyKeys(others);
            }
        }
    }

    @Test
    void aTransactionThatSkipsLocksGetsTheOtherShardsAtOnce() throws SQLException {
        try (var holder = databases.connect(0);
                var statement = holder.createStatement()) {
            holder.setAutoCommit(false);
            statement.execute("SELECT * FROM tao_shards WHERE shard = 7 FOR UPDATE");

            assertThat(store.transact(Set.of(6, 7, 8), true, new TestCommit()::writeTo)
                            .join())
                    .containsOnlyKeys(6, 8);
            assertThat(store.transact(Set.of(7), true, tx -> tx.shards()).join())
                    .isEmpty();
            holder.rollback();
        }
        assertThat(store.transact(Set.of(7), true, new TestCommit()::writeTo).join())
                .containsOnlyKeys(7);
    }

    @Test
    void aConnectionThatTurnedReadOnlyIsReplacedAndSoAreTheReaders() {
        var renewals = new AtomicInteger();
        DatabaseUrl url = DatabaseUrl.parseAll(databases.urls(), null).get(0);
        MemberUrls.Member member;
        try (SetupConnection database = SetupConnection.connect(url, false)) {
            member = new MemberUrls.Member(url, database.requireMember());
        }
        var executor =
                new DatabaseExecutor("db1", () -> member, ConnectionPurpose.MONITOR, 1, renewals::incrementAndGet);
        executor.perform(sql -> sql.execute("SET SESSION TRANSACTION READ ONLY"))
                .join();

        executor.perform(sql -> NodeRows.writeHeartbeat(sql, FOLLOWER)).join();

        assertThat(databases.queryLong(0, "SELECT COUNT(*) FROM tao_nodes")).isEqualTo(1);
        assertThat(renewals).hasValue(1);
        executor.stop();
        executor.close();
    }

    @Test
    void anAddressThatNowLeadsToAnotherDatabaseIsRefused() {
        databases.execute(0, "UPDATE tao_identity SET cluster_id = 1");

        assertFails(store.read(GET), ErrorCode.UNAVAILABLE, "leads to another database");
    }

    @Test
    void openingWarnsOfAServerThatCanLoseCommits() {
        long before = databases.queryLong(0, "SELECT @@innodb_flush_log_at_trx_commit");
        databases.execute(0, "SET GLOBAL innodb_flush_log_at_trx_commit = 2");
        try (var logs = new Logs()) {
            databases.open(databases.urls().get(0));
            assertThat(logs.text()).contains("WARN", "db1", "set innodb_flush_log_at_trx_commit=1, not 2");
        } finally {
            databases.execute(0, "SET GLOBAL innodb_flush_log_at_trx_commit = " + before);
        }
    }

    @Test
    void aTransactionSeesAndOverwritesWhatWasCommittedAfterItsFirstRead() {
        // The default from MariaDB 11.6, under which REPEATABLE READ would refuse the write.
        Store strict = databases.isMariaDb() ? openWith("sessionVariables=innodb_snapshot_isolation=ON") : store;
        new TestCommit().count(LIST, 1).commit(strict, 7);

        strict.transact(Set.of(7), false, tx -> {
                    assertThat(tx.counts(List.of(LIST))).containsEntry(LIST, 1L);
                    databases.execute(0, "UPDATE tao_counts SET total = 2");
                    assertThat(tx.counts(List.of(LIST))).containsEntry(LIST, 2L);
                    return new TestCommit().count(LIST, 3).writeTo(tx);
                })
                .join();

        assertThat(databases.queryLong(0, "SELECT total FROM tao_counts")).isEqualTo(3);
    }

    @Test
    void aServerThatPreparesNoMoreStatementsStillServes() {
        long before = databases.queryLong(0, "SELECT @@max_prepared_stmt_count");
        databases.execute(0, "SET GLOBAL max_prepared_stmt_count = 0");
        try {
            Row row = row(0, ObjectType.BYTES_MAX);
            new TestCommit().put(GET.key(), row).commit(store, 7);

            assertThat(answer(GET))
                    .isEqualTo(new Answer.Objects(List.of(new StoredObject(USER, row.version(), row.data()))));
        } finally {
            databases.execute(0, "SET GLOBAL max_prepared_stmt_count = " + before);
        }
    }

    private Store openWith(String options) {
        String url = databases.urls().get(0);
        return databases.open(url + (url.contains("?") ? "&" : "?") + options);
    }

    private String isolationVariable() {
        return databases.isMariaDb() ? "tx_isolation" : "transaction_isolation";
    }
}
