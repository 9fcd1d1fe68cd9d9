package dev.tao.node;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tao.client.Job;
import dev.tao.client.WriteOp;
import dev.tao.client.internal.ImportOps;
import dev.tao.client.internal.admin.Admin;
import dev.tao.node.harness.JobStory;
import dev.tao.protocol.shard.Gates;
import dev.tao.protocol.shard.Position;
import dev.tao.protocol.shard.Row;
import dev.tao.protocol.wire.ClientCall;
import dev.tao.protocol.write.Condition;
import dev.tao.protocol.write.Outcome;
import dev.tao.protocol.write.RequestId;
import dev.tao.protocol.write.Write;
import dev.tao.protocol.write.WriteRequest;
import dev.tao.schema.ErrorCode;
import dev.tao.schema.Fields;
import dev.tao.schema.LoadTestTypes;
import dev.tao.schema.bytes.Blob;
import dev.tao.schema.bytes.ByteWriter;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.OptionalLong;
import java.util.concurrent.TimeUnit;
import java.util.function.LongFunction;
import org.junit.jupiter.api.Test;

class PurgeTest extends JobStory {
    @Test
    void itSurvivesCrashesRefusesImportsMeanwhileAndThenLetsThemIn() {
        tao.assocAdd(1, "likes", 2);
        tao.assocDelete(1, "likes", 2);
        tao.assocAdd(1, "likes", 4);
        tao.assocAdd(1, "viewed", 42);
        finish(tao.erase("post", 42));
        Job job = tao.call(Admin.purgeTombstones());
        List<String> meanwhile = new ArrayList<>();

        int killed = killLeadersUntilDone(() -> {
            var imported = leader.send(new ClientCall.Apply(
                    new WriteRequest(null, new Write.Import(cluster.edge(1, "likes", 2), 5, Blob.EMPTY))));
            meanwhile.add(cluster.await(imported.handle(
                    (result, refusal) -> refusal == null ? result.outcome().name() : refusal.getMessage())));
        });

        assertThat(isDone(job)).isTrue();
        assertThat(killed).isGreaterThanOrEqualTo(9);
        // The last leader to die had already opened the gates.
        assertThat(meanwhile.subList(0, killed - 1))
                .allMatch(reply -> reply.startsWith("imports are refused while tombstones are being purged"));
        assertThat(meanwhile).endsWith("CREATED");
        assertThat(rowsIn("tao_tombstones WHERE type < " + LoadTestTypes.FIRST_NUMBER))
                .isZero();
        assertThat(rowsIn("tao_counts WHERE total = 0")).isZero();
        assertThat(importEdge(1, "viewed", 42)).isEqualTo(Outcome.CREATED);
        assertThat(list(1, "likes")).containsExactlyInAnyOrder(2L, 4L);
        assertSettledAndClean();
    }

    @Test
    void itWaitsForARunningImportWithoutWritingAndWithoutHoldingUpErasures() {
        tao.assocDelete(1, "likes", 2);
        // An import counts as running by the database's clock, which a story cannot hurry.
        leader.skewClock(now -> now + TimeUnit.MINUTES.toMicros(2));
        importEdge(3, "viewed", 4);
        leader.skewClock(now -> now);
        Job job = tao.call(Admin.purgeTombstones());
        Position head = cluster.head(0);
        cluster.runFor(A_WHILE);
        assertThat(cluster.head(0)).isEqualTo(head);

        Job erasure = tao.erase("user", 4);
        cluster.runFor(A_WHILE);
        assertThat(isDone(erasure)).isTrue();
        assertThat(importEdge(1, "likes", 2)).isEqualTo(Outcome.SUPERSEDED);

        // As a clock that was a year ahead would have left it.
        long yearAhead = System.currentTimeMillis() * 1000 + TimeUnit.DAYS.toMicros(365);
        tables.execute(
                1,
                "UPDATE tao_shards SET gates = x'"
                        + HexFormat.of()
                                .formatHex(ByteWriter.encode(Gates.importing(yearAhead)::write)
                                        .array()) + "'");
        finish(job);
        assertThat(cluster.stored(1, "likes", 2)).isNull();
    }

    @Test
    void anImportThatPausedThroughAPurgeRevivesNothing() {
        long begunAt = cluster.heads().stream().mapToLong(Position::stamp).max().orElseThrow();
        tao.assocDelete(1, "likes", 2);
        finish(tao.call(Admin.purgeTombstones()));

        LongFunction<WriteOp<Outcome>> row =
                stamp -> ImportOps.importAssoc(1, "likes", 2, 5, Fields.NONE, OptionalLong.of(stamp));
        assertFails(ErrorCode.CONDITION_FAILED, () -> tao.call(row.apply(begunAt)));
        assertThat(list(1, "likes")).isEmpty();

        long now = cluster.heads().stream().mapToLong(Position::stamp).max().orElseThrow();
        assertThat(tao.call(row.apply(now))).isEqualTo(Outcome.CREATED);
    }

    @Test
    void itWaitsForTheOutboxesAndSparesTombstonesMadeAfterItBegan() {
        for (long post : List.of(2L, 4L)) {
            var delivery = holdDeliveryTo(post);
            var unused = tao.assocAddAsync(3, "likes", post);
            delivery.fail(ErrorCode.UNAVAILABLE);
        }
        tao.assocDelete(2, "liked_by", 3);
        Job job = tao.call(Admin.purgeTombstones());
        var raising = runUntilCommitted(write -> write instanceof Write.Gate gate && gate.shard() == 0);
        assertThat(cluster.pendingMessages()).isPositive();
        tao.assocDelete(1, "viewed", 9);
        raising.release();

        assertThat(finish(job).rows()).isEqualTo(2);
        assertThat(cluster.stored(2, "liked_by", 3))
                .as("the add that was still in the outbox")
                .isNull();
        assertThat(list(4, "liked_by")).containsExactly(3L);
        assertThat(cluster.stored(1, "viewed", 9)).matches(Row::deleted);
        assertSettledAndClean();
    }

    @Test
    void noLateCopyOfAnInverseRevivesAnythingWheneverARetrySentIt() {
        var add = new ClientCall.Apply(new WriteRequest(
                RequestId.ofKey("like"),
                new Write.Put(cluster.edge(1, "likes", 2), OptionalLong.empty(), Blob.EMPTY, Condition.NONE)));
        cluster.await(leader.send(add));
        tao.assocDelete(1, "likes", 2);
        Job job = tao.call(Admin.purgeTombstones());
        // Once the purge has fixed its horizon, and before any shard knows of it.
        var horizon = runUntilCommitted(JobStory::savesJob);
        var unused = leader.send(add);
        cluster.runFor(Duration.ZERO);
        horizon.release();
        finish(job);

        cluster.await(leader.send(add));
        List<WriteRequest> copies = writesSeen(Write.Deliver.class);
        assertThat(copies).hasSize(3);
        copies.forEach(this::sendToLeader);

        assertThat(cluster.stored(2, "liked_by", 1)).isNull();
        assertThat(tao.assocAdd(1, "likes", 2).version())
                .isEqualTo(cluster.stored(2, "liked_by", 1).version());
    }

    @Test
    void aBackfillDuringItLeavesNoTombstoneAtOneEndOnly() {
        tao.assocDelete(1, "viewed", 2);
        Job job = tao.call(Admin.purgeTombstones());
        var raising = runUntilCommitted(write -> write instanceof Write.Gate gate && gate.shard() == 1);
        apply(WITH_INVERSE);
        leader.refreshSchema();
        // What the backfill does with a tombstone that the purge has yet to reach.
        var resent = leader.send(
                new ClientCall.Apply(new WriteRequest(null, new Write.Resend(cluster.edge(1, "viewed", 2)))));
        raising.release();
        cluster.await(resent);
        assertThat(writesSeen(Write.Deliver.class)).isEmpty();
        finish(job);
        assertThat(cluster.stored(1, "viewed", 2)).isNull();
        assertThat(cluster.stored(2, "viewed_by", 1)).isNull();
    }
}
