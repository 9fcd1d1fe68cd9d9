package dev.tao.node;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.tao.client.Assoc;
import dev.tao.client.Op;
import dev.tao.client.Tao;
import dev.tao.client.TaoObject;
import dev.tao.client.Totals;
import dev.tao.client.WriteOp;
import dev.tao.node.harness.JobStory;
import dev.tao.protocol.index.Claims;
import dev.tao.protocol.shard.EdgeKey;
import dev.tao.protocol.wire.AdminCall;
import dev.tao.protocol.write.Condition;
import dev.tao.protocol.write.IndexRepair;
import dev.tao.protocol.write.Write;
import dev.tao.schema.ErrorCode;
import dev.tao.schema.ExpiryIndex;
import dev.tao.schema.Fields;
import dev.tao.schema.Schema;
import dev.tao.schema.SchemaFile;
import dev.tao.schema.SystemTypes;
import dev.tao.schema.UniqueIndex;
import dev.tao.schema.bytes.Blob;
import dev.tao.schema.testing.Slow;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Adding indexes to a cluster that has rows, and removing them. Even ids are in one database, and odd ids in the other. */
class BackfillStoryTest extends JobStory {
    private static final Instant FAR_OFF = Instant.parse("2100-01-01T00:00:00Z");
    private static final String PLAIN =
            SCHEMA.replace("post: {fields: {name: string", "post: {fields: {name: string, until: time")
                    + "  rated: {from: user, to: post, fields: {stars: int}}\n";
    private static final String UNIQUE =
            PLAIN.replace("user: {fields: {name: string", "user: {fields: {name: {type: string, unique: ignore_case}");
    private static final String SUMMED = PLAIN.replace("{stars: int}", "{stars: int}, sum: [stars]");
    private static final String RANKED = PLAIN + "lists:\n  by_karma: {of: user, by: karma}\n";
    private static final String EVERYTHING = UNIQUE.replace("post: {fields", "post: {expires: until, fields")
                    .replace("{stars: int}", "{stars: int}, inverse: rated_by, sum: [stars]")
            + "lists:\n  best: {of: post, by: rated_by.stars}\n";

    @BeforeEach
    void addFields() {
        change(PLAIN);
    }

    @Test
    void anInverseItsSumAndTheListByThatAreFilledInOrderBesideAKeyAndAnExpiry() {
        addRows();
        change(EVERYTHING);
        assertFails(ErrorCode.UNAVAILABLE, () -> follower.clientWithoutRetries().assocCount(0, "best"));

        awaitSchema();

        assertEverythingIsFilled();
        List<Class<?>> kinds = writesSeen(Write.class).stream()
                .<Class<?>>map(request -> request.change().getClass())
                .toList();
        assertThat(kinds.lastIndexOf(IndexRepair.Sum.class))
                .isBetween(kinds.lastIndexOf(Write.Resend.class), kinds.indexOf(IndexRepair.Entries.class));
    }

    @Test
    void aFollowerThatHasNotHeardThatAKeyWasReplacedFindsTheNewestValue() {
        change(UNIQUE);
        awaitSchema();
        change(UNIQUE.replace("ignore_case", "true"));
        Tao unaware = follower.client();
        int replaced = unaware.schema().uniqueKey("user", "name").number();
        follower.loseCatalog();
        cluster.runUntil(() -> cluster.schema().isRemoved(replaced));

        cluster.addFollower().client().objPut("user", 1, named("ada"));

        assertFails(ErrorCode.UNAVAILABLE, () -> unaware.objFind("user", "name", "ada"));
        follower.regainDatabases();
        assertThat(unaware.objFind("user", "name", "ada")).isPresent();
    }

    @Test
    void aClientThatHasNotHeardOfAKeyIsToldOfItsClash() {
        Tao unaware = follower.client();
        unaware.objPut("user", 1, named("ada"));
        change(UNIQUE);
        awaitSchema();
        assertThat(unaware.schema().indexes().all()).isEmpty();

        assertFails(ErrorCode.NOT_UNIQUE, "name", unaware, Op.objPut("user", 2, named("Ada")));
    }

    @Slow
    @Tag("simulation")
    @Test
    void everyKindIsFilledAndClearedThoughTheLeaderIsKilledAtEveryStep() {
        addRows();
        change(EVERYTHING);
        assertThat(killLeadersUntilSchemaSettles()).isGreaterThan(10);
        assertEverythingIsFilled();

        delete(SCHEMA, "rated");

        assertThat(killLeadersUntilSchemaSettles()).isGreaterThan(2);
        assertOnlyDeclaredRowsRemain();
    }

    @Test
    void aRowThatAnOlderIntentWillWriteIsNotMissed() {
        commitLeavingIntents(rename(2, "Bob"), rename(1, "Ada"));

        change(UNIQUE);
        awaitSchema();

        assertThat(tao.objFind("user", "name", "ada").map(TaoObject::id)).contains(1L);
    }

    @Test
    void aLeaderThatHasNotHeardOfTheIndexWritesNoRowWithoutIt() {
        Tao old = follower.client();
        change(RANKED);
        awaitSchema();
        restartLeader();
        leader.loseCatalog();

        old.objPut("user", 1, Fields.of("karma", 3));

        assertThat(rowsIn("tao_outbox")
                        + rowsIn("tao_assocs WHERE type = "
                                + cluster.schema().assocType("by_karma").number()))
                .isOne();
    }

    @Test
    void duplicatesCallAKeyOffAndAreNamedWithoutTheirValues() {
        tao.batch(List.of(rename(1, "Ada"), rename(2, "ADA"), rename(3, "Bob"), rename(7, "Bob"), rename(4, "Eve")));

        change(UNIQUE);
        awaitSchema();

        assertThat(cluster.schema().calledOff().values())
                .containsExactly(
                        "the unique key user.name was not added, because these objects have the same value: user 1 and user 2; user 3 and user 7");
        assertThat(cluster.schema().declaresSameAs(SchemaFile.parse(PLAIN))).isTrue();
        assertOnlyDeclaredRowsRemain();
        assertThat(name(tao.objPut("user", 5, named("Eve")))).isEqualTo("Eve");
    }

    @Test
    void oneValueThatEveryObjectHasEndsTheScanAtOnce() {
        tao.batch(LongStream.range(0, 300).mapToObj(id -> rename(id, "none")).toList());

        change(UNIQUE);
        awaitSchema();

        assertThat(cluster.schema().calledOff().values())
                .singleElement()
                .asString()
                .endsWith("user 0 and user 40; and perhaps more");
        assertThat(writesSeen(IndexRepair.Claim.class)).hasSizeLessThan(30);
    }

    @Test
    void aClashThatIsGoneByTheEndOfTheScanCallsNothingOff() {
        tao.batch(List.of(rename(4, "Ada"), rename(8, "Ada")));
        tao.batch(LongStream.range(3, 203)
                .mapToObj(n -> Op.objPut("user", 4 * n, Fields.NONE))
                .toList());
        change(UNIQUE);
        // The first page is claimed, and its clash is stored.
        var saved = runUntilCommitted(
                write -> savesJob(write) && !writesSeen(IndexRepair.Claim.class).isEmpty());
        var renamed = tao.submit(rename(4, "Grace"));
        var secondPage = leader.queries.holdNext(read -> read.key().typeIndex() == SystemTypes.JOBS);
        saved.release();
        cluster.await(renamed);
        cluster.runFor(Duration.ofMillis(10));
        secondPage.release();

        awaitSchema();

        assertThat(cluster.schema().calledOff()).isEmpty();
        assertThat(tao.objFind("user", "name", "ada").map(TaoObject::id)).contains(8L);
    }

    @Test
    void aClaimWhoseObjectDoesNotHaveTheValueIsNoDuplicate() {
        tao.batch(List.of(rename(1, "Ada"), rename(2, "Bob")));
        UniqueIndex key =
                change(UNIQUE).indexes().all(UniqueIndex.class).findFirst().orElseThrow();
        var ofBob = new Write.Put(Claims.keyOf(key, "Ada"), OptionalLong.of(2), Blob.EMPTY, Condition.NONE);
        sendToLeader(Write.JobSteps.of(ofBob));

        awaitSchema();

        assertThat(cluster.schema().calledOff()).isEmpty();
        assertThat(tao.objFind("user", "name", "ada").map(TaoObject::id)).contains(1L);
    }

    @Slow
    @Tag("simulation")
    @Test
    void aLongListIsAddedUpOnceBesideWritesAndTheShortOnesAroundItAreNotMissed() {
        int edges = 12_000;
        for (int first = 0; first < edges; first += 1000) {
            tao.batch(LongStream.range(first, first + 1000)
                    .mapToObj(post -> rate(400, post, 1))
                    .toList());
        }
        List<Long> others = LongStream.range(0, 250)
                .map(n -> 4 * n)
                .filter(id -> id != 400)
                .boxed()
                .toList();
        tao.batch(others.stream().map(user -> rate(user, 1, user)).toList());
        change(SUMMED);
        var begun = runUntilCommitted(
                write -> write instanceof IndexRepair.Sum sum && sum.key().id() == 400);
        var writes = Stream.of(rate(400, 0, 101), rate(400, edges - 1, 11), rate(400, edges, 5))
                .map(tao::submit)
                .toList();
        begun.release();
        writes.forEach(cluster::await);

        awaitSchema();

        assertThat(tao.assocTotals(400, "rated")).isEqualTo(new Totals(edges + 1, Map.of("stars", edges + 115L)));
        assertThat(others)
                .allMatch(user -> tao.assocTotals(user, "rated").sums().equals(Map.of("stars", user)));
        assertThat(writesSeen(IndexRepair.Sum.class)).hasSizeLessThanOrEqualTo(others.size() + edges / 1000 + 2);
    }

    @Test
    void anIndexThatIsRemovedWhileItIsBeingFilledLeavesNothing() {
        tao.batch(LongStream.range(0, 8)
                .mapToObj(id -> Op.objPut("user", id, Fields.of("karma", id)))
                .toList());
        change(RANKED);
        var filling = runUntilCommitted(IndexRepair.Entries.class::isInstance);
        change(PLAIN);
        filling.release();

        awaitSchema();

        assertOnlyDeclaredRowsRemain();
    }

    @Test
    void removedIndexesAndTypesLeaveNoRowTombstoneOrCountAndNoLateWriteAddsOne() {
        addRows();
        change(EVERYTHING);
        awaitSchema();
        tao.assocDelete(1, "rated", 3);
        tao.objDelete("post", 3);
        EdgeKey edge = cluster.edge(2, "rated", 3);
        commitLeavingIntents(rename(2, "Eve"), rate(1, 4, 1));

        delete(SCHEMA, "rated");
        awaitSchema();
        sendToLeader(Write.JobSteps.of(new Write.Delete(edge, Condition.NONE)));

        assertOnlyDeclaredRowsRemain();
        assertThat(nameAt(follower, 2)).isEqualTo("Eve");
        assertSettledAndClean();
    }

    @Test
    void aRemovedSumLeavesTheOtherSumsOfItsList() {
        String twoFields = SUMMED.replace("{stars: int}", "{stars: int, tips: int}");
        change(twoFields.replace("[stars]", "[stars, tips]"));
        tao.assocAdd(1, "rated", 2, Fields.of("stars", 4, "tips", 7));

        change(twoFields);
        awaitSchema();

        assertThat(tao.assocTotals(1, "rated").sums()).isEqualTo(Map.of("stars", 4L));
        assertThat(rowsIn("tao_assocs WHERE type = " + SystemTypes.SUMS)).isOne();
    }

    private void addRows() {
        tao.batch(List.of(
                rename(1, "Ada"),
                rename(2, "Bob"),
                Op.objPut("post", 3, Fields.of("until", FAR_OFF)),
                Op.objPut("post", 4, Fields.NONE)));
        tao.batch(List.of(rate(1, 3, 5), rate(2, 3, 4), rate(2, 4, 1)));
    }

    private void assertEverythingIsFilled() {
        assertThat(tao.objFind("user", "name", "BOB").map(TaoObject::id)).contains(2L);
        assertFails(ErrorCode.NOT_UNIQUE, "name", tao, rename(9, "ada"));
        assertThat(tao.assocTotals(2, "rated")).isEqualTo(new Totals(2, Map.of("stars", 5L)));
        assertThat(tao.assocRange(0, "best", 0, 9).items())
                .extracting(Assoc::id2, Assoc::time)
                .containsExactly(tuple(3L, 9L), tuple(4L, 1L));
        int expiry = cluster.schema()
                .indexes()
                .all(ExpiryIndex.class)
                .findFirst()
                .orElseThrow()
                .number();
        assertThat(rowsIn("tao_assocs WHERE type = " + expiry + " AND time = " + FAR_OFF.toEpochMilli()))
                .isOne();
        assertSettledAndClean();
    }

    private void assertOnlyDeclaredRowsRemain() {
        Schema schema = cluster.schema();
        String gone = IntStream.rangeClosed(1, schema.lastNumber())
                .filter(schema::isRemoved)
                .mapToObj(type -> type + ", ")
                .collect(Collectors.joining());
        assertThat(gone).isNotEmpty();
        for (String table : List.of("objects", "assocs", "counts", "tombstones")) {
            assertThat(rowsIn("tao_" + table + " WHERE type IN (" + gone + SystemTypes.SUMS + ", " + SystemTypes.INTENTS
                            + ")"))
                    .as(table)
                    .isZero();
        }
    }

    private static WriteOp<Assoc> rate(long user, long post, long stars) {
        return Op.assocAdd(user, "rated", post, Fields.of("stars", stars));
    }

    private Schema change(String file) {
        apply(file);
        tao = follower.client();
        return leader.refreshSchema();
    }

    private void delete(String file, String type) {
        cluster.await(follower.send(
                new AdminCall.AlterSchema(cluster.schema().version(), SchemaFile.parse(file), Set.of(type))));
        leader.refreshSchema();
    }

    private int killLeadersUntilSchemaSettles() {
        int killed = killLeadersUntilDone(() -> {});
        assertThat(isSchemaSettled()).isTrue();
        restartLeader();
        awaitSchema();
        return killed;
    }

    private void awaitSchema() {
        cluster.runUntil(() -> noJobIsQueued() && isSchemaSettled());
        follower.refreshSchema();
        tao = follower.client();
    }

    private boolean isSchemaSettled() {
        Schema schema = cluster.schema();
        return schema.filling().isEmpty() && schema.clearing().isEmpty();
    }
}
