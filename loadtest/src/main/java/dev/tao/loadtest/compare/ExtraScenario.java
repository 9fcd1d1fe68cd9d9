package dev.tao.loadtest.compare;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.sql.SQLException;
import java.util.Locale;

/** The measurements beyond the eleven ratios. Each takes minutes, so it runs only when named. */
enum ExtraScenario {
    HIT_LATENCY,
    GATEWAY_FOLLOWERS,
    COLD_START,
    TWO_CORES,
    GROWTH_GRAPH,
    GROWTH_LIST,
    HEAP,
    IMPORT,
    UNIQUE_LOOKUP,
    TRANSACTIONS,
    RANKED_LIKES,
    EXPIRY,
    BACKFILL,
    MIRROR,
    MIRROR_HEAP;

    String label() {
        return name().toLowerCase(Locale.ROOT);
    }

    void run(ScenarioContext context) throws IOException, SQLException, InterruptedException {
        ObjectNode json = context.results().extra(label());
        switch (this) {
            case HIT_LATENCY -> LatencyScenario.run(context, json);
            case GATEWAY_FOLLOWERS -> FollowersScenario.run(context, json);
            case COLD_START -> ColdStartScenario.run(context, json);
            case TWO_CORES -> CoresScenario.run(context, json);
            case GROWTH_GRAPH -> GrowthScenario.graphs(context, json);
            case GROWTH_LIST -> GrowthScenario.lists(context, json);
            case HEAP -> HeapScenario.run(context, json);
            case IMPORT -> ImportScenario.run(context, json);
            case UNIQUE_LOOKUP -> LookupScenario.run(context, json);
            case TRANSACTIONS -> TransactionScenario.run(context, json);
            case RANKED_LIKES -> RankingScenario.run(context, json);
            case EXPIRY -> ExpiryScenario.run(context, json);
            case BACKFILL -> BackfillScenario.run(context, json);
            case MIRROR -> MirrorScenario.run(context, json);
            case MIRROR_HEAP -> MirrorHeapScenario.run(context, json);
        }
    }
}
