package dev.tao.loadtest.compare;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tao.client.Tao;
import dev.tao.client.internal.admin.Admin;
import dev.tao.loadtest.compare.stores.LookAsideStore;
import dev.tao.loadtest.compare.stores.StoreDriver;
import dev.tao.loadtest.compare.stores.TaoStore;
import dev.tao.loadtest.compare.stores.WrongReads;
import dev.tao.loadtest.servers.TaoCluster;
import dev.tao.loadtest.workload.Request;
import dev.tao.protocol.async.Futures;
import dev.tao.protocol.wire.CheckFindings;
import dev.tao.protocol.wire.ReadResponse;
import java.io.IOException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;

/**
 * Counts the entries of each side's caches that differ from its database: after a mix, and again after some of its clients
 * were killed in mid-write. Tao's own check first brings a cache up to date, so the rows that were being written are also read
 * as an application would, before it.
 */
final class WrongEntries {
    /** What {@code --only} calls it. */
    static final String NAME = "wrong_entries";

    private static final int KILLS = 20;
    private static final int WRITES_AROUND_A_KILL = 1_000;

    private WrongEntries() {}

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
            writes.addAll(ClientKiller.kill(kills, () -> mix.connectTao(Mix.IN_FLIGHT), mix.ours(), ours));
            ClientKiller.kill(kills, () -> mix.connectPeer(Mix.IN_FLIGHT), mix.theirs(), peer(json, named.getKey()));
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
        List<Request> writes = nextWrites(mix.ours());
        long writesSoFar = tao.writes();
        try (Tao reader = tao.connect();
                TaoStore client = mix.connectTao(Mix.IN_FLIGHT)) {
            // Only a row that is cached can be left wrong.
            WrongReads.count(tao.database(), reader, writes);
            var unsent = new CountDownLatch(writes.size() / 2);
            Background<Long> running =
                    ClientKiller.start(client, writes, mix.ours().oracle(), unsent);
            unsent.await();
            tao.replaceLeader(writesSoFar);
            running.get();
        }
        // The peer gets the same writes, so that the two streams stay in step.
        try (LookAsideStore peer = mix.connectPeer(Mix.IN_FLIGHT)) {
            peer.run(nextWrites(mix.theirs()).iterator(), mix.theirs().oracle(), StoreDriver.UNTIL_DONE);
        }
        Thread.sleep(ReadResponse.FRESH_MS);
        compareReads(tao, writes, "_after_leader_kill", ours(context.results().extra(NAME), mixes));
    }

    private static List<Request> nextWrites(RequestStream stream) {
        return stream.next()
                .filter(request -> request.operation().writes())
                .limit(WRITES_AROUND_A_KILL)
                .toList();
    }

    private static void compareReads(TaoCluster tao, List<Request> writes, String suffix, ObjectNode json)
            throws SQLException {
        try (Tao reader = tao.connect()) {
            json.put("rows_read" + suffix, writes.size())
                    .put("wrong_reads" + suffix, WrongReads.count(tao.database(), reader, writes));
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
}
