package dev.tao.loadtest.compare;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tao.loadtest.compare.hits.HitDriver;
import dev.tao.loadtest.compare.hits.LoadShape;
import dev.tao.loadtest.compare.stores.TaoStore;
import dev.tao.loadtest.servers.NodeFlags;
import dev.tao.loadtest.servers.TaoCluster;
import dev.tao.loadtest.workload.SyntheticGraph;
import dev.tao.schema.AssocType;
import java.io.IOException;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Iterator;
import java.util.List;
import java.util.stream.Stream;

/**
 * What each {@link CostProbe} costs on small data and on large, in CPU time of the follower, the leader and the database
 * together: first with the default cache, then with one too small to keep anything.
 */
final class GrowthScenario {
    private static final int SMALL_GRAPH_LISTS = 1_000;
    private static final int GRAPH_GROWTH = 10;
    private static final int LIST_EDGES = 1_000;
    private static final int LONG_LIST_EDGES = 1_000_000;
    private static final int CACHED_IN_FLIGHT = 32;
    private static final long NO_CACHE_BYTES = 1;
    private static final Duration WARM_UP_MAX = Duration.ofSeconds(12);
    private static final Duration RUN = Duration.ofMillis(700);

    private GrowthScenario() {}

    private record Subject(String name, TaoCluster cluster, SyntheticGraph graph) {}

    /** One million edges against ten million, each in a cluster of its own. */
    static void graphs(ScenarioContext context, ObjectNode json)
            throws IOException, SQLException, InterruptedException {
        int lists = context.scale().size(SMALL_GRAPH_LISTS);
        var smallGraph = SyntheticGraph.uniform(lists, LIST_EDGES, ScenarioContext.SEED);
        var largeGraph = SyntheticGraph.uniform(lists * GRAPH_GROWTH, LIST_EDGES, ScenarioContext.SEED);
        try (TaoCluster small = context.startTao(smallGraph);
                TaoCluster large = context.startTao(largeGraph)) {
            compare(
                    context,
                    json,
                    List.of(new Subject("small", small, smallGraph), new Subject("large", large, largeGraph)));
        }
    }

    /** A list of a thousand against one of a million. */
    static void lists(ScenarioContext context, ObjectNode json) throws IOException, SQLException, InterruptedException {
        var shortList = SyntheticGraph.uniform(1, LIST_EDGES, ScenarioContext.SEED);
        var longList =
                SyntheticGraph.uniform(1, context.scale().size(LONG_LIST_EDGES, 2 * LIST_EDGES), ScenarioContext.SEED);
        try (TaoCluster cluster = context.startTao(shortList, longList)) {
            compare(
                    context,
                    json,
                    List.of(new Subject("small", cluster, shortList), new Subject("large", cluster, longList)));
        }
    }

    private static void compare(ScenarioContext context, ObjectNode json, List<Subject> subjects)
            throws IOException, SQLException, InterruptedException {
        for (Subject subject : subjects) {
            json.put(subject.name, subject.graph.describe());
            HitDriver.binary(subject.cluster, subject.graph, AssocType.DEFAULT_LIMIT)
                    .readAll(LoadShape.SINGLE);
        }
        measure(context, subjects, CACHED_IN_FLIGHT, json.putObject("cached"));
        for (TaoCluster cluster :
                subjects.stream().map(Subject::cluster).distinct().toList()) {
            cluster.start(NodeFlags.cache(NO_CACHE_BYTES));
        }
        // One at a time, or misses on the same list would share a query.
        measure(context, subjects, 1, json.putObject("uncached"));
    }

    private static void measure(ScenarioContext context, List<Subject> subjects, int inFlight, ObjectNode json)
            throws IOException, SQLException, InterruptedException {
        try (var small = new TaoStore(subjects.get(0).cluster, 1, inFlight);
                var large = new TaoStore(subjects.get(1).cluster, 1, inFlight)) {
            List<Contender> smallContenders = contenders(subjects.get(0), small);
            List<Contender> largeContenders = contenders(subjects.get(1), large);
            context.environment().pin();
            boolean steady = context.rounds()
                    .warm(
                            List.of(
                                    Contender.inTurn("small", smallContenders),
                                    Contender.inTurn("large", largeContenders)),
                            WARM_UP_MAX);
            Iterator<TimedRuns> series = context.rounds()
                    .time(Contender.paired(smallContenders, largeContenders), RUN)
                    .iterator();
            json.put("in_flight", inFlight).put("steady_after_warm_up", steady);
            for (CostProbe probe : CostProbe.values()) {
                double smallMicros = 1e6 / series.next().perCpuSecond();
                double largeMicros = 1e6 / series.next().perCpuSecond();
                json.putObject(probe.label())
                        .put("small_cpu_us", Results.round(smallMicros))
                        .put("large_cpu_us", Results.round(largeMicros))
                        .put("large_over_small", Results.round(largeMicros / smallMicros));
            }
        }
    }

    private static List<Contender> contenders(Subject subject, TaoStore store) {
        return Stream.of(CostProbe.values())
                .map(probe -> new Contender(
                        probe.label() + "_" + subject.name,
                        subject.cluster.processes(),
                        duration -> store.repeat(tao -> probe.start(tao, subject.graph), duration)))
                .toList();
    }
}
