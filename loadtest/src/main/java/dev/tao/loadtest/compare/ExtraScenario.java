package dev.tao.loadtest.compare;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.sql.SQLException;
import java.util.Locale;

/** The measurements beyond the ten ratios. Each takes minutes, so it runs only when named. */
enum ExtraScenario {
    HIT_LATENCY,
    TAO_MIX_SMALL_CACHE,
    LINKBENCH,
    GROWTH_GRAPH,
    GROWTH_LIST,
    HEAP,
    IMPORT;

    String label() {
        return name().toLowerCase(Locale.ROOT);
    }

    void run(ScenarioContext bench) throws IOException, SQLException, InterruptedException {
        ObjectNode json = bench.results().extra(label());
        switch (this) {
            case HIT_LATENCY -> LatencyScenario.run(bench, json);
            case TAO_MIX_SMALL_CACHE -> MissScenario.smallCache(bench, json);
            case LINKBENCH -> MissScenario.linkbench(bench, json);
            case GROWTH_GRAPH -> GrowthScenario.graphs(bench, json);
            case GROWTH_LIST -> GrowthScenario.lists(bench, json);
            case HEAP -> HeapScenario.run(bench, json);
            case IMPORT -> ImportScenario.run(bench, json);
        }
    }
}
