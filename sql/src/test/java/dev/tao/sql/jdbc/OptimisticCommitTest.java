package dev.tao.sql.jdbc;

import static dev.tao.sql.testing.StoreContract.SCHEMA;
import static dev.tao.sql.testing.StoreContract.USER;
import static dev.tao.sql.testing.StoreContract.assertFails;
import static dev.tao.sql.testing.StoreContract.row;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tao.protocol.shard.ObjectKey;
import dev.tao.protocol.shard.Position;
import dev.tao.schema.ErrorCode;
import dev.tao.schema.ObjectType;
import dev.tao.sql.Store;
import dev.tao.sql.testing.Engine;
import dev.tao.sql.testing.TestCommit;
import dev.tao.sql.testing.TestDatabases;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The compare-and-set that stands in for the shards' locks on MySQL. */
class OptimisticCommitTest {
    private static final Set<Integer> BOTH = Set.of(7, 8);

    private final TestDatabases databases = TestDatabases.create(Engine.MYSQL, 1);
    private final List<Set<Integer>> runs = new ArrayList<>();
    private Store store;

    @BeforeEach
    void createStore() {
        JdbcDatabases.init(databases.urls(), SCHEMA, OptionalInt.of(12));
        store = databases.open(databases.urls().get(0));
        store.transact(BOTH, false, new TestCommit()::writeTo).join();
    }

    @AfterEach
    void dropStore() {
        databases.close();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"SET stamp = stamp + 1", "SET epoch = 5, owner = 5", "SET gates = x'040300'", "SET state = 1"})
    void aChangedRowHasTheBodyRunAgainUnderTheLocks(String change) {
        for (int size : List.of(3, ObjectType.BYTES_MAX)) {
            databases.execute(0, "UPDATE tao_shards SET state = 0, gates = x'00'");
            store.transact(BOTH, false, new TestCommit()::writeTo).join();
            databases.execute(0, "UPDATE tao_shards " + change + " WHERE shard = 8");
            long entries = logEntries();
            runs.clear();

            write(size).join();

            assertThat(runs).hasSize(2);
            assertThat(logEntries()).isEqualTo(entries + BOTH.size());
        }
    }

    @Test
    void aShardWhoseRowIsGoneIsNotWritten() {
        databases.execute(0, "DELETE FROM tao_shards WHERE shard = 8");

        assertThat(write(3).join()).containsOnlyKeys(7);

        assertThat(databases.queryLong(0, "SELECT COUNT(*) FROM tao_shards WHERE shard = 8"))
                .isZero();
    }

    @Test
    void aBodyThatWritesNothingIsStillCheckedAgainstTheRows() {
        databases.execute(0, "UPDATE tao_shards SET epoch = 5, owner = 5 WHERE shard = 8");
        store.readState().join();

        assertThat(store.transactOptimistically(BOTH, tx -> tx.shards().get(8).owner())
                        .join())
                .isEqualTo(5);
    }

    @Test
    void aBodyThatMeetsANewerLeadersTypeRunsAgainAndSeesThatLeader() {
        databases.execute(0, "UPDATE tao_shards SET epoch = 5, owner = 5 WHERE shard = 8");

        assertThat(store.transactOptimistically(
                                BOTH,
                                tx -> tx.shards().get(8).owner() == 5
                                        ? "deposed"
                                        : SCHEMA.type(999).name())
                        .join())
                .isEqualTo("deposed");
    }

    @Test
    void aStatementThatFailsBeforeTheCommitIsKnownToHaveWrittenNothing() {
        write(3).join();
        long entries = logEntries();
        databases.execute(0, "ALTER TABLE tao_log RENAME TO hidden");

        assertFails(write(4), ErrorCode.UNAVAILABLE, "tao_log");

        databases.execute(0, "ALTER TABLE hidden RENAME TO tao_log");
        assertThat(logEntries()).isEqualTo(entries);
        assertThat(databases.queryLong(0, "SELECT size FROM tao_objects")).isEqualTo(3);
    }

    @Test
    void itWaitsForNoShardButItsOwn() throws SQLException {
        try (Connection other = databases.connect(0)) {
            other.setAutoCommit(false);
            TestDatabases.queryLong(other, "SELECT stamp FROM tao_shards WHERE shard = 3 FOR UPDATE");

            assertThat(write(3).join()).containsOnlyKeys(BOTH);
        }
    }

    @Test
    void aCommitThatFindsItsConnectionReadOnlyIsMadeOnANewOne() {
        DatabaseUrl url = DatabaseUrl.parseAll(databases.urls(), null).get(0);
        MemberUrls.Member member;
        try (SetupConnection database = SetupConnection.connect(url, false)) {
            member = new MemberUrls.Member(url, database.requireMember());
        }
        var writer = new DatabaseExecutor("db1", () -> member, ConnectionPurpose.WRITER, 1, () -> {});
        var transactions = new TransactionRunner(12, new ServerClock());
        writer.run(sql -> transactions.locking(sql, BOTH, false, new TestCommit()::writeTo))
                .join();
        writer.perform(sql -> sql.execute("SET SESSION TRANSACTION READ ONLY")).join();
        long entries = logEntries();

        writer.run(sql -> transactions.optimistically(sql, BOTH, new TestCommit()::writeTo))
                .join();

        assertThat(logEntries()).isEqualTo(entries + BOTH.size());
        writer.stop();
        writer.close();
    }

    @Test
    void anAdministratorsAccountCannotCommitToAReadOnlyServer() {
        long entries = logEntries();
        databases.execute(0, "SET GLOBAL read_only = 1");
        try {
            assertFails(write(3), ErrorCode.UNAVAILABLE, "read-only");
        } finally {
            databases.execute(0, "SET GLOBAL read_only = 0");
        }
        assertThat(logEntries()).isEqualTo(entries);
    }

    private CompletableFuture<Map<Integer, Position>> write(int size) {
        // Without a recent reading of the server's clock, the store would take the locks.
        store.readState().join();
        return store.transactOptimistically(BOTH, tx -> {
            runs.add(tx.shards().keySet());
            return new TestCommit().put(new ObjectKey(7, USER), row(0, size)).writeTo(tx);
        });
    }

    private long logEntries() {
        return databases.queryLong(0, "SELECT COUNT(*) FROM tao_log");
    }
}
