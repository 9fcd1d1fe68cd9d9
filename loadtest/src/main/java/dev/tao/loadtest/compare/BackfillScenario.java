package dev.tao.loadtest.compare;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tao.client.Assoc;
import dev.tao.client.Op;
import dev.tao.client.Range;
import dev.tao.client.Tao;
import dev.tao.client.TaoObject;
import dev.tao.client.Totals;
import dev.tao.client.internal.admin.Admin;
import dev.tao.loadtest.compare.check.WrongReply;
import dev.tao.loadtest.compare.stores.RowCounts;
import dev.tao.loadtest.compare.stores.StoreDriver;
import dev.tao.loadtest.compare.stores.TaoStore;
import dev.tao.loadtest.servers.TaoCluster;
import dev.tao.schema.Fields;
import dev.tao.schema.Schema;
import dev.tao.schema.SchemaFile;
import dev.tao.schema.SystemTypes;
import java.io.IOException;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.HdrHistogram.Recorder;

/**
 * Adding a sum, a unique key and a list to a cluster that has rows, and to one that has ten times as many. They are separate
 * clusters, since a scan also passes the rows of other types.
 */
final class BackfillScenario {
    private static final int SMALL_ROWS = 3_000;
    private static final int GROWTH = 10;
    private static final int LIST_EDGES = 10;
    private static final int ROWS_READ_BACK = 300;
    private static final int CHECKS_IN_FLIGHT = 32;
    private static final long POLL_MS = 50;
    private static final Duration JOB_MAX = Duration.ofMinutes(10);
    private static final Duration WARM_UP_MAX = Duration.ofSeconds(15);

    /** In the order in which they are added. The sum is first, or its scan of the edges would pass the others' rows. */
    private static final List<String> INDEXES = List.of("sum", "unique", "list");

    private final TaoCluster cluster;
    private final RowCounts tables;

    /** How many users there are, and how many edges. */
    private final int rows;

    private BackfillScenario(TaoCluster cluster, int rows) {
        this.cluster = cluster;
        this.rows = rows;
        tables = new RowCounts(cluster.database(), ScenarioContext.ONE_DATABASE);
    }

    static void run(ScenarioContext context, ObjectNode json) throws IOException, SQLException, InterruptedException {
        int rows = context.scale().size(SMALL_ROWS / LIST_EDGES) * LIST_EDGES;
        try (TaoCluster smallCluster = context.startTao(schemaWith(List.of()), ScenarioContext.ONE_DATABASE);
                TaoCluster largeCluster = context.startTao(schemaWith(List.of()), ScenarioContext.ONE_DATABASE)) {
            context.environment().say("loading %,d and %,d users, and as many edges", rows, rows * GROWTH);
            List<Contender> small =
                    new BackfillScenario(smallCluster, rows).load().steps("small");
            List<Contender> large =
                    new BackfillScenario(largeCluster, rows * GROWTH).load().steps("large");
            context.rounds()
                    .warm(List.of(Contender.inTurn("small", small), Contender.inTurn("large", large)), WARM_UP_MAX);
            context.environment().pin();
            List<TimedRuns> runs = context.rounds().time(Contender.paired(small, large), StoreDriver.UNTIL_DONE);
            json.put("small_rows", rows).put("large_rows", rows * GROWTH);
            for (int i = 0; i < INDEXES.size(); i++) {
                TimedRuns ofSmall = runs.get(2 * i);
                TimedRuns ofLarge = runs.get(2 * i + 1);
                ObjectNode index = json.putObject(INDEXES.get(i))
                        .put("large_over_small", Results.round(ofLarge.cpuSeconds() / ofSmall.cpuSeconds()));
                index.set("small", ofSmall.toJobJson());
                index.set("large", ofLarge.toJobJson());
            }
        }
    }

    private static String schemaWith(List<String> indexes) {
        return """
                objects:
                  user:
                    fields:
                      name: {type: string%s}
                      karma: int
                associations:
                  rated: {from: user, to: user, fields: {stars: int}%s}
                %s
                """.formatted(
                        indexes.contains("unique") ? ", unique: true" : "",
                        indexes.contains("sum") ? ", sum: [stars]" : "",
                        indexes.contains("list") ? "lists: {top: {of: user, by: karma}}" : "");
    }

    /** A user's karma is its id. Each of the first tenth has ten edges, and gives its id as their stars. */
    private BackfillScenario load() throws InterruptedException {
        try (TaoStore store = WriteScenario.connect(cluster)) {
            store.forEach(rows, (tao, id) -> tao.objPutAsync("user", id, Fields.of("name", "User" + id, "karma", id)));
            store.forEach(
                    rows,
                    (tao, id) -> tao.callAsync(
                            Op.assocAdd(id / LIST_EDGES, "rated", id, Fields.of("stars", id / LIST_EDGES))));
        }
        return this;
    }

    /** One for each index, and a last one that checks them and removes them for the next round. Each runs to its end. */
    private List<Contender> steps(String size) {
        List<Contender> steps = new ArrayList<>();
        for (int i = 0; i < INDEXES.size(); i++) {
            List<String> declared = INDEXES.subList(0, i + 1);
            steps.add(Contender.tao(INDEXES.get(i) + "_" + size, cluster, new Recorder(1), any -> apply(declared)));
        }
        steps.add(new Contender("check_and_remove_" + size, cluster.processes(), any -> {
            checkIndexes();
            apply(List.of());
            checkHiddenRows(0);
            return rows;
        }));
        return steps;
    }

    /** Changes the schema, waits for the jobs that follow, and returns the number of rows. */
    private long apply(List<String> indexes) throws IOException, InterruptedException {
        long endNanos = System.nanoTime() + JOB_MAX.toNanos();
        try (Admin admin = Admin.connect(cluster.follower().address())) {
            Schema schema = admin.alter(admin.schema().version(), SchemaFile.parse(schemaWith(indexes)));
            while (!schema.filling().isEmpty() || !schema.clearing().isEmpty()) {
                if (System.nanoTime() - endNanos > 0) {
                    throw new IOException("changing the indexes to " + indexes + " did not end");
                }
                Thread.sleep(POLL_MS);
                schema = admin.schema();
            }
        }
        return rows;
    }

    private void checkIndexes() throws SQLException, InterruptedException {
        // A claim and an entry for each user, and a total for each list.
        checkHiddenRows(2L * rows + rows / LIST_EDGES);
        int sampled = Math.min(ROWS_READ_BACK, rows / LIST_EDGES);
        try (TaoStore store = new TaoStore(cluster, 1, CHECKS_IN_FLIGHT);
                Tao client = cluster.connect()) {
            store.forEach(sampled, (tao, i) -> {
                long id = (long) i * rows / sampled;
                return tao.callAsync(Op.objFind("user", "name", "User" + id).latest())
                        .thenAccept(found ->
                                WrongReply.check("the id of User" + id, Optional.of(id), found.map(TaoObject::id)));
            });
            store.forEach(sampled, (tao, i) -> {
                long id = (long) i * rows / LIST_EDGES / sampled;
                return tao.callAsync(Op.assocTotals(id, "rated").latest())
                        .thenAccept(found -> WrongReply.check(
                                "the totals of list " + id,
                                new Totals(LIST_EDGES, Map.of("stars", id * LIST_EDGES)),
                                found));
            });
            long expected = rows;
            for (Assoc entry :
                    client.stream(Op.assocRange(0, "top", Range.ALL).latest()).toList()) {
                if (entry.id2() != --expected || entry.time() != expected) {
                    throw new WrongReply("the list has " + entry + " in the place of user " + expected);
                }
            }
            WrongReply.check("the number of users that the list lacks", 0L, expected);
        }
    }

    /** Counts the indexes' rows. They are edges, as are the application's own and the records of jobs. */
    private void checkHiddenRows(long expected) throws SQLException {
        String ofIndexes = "tao_assocs WHERE type <= " + Schema.TYPES_MAX + " OR type = " + SystemTypes.SUMS;
        WrongReply.check("the number of the indexes' rows", expected, tables.count(ofIndexes) - rows);
    }
}
