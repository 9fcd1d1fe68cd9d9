package dev.tao.loadtest.compare;

import dev.tao.client.Tao;
import dev.tao.loadtest.compare.hits.BinaryCodec;
import dev.tao.loadtest.compare.hits.HitDriver;
import dev.tao.loadtest.servers.ProcessEnvironment;
import dev.tao.loadtest.servers.TaoCluster;
import dev.tao.loadtest.workload.GraphLoader;
import dev.tao.loadtest.workload.SyntheticGraph;
import java.io.IOException;
import java.util.Set;
import java.util.stream.Stream;

/**
 * What every scenario needs.
 *
 * @param mainClass the main class of the {@code tao} command, which this module cannot depend on
 */
record ScenarioContext(
        ProcessEnvironment environment, Scale scale, String mainClass, Set<String> wanted, Results results) {
    static final long SEED = 1;

    boolean wants(Ratio... ratios) {
        return Stream.of(ratios).map(Ratio::label).anyMatch(wanted::contains);
    }

    InterleavedRounds rounds() {
        return new InterleavedRounds(environment, scale);
    }

    TaoCluster startTao() throws IOException, InterruptedException {
        return new TaoCluster(environment, mainClass, ProcessEnvironment.Sizing.ONE_CORE);
    }

    void load(TaoCluster cluster, SyntheticGraph graph) throws IOException {
        environment.unpin();
        environment.say("loading %s", graph.describe());
        try (Tao tao = cluster.connect()) {
            GraphLoader.load(tao, graph, rows -> {});
        }
    }

    /** A driver that asks the follower, in the binary protocol, for the newest edges of a graph's lists. */
    static HitDriver reader(TaoCluster cluster, SyntheticGraph graph, int limit) {
        try (Tao tao = cluster.connect()) {
            return new HitDriver(
                    cluster.follower().port(),
                    new BinaryCodec(tao.schema().assocType(graph.atype()).number()),
                    graph,
                    limit);
        }
    }
}
