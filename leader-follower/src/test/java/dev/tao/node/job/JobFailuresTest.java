package dev.tao.node.job;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tao.protocol.job.JobState;
import dev.tao.protocol.shard.ObjectKey;
import org.junit.jupiter.api.Test;

class JobFailuresTest {
    @Test
    void onlyAnErasuresReasonLosesItsIdsAndShards() {
        String reason = "a transaction holds (4242, follows, 7) on shard 226 of db2";
        assertThat(JobFailures.shown(JobState.erasing(new ObjectKey(4242, 1), null), reason))
                .isEqualTo("a transaction holds (#, follows, #) on shard # of db2");
        assertThat(JobFailures.shown(JobState.backfilling(1), reason)).isEqualTo(reason);
    }
}
