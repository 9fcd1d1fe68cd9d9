package dev.tao.node;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tao.client.Job;
import dev.tao.client.Op;
import dev.tao.node.harness.JobStory;
import dev.tao.protocol.job.JobState;
import dev.tao.protocol.shard.EdgeKey;
import dev.tao.protocol.wire.InspectCall;
import dev.tao.protocol.wire.NodeProblem;
import dev.tao.protocol.write.Condition;
import dev.tao.protocol.write.Write;
import dev.tao.schema.ErrorCode;
import dev.tao.schema.FieldCodec;
import dev.tao.schema.Fields;
import dev.tao.schema.Schema;
import dev.tao.schema.SystemTypes;
import dev.tao.schema.bytes.Blob;
import dev.tao.schema.bytes.ByteWriter;
import dev.tao.schema.bytes.TaggedWriter;
import dev.tao.schema.testing.LaterRelease;
import dev.tao.schema.write.Inverse;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.OptionalLong;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;

/** Nodes whose databases hold what a later release has written. */
class LaterReleaseStoryTest extends JobStory {
    @Test
    void aTypeWithAnUnknownRequiredAttributeIsReadButNotWritten() {
        tao.objPut("user", 0, named("Ada"));
        Schema later = LaterRelease.withTypeAttribute(
                cluster.schema(), cluster.schema().objectType("user").number(), true);
        tables.execute(
                0,
                "UPDATE tao_catalog SET version = 2, declared = x'"
                        + HexFormat.of()
                                .formatHex(ByteWriter.encode(later::write).array()) + "'");
        // The leader learns of the schema from the shard's gate, after it has validated the write.
        tables.execute(0, "UPDATE tao_shards SET gates = x'040200'");

        assertFails(ErrorCode.UNAVAILABLE, "user uses features of a newer tao", tao, rename(0, "Bob"));

        assertThat(nameAt(follower, 0)).isEqualTo("Ada");
        assertThat(name(tao.objPut("post", 0, named("Notes")))).isEqualTo("Notes");
    }

    @Test
    void anUnknownGateIsKeptAndARequiredOneStopsOnlyItsShardsWrites() {
        // Tag 50 with the value 7.
        tables.execute(0, "UPDATE tao_shards SET gates = x'c8010700' WHERE shard = 0");
        tables.execute(0, "UPDATE tao_shards SET gates = x'ca010700' WHERE shard = 2");

        assertFails(ErrorCode.UNAVAILABLE, "shard 2 uses features of a newer tao", tao, rename(2, "Bob"));
        tao.objPut("user", 0, named("Ada"));

        assertThat(nameAt(follower, 2)).isNull();
        assertThat(rowsIn("tao_shards WHERE gates = x'0401c8010700'")).isEqualTo(1);
    }

    @Test
    void jobsOfAnUnknownKindOrPhaseAreLeftAloneAndReportedWhileOthersRun() {
        List<Consumer<TaggedWriter>> unknown = List.of(
                job -> job.varint(1, 50),
                job -> job.varint(1, JobState.Kind.PURGE_TOMBSTONES.number()).string(2, "a_new_phase"),
                job -> job.varint(1, JobState.Kind.PURGE_TOMBSTONES.number())
                        .required()
                        .varint(50, 1));
        List<Write.Step> puts = new ArrayList<>();
        for (Consumer<TaggedWriter> job : unknown) {
            var tags = new TaggedWriter(new ByteWriter());
            job.accept(tags);
            Blob fields = FieldCodec.encode(
                    cluster.schema().type(SystemTypes.JOBS),
                    Fields.of(SystemTypes.DATA, tags.end().toArray()));
            puts.add(new Write.Put(
                    new EdgeKey(0, SystemTypes.JOBS, 1000 + puts.size()), OptionalLong.of(1), fields, Condition.NONE));
        }
        long version = sendToLeader(new Write.JobSteps(puts)).stamp();

        Job erasure = tao.call(Op.erase("user", 0));
        cluster.runUntil(() -> rowsIn("tao_assocs WHERE type = " + SystemTypes.FINISHED_JOBS) > 0);

        assertThat(isDone(erasure)).isTrue();
        assertThat(tao.job("0-3e8").orElseThrow().done()).isFalse();
        assertThat(rowsIn("tao_assocs WHERE type = " + SystemTypes.JOBS + " AND version = " + version))
                .isEqualTo(3);
        assertThat(problemsOfLeader())
                .extracting(NodeProblem::message)
                .containsExactly("a job on shard 0 waits for a newer tao than its leader; upgrade tao");

        sendToLeader(new Write.JobSteps(puts.stream()
                .<Write.Step>map(put -> new Write.Delete(((Write.Put) put).key(), Condition.NONE))
                .toList()));
        cluster.runFor(A_WHILE);
        assertThat(problemsOfLeader()).isEmpty();
    }

    @Test
    void anOutboxMessageOfAnUnknownKindIsKeptAndHoldsUpNoOtherEntry() {
        // One message, of kind 50.
        tables.execute(1, "INSERT INTO tao_outbox VALUES (1, 1, 0, 1, 1, 5, x'0103043200')");
        var delivery = holdDeliveryTo(2);
        var add = tao.submit(Op.assocAdd(1, "likes", 2, Fields.NONE));
        delivery.fail(ErrorCode.UNAVAILABLE);
        assertThat(cluster.await(add).inverse()).isEqualTo(Inverse.PENDING);

        cluster.runFor(A_WHILE);

        assertThat(cluster.stored(2, "liked_by", 1)).isNotNull();
        assertThat(rowsIn("tao_outbox")).isEqualTo(1);
        assertThat(rowsIn("tao_outbox WHERE data = x'0103043200'")).isEqualTo(1);
    }

    private List<NodeProblem> problemsOfLeader() {
        return cluster.await(leader.send(new InspectCall.GetHealth())).problems();
    }
}
