package dev.tao.node;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tao.client.Assoc;
import dev.tao.client.Op;
import dev.tao.client.Range;
import dev.tao.client.Tao;
import dev.tao.client.Ticket;
import dev.tao.client.WriteOp;
import dev.tao.client.internal.admin.Admin;
import dev.tao.node.harness.IndexStory;
import dev.tao.node.harness.VirtualNode;
import dev.tao.protocol.write.Write;
import dev.tao.protocol.write.WriteRequest;
import dev.tao.schema.ErrorCode;
import dev.tao.schema.Fields;
import dev.tao.schema.ListIndex;
import dev.tao.schema.SystemTypes;
import dev.tao.schema.write.Inverse;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The lists and sums that the schema declares. Even ids are in one database with the lists at id 0, and odd ids in the other. */
class ListStoryTest extends IndexStory {
    private static final Instant NOON = Instant.parse("2030-01-01T12:00:00Z");

    @Test
    void anEntryFollowsItsObjectsFields() {
        tao.objPut("story", 1, Fields.of("hotness", -2.5));
        tao.objPut("story", 2, Fields.of("hotness", 0.25));
        tao.objPut("story", 3, Fields.of("title", "no hotness"));
        assertThat(ids(0, "hottest")).containsExactly(2L, 1L);

        tao.objUpdate("story", 1, Fields.of("hotness", 9));
        assertThat(entries(0, "hottest"))
                .containsExactly(List.of(1L, ListIndex.orderOf(9)), List.of(2L, ListIndex.orderOf(0.25)));

        tao.objUpdate("story", 1, Fields.of("removed", true));
        tao.objDelete("story", 2);
        assertThat(ids(0, "hottest")).isEmpty();
        assertThat(tao.assocCount(0, "hottest")).isZero();
    }

    @Test
    void aNewOwnerGetsTheEntryAndTheOldOneLosesIt() {
        tao.objPut("story", 1, Fields.of("author", 2, "created", NOON));
        assertThat(entries(2, "submitted")).containsExactly(List.of(1L, NOON.toEpochMilli()));

        tao.objUpdate("story", 1, Fields.of("author", 7));

        assertThat(ids(2, "submitted")).isEmpty();
        assertThat(ids(7, "submitted")).containsExactly(1L);
    }

    @Test
    void aVoteMovesTheSumAndTheRankingsThroughItsInverse() {
        tao.objPut("story", 1, Fields.NONE);
        tao.objPut("story", 3, Fields.NONE);
        assertThat(entries(0, "top")).containsExactly(List.of(3L, 0L), List.of(1L, 0L));

        tao.assocAdd(2, "voted", 1, Fields.of("vote", 5));
        tao.assocAdd(5, "voted", 1, Fields.of("vote", -1));
        tao.assocAdd(2, "voted", 1, Fields.of("vote", 3));
        assertThat(entries(0, "top")).containsExactly(List.of(1L, 2L), List.of(3L, 0L));
        assertThat(entries(0, "most_voted")).containsExactly(List.of(1L, 2L), List.of(3L, 0L));

        tao.assocDelete(1, "voted_by", 2);
        assertThat(entries(0, "top")).containsExactly(List.of(3L, 0L), List.of(1L, -1L));

        tao.assocDelete(5, "voted", 1);
        assertThat(rowsOfType("tao_assocs", SystemTypes.SUMS)).isZero();
    }

    @Test
    void aVoteThatRacesAModeratorDoesNotBringTheStoryBack() {
        tao.objPut("story", 1, Fields.of("hotness", 1));
        var entryArrives = leader.commits.holdNext(holding(Write.Deliver.class));
        run(tao, Op.objUpdate("story", 1, Fields.of("hotness", 2)));
        var removal = tao.submit(Op.objUpdate("story", 1, Fields.of("removed", true)));
        entryArrives.release();
        cluster.await(removal);

        assertThat(ids(0, "hottest")).isEmpty();
    }

    @Test
    void aSumWrapsRatherThanRefuseAnInverse() {
        tao.objPut("story", 1, Fields.NONE);
        tao.assocAdd(2, "voted", 1, Fields.of("vote", Long.MAX_VALUE));
        tao.assocAdd(4, "voted", 1, Fields.of("vote", 2));
        assertThat(entries(0, "top")).containsExactly(List.of(1L, Long.MIN_VALUE + 1));

        tao.assocDelete(4, "voted", 1);
        assertThat(entries(0, "top")).containsExactly(List.of(1L, Long.MAX_VALUE));
    }

    @Test
    void aDamagedTotalHoldsUpNoVoteAndIsRepaired() {
        tao.objPut("story", 1, Fields.NONE);
        tao.assocAdd(2, "voted", 1, Fields.of("vote", 5));
        tables.execute(1, "UPDATE tao_assocs SET data = X'FF', size = 1 WHERE type = " + SystemTypes.SUMS);
        restartLeader();

        assertThat(run(tao, Op.assocAdd(4, "voted", 1, Fields.of("vote", 2))).derived())
                .isEqualTo(Inverse.DONE);
        assertThat(check().examples()).singleElement().asString().contains("covers only some of its edges");

        finish(tao.call(Admin.resendInverses()));
        assertThat(entries(0, "top")).containsExactly(List.of(1L, 7L));
    }

    @Test
    void onlyTheNewestHundredEdgesGiveAnEntry() {
        tao.objPut("story", 1, Fields.of("hotness", 1));
        tao.batch(LongStream.rangeClosed(1, ListIndex.OWNERS_MAX)
                .mapToObj(tag -> Op.assocAdd(1, "tagged", tag, tag, Fields.NONE))
                .toList());
        assertThat(ids(1, "tag_hottest")).containsExactly(1L);

        tao.assocAdd(200, "tags", 1, 200, Fields.NONE);
        assertThat(ids(200, "tag_hottest")).containsExactly(1L);
        assertThat(ids(1, "tag_hottest")).isEmpty();

        tao.assocDelete(1, "tagged", 50);
        assertThat(ids(50, "tag_hottest")).isEmpty();
        assertThat(ids(1, "tag_hottest")).containsExactly(1L);
    }

    @Test
    void manyVotesInOneCommitMoveTheEntryOnce() {
        tao.objPut("story", 1, Fields.NONE);
        long before = cluster.head(0).stamp();

        tao.batch(LongStream.range(0, 30)
                .mapToObj(voter -> Op.assocAdd(1 + 2 * voter, "voted", 1, Fields.of("vote", 1)))
                .toList());

        int top = cluster.schema().assocType("top").number();
        assertThat(entries(0, "top")).containsExactly(List.of(1L, 30L));
        assertThat(cluster.log(0, before).entries().stream()
                        .flatMap(entry -> entry.rowChanges().stream())
                        .filter(change -> change.key().type() == top))
                .hasSizeBetween(1, 2);
    }

    @ParameterizedTest
    @CsvSource({"2, 1", "3, 1", "1, 2"})
    void aRetryOfAVoteReturnsTheStampsOfItsEntries(long voter, long story) {
        tao.objPut("story", story, Fields.NONE);
        Tao behind = readerThatGetsNoPushes(0, "top");
        WriteOp<Assoc> vote =
                Op.assocAdd(voter, "voted", story, Fields.of("vote", 4)).requestId("vote");
        run(tao, vote);

        Ticket ticket = run(follower.client(), vote).ticket();

        assertThat(behind.call(Op.assocRange(0, "top", Range.newest(9)).ticket(ticket))
                        .items())
                .extracting(Assoc::time)
                .containsExactly(4L);
        assertThat(entries(0, "top")).containsExactly(List.of(story, 4L));
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aRetryOfAChangeOfOwnerCoversTheOldOwnersList(boolean acrossShards) {
        tao.objPut("story", 1, Fields.of("author", 2, "created", NOON));
        Tao behind = readerThatGetsNoPushes(2, "submitted");
        WriteOp<?> update = Op.objUpdate("story", 1, Fields.of("author", 7));
        WriteOp<?> change = (acrossShards
                        ? Op.transaction(List.of(Op.objPut("account", 4, Fields.NONE), update))
                        : update)
                .requestId("move");
        run(tao, change);

        Ticket ticket = run(follower.client(), change).ticket();

        assertThat(behind.call(Op.assocRange(2, "submitted", Range.newest(9)).ticket(ticket))
                        .items())
                .isEmpty();
    }

    @Test
    void aRetryOfARemovalCoversAListThatALaterWriteLeft() {
        tao.objPut("story", 1, Fields.of("author", 2, "created", NOON));
        Tao behind = readerThatGetsNoPushes(2, "submitted");
        WriteOp<?> removal =
                Op.objUpdate("story", 1, Fields.of("removed", true)).requestId("remove");
        run(tao, removal);
        tao.objUpdate("story", 1, Fields.of("author", 7));

        Ticket ticket = run(follower.client(), removal).ticket();

        assertThat(behind.call(Op.assocRange(2, "submitted", Range.newest(9)).ticket(ticket))
                        .items())
                .isEmpty();
    }

    @Test
    void anEntryThatIsLeftInTheOutboxArrivesAfterACrash() {
        var delivery = leader.commits.holdNext(holding(Write.Deliver.class));
        assertThat(run(tao, Op.objPut("story", 1, Fields.of("hotness", 1))).derived())
                .isEqualTo(Inverse.PENDING);
        assertThat(ids(0, "hottest")).isEmpty();

        delivery.drop();
        restartLeader();

        assertThat(ids(0, "hottest")).containsExactly(1L);
        assertThat(run(tao, Op.objUpdate("story", 1, Fields.of("hotness", 2))).derived())
                .isEqualTo(Inverse.DONE);
    }

    @Test
    void aLateEntryLosesToTheTombstoneOfItsRemoval() {
        tao.objPut("story", 1, Fields.of("hotness", 1));
        Write first = writesSeen(Write.Deliver.class).stream()
                .map(WriteRequest::change)
                .filter(delivery -> delivery.routedBy() == 0)
                .findFirst()
                .orElseThrow();
        tao.objUpdate("story", 1, Fields.of("removed", true));

        sendToLeader(first);

        assertThat(ids(0, "hottest")).isEmpty();
    }

    @Test
    void aListCannotBeWritten() {
        assertFails(ErrorCode.INVALID_REQUEST, "cannot be written", tao, Op.assocAdd(0, "hottest", 1, Fields.NONE));
    }

    private Tao readerThatGetsNoPushes(long owner, String list) {
        VirtualNode other = cluster.addFollower();
        other.client().assocRange(owner, list, 0, 9);
        other.pushes.holdAll();
        return other.client();
    }

    private List<Long> ids(long owner, String list) {
        return entries(owner, list).stream().map(entry -> entry.get(0)).toList();
    }

    @Test
    void aWriteThatMovesNoEntryDoesNotVouchForEarlierOnes() {
        tao.objPut("story", 1, Fields.of("hotness", 1));
        leader.loseCatalog();
        WriteOp<?> removal = Op.objUpdate("story", 1, Fields.of("removed", true));

        assertThat(run(tao, removal).derived()).isEqualTo(Inverse.PENDING);
        assertThat(run(tao, removal).derived()).isEqualTo(Inverse.NONE);
        leader.regainDatabases();
    }

    @ParameterizedTest
    @CsvSource({"2, 1", "3, 1"})
    void aVoteSaysDerivedOnlyIfItMovesAnEntry(long voter, long story) {
        tao.objPut("story", story, Fields.NONE);
        WriteOp<?> vote = Op.assocAdd(voter, "voted", story, Fields.of("vote", 1));

        assertThat(run(tao, vote).derived()).isEqualTo(Inverse.DONE);
        assertThat(run(tao, vote).derived()).isEqualTo(Inverse.NONE);
    }

    @Test
    void theOutboxDoesNotGrowByItselfWhileAListsDatabaseIsDown() {
        leader.loseCatalog();
        run(
                tao,
                Op.transaction(List.of(
                        Op.objPut("story", 1, Fields.of("hotness", 2)),
                        Op.objPut("story", 3, Fields.of("hotness", 2)))));
        cluster.runFor(A_WHILE);
        long waiting = tables.queryLong(1, "SELECT COUNT(*) FROM tao_outbox");

        cluster.runFor(Duration.ofSeconds(10));

        assertThat(tables.queryLong(1, "SELECT COUNT(*) FROM tao_outbox"))
                .isPositive()
                .isEqualTo(waiting);
        leader.regainDatabases();
    }
}
