package dev.tao.sql.jdbc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.tao.protocol.Limits;
import dev.tao.protocol.read.Answer;
import dev.tao.protocol.read.EdgeCursor;
import dev.tao.protocol.read.Read;
import dev.tao.protocol.read.ScanFilter;
import dev.tao.protocol.read.Window;
import dev.tao.protocol.shard.AnyObjectKey;
import dev.tao.protocol.shard.EdgeKey;
import dev.tao.protocol.shard.Key;
import dev.tao.protocol.shard.ListKey;
import dev.tao.protocol.shard.LogPage;
import dev.tao.protocol.shard.ObjectKey;
import dev.tao.protocol.shard.Row;
import dev.tao.protocol.shard.ScanCursor;
import dev.tao.protocol.write.RequestId;
import dev.tao.schema.SchemaFile;
import dev.tao.schema.bytes.Blob;
import dev.tao.sql.IdempotencyRecord;
import dev.tao.sql.Inspector;
import dev.tao.sql.OutboxEntry;
import dev.tao.sql.TimeRange;
import dev.tao.sql.Transaction;
import dev.tao.sql.testing.Engine;
import dev.tao.sql.testing.TestDatabases;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.AfterParameterizedClassInvocation;
import org.junit.jupiter.params.BeforeParameterizedClassInvocation;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.sqlite.ProgressHandler;

/** Counts the work that statements do on big tables: rows read on MySQL, steps of its virtual machine on SQLite. */
@ParameterizedClass
@EnumSource(Engine.class)
class IndexUseTest {
    private static final int SHARDS = 251;
    private static final int SHARD = 7;
    private static final int TYPE = 1;
    /** A million edges at time 0, as an import without times leaves them. */
    private static final ListKey SUPERNODE = new ListKey(SHARD, TYPE);
    /** Ten thousand of the same. */
    private static final ListKey SMALL = new ListKey(SHARD + SHARDS, TYPE);
    /** A hundred thousand whose time is their id2. */
    private static final ListKey TIMED = new ListKey(SHARD + 2 * SHARDS, TYPE);

    private static final int SQLITE_STEPS_PER_ROW = 30;

    private static TestDatabases databases;
    private static Connection connection;
    private static SqlRunner sql;

    @Parameter
    Engine engine;

    @BeforeParameterizedClassInvocation
    static void fill(Engine engine) throws SQLException {
        databases = TestDatabases.create(engine, 1);
        JdbcDatabases.init(
                databases.urls(),
                SchemaFile.parse("associations: {likes: {from: any, to: any}}"),
                OptionalInt.of(SHARDS));
        DatabaseUrl url = DatabaseUrl.parseAll(databases.urls(), null).get(0);
        connection = new ConnectionFactory(url, ConnectionPurpose.UPKEEP).getConnection();
        sql = new SqlRunner(connection, url, "db1");
        sql.execute("CREATE TABLE n (n BIGINT PRIMARY KEY)");
        sql.update(new SqlStatement("INSERT INTO n VALUES ")
                .addTuples(IntStream.range(0, 10_000)
                        .mapToObj(n -> BulkStatements.row(n))
                        .toList()));
        fillList(SUPERNODE, 100, "0");
        fillList(SMALL, 1, "0");
        fillList(TIMED, 10, "id2");
        long future = Long.MAX_VALUE / 2;
        sql.execute("INSERT INTO tao_objects SELECT 7, 7 + 251 * n, 1, 0, 1, 7, 1, x'01' FROM n");
        sql.execute("INSERT INTO tao_counts SELECT 7, 7 + 251 * (n + 3), 1, 0 FROM n");
        sql.execute("INSERT INTO tao_tombstones SELECT 7, 7, 1, n, 1, 7 FROM n");
        sql.execute("INSERT INTO tao_log SELECT 7, " + future + " + n, 1, x'00' FROM n");
        sql.execute("INSERT INTO tao_outbox SELECT 7, n, 0, n, 0, 1, x'00' FROM n");
        sql.execute("INSERT INTO tao_requests SELECT 7, n, -n, 0, " + future + ", 1, 1, x'00' FROM n");
    }

    @AfterParameterizedClassInvocation
    static void drop() throws SQLException {
        connection.close();
        databases.close();
    }

    @Test
    void countingASupernodeCostsNoMoreThanCountingASmallList() {
        assertThat(ReadQuery.answer(sql, SHARD, new Read.Count(SUPERNODE)).answer())
                .isEqualTo(new Answer.Length(1_000_000));
        assertThat(rowsRead(() -> ReadQuery.answer(sql, SHARD, new Read.Count(SUPERNODE))))
                .isBetween(1L, 2L);
        assertThat(rowsRead(() -> page(new Read.Range(SUPERNODE, Window.newest(10)))))
                .isLessThanOrEqualTo(rowsRead(() -> page(new Read.Range(SMALL, Window.newest(10)))))
                .isBetween(10L, 30L);
    }

    @Test
    void readingKeysTogetherLeavesALongListUnread() {
        List<Read> reads = List.of(
                new Read.Range(SUPERNODE, Window.newest(10)),
                new Read.Count(SMALL),
                new Read.Get(new ObjectKey(SHARD + 9 * SHARDS, TYPE)));

        assertThat(BatchQuery.answer(sql, SHARDS, reads))
                .map(Optional::isPresent)
                .containsExactly(false, true, true);
        assertReadsAtMost(25, () -> BatchQuery.answer(sql, SHARDS, reads));
    }

    @Test
    void aPageSeeksToItsPlaceInBothDirectionsWhetherOrNotTimesTie() {
        for (boolean ascending : new boolean[] {false, true}) {
            for (long id2 : new long[] {20, 50_000, 99_980}) {
                long next = ascending ? 1 : -1;
                assertSeeks(
                        SUPERNODE,
                        new Window(Long.MAX_VALUE, Long.MIN_VALUE, ascending, new EdgeCursor(0, 10 * id2), 0, 10),
                        10 * id2 + next);
                assertSeeks(
                        SUPERNODE, new Window(0, 0, ascending, new EdgeCursor(0, 10 * id2), 0, 10), 10 * id2 + next);
                assertSeeks(
                        TIMED,
                        new Window(Long.MAX_VALUE, Long.MIN_VALUE, ascending, new EdgeCursor(id2, id2), 0, 10),
                        id2 + next);
                assertSeeks(TIMED, new Window(id2, id2 - 3, ascending, null, 0, 10), ascending ? id2 - 3 : id2);
            }
            assertSeeks(SUPERNODE, new Window(0, 0, ascending, null, 0, 10), ascending ? 0 : 999_999);
            assertSeeks(
                    SUPERNODE,
                    new Window(Long.MAX_VALUE, Long.MIN_VALUE, ascending, null, 5, 10),
                    ascending ? 5 : 999_994);
            assertReadsAtMost(10, () -> page(new Read.Range(SUPERNODE, new Window(-1, -9, ascending, null, 0, 10))));
            assertReadsAtMost(10, () -> page(new Read.Range(SUPERNODE, new Window(9, 1, ascending, null, 0, 10))));
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 300, Limits.ASSOC_GET_IDS})
    void rowsNamedByKeyCostInProportionToTheirNumber(int count) {
        List<Long> id2s = LongStream.range(0, count).map(i -> 100 * i).boxed().toList();
        List<Key> edges =
                id2s.stream().<Key>map(id2 -> new EdgeKey(SHARD, TYPE, id2)).toList();
        List<Key> objects = LongStream.range(0, count)
                .<Key>mapToObj(i -> new ObjectKey(SHARD + SHARDS * i, TYPE))
                .toList();
        List<IdempotencyRecord.Id> requests = id2s.stream()
                .map(n -> new IdempotencyRecord.Id(SHARD, new RequestId(n, -n, false)))
                .toList();
        Map<Key, Row> deletes = Stream.concat(edges.stream(), objects.stream())
                .collect(Collectors.toMap(key -> key, key -> Row.tombstone(2, SHARD)));
        List<OutboxEntry.Id> delivered =
                id2s.stream().map(stamp -> new OutboxEntry.Id(SHARD, stamp, 0)).toList();
        int most = 20 + 5 * count;

        assertReadsAtMost(
                most,
                () -> assertThat(page(new Read.Members(SUPERNODE, Window.newest(6_000), id2s))
                                .edges())
                        .hasSize(count));
        assertReadsAtMost(
                most,
                () -> page(new Read.Members(SUPERNODE, new Window(5, 0, true, new EdgeCursor(0, 1), 0, 1), id2s)));
        inTransactionThatRollsBack(tx -> {
            assertReadsAtMost(most, () -> assertThat(tx.liveRows(edges)).hasSize(count));
            assertReadsAtMost(most, () -> assertThat(tx.liveRows(objects)).hasSize(count));
            assertReadsAtMost(most, () -> tx.tombstones(edges));
            assertReadsAtMost(
                    most,
                    () -> tx.counts(objects.stream()
                            .map(key -> new ListKey(key.id(), TYPE))
                            .toList()));
            assertReadsAtMost(
                    most, () -> tx.usedIds(objects.stream().map(Key::id).toList()));
            assertReadsAtMost(most, () -> tx.storedRequestIds(requests));
            assertReadsAtMost(5 * most, () -> {
                new GraphRows(sql, SHARDS).write(deletes, Map.of());
                BulkStatements.delete(
                        sql,
                        Table.OUTBOX,
                        delivered.stream()
                                .map(id -> BulkStatements.row(id.shard(), id.stamp(), id.token()))
                                .toList());
            });
        });
    }

    @Test
    void scansAndUpkeepReadOnlyWhatTheyReturn() {
        assertReadsAtMost(
                10, () -> ReadQuery.answer(sql, SHARD, new Read.GetAny(new AnyObjectKey(SHARD + 9 * SHARDS))));
        assertReadsAtMost(10, () -> PagedScan.logRows(sql, SHARD, Long.MAX_VALUE - 1, LogPage.ENTRIES_MAX));
        assertReadsAtMost(
                40,
                () -> assertThat(OutboxRows.page(sql, OutboxEntry.Id.after(SHARD, 5_000), 10))
                        .hasSize(10));

        assertReadsAtMost(
                11_000,
                () -> assertThat(JdbcInspector.compareCounts(sql, SHARD, ScanCursor.after(SUPERNODE), 1)
                                .lists())
                        .containsExactly(new Inspector.ListCount(SMALL, 10_000, 10_000)));
        assertReadsAtMost(
                4 * SHARDS,
                () -> assertThat(new Trimmer()
                                .step(
                                        sql,
                                        Duration.ofHours(24),
                                        new TimeRange(System.currentTimeMillis() * 1000, Long.MAX_VALUE / 2)))
                        .isFalse());
    }

    /** A scan would wait for the row that another leader holds, and two leaders would deadlock. */
    @ParameterizedTest
    @ValueSource(ints = {3, 20, 100})
    void aDeleteByKeysPassesNoOtherRowHoweverSmallTheTable(int rows) throws SQLException {
        assumeTrue(engine == Engine.MYSQL, "SQLite has no row locks");
        try (var small = TestDatabases.create(engine, 1)) {
            JdbcDatabases.init(small.urls(), SetupTest.SCHEMA, OptionalInt.of(1));
            DatabaseUrl url = DatabaseUrl.parseAll(small.urls(), null).get(0);
            try (SetupConnection mine = SetupConnection.connect(url, false);
                    SetupConnection other = SetupConnection.connect(url, false)) {
                // Neighbours this large are one and the same double.
                List<Object[]> all = LongStream.range(0, rows)
                        .mapToObj(i -> BulkStatements.row(SHARD, 1, Long.MAX_VALUE - i, 1, 1, 1, Blob.EMPTY))
                        .toList();
                BulkStatements.insert(mine.sql(), Table.OUTBOX, all);
                mine.sql().execute("ANALYZE TABLE tao_outbox");
                mine.sql().execute("SET SESSION innodb_lock_wait_timeout = 1");
                List<Object[]> keys =
                        all.stream().map(row -> Arrays.copyOf(row, 3)).toList();
                other.sql().execute("START TRANSACTION");
                BulkStatements.delete(other.sql(), Table.OUTBOX, keys.subList(0, 1));

                for (int count : new int[] {1, 2, Math.min(16, rows - 1), rows - 1}) {
                    mine.sql().execute("START TRANSACTION");
                    BulkStatements.delete(mine.sql(), Table.OUTBOX, keys.subList(1, 1 + count));
                    assertThat(mine.sql().number(new SqlStatement("SELECT COUNT(*) FROM tao_outbox")))
                            .isEqualTo(rows - count);
                    mine.sql().rollBack();
                }
            }
        }
    }

    @Test
    void aScanReadsNoMoreThanItsWindowWhereverItStartsAndHoweverLittleItKeeps() {
        // Once to find the window's end, once for the sizes, and once for the rows.
        int most = 3 * ScanFilter.WINDOW_ROWS + 20;
        List<Integer> type = List.of(TYPE);
        for (ScanCursor after :
                List.of(ScanCursor.START, new ScanCursor(SHARD, TYPE, 500_000), new ScanCursor(SHARD, TYPE, 999_000))) {
            for (ScanFilter filter : List.of(
                    ScanFilter.all(ScanFilter.Source.EDGES, List.of(TYPE), 200),
                    ScanFilter.all(ScanFilter.Source.EDGES, List.of(TYPE + 1), 200),
                    ScanFilter.edgesTo(504_999, List.of(TYPE, TYPE + 1), 200),
                    ScanFilter.edgesTo(999_999, type, 200),
                    ScanFilter.edgesFrom(SUPERNODE.id(), type, 200),
                    ScanFilter.edgesFrom(TIMED.id(), type, 200),
                    ScanFilter.all(ScanFilter.Source.OBJECTS, List.of(TYPE + 1), 200),
                    ScanFilter.all(ScanFilter.Source.TOMBSTONES, List.of(TYPE), 200))) {
                assertThat(rowsRead(() -> TableScan.step(sql, SHARD, filter, after)))
                        .as("%s after %s", filter, after)
                        .isLessThanOrEqualTo(most);
            }
        }
        var ofAnIdWithNoEdges = ScanFilter.edgesFrom(SHARD + 3 * SHARDS, type, 200);
        assertReadsAtMost(10, () -> TableScan.step(sql, SHARD, ofAnIdWithNoEdges, ScanCursor.START));
        assertReadsAtMost(
                2 * ScanFilter.WINDOW_ROWS + 20,
                () -> assertThat(
                                TableScan.purge(sql, SHARD, ScanCursor.START, 0).next())
                        .isEqualTo(new ScanCursor(SHARD, TYPE, ScanFilter.WINDOW_ROWS - 1)));
    }

    @Test
    void aStepOfAMoveReadsOnePageWhereverItStarts() {
        List<Table> pass = List.of(Table.ASSOCS);
        for (List<Long> after : List.of(List.<Long>of(), List.of((long) SHARD, (long) TYPE, 500_000L))) {
            var range = new TableRange(SHARD, Table.ASSOCS, after);
            PagedScan.Page<Object[]> page = range.rows(sql);
            assertThat(range.next(pass, page)).isNotNull();
            assertReadsAtMost(2100, () -> range.rows(sql));
            assertReadsAtMost(5100, () -> assertThat(range.add(sql, page)).isZero());
            assertReadsAtMost(
                    1100, () -> assertThat(range.removeAllBut(sql, page)).isZero());
        }
    }

    private static void fillList(ListKey list, int tenThousands, String time) {
        // In parts, since on a slow server one statement would outlast the connection's timeout.
        for (int part = 0; part < tenThousands; part++) {
            sql.execute(
                    "INSERT INTO tao_assocs SELECT 7, %s, 1, id2, 1, 1, 7, %s, 1, x'01' FROM (SELECT %s + n AS id2 FROM n) ids"
                            .formatted(list.id(), time, part * 10_000));
        }
        sql.execute("INSERT INTO tao_counts VALUES (7, %s, 1, %s)".formatted(list.id(), tenThousands * 10_000));
    }

    private static Answer.Edges page(Read read) {
        return (Answer.Edges) ReadQuery.answer(sql, SHARD, read).answer();
    }

    private static void inTransactionThatRollsBack(Consumer<Transaction> body) {
        if (sql.dialect.hasRowLocks()) {
            sql.execute("START TRANSACTION");
        }
        assertThatThrownBy(() -> new TransactionRunner(SHARDS, new ServerClock())
                        .locking(sql, Set.of(SHARD), false, tx -> {
                            body.accept(tx);
                            throw new IllegalStateException("roll back");
                        }))
                .hasMessage("roll back");
    }

    private void assertSeeks(ListKey list, Window window, long firstId2) {
        assertThat(rowsRead(() -> assertThat(page(new Read.Range(list, window))
                                .edges()
                                .get(0)
                                .id2())
                        .isEqualTo(firstId2)))
                .as("rows read for %s", window)
                .isLessThanOrEqualTo(40);
    }

    private void assertReadsAtMost(int rows, Runnable statements) {
        assertThat(rowsRead(statements)).isLessThanOrEqualTo(rows);
    }

    private long rowsRead(Runnable statements) {
        if (engine == Engine.MYSQL) {
            long start = handlerReads();
            long before = handlerReads();
            statements.run();
            // Reading the counters moves them too.
            return handlerReads() - before - (before - start);
        }
        var steps = new AtomicLong();
        try {
            ProgressHandler.setHandler(connection, 1, new ProgressHandler() {
                @Override
                protected int progress() {
                    steps.incrementAndGet();
                    return 0;
                }
            });
            statements.run();
            ProgressHandler.clearHandler(connection);
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
        return steps.get() / SQLITE_STEPS_PER_ROW;
    }

    /** MariaDB counts the rows that an index condition rejects apart. */
    private static long handlerReads() {
        var query = new SqlStatement(
                "SHOW SESSION STATUS WHERE Variable_name LIKE 'Handler_read%' OR Variable_name LIKE 'Handler_icp%'");
        return sql
                .list(query, row -> row.getString(1).equals("Handler_icp_match") ? -row.getLong(2) : row.getLong(2))
                .stream()
                .mapToLong(Long::longValue)
                .sum();
    }
}
