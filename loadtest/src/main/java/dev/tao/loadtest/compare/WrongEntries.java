package dev.tao.loadtest.compare;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tao.client.internal.admin.Admin;
import dev.tao.loadtest.compare.check.Oracle;
import dev.tao.loadtest.compare.stores.LookAsideStore;
import dev.tao.loadtest.compare.stores.StoreDriver;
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
 * were killed in mid-write.
 */
final class WrongEntries {
    /** What {@code --only} calls it. */
    static final String NAME = "wrong_entries";

    private static final int KILLS = 20;
    private static final int REQUESTS_BEFORE_A_KILL = 200;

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
        ObjectNode ours = json.putObject("tao_" + String.join("_and_", mixes.keySet()));
        context.environment().say("comparing the caches with their databases");
        check(tao, mixes, "", ours, json);
        context.environment().say("killing clients in mid-write, and comparing again");
        int kills = context.scale().size(KILLS, 2);
        for (Map.Entry<String, Mix> named : mixes.entrySet()) {
            Mix mix = named.getValue();
            killClients(kills, () -> mix.connectTao(Mix.IN_FLIGHT), mix.ours(), ours);
            killClients(kills, () -> mix.connectPeer(Mix.IN_FLIGHT), mix.theirs(), peer(json, named.getKey()));
        }
        Thread.sleep(ReadResponse.FRESH_MS);
        check(tao, mixes, "_after_kills", ours, json);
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

    /** Both sides get the same requests, and the same delays before each kill. */
    private static void killClients(int kills, Connector connector, RequestStream stream, ObjectNode json)
            throws IOException, SQLException, InterruptedException {
        var random = new SplittableRandom(ScenarioContext.SEED);
        long unanswered = stream.oracle().unansweredWrites();
        for (int kill = 0; kill < kills; kill++) {
            List<Request> requests =
                    new ArrayList<>(stream.next().limit(REQUESTS_BEFORE_A_KILL).toList());
            stream.next()
                    .filter(request -> request.operation().writes())
                    .limit(1)
                    .forEach(requests::add);
            killAfterLast(connector.connect(), requests, stream.oracle(), random.nextLong(KILL_DELAY_NANOS_MAX));
        }
        json.put("kills", json.path("kills").asInt() + kills)
                .put(
                        "writes_cut_off",
                        json.path("writes_cut_off").asLong() + stream.oracle().unansweredWrites() - unanswered);
    }

    private static void killAfterLast(StoreDriver client, List<Request> requests, Oracle oracle, long delayNanos)
            throws IOException, SQLException, InterruptedException {
        var unsent = new CountDownLatch(requests.size());
        var running = new Background<>(() -> {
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
        unsent.await();
        LockSupport.parkNanos(delayNanos);
        client.close();
        running.get();
    }
}
