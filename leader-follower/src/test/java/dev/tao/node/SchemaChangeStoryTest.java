package dev.tao.node;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tao.client.Assoc;
import dev.tao.client.Op;
import dev.tao.client.Page;
import dev.tao.client.Tao;
import dev.tao.client.TaoObject;
import dev.tao.client.internal.ImportOps;
import dev.tao.node.harness.Backup;
import dev.tao.node.harness.JobStory;
import dev.tao.node.harness.VirtualNode;
import dev.tao.node.placement.Databases;
import dev.tao.protocol.read.Answer;
import dev.tao.protocol.read.Read;
import dev.tao.protocol.shard.ObjectKey;
import dev.tao.protocol.wire.AdminCall;
import dev.tao.protocol.wire.CheckPart;
import dev.tao.protocol.wire.ClientCall;
import dev.tao.protocol.wire.InspectCall;
import dev.tao.protocol.write.Condition;
import dev.tao.protocol.write.Outcome;
import dev.tao.protocol.write.Write;
import dev.tao.protocol.write.WriteRequest;
import dev.tao.schema.ErrorCode;
import dev.tao.schema.Fields;
import dev.tao.schema.SchemaFile;
import dev.tao.schema.bytes.Blob;
import dev.tao.sql.jdbc.JdbcDatabases;
import java.util.OptionalLong;
import java.util.Random;
import java.util.Set;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

/** Changes of schema under running nodes, which here hear of one only when they must or are told. */
class SchemaChangeStoryTest extends JobStory {
    private static final String WITH_BIO =
            SCHEMA.replace("karma: int", "karma: int, bio: string").replace("  post:", "  tag:\n  post:");

    @Test
    void nodesAndClientsThatHaveNotHeardOfAChangeStillAnswerInFull() {
        VirtualNode unaware = cluster.addFollower();
        Tao old = unaware.client();
        Tao oldWriter = unaware.client();
        Tao oldUntyped = unaware.client();
        tao.objPut("user", 1, named("Ada"));
        assertThat(old.objGet("user", 1)).isPresent();

        apply(WITH_BIO);
        tao = follower.client();
        tao.objUpdate("user", 1, Fields.of("bio", "counts"));
        tao.objPut("tag", 5, Fields.NONE);

        assertThat(old.objGet("user", 1).orElseThrow().fields()).isEqualTo(Fields.of("name", "Ada", "bio", "counts"));
        assertThat(oldWriter.objUpdate("user", 1, named("Bob")).fields())
                .isEqualTo(Fields.of("name", "Bob", "bio", "counts"));
        assertThat(oldUntyped.objGet(5).map(TaoObject::type)).contains("tag");
        assertThat(cluster.await(cluster.addFollower()
                                .send(new ClientCall.Query(new Read.Get(new ObjectKey(
                                        5, cluster.schema().objectType("tag").number())))))
                        .answer())
                .isInstanceOfSatisfying(
                        Answer.Objects.class,
                        answer -> assertThat(answer.found()).hasSize(1));
    }

    @Test
    void anOldClientMayStillWriteARetiredFieldButNobodySeesItUnderANewFieldOfThatName() {
        Tao old = follower.client();
        apply(SCHEMA.replace(", karma: int", ""));
        leader.refreshSchema();
        old.objPut("user", 1, Fields.of("name", "Ada", "karma", 5L));
        assertThat(follower.client().objGet("user", 1).orElseThrow().fields()).isEqualTo(named("Ada"));

        apply(SCHEMA.replace("karma: int", "karma: {type: string, default: none}"));
        leader.refreshSchema();
        old.objUpdate("user", 1, Fields.of("karma", 6L));
        assertThat(follower.client().objGet("user", 1).orElseThrow().fields())
                .isEqualTo(Fields.of("name", "Ada", "karma", "none"));
    }

    @Test
    void aNewLimitAppliesToListsThatAreAlreadyCached() {
        tao.batch(LongStream.range(0, 60)
                .mapToObj(post -> Op.assocAdd(1, "skimmed", post, post, Fields.NONE))
                .toList());
        assertThat(tao.assocRange(1, "skimmed", 0, 99)).hasSize(10);
        for (int limit : new int[] {50, 3}) {
            apply(SCHEMA.replace("limit: 10", "limit: " + limit));
            Page<Assoc> page = tao.assocRange(1, "skimmed", 0, 99);
            assertThat(id2s(page)).hasSize(limit).startsWith(59L).endsWith(60L - limit);
            assertThat(page.next()).isNotNull();
        }
    }

    @Test
    void aLeaderWithAnOldSchemaIsFencedAndLearnsTheNewOneWithoutTheCatalog() {
        Tao old = follower.client();
        backfill();
        restartLeader();
        leader.loseCatalog();

        old.assocAdd(1, "viewed", 3);

        assertThat(cluster.stored(3, "viewed_by", 1)).isNotNull().isEqualTo(cluster.stored(1, "viewed", 3));
    }

    @Test
    void aNewInverseIsBackfilledUnderWritesDeletesImportsAndCrashesWithNoWrongAnswerOrFalseFinding() {
        var random = new Random(1);
        tao.batch(LongStream.range(0, 300)
                .mapToObj(i -> Op.assocAdd(i / 20, "viewed", i % 20, Fields.NONE))
                .toList());
        tao.assocDelete(1, "viewed", 2);
        importEdge(77, "viewed", 78);
        apply(WITH_INVERSE);
        leader.refreshSchema();
        Tao client = follower.clientWithoutRetries();
        assertFails(ErrorCode.UNAVAILABLE, () -> client.assocCount(2, "viewed_by"));
        assertFails(ErrorCode.UNAVAILABLE, () -> client.assocDelete(3, "viewed_by", 1));
        long version = cluster.stored(1, "viewed", 3).version();
        assertFails(
                ErrorCode.UNAVAILABLE,
                () -> client.call(Op.assocDelete(3, "viewed_by", 1).ifVersion(version)));

        int killed = killLeadersUntilDone(() -> {
            for (int i = 0; i < 4; i++) {
                long user = 2L + random.nextInt(16);
                long post = random.nextInt(22);
                Write write = switch (i % 3) {
                    case 0 -> new Write.Delete(cluster.edge(user, "viewed", post), Condition.NONE);
                    case 1 -> new Write.Import(cluster.edge(user + 20, "viewed", post), 5, Blob.EMPTY);
                    default ->
                        new Write.Put(
                                cluster.edge(user, "viewed", post), OptionalLong.empty(), Blob.EMPTY, Condition.NONE);
                };
                // Straight to the leader, since time would pass while the follower found it.
                cluster.await(leader.send(new ClientCall.Apply(new WriteRequest(null, write))));
            }
            for (int shard = 0; shard < SHARDS; shard++) {
                assertThat(cluster.await(leader.send(new InspectCall.Check(CheckPart.INVERSES, shard)))
                                .examples())
                        .isEmpty();
            }
        });

        assertThat(killed).isGreaterThanOrEqualTo(6);
        assertThat(follower.refreshSchema().filling()).isEmpty();
        assertSettledAndClean();
        assertThat(check().checked()).isGreaterThan(600);
        assertThat(list(78, "viewed_by")).containsExactly(77L);
        assertThat(follower.client().call(ImportOps.importAssoc(2, "viewed_by", 1, 5, Fields.NONE)))
                .as("the tombstone was sent too")
                .isEqualTo(Outcome.SUPERSEDED);
    }

    @Test
    void anErasureDuringABackfillLeavesNeitherEdgeNorInverse() {
        tao.batch(LongStream.range(0, 20)
                .mapToObj(user -> Op.assocAdd(user, "viewed", 42 + user % 2, Fields.NONE))
                .toList());
        apply(WITH_INVERSE);
        leader.refreshSchema();
        finish(tao.erase("post", 42));
        cluster.runUntil(() -> cluster.schema().filling().isEmpty());

        follower.refreshSchema();
        assertThat(list(42, "viewed_by")).isEmpty();
        assertThat(list(43, "viewed_by")).hasSize(10);
        assertThat(list(2, "viewed")).isEmpty();
        assertSettledAndClean();
    }

    @Test
    void aCheckOutlivesTheArrivalOfRowsOfANewType() {
        VirtualNode unaware = cluster.addFollower();
        tao.assocAdd(1, "viewed", 3);
        backfill();
        unaware.loseCatalog();
        assertThat(cluster.await(unaware.send(new InspectCall.Check(CheckPart.INVERSES, 3)))
                        .wrong())
                .isZero();
    }

    @Test
    void ofTwoChangesAtOnceOneIsMadeAndTheOtherIsToldToCompareAgain() {
        var first = follower.send(new AdminCall.AlterSchema(1, SchemaFile.parse(WITH_BIO), Set.of()));
        var second = leader.send(new AdminCall.AlterSchema(1, SchemaFile.parse(WITH_INVERSE), Set.of()));

        assertThat(cluster.await(first).version()).isEqualTo(2);
        assertFails(ErrorCode.CONDITION_FAILED, () -> cluster.await(second));
        assertThat(cluster.schema().declaresSameAs(SchemaFile.parse(WITH_BIO))).isTrue();
    }

    @Test
    void withTheCatalogDownWhatANodeKnowsGoesOnAndWhatItDoesNotIsUnavailable() {
        apply(WITH_BIO);
        Tao informed = follower.clientWithoutRetries();
        leader.loseCatalog();
        follower.loseCatalog();

        assertThat(informed.objPut("user", 1, named("Ada")).id()).isOne();
        assertFails(ErrorCode.UNAVAILABLE, () -> informed.objPut("tag", 1, Fields.NONE));
        assertFails(ErrorCode.UNAVAILABLE, () -> apply(WITH_BIO.replace("limit: 10", "limit: 9")));

        leader.regainDatabases();
        assertThat(informed.objPut("tag", 1, Fields.NONE).id()).isOne();
        assertThat(cluster.schema().version()).isEqualTo(2);
    }

    @Test
    void aRunningNodePutsBackTheSchemaThatARestoredCatalogLostAndItsBackfillStartsAgain() {
        tao.assocAdd(1, "viewed", 2);
        Backup backup = backUp();
        var stall = holdDeliveryTo(2);
        apply(WITH_INVERSE);
        leader.refreshSchema();
        cluster.runUntil(() -> !noJobIsQueued());

        leader.freeze();
        backup.restore(0);
        assertThat(cluster.schema().version()).isOne();
        follower.refreshSchema();
        assertThat(cluster.schema().version()).isEqualTo(2);
        leader.thaw();
        cluster.runFor(A_WHILE);
        stall.release();

        cluster.runUntil(() -> cluster.schema().filling().isEmpty());
        assertThat(cluster.stored(2, "viewed_by", 1)).isEqualTo(cluster.stored(1, "viewed", 2));
    }

    @Test
    void aCatalogRestoredWhileAllWasStoppedGetsItsSchemaBackFromTheOtherDatabases() {
        Backup backup = backUp();
        apply(WITH_BIO.replace(", karma: int", ""));
        apply(WITH_BIO);
        follower.client().objPut("user", 1, Fields.of("bio", "counts", "karma", 3L));
        leader.crash();
        follower.crash();
        backup.restore(0);

        try (Databases reopened = Databases.of(JdbcDatabases.open(tables.urls()))) {
            cluster.use(reopened);
            cluster.addLeader().refreshSchema();
            assertThat(cluster.schema().version()).isEqualTo(3);
            assertThat(cluster.addFollower()
                            .client()
                            .objUpdate("user", 1, named("Ada"))
                            .fields())
                    .isEqualTo(Fields.of("name", "Ada", "bio", "counts", "karma", 3L));
        }
    }

    private void backfill() {
        apply(WITH_INVERSE);
        leader.refreshSchema();
        cluster.runUntil(() -> cluster.schema().filling().isEmpty() && noJobIsQueued());
    }

    @Test
    void aCheckLeavesTheCountsOfATypeThatItsNodeDoesNotKnowForTheNextCheck() {
        tao.assocAdd(4, "viewed", 2);
        tables.execute(0, "UPDATE tao_counts SET total = 2");
        tables.execute(0, "INSERT INTO tao_counts VALUES (0, 4, 99, 3)");

        assertThat(check().examples()).containsExactly("the count of (4, viewed) is 2, but it has 1 edges");
    }
}
