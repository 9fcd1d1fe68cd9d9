package dev.tao.loadtest.compare;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tao.client.Tao;
import dev.tao.client.internal.admin.Admin;
import dev.tao.loadtest.compare.check.Oracle;
import dev.tao.loadtest.compare.stores.LookAsideStore;
import dev.tao.loadtest.compare.stores.StoreDriver;
import dev.tao.loadtest.compare.stores.TaoStore;
import dev.tao.loadtest.compare.stores.TaoTables;
import dev.tao.loadtest.servers.TaoCluster;
import dev.tao.loadtest.workload.Request;
import dev.tao.protocol.async.Futures;
import dev.tao.protocol.wire.CheckFindings;
import dev.tao.protocol.wire.ReadResponse;
import dev.tao.schema.TaoException;
import java.io.IOException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/**
 * Counts the entries of each side's caches that differ from its database: after a mix, and again after some of its clients
 * were killed in mid-write. Tao's own check first brings a cache up to date, so the rows that were being written are also read
 * as an application would, before it.
 */
final class WrongEntries {
    /** What {@code --only} calls it. */
    static final String NAME = "wrong_entries";

    private static final int KILLS = 20;
    private static final int REQUESTS_BEFORE_A_KILL = 200;
    private static final int WRITES_AROUND_A_KILL = 1_000;

    /** A kill comes up to this long after a write was handed to the client. */
    private static final long KILL_DELAY_NANOS_MAX = TimeUnit.MICROSECONDS.toNanos(500);

    private WrongEntries() {}

    private interface Connector {
        StoreDriver connect() throws IOException, SQLException;
    }

    /**
     * The last write must be a second old. Each mix has a Redis of its own, but they share tao's caches, so tao's counts are
     * of all the mixes together.
     */
    static void count(ScenarioContext context, TaoCluster tao, Map<String, Mix> mixes)
            throws IOException, SQLException, InterruptedException {
        ObjectNode json = context.results().extra(NAME);
        ObjectNode ours = ours(json, mixes);
        context.environment().say("comparing the caches with their databases");
        check(tao, mixes, "", ours, json);
        context.environment().say("killing clients in mid-write, and comparing again");
        int kills = context.scale().size(KILLS, 2);
        List<Request> writes = new ArrayList<>();
        for (Map.Entry<String, Mix> named : mixes.entrySet()) {
            Mix mix = named.getValue();
            writes.addAll(killClients(kills, () -> mix.connectTao(Mix.IN_FLIGHT), mix.ours(), ours));
            killClients(kills, () -> mix.connectPeer(Mix.IN_FLIGHT), mix.theirs(), peer(json, named.getKey()));
        }
        Thread.sleep(ReadResponse.FRESH_MS);
        compareReads(tao, writes, "_after_kills", ours);
        check(tao, mixes, "_after_kills", ours, json);
    }

    /** In tao it is the leader that can die between a commit and its invalidation. */
    static void killLeader(ScenarioContext context, TaoCluster tao, Map<String, Mix> mixes)
            throws IOException, SQLException, InterruptedException {
        context.environment().say("killing the leader in mid-write");
        Mix mix = mixes.values().iterator().next();
        List<Request> writes = mix.ours()
                .next()
                .filter(request -> request.operation().writes())
                .limit(WRITES_AROUND_A_KILL)
                .toList();
        long writesSoFar = tao.writes();
        try (Tao reader = tao.connect();
                TaoStore client = mix.connectTao(Mix.IN_FLIGHT)) {
            // Only a row that is cached can be left wrong.
            TaoTables.countWrongReads(tao.database(), reader, writes);
            var unsent = new CountDownLatch(writes.size() / 2);
            Background<Long> running = start(client, writes, mix.ours().oracle(), unsent);
            unsent.await();
            tao.replaceLeader(writesSoFar);
            running.get();
        }
        Thread.sleep(ReadResponse.FRESH_MS);
        compareReads(tao, writes, "_after_leader_kill", ours(context.results().extra(NAME), mixes));
    }

    private static void compareReads(TaoCluster tao, List<Request> writes, String suffix, ObjectNode json)
            throws SQLException {
        try (Tao reader = tao.connect()) {
            json.put("rows_read" + suffix, writes.size())
                    .put("wrong_reads" + suffix, TaoTables.countWrongReads(tao.database(), reader, writes));
        }
    }

    private static ObjectNode ours(ObjectNode json, Map<String, Mix> mixes) {
        return json.withObjectProperty("tao_" + String.join("_and_", mixes.keySet()));
    }

    private static void check(TaoCluster tao, Map<String, Mix> mixes, String suffix, ObjectNode ours, ObjectNode json)
            throws IOException, SQLException, InterruptedException {
        List<Background<CheckFindings>> nodes = tao.nodes().stream()
                .map(node -> new Background<>(() -> checkCache(node)))
                .toList();
        for (Map.Entry<String, Mix> named : mixes.entrySet()) {
            try (LookAsideStore store = named.getValue().connectPeer(Mix.IN_FLIGHT)) {
                put(store.checkCache(), suffix, peer(json, named.getKey()));
            }
        }
        CheckFindings all = CheckFindings.NONE;
        for (Background<CheckFindings> node : nodes) {
            all = all.plus(node.get());
        }
        put(all, suffix, ours);
    }

    private static ObjectNode peer(ObjectNode json, String mix) {
        return json.withObjectProperty("lookaside_" + mix);
    }

    private static CheckFindings checkCache(TaoCluster.Node node) {
        try (Admin admin = Admin.connect(node.address())) {
            return Futures.await(admin.checkCache(false));
        }
    }

    private static void put(CheckFindings findings, String suffix, ObjectNode json) {
        json.put("entries" + suffix, findings.checked()).put("wrong" + suffix, findings.wrong());
    }

    /** Both sides get the same requests, and the same delays before each kill. Returns the writes. */
    private static List<Request> killClients(int kills, Connector connector, RequestStream stream, ObjectNode json)
            throws IOException, SQLException, InterruptedException {
        var random = new SplittableRandom(ScenarioContext.SEED);
        long unanswered = stream.oracle().unansweredWrites();
        List<Request> writes = new ArrayList<>();
        for (int kill = 0; kill < kills; kill++) {
            List<Request> requests =
                    new ArrayList<>(stream.next().limit(REQUESTS_BEFORE_A_KILL).toList());
            stream.next()
                    .filter(request -> request.operation().writes())
                    .limit(1)
                    .forEach(requests::add);
            killAfterLast(connector.connect(), requests, stream.oracle(), random.nextLong(KILL_DELAY_NANOS_MAX));
            requests.stream().filter(request -> request.operation().writes()).forEach(writes::add);
        }
        json.put("kills", json.path("kills").asInt() + kills)
                .put(
                        "writes_cut_off",
                        json.path("writes_cut_off").asLong() + stream.oracle().unansweredWrites() - unanswered);
        return writes;
    }

    private static void killAfterLast(StoreDriver client, List<Request> requests, Oracle oracle, long delayNanos)
            throws IOException, SQLException, InterruptedException {
        var unsent = new CountDownLatch(requests.size());
        Background<Long> running = start(client, requests, oracle, unsent);
        unsent.await();
        LockSupport.parkNanos(delayNanos);
        client.close();
        running.get();
    }

    /** Counts down as it sends. A failure after the count is zero is the kill's doing. */
    private static Background<Long> start(
            StoreDriver client, List<Request> requests, Oracle oracle, CountDownLatch unsent) {
        return new Background<>(() -> {
            try {
                return client.run(
                        requests.stream().peek(request -> unsent.countDown()).iterator(),
                        oracle,
                        StoreDriver.UNTIL_DONE);
            } catch (TaoException failure) {
                if (unsent.getCount() > 0) {
                    throw failure;
                }
                return 0L;
            } finally {
                requests.forEach(request -> unsent.countDown());
            }
        });
    }
}
