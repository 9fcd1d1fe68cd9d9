package dev.tao.node;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tao.client.Op;
import dev.tao.node.harness.IndexStory;
import dev.tao.protocol.write.Write;
import dev.tao.schema.ErrorCode;
import dev.tao.schema.Fields;
import dev.tao.schema.ListIndex;
import dev.tao.schema.SystemTypes;
import java.time.Instant;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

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

    @Test
    void aListCannotBeWritten() {
        assertFails(ErrorCode.INVALID_REQUEST, "cannot be written", tao, Op.assocAdd(0, "hottest", 1, Fields.NONE));
    }

    private List<Long> ids(long owner, String list) {
        return entries(owner, list).stream().map(entry -> entry.get(0)).toList();
    }
}
