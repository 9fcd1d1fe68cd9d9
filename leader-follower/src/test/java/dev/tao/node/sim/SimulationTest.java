package dev.tao.node.sim;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertAll;

import dev.tao.protocol.wire.Stat;
import dev.tao.schema.testing.Slow;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

class SimulationTest {
    private static final long FIRST_SEED = Long.getLong("tao.sim.first", 1);
    private static final int SEEDS = Integer.getInteger("tao.sim.seeds", 110);
    private static final int FAILURES_MAX = 5;

    /** Fewer seeds than this may miss a path. */
    private static final int SEEDS_TO_REACH_EVERY_PATH = 100;

    /** About half of a seed's average. Less means that the faults stop too much of the traffic. */
    private static final long READS_EXACT_PER_SEED = 450;

    private static final long WRITES_PER_SEED = 100;

    /** About one seed in 50,000 needs a second round of faults. More would mean that faults stop writes for longer. */
    private static final int SEEDS_PER_SECOND_ROUND = 5000;

    /** It needs two rare faults together, which about one seed in 40 has. */
    private static final String RAREST_PATH = "restores_beside_moves";

    private static final List<String> RARE_PATHS = List.of(
            Stat.TAKEOVERS.key(),
            Stat.FENCED.key(),
            Stat.LATE_FILLS.key(),
            Stat.GAP_REPLAYS.key(),
            Stat.PENDING_INVERSES.key(),
            Stat.REPAIRED_INVERSES.key(),
            Stat.DROPPED_SHARDS.key(),
            "late_commits",
            "refused_commits",
            "clock_jumps",
            "strays",
            "restores",
            "reads_stale",
            "reads_of_long_lists",
            "writes_large",
            "writes_derived",
            "writes_unknown",
            "queries_checked",
            "changes_checked",
            "cursors_expired",
            "erasures",
            "writes_across_shards",
            "transfers",
            "transfers_refused",
            "names_taken",
            "names_swapped",
            "names_refused",
            "names_looked_up",
            "entries_checked",
            "lists_checked",
            "refreshes",
            "expiries",
            "cascades",
            "indexes_filled",
            "indexes_removed",
            "tombstones_purged",
            "outages",
            Stat.MOVES.key(),
            Stat.FORWARDED_READS.key(),
            RAREST_PATH,
            "losses_repaired_automatically");

    @Test
    @Slow
    @Tag("simulation")
    @Timeout(value = 1, unit = TimeUnit.DAYS)
    void everySeedStaysRightAndConverges() {
        Map<String, Long> totals = new TreeMap<>();
        Map<String, Integer> seedsThatReached = new TreeMap<>();
        List<AssertionError> failures = new ArrayList<>();
        long digest = 0;
        for (long seed = FIRST_SEED; seed < FIRST_SEED + SEEDS && failures.size() < FAILURES_MAX; seed++) {
            try {
                Simulation.Result result = Simulation.run(seed);
                digest = 31 * digest + result.digest();
                result.counts().forEach((name, count) -> {
                    totals.merge(name, count, Long::sum);
                    seedsThatReached.merge(name, count > 0 ? 1 : 0, Integer::sum);
                });
            } catch (AssertionError failure) {
                failures.add(failure);
            }
        }
        assertAll(failures.stream().map(failure -> () -> {
            throw failure;
        }));

        System.out.printf("%d seeds from %d are clean; digest %016x%n", SEEDS, FIRST_SEED, digest);
        Stream.concat(
                        Stream.of(
                                "reads_checked",
                                "reads_exact",
                                "writes_acknowledged",
                                "faults",
                                "keys_called_off",
                                "shards_recovered",
                                "losses_repaired_on_request"),
                        RARE_PATHS.stream())
                .forEach(name -> System.out.printf(
                        "  %-30s %,12d in %,d seeds%n",
                        name, totals.getOrDefault(name, 0L), seedsThatReached.getOrDefault(name, 0)));
        if (SEEDS >= SEEDS_TO_REACH_EVERY_PATH) {
            assertThat(totals.get("reads_exact")).isGreaterThan(READS_EXACT_PER_SEED * SEEDS);
            assertThat(totals.get("writes_acknowledged")).isGreaterThan(WRITES_PER_SEED * SEEDS);
            assertThat(totals.getOrDefault("second_rounds", 0L))
                    .as("seeds that needed a second round of faults")
                    .isLessThanOrEqualTo(1 + SEEDS / SEEDS_PER_SECOND_ROUND);
            assertThat(RARE_PATHS)
                    .allSatisfy(path -> assertThat(seedsThatReached.getOrDefault(path, 0))
                            .as(path)
                            .isGreaterThan(SEEDS / (path.equals(RAREST_PATH) ? 200 : 60)));
        }
    }

    @Test
    void theFirstSeedsStayRightAndReplayExactly() {
        List<Simulation.Result> first =
                LongStream.rangeClosed(1, 7).mapToObj(Simulation::run).toList();
        assertThat(first)
                .startsWith(
                        LongStream.rangeClosed(1, 3).mapToObj(Simulation::run).toArray(Simulation.Result[]::new));
        assertThat(first).extracting(Simulation.Result::digest).doesNotHaveDuplicates();
    }
}
