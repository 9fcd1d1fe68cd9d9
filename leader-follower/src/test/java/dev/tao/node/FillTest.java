package dev.tao.node;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tao.client.Assoc;
import dev.tao.client.Op;
import dev.tao.client.Page;
import dev.tao.client.Range;
import dev.tao.client.Tao;
import dev.tao.node.harness.Backup;
import dev.tao.node.harness.SqlStory;
import dev.tao.node.harness.Story;
import dev.tao.node.harness.VirtualNode;
import dev.tao.schema.ErrorCode;
import dev.tao.schema.Fields;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Misses, and what can happen while one is being filled. */
class FillTest extends SqlStory {
    @Test
    void lateFillDoesNotOverwriteAnInvalidation() {
        leader.client().objPut("user", 7, named("first"));
        var fill = follower.fillReplies.holdNext();
        var early = tao.objGetAsync("user", 7);
        leader.client().objPut("user", 7, named("second"));
        var late = tao.objGetAsync("user", 7);

        fill.release();

        assertThat(cluster.await(early)).isPresent();
        assertThat(cluster.await(late).map(Story::name)).contains("second");
        assertThat(nameAt(follower, 7)).isEqualTo("second");
        assertThat(follower.fillReplies.seen()).hasSize(1);
    }

    @Test
    void lateQueryDoesNotRestoreADeletedEdge() {
        tao.assocAdd(1, "friend", 2);
        restartLeader();
        var query = leader.queryReplies.holdNext();
        var count = tao.assocCountAsync(1, "friend");
        tao.assocDelete(2, "friend", 1);

        query.release();

        assertThat(cluster.await(count)).isZero();
        assertThat(leader.client().assocGet(1, "friend", 2)).isEmpty();
        assertThat(follower.client().assocGet(1, "friend", 2)).isEmpty();
    }

    @Test
    void keyThatChangesDuringEveryFillIsStillFilledOnce() {
        var queries = leader.queryReplies.holdAll();
        var fills = follower.fillReplies.holdAll();
        var page = tao.assocRangeAsync(1, "viewed", 0, 10);
        tao.assocAdd(1, "viewed", 10, 10, Fields.NONE);
        tao.assocAdd(1, "viewed", 20, 20, Fields.NONE);
        queries.release();
        tao.assocAdd(1, "viewed", 30, 30, Fields.NONE);
        tao.assocDelete(1, "viewed", 10);
        fills.release();

        assertThat(id2s(cluster.await(page))).containsExactly(30L, 20L);
        assertThat(tao.assocCount(1, "viewed")).isEqualTo(2);
        assertThat(leader.queries.seen()).hasSize(1);
        assertThat(follower.fillReplies.seen()).hasSize(1);
    }

    @Test
    void fillFromAheadWaitsForTheCacheToGetThere() {
        assertThat(nameAt(follower, 3)).isNull();
        var pushes = follower.pushes.holdAll();
        leader.client().objPut("user", 3, named("earlier"));
        leader.client().objPut("user", 7, named("later"));

        var ahead = tao.objGetAsync("user", 7);
        assertThat(follower.fillReplies.seen()).hasSize(2);
        assertThat(ahead).as("shown beside the absence of an earlier write").isNotDone();
        pushes.release();

        assertThat(ahead).isDone();
        assertThat(cluster.await(ahead).map(Story::name)).contains("later");
        assertThat(nameAt(follower, 3)).isEqualTo("earlier");
    }

    @Test
    void fillFromAnotherHistoryIsThrownAway() {
        Backup backup = backUp();
        leader.client().objPut("user", 7, named("lost"));
        var fill = follower.fillReplies.holdNext();
        var read = tao.objGetAsync("user", 7);
        long lostEpoch = cluster.head(3).epoch();
        backup.restore();
        cluster.runUntil(() -> follower.cacheOf(3).position(3).epoch() != lostEpoch);

        fill.release();

        assertThat(cluster.await(read)).isEmpty();
        assertThat(nameAt(follower, 7)).isNull();
    }

    @Test
    void cancelledCallerDoesNotFailASharedFill() {
        tao.objPut("user", 7, named("Ada"));
        var query = leader.queries.holdNext();
        Tao departing = follower.client();
        var cancelled = departing.submit(Op.objGet("user", 7));
        var others =
                IntStream.range(0, 99).mapToObj(i -> tao.objGetAsync("user", 7)).toList();
        cancelled.cancel(true);
        departing.close();

        query.release();

        assertThat(others)
                .allSatisfy(
                        read -> assertThat(cluster.await(read).map(Story::name)).contains("Ada"));
        assertThat(leader.queries.seen()).hasSize(1);
        assertThat(follower.fillReplies.seen()).hasSize(1);
    }

    @Test
    void followerThatDisconnectsDoesNotFailAQueryThatOthersShare() {
        tao.objPut("user", 7, named("Ada"));
        VirtualNode departing = cluster.addFollower();
        var query = leader.queries.holdNext();
        var abandoned = departing.clientWithoutRetries().objGetAsync("user", 7);
        var read = follower.clientWithoutRetries().objGetAsync("user", 7);
        departing.cutOff();

        query.release();

        assertThat(cluster.await(abandoned).map(Story::name))
                .as("read from the database instead")
                .contains("Ada");
        assertThat(cluster.await(read).map(Story::name)).contains("Ada");
        assertThat(leader.queries.seen()).hasSize(1);
    }

    @Test
    void failedLookupIsNotCachedAsAbsence() {
        tao.assocAdd(1, "follows", 2);
        restartLeader();
        Tao once = follower.clientWithoutRetries();
        var query = leader.queries.holdNext();
        var first = once.assocGetAsync(1, "follows", 2);

        query.fail(ErrorCode.UNAVAILABLE);

        assertFails(ErrorCode.UNAVAILABLE, () -> cluster.await(first));
        assertThat(once.assocGet(1, "follows", 2)).isPresent();
        assertThat(once.assocCount(1, "follows")).isEqualTo(1);
    }

    @Test
    void emptyListAnswersEveryQuestionFromOneFill() {
        assertThat(tao.assocRange(1, "viewed", 0, 5)).isEmpty();
        assertThat(tao.assocCount(1, "viewed")).isZero();
        assertThat(tao.assocGet(1, "viewed", 2)).isEmpty();
        assertThat(tao.assocRange(1, "viewed", Range.oldest(5).low(3))).isEmpty();

        assertThat(follower.fillReplies.seen()).hasSize(1);
    }

    /** The cache holds all of the first list, and never more than the newest part of the second. */
    @ParameterizedTest
    @CsvSource({"viewed, false", "viewed, true", "skimmed, false", "skimmed, true"})
    void pagingVisitsEachEdgeOfTiedTimeOnce(String atype, boolean ascending) {
        List<Long> ids = LongStream.rangeClosed(1, 25)
                .map(i -> ascending ? i : 26 - i)
                .boxed()
                .toList();
        tao.batch(ids.stream()
                .map(id2 -> Op.assocAdd(1, atype, id2, 1000, Fields.NONE))
                .toList());
        restartLeader();
        Range range = ascending ? Range.oldest(10) : Range.newest(10);
        var expected = List.of(ids.subList(0, 10), ids.subList(10, 20), ids.subList(20, 25));

        assertThat(pages(atype, range)).isEqualTo(expected);
        int coldQueries = leader.queries.seen().size();
        assertThat(pages(atype, range)).isEqualTo(expected);

        assertThat(leader.queries.seen().size() > coldQueries).isEqualTo(atype.equals("skimmed"));
    }

    @Test
    void aListThatTheLeaderSawBeginNeedsNoQuery() {
        tao.assocAdd(1, "viewed", 2, 20, Fields.NONE);
        tao.assocAdd(1, "viewed", 3, 10, Fields.NONE);
        tao.assocAdd(1, "viewed", 2, 5, Fields.NONE);

        assertThat(id2s(tao.assocRange(1, "viewed", 0, 10))).containsExactly(3L, 2L);
        assertThat(leader.queries.seen()).isEmpty();
        assertThat(tables.queryLong(1, "SELECT total FROM tao_counts")).isEqualTo(2);
    }

    private List<List<Long>> pages(String atype, Range range) {
        List<List<Long>> pages = new ArrayList<>();
        String next = null;
        do {
            Page<Assoc> page = tao.assocRange(1, atype, range.after(next));
            pages.add(id2s(page));
            next = page.next();
        } while (next != null && pages.size() < 10);
        return pages;
    }
}
