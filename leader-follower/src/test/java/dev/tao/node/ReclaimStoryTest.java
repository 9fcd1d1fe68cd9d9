package dev.tao.node;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tao.client.Op;
import dev.tao.node.harness.IndexStory;
import dev.tao.protocol.job.JobState;
import dev.tao.protocol.shard.EdgeKey;
import dev.tao.protocol.shard.Position;
import dev.tao.protocol.shard.Row;
import dev.tao.protocol.write.Condition;
import dev.tao.protocol.write.Outcome;
import dev.tao.protocol.write.Write;
import dev.tao.schema.ErrorCode;
import dev.tao.schema.Fields;
import dev.tao.schema.Schema;
import dev.tao.schema.SystemTypes;
import dev.tao.schema.testing.Slow;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.OptionalLong;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Deleting the tombstones of list entries and of expired edges. The lists at id 0 are in one database, and odd ids in the other. */
class ReclaimStoryTest extends IndexStory {
    @Slow
    @Tag("simulation")
    @Test
    void movedEntriesAndExpiredEdgesLeaveNothingWithNoOperatorAndThenNothingIsWritten() {
        tao.batch(LongStream.range(0, 1000)
                .mapToObj(id -> Op.objPut("story", id, Fields.of("hotness", id)))
                .toList());
        tao.batch(LongStream.range(0, 1000)
                .mapToObj(id -> Op.objUpdate("story", id, Fields.of("removed", true)))
                .toList());
        tao.assocAdd(1, "mutes", 2, Fields.of("until", Instant.EPOCH));
        cluster.runFor(A_WHILE);
        assertThat(rowsIn("tao_tombstones")).isEqualTo(1002);

        cluster.runFor(Duration.ofMinutes(1));

        assertThat(rowsIn("tao_tombstones")).isZero();
        assertThat(rowsIn("tao_assocs WHERE type > " + Schema.TYPES_MAX)
                        + rowsIn("tao_counts WHERE type > " + Schema.TYPES_MAX))
                .isZero();
        List<Position> heads = cluster.heads();
        cluster.runFor(Duration.ofMinutes(1));
        assertThat(cluster.heads()).isEqualTo(heads);
    }

    @Test
    void neitherAnEntryThatWasStillInTheOutboxNorALateCopyOfItComesBack() {
        var entry = holdDeliveryTo(0);
        var unused = tao.submit(Op.objPut("story", 1, Fields.of("hotness", 1)));
        entry.fail(ErrorCode.UNAVAILABLE);
        tao.objUpdate("story", 1, Fields.of("removed", true));
        assertThat(cluster.stored(0, "hottest", 1).deleted()).isTrue();

        queueJob();
        cluster.runUntil(this::noJobIsQueued);
        writesSeen(Write.Deliver.class).forEach(this::sendToLeader);

        assertThat(cluster.stored(0, "hottest", 1)).isNull();
        assertThat(list(0, "top")).containsExactly(1L);
    }

    @Test
    void anExpiredHalfThatARetrySendsToTheOtherEndIsReclaimedThereToo() {
        var add = Op.assocAdd(1, "mutes", 2, Fields.of("until", Instant.EPOCH)).requestId("mute");
        var inverse = holdDeliveryTo(2);
        var first = tao.submit(add);
        inverse.fail(ErrorCode.UNAVAILABLE);
        cluster.await(first);
        cluster.runUntil(() -> cluster.stored(1, "mutes", 2).deleted());
        tao.call(add);
        assertThat(cluster.stored(2, "muted_by", 1)).isEqualTo(cluster.stored(1, "mutes", 2));

        queueJob();
        cluster.runUntil(this::noJobIsQueued);

        assertThat(rowsIn("tao_tombstones")).isZero();
    }

    @Test
    void whatIsWrittenAfterTheHorizonStaysAndImportsGoOn() {
        List.of(1L, 3L, 5L).forEach(this::listAndRemove);
        queueJob();
        var horizon = runUntilCommitted(write -> write instanceof Write.Gate);
        var later = Stream.of(
                        Op.objUpdate("story", 3, Fields.of("removed", false)),
                        Op.objUpdate("story", 5, Fields.of("removed", false)))
                .map(tao::submit)
                .toList();
        var nextRound = leader.queries.holdNext(read -> read.key().typeIndex() == SystemTypes.JOBS);
        horizon.release();
        later.forEach(cluster::await);
        tao.objUpdate("story", 5, Fields.of("removed", true));
        assertThat(importEdge(1, "tagged", 9)).isEqualTo(Outcome.CREATED);
        cluster.runFor(Duration.ofMillis(200));
        nextRound.release();

        cluster.runUntil(this::noJobIsQueued);

        assertThat(cluster.stored(0, "hottest", 1)).isNull();
        assertThat(list(0, "hottest")).containsExactly(3L);
        assertThat(cluster.stored(0, "hottest", 5)).matches(Row::deleted);
    }

    @Slow
    @Tag("simulation")
    @Test
    void itEndsThoughTheLeaderIsKilledAtEveryStep() {
        listAndRemove(1);
        queueJob();

        assertThat(killLeadersUntilDone(() -> {})).isGreaterThanOrEqualTo(5);

        assertThat(rowsIn("tao_tombstones") + rowsOfType("tao_assocs", SystemTypes.RECLAIMABLE))
                .isZero();
    }

    private void listAndRemove(long story) {
        tao.objPut("story", story, Fields.of("hotness", 1));
        tao.objUpdate("story", story, Fields.of("removed", true));
    }

    /** Spares a story the minute until the cluster would. */
    private void queueJob() {
        Write.Put job = JobState.start(JobState.Kind.RECLAIM)
                .put(
                        cluster.schema(),
                        new EdgeKey(0, SystemTypes.JOBS, Short.MAX_VALUE),
                        OptionalLong.empty(),
                        new Condition(null, false));
        sendToLeader(Write.JobSteps.of(job));
    }
}
