package dev.tao.node.job;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tao.node.harness.SqlStory;
import dev.tao.node.role.SchemaManager;
import dev.tao.node.timing.Timings;
import dev.tao.protocol.async.Loop;
import dev.tao.protocol.job.JobState;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Jobs' rows hold these names, and the migration from format 1 writes them. A job in a renamed phase would never run. */
class JobPlansTest extends SqlStory {
    private static final Map<JobState.Kind, String> STORED = Map.of(
            JobState.Kind.ERASE,
            "await_intents delete_own_edges fix_horizon mark_shards delete_pointing_edges drain_referrers"
                    + " find_referrers delete_pointing_at_gathered pass_cascades drain drain_again drain_entries",
            JobState.Kind.CASCADE,
            "apply_on_erase await_intents delete_own_edges delete_pointing_edges drain_referrers find_referrers",
            JobState.Kind.CLEAR,
            "raise_schema await_intents drain discard_rows discard_tombstones compare_halves forget_type",
            JobState.Kind.RECLAIM,
            "fix_horizon pass_horizon drain drain_again fix_cutoff pass_cutoff drain_to_cutoff refuse_duplicates reclaim",
            JobState.Kind.BACKFILL,
            "raise_schema await_intents await_sources fill_index send_edges send_tombstones drain drain_again open_type",
            JobState.Kind.PURGE_TOMBSTONES,
            "await_imports begin_purge drain drain_again fix_cutoff pass_cutoff drain_to_cutoff"
                    + " refuse_duplicates delete_tombstones record_markers end_purge",
            JobState.Kind.ANTI_ENTROPY,
            "find_ended_purge end_purge fix_horizon pass_horizon await_intents drain_to_horizon release_claims"
                    + " take_claims compare_edges compare_tombstones compare_sums compare_expiring_edges"
                    + " compare_expiring_objects compare_entries compare_listed_objects discard_objects"
                    + " discard_edges discard_tombstones drain drain_again",
            JobState.Kind.DROP_MARKERS,
            "delete_markers");

    @Test
    void aJobResumesAtEachStoredPhase() {
        Loop loop = cluster.scheduler.newLoop();
        var plans = new JobPlans(
                tables.databases,
                loop,
                Timings.DEFAULT,
                new SchemaManager(tables.databases, loop),
                (write, done) -> {});
        for (JobState.Kind kind : JobState.Kind.values()) {
            List<String> names = List.of(STORED.get(kind).split(" "));
            for (int i = 0; i < names.size(); i++) {
                assertThat(plans.remaining(JobState.start(kind).atStartOf(names.get(i))))
                        .extracting(JobPhase::name)
                        .isEqualTo(names.subList(i, names.size()));
            }
        }
    }
}
