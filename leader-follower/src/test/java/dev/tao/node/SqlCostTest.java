package dev.tao.node;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tao.client.Op;
import dev.tao.client.Range;
import dev.tao.client.WriteOp;
import dev.tao.node.harness.SqlCluster;
import dev.tao.node.harness.SqlTables;
import dev.tao.node.harness.Story;
import dev.tao.node.placement.Databases;
import dev.tao.schema.Fields;
import dev.tao.sql.jdbc.JdbcDatabases;
import dev.tao.sql.testing.Engine;
import dev.tao.sql.testing.StatementListener;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongConsumer;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/**
 * What each kind of request costs MySQL, in round trips and rows. No node polls meanwhile, since the cluster's clock stands
 * still. Public, because the driver makes the {@link Counter}.
 */
public class SqlCostTest extends Story<SqlCluster> {
    private static final AtomicInteger ROUND_TRIPS = new AtomicInteger();
    private static final AtomicLong NEXT_ID = new AtomicLong();

    private static SqlTables tables;
    private static Databases counted;

    /** Rows are those that the server read from any index, and those that it added, changed or deleted. */
    private record Cost(int roundTrips, long rowsRead, long rowsWritten) {}

    /** Counts what the driver sends. */
    public static final class Counter implements StatementListener {
        @Override
        public void onAnswered(String text) {
            ROUND_TRIPS.incrementAndGet();
        }
    }

    @BeforeAll
    static void createTables() {
        String schema = SCHEMA.replace("post: {fields: {", "post: {fields: {removed: bool, ")
                + "lists: {best_liked: {of: post, per: liked_by, by: liked_by, unless: removed}}";
        tables = new SqlTables(Engine.MYSQL, schema, 4);
        counted = Databases.of(JdbcDatabases.open(tables.urls().stream()
                .map(url -> url + "&queryInterceptors=" + Counter.class.getName())
                .toList()));
    }

    @AfterAll
    static void dropTables() throws SQLException {
        counted.close();
        tables.close();
    }

    @BeforeEach
    void start() {
        tables.empty.restore();
        cluster = new SqlCluster(counted);
        cluster.addLeader();
        tao = cluster.addFollower().client();
    }

    @Test
    void aMissIsOneRoundTripThatReadsTheShardTheCountAndTheEdges() {
        Cost cost = leastCost(
                id -> tao.batch(LongStream.range(0, 3)
                        .mapToObj(id2 -> Op.assocAdd(id, "viewed", id2, Fields.NONE))
                        .toList()),
                id -> {
                    cluster.addLeader();
                    cluster.runFor(Duration.ofSeconds(2));
                    tao.objGet("user", id);
                },
                id -> assertThat(tao.assocRange(id, "viewed", 0, 10)).hasSize(3));

        assertThat(cost).isEqualTo(new Cost(1, 6, 0));
    }

    @Test
    void aColdFeedReadsItsListsTogether() {
        Cost cost = leastCost(
                id -> tao.batch(LongStream.range(0, 100)
                        .mapToObj(n -> Op.assocAdd(id, "follows", id + 1000 + 4 * n, Fields.NONE))
                        .toList()),
                id -> tao.assocRange(id, "follows", 0, 100),
                id -> assertThat(tao.feed(id, "follows", "viewed", Range.ALL)).isEmpty());

        assertThat(cost.roundTrips()).isLessThanOrEqualTo(6);
    }

    @Test
    void aWriteOfCachedRowsIsOneRoundTripOfTheEdgeTheCountTheLogAndTheShard() {
        Cost cost = leastCost(
                id -> tao.assocCount(id, "viewed"),
                id -> tao.objPut("user", id, named("Ada")),
                id -> tao.assocAdd(id, "viewed", 2));

        assertThat(cost).isEqualTo(new Cost(1, 1, 4));
    }

    @Test
    void aPatchOfACachedObjectIsOneRoundTrip() {
        Cost cost = leastCost(
                id -> tao.objGet("user", id),
                id -> tao.objPut("user", id, named("Ada")),
                id -> tao.objUpdate("user", id, Fields.of("karma", 1)));

        assertThat(cost.roundTrips()).isEqualTo(1);
    }

    @Test
    void aCommitReadsTheOwnersOfItsObjectsTogether() {
        Cost cost = leastCost(
                id -> tao.batch(LongStream.range(0, 40)
                        .mapToObj(n -> Op.assocAdd(id + 4 * n, "liked_by", id + 1000, Fields.NONE))
                        .toList()),
                id -> {},
                id -> tao.transaction(LongStream.range(0, 40)
                        .mapToObj(n -> Op.objPut("post", id + 4 * n, named("Engines")))
                        .toArray(WriteOp<?>[]::new)));

        assertThat(tao.assocCount(NEXT_ID.get() + 1000, "best_liked")).isEqualTo(40);
        assertThat(cost.roundTrips()).isLessThan(15);
    }

    @Test
    void aCommitReadsNoOwnersOfAnObjectThatItsListLeavesOut() {
        LongConsumer like = id -> tao.assocAdd(id, "liked_by", id + 1000);

        Cost listed = leastCost(like, id -> {}, id -> tao.objPut("post", id, Fields.of("removed", false)));
        Cost leftOut = leastCost(like, id -> {}, id -> tao.objPut("post", id, Fields.of("removed", true)));
        Cost unliked = leastCost(id -> {}, id -> {}, id -> tao.objPut("post", id, Fields.of("removed", true)));

        assertThat(leftOut.roundTrips()).isEqualTo(unliked.roundTrips()).isLessThan(listed.roundTrips());
    }

    @Test
    void aWriteToAnEmptyListThatIsNotCachedFirstReadsItsCount() {
        Cost cost =
                leastCost(id -> {}, id -> tao.objPut("user", id, named("Ada")), id -> tao.assocAdd(id, "viewed", 2));

        assertThat(cost).isEqualTo(new Cost(2, 2, 4));
    }

    @Test
    void aLatestReadOfACurrentCacheIsOneRoundTripOfOneRow() {
        Cost cost = leastCost(id -> {}, id -> tao.objGet("user", id), id -> tao.call(user(id).latest()));

        assertThat(cost).isEqualTo(new Cost(1, 1, 0));
    }

    @Test
    void theLastFewEntriesOfALogTakeOneRoundTripAfterItsHead() {
        Cost cost = leastCost(
                id -> {},
                id -> tao.objPut("user", id, named("Ada")),
                id -> assertThat(counted.catalog().readLog(0, 0).join().entries())
                        .hasSizeBetween(1, 10));

        assertThat(cost.roundTrips()).isEqualTo(2);
    }

    /** Takes the least of three, since opening a connection or a second's stall of the machine costs more. */
    private Cost leastCost(LongConsumer load, LongConsumer warm, LongConsumer request) {
        List<Cost> costs = new ArrayList<>();
        for (int attempt = 0; attempt < 3; attempt++) {
            long id = NEXT_ID.addAndGet(10_000);
            load.accept(id);
            warm.accept(id);
            counted.readState(counted.catalog()).join();
            Cost before = totals();
            request.accept(id);
            Cost after = totals();
            costs.add(new Cost(
                    after.roundTrips - before.roundTrips,
                    after.rowsRead - before.rowsRead,
                    after.rowsWritten - before.rowsWritten));
        }
        return Collections.min(
                costs, Comparator.comparingLong(cost -> cost.roundTrips + cost.rowsRead + cost.rowsWritten));
    }

    private static Cost totals() {
        return new Cost(
                ROUND_TRIPS.get(),
                tables.serverStatus("Handler_read_key")
                        + tables.serverStatus("Handler_read_next")
                        + tables.serverStatus("Handler_read_prev"),
                rowsWritten());
    }

    /** MySQL's handler counts include its temporary tables, and MariaDB has no counts for InnoDB alone. */
    private static long rowsWritten() {
        List<String> counters = tables.isMariaDb()
                ? List.of("Handler_write", "Handler_update", "Handler_delete")
                : List.of("Innodb_rows_inserted", "Innodb_rows_updated", "Innodb_rows_deleted");
        return counters.stream().mapToLong(tables::serverStatus).sum();
    }
}
