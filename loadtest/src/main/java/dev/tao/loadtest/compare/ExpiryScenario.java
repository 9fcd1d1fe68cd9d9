package dev.tao.loadtest.compare;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tao.client.Op;
import dev.tao.loadtest.compare.check.WrongReply;
import dev.tao.loadtest.compare.stores.RowCounts;
import dev.tao.loadtest.compare.stores.StoreDriver;
import dev.tao.loadtest.compare.stores.TaoStore;
import dev.tao.loadtest.servers.TaoCluster;
import dev.tao.protocol.wire.Stat;
import dev.tao.schema.Fields;
import java.io.IOException;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;

/**
 * A million rows that come due at one moment: what it costs to expire them and to reclaim their tombstones, and what is
 * left. Half are objects, and the others are the two halves of edges.
 */
final class ExpiryScenario {
    private static final String SCHEMA = """
            objects:
              user: {}
              session:
                expires: until
                fields: {until: time}
            associations:
              mutes: {from: user, to: user, inverse: muted_by, fields: {until: time}, expires: until}
            """;

    private static final int ROWS = 1_000_000;

    /** Of every three writes, two make an object and one makes an edge and its inverse. */
    private static final int GROUP_WRITES = 3;

    private static final int GROUP_ROWS = 4;
    private static final int LIST_EDGES = 20;
    private static final int WARM_UP_ROUNDS = 3;

    /** How many times smaller a round of the warm-up is. */
    private static final int WARM_UP_DIVISOR = 40;

    /** A sample first asks the servers for their counts, which must be over when the rows come due. */
    private static final Duration HEAD_START = Duration.ofMillis(300);

    private static final long POLL_MS = 100;
    private static final Duration STALL_MAX = Duration.ofSeconds(30);

    /** The leader looks for tombstones once a minute, and can need two passes. */
    private static final Duration RECLAIMING_MAX = Duration.ofMinutes(5);

    private final ScenarioContext context;
    private final TaoCluster cluster;
    private final TaoStore store;
    private int groupsWritten;
    private long nanosPerGroup;

    private ExpiryScenario(ScenarioContext context, TaoCluster cluster, TaoStore store) {
        this.context = context;
        this.cluster = cluster;
        this.store = store;
    }

    static void run(ScenarioContext context, ObjectNode json) throws IOException, SQLException, InterruptedException {
        try (TaoCluster cluster = context.startTao(SCHEMA, ScenarioContext.ONE_DATABASE);
                TaoStore store = WriteScenario.connect(cluster)) {
            new ExpiryScenario(context, cluster, store).measure(json);
        }
    }

    private void measure(ObjectNode json) throws IOException, SQLException, InterruptedException {
        var tables = new RowCounts(cluster.database(), ScenarioContext.ONE_DATABASE);
        Map<String, Long> before = tables.byTable();
        int groups = context.scale().size(ROWS / GROUP_ROWS, WARM_UP_DIVISOR);
        for (int round = 0; round < WARM_UP_ROUNDS; round++) {
            sleepUntil(write(groups / WARM_UP_DIVISOR));
            awaitExpiry();
        }
        Instant due = write(groups);
        long retryRecords = tables.count("tao_requests");
        context.environment().pin();
        sleepUntil(due.minus(HEAD_START));
        Sample expiring = sample(untilDone -> awaitExpiry());
        context.environment()
                .say(
                        "expired %,d rows in %.1f s; waiting for their tombstones to go",
                        expiring.requests(), expiring.seconds());
        Sample reclaiming = sample(untilDone -> {
            tables.awaitEmpty(RECLAIMING_MAX, "tao_tombstones", "tao_assocs");
            return (long) groups * GROUP_ROWS;
        });
        context.environment().unpin();
        json.put("rows", groups * GROUP_ROWS).put("rows_timed", expiring.requests());
        describe("expiring", expiring, json);
        describe("reclaiming", reclaiming, json);
        ObjectNode left = json.putObject("rows_left");
        tables.byTable().forEach((table, rows) -> {
            long added = rows - before.getOrDefault(table, 0L);
            left.put(table, added);
            // A client's first writes after a pause leave records for their retries, which are kept for ten minutes.
            long allowed = table.equals("tao_requests") ? retryRecords : 0;
            if (added > allowed && !table.equals("tao_log")) {
                throw new WrongReply("expiry left " + (added - allowed) + " rows in " + table);
            }
        });
    }

    /**
     * Returns when the rows are due, which is when their writing should end at the pace of the round before. If it ends
     * later, some expire before the timing begins.
     */
    private Instant write(int groups) throws InterruptedException {
        context.environment().say("writing %,d rows", groups * GROUP_ROWS);
        long startNanos = System.nanoTime();
        Fields fields = Fields.of("until", Instant.now().plusNanos(nanosPerGroup * groups));
        Instant due = fields.getInstant("until");
        long expiredBefore = expired();
        long first = (long) groupsWritten * GROUP_WRITES;
        store.forEach(
                groups * GROUP_WRITES,
                (tao, index) -> tao.submit(writeOf(first + index, fields))
                        .thenAccept(reply -> WrongReply.check("whether a new row was created", true, reply.created())));
        groupsWritten += groups;
        nanosPerGroup = (System.nanoTime() - startNanos) / groups;
        long early = expired() - expiredBefore;
        if (Instant.now().isBefore(due)) {
            WrongReply.check("the number of rows that expired before their time", 0L, early);
        }
        return due;
    }

    private static Op<?> writeOf(long number, Fields fields) {
        return number % GROUP_WRITES == 0
                ? Op.assocAdd(number / (GROUP_WRITES * LIST_EDGES), "mutes", number, fields)
                : Op.objPut("session", number, fields);
    }

    /** Waits until every row that was written has expired, and returns how many did so meanwhile. */
    private long awaitExpiry() throws InterruptedException {
        long written = (long) groupsWritten * GROUP_ROWS;
        long first = expired();
        long advancedNanos = System.nanoTime();
        for (long gone = first; gone < written; ) {
            Thread.sleep(POLL_MS);
            long now = expired();
            if (now > gone) {
                gone = now;
                advancedNanos = System.nanoTime();
            } else if (System.nanoTime() - advancedNanos > STALL_MAX.toNanos()) {
                throw new WrongReply("expiry stopped after " + gone + " of " + written + " rows");
            }
        }
        return written - first;
    }

    private long expired() {
        return cluster.leader().stats().get(Stat.EXPIRED_ROWS);
    }

    private Sample sample(Contender.Work waiting) throws IOException, SQLException, InterruptedException {
        Sample whole =
                Contender.tao("expiry", cluster, store.latencies(), waiting).sample(StoreDriver.UNTIL_DONE);
        return context.scale().quick() ? whole.withoutCompiling() : whole;
    }

    private static void describe(String phase, Sample sample, ObjectNode json) {
        json.set(phase, new TimedRuns(phase, List.of(sample)).toJobJson());
    }

    private static void sleepUntil(Instant time) throws InterruptedException {
        Thread.sleep(Math.max(0, Duration.between(Instant.now(), time).toMillis()));
    }
}
