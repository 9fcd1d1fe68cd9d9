package dev.tao.loadtest.compare;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tao.loadtest.compare.hits.HitDriver;
import dev.tao.loadtest.compare.hits.LoadShape;
import dev.tao.loadtest.servers.TaoCluster;
import dev.tao.loadtest.workload.SyntheticGraph;
import dev.tao.loadtest.workload.Workload;
import java.io.IOException;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;

/** Hits over HTTP on one gateway, when its follower is alone and when it shares the shards with two others. */
final class FollowersScenario {
    private static final int LISTS = 20_000;
    private static final int LIST_EDGES = 20;
    private static final int FOLLOWERS = 3;
    private static final Duration RUN = Duration.ofSeconds(2);

    /** Three JVMs take longer to become steady than the usual warm-up allows. */
    private static final Duration WARM_UP_MAX = Duration.ofSeconds(30);

    /** Long enough for the gateway to learn of new followers. */
    private static final Duration JOINING = Duration.ofSeconds(3);

    private FollowersScenario() {}

    static void run(ScenarioContext context, ObjectNode json) throws IOException, SQLException, InterruptedException {
        var graph = SyntheticGraph.uniform(context.scale().size(LISTS, 1_000), LIST_EDGES, ScenarioContext.SEED);
        try (TaoCluster tao = context.startTao(graph)) {
            double one = measure(context, tao, graph, "one_follower", json);
            for (int followers = 1; followers < FOLLOWERS; followers++) {
                tao.addFollower();
            }
            Thread.sleep(JOINING.toMillis());
            double three = measure(context, tao, graph, "three_followers", json);
            json.put("three_over_one", Results.round(three / one));
        }
    }

    private static double measure(
            ScenarioContext context, TaoCluster tao, SyntheticGraph graph, String name, ObjectNode json)
            throws IOException, SQLException, InterruptedException {
        HitDriver driver = HitDriver.http(tao, graph, Workload.PAGE_EDGES);
        context.environment().unpin();
        driver.readAll(LoadShape.SINGLE);
        var contender = Contender.reading(name, tao, driver, LoadShape.SINGLE);
        context.rounds().warm(List.of(contender), WARM_UP_MAX);
        TimedRuns runs = context.rounds().measure(List.of(contender), RUN).get(0);
        json.set(name, runs.toJson());
        return runs.perCpuSecond();
    }
}
