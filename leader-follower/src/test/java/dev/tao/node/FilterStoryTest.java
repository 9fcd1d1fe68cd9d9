package dev.tao.node;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tao.client.Assoc;
import dev.tao.client.ChangePage;
import dev.tao.client.Feed;
import dev.tao.client.Op;
import dev.tao.client.Page;
import dev.tao.client.Range;
import dev.tao.client.TaoObject;
import dev.tao.node.harness.SqlStory;
import dev.tao.node.harness.VirtualNode;
import dev.tao.schema.ErrorCode;
import dev.tao.schema.Fields;
import java.time.Duration;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** What filters cost in round trips, and what they do when they run long. User 1 has skimmed posts 0 to 24, and user 2 has viewed all but the oldest. */
class FilterStoryTest extends SqlStory {
    private static final Range UNSEEN = Range.newest(5).except(2, "viewed");

    @BeforeEach
    void addEdges() {
        tao.batch(LongStream.range(0, 25)
                .mapToObj(post -> Op.assocAdd(1, "skimmed", post, post, Fields.NONE))
                .toList());
        tao.batch(LongStream.range(1, 25)
                .mapToObj(post -> Op.assocAdd(2, "viewed", post, Fields.NONE))
                .toList());
    }

    @Test
    void aListAndWhatItLeavesOutAreFilledInOneRound() {
        VirtualNode cold = cluster.addFollower();
        var round = cold.fillReplies.holdAll();
        var page = cold.client()
                .submit(Op.assocRange(
                        2, "viewed", Range.newest(5).except(0, "viewed").except(3, "likes")));
        cluster.runFor(Duration.ofMillis(10));
        assertThat(cold.fillReplies.seen()).hasSize(3);

        round.release();

        assertThat(cluster.await(page).value().items()).hasSize(5);
        assertThat(cold.fillReplies.seen()).hasSize(3);
    }

    @Test
    void theListsOfANeighbourThatIsLeftOutAreNotRead() {
        tao.batch(List.of(
                Op.assocAdd(0, "follows", 1, Fields.NONE),
                Op.assocAdd(0, "follows", 2, Fields.NONE),
                Op.assocAdd(0, "friend", 2, Fields.NONE)));

        Page<Assoc> page = tao.feed(Feed.of(0, "follows", "skimmed", "viewed").exceptVia(0, "friend"), Range.newest(3));

        assertThat(id2s(page)).containsExactly(24L, 23L, 22L);
        assertThat(follower.fillReplies.seen())
                .map(fill -> fill.read().key().id())
                .contains(1L)
                .doesNotContain(2L);
    }

    @Test
    void aFilteredPageThatRunsLongEndsEarlyAndGoesOn() {
        Page<Assoc> early = late(Op.assocRange(1, "skimmed", UNSEEN));

        assertThat(early.items()).isEmpty();
        Page<Assoc> rest = tao.assocRange(1, "skimmed", UNSEEN.after(requireNonNull(early.next())));
        assertThat(id2s(rest)).containsExactly(0L);
        assertThat(rest.next()).isNull();
    }

    @Test
    void aCountThatRunsLongFailsUnlessItHasReachedItsLimit() {
        assertFails(ErrorCode.TOO_LARGE, () -> late(Op.assocCount(1, "skimmed", Range.ALL.low(1))))
                .hasMessageContaining("give a limit");

        assertThat(late(Op.assocCount(1, "skimmed", Range.newest(10).low(1)))).isEqualTo(10);
        assertThat(tao.assocCount(1, "skimmed", Range.ALL.low(1))).isEqualTo(24);
    }

    @Test
    void aScanThatRunsLongEndsEarlyAndGoesOn() {
        tao.objPut("user", 3, named("last"));

        Page<TaoObject> early = late(Op.objScan("user", 10, null));

        assertThat(early.items()).isEmpty();
        assertThat(tao.objScan("user", 10, requireNonNull(early.next())))
                .map(TaoObject::id)
                .containsExactly(3L);
    }

    @Test
    void aPageOfChangesThatPassesOverOthersForLongHasNotCaughtUp() {
        tao.assocAdd(1, "follows", 2);
        List<String> wanted = List.of("follows");

        ChangePage early = late(Op.changes(null, 10, Duration.ZERO, wanted));
        ChangePage rest = tao.call(Op.changes(early.next(), 10, Duration.ZERO, wanted));

        assertThat(early.changes()).isEmpty();
        assertThat(early.caughtUp()).isFalse();
        assertThat(rest.changes()).singleElement().asString().contains("atype=follows");
        assertThat(rest.caughtUp()).isTrue();
    }

    /** Runs a query whose first reply comes after its time is up. */
    private <T> T late(Op<T> op) {
        follower.stallEveryLoop(1);
        return run(follower.clientWithoutRetries(), op).value();
    }
}
