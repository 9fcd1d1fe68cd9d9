package dev.tao.node;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tao.client.Assoc;
import dev.tao.client.Expanded;
import dev.tao.client.Op;
import dev.tao.client.Page;
import dev.tao.client.Range;
import dev.tao.client.ReadOp;
import dev.tao.client.Tao;
import dev.tao.client.Ticket;
import dev.tao.node.harness.SqlStory;
import dev.tao.node.harness.VirtualNode;
import dev.tao.schema.ErrorCode;
import dev.tao.schema.Fields;
import java.time.Duration;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Every read behind a page is as fresh as the page was asked to be. The reader's follower receives no push. */
class PageFreshnessTest extends SqlStory {
    private static final ReadOp<Page<Assoc>> FEED = Op.feed(0, "follows", "viewed", Range.ALL);
    private static final ReadOp<Page<Long>> BOTH_VIEWED = Op.intersect(1, "viewed", 2, "viewed", 9, null);
    private static final ReadOp<Page<Expanded>> EXPANDED = Op.expand(Op.assocRange(2, "viewed", Range.ALL));

    private VirtualNode behind;

    @BeforeEach
    void warmUp() {
        tao.assocAdd(0, "follows", 1);
        tao.assocAdd(2, "viewed", 3);
        behind = cluster.addFollower();
        assertThat(found(UnaryOperator.identity())).containsExactly(false, false, false);
    }

    @ParameterizedTest
    @CsvSource({"true, 0", "true, 1", "true, 2", "false, 0", "false, 1", "false, 2"})
    void ticketOrLatestReachesTheLastReadOfAPage(boolean byTicket, int query) {
        behind.pushes.holdAll();
        tao.assocAdd(1, "viewed", 3);
        tao.objPut("post", 3, named("new"));
        assertThat(found(UnaryOperator.identity())).containsExactly(false, false, false);

        assertThat(finds(query, op -> byTicket ? op.ticket(tao.ticket()) : op.latest()))
                .isTrue();
    }

    @ParameterizedTest
    @ValueSource(longs = {1, 2, 3})
    void transactionsTicketShowsItsInverseOnEachShard(long post) {
        ReadOp<Long> likes = Op.assocCount(post, "liked_by");
        assertThat(behind.client().call(likes)).isZero();
        behind.pushes.holdAll();

        Ticket ticket = cluster.await(tao.submit(Op.transaction(LongStream.of(1, 2, 3)
                        .mapToObj(id -> Op.assocAdd(0, "likes", id, Fields.NONE))
                        .toList())))
                .ticket();

        assertThat(behind.client().call(likes)).isZero();
        assertThat(behind.client().call(likes.ticket(ticket))).isOne();
    }

    @Test
    void anIntersectionThatRunsLongEndsItsPageEarlyAndGoesOn() {
        tao.batch(LongStream.range(0, 25)
                .boxed()
                .flatMap(post -> Stream.of(1L, 2L)
                        .map(user ->
                                Op.assocAdd(user, "skimmed", post == 0 ? 0 : 100 * user + post, post, Fields.NONE)))
                .toList());
        Tao withoutRetries = behind.clientWithoutRetries();
        var slowFill = behind.fillReplies.holdNext();
        var first = withoutRetries.intersectAsync(1, "skimmed", 2, "skimmed", 9, null);
        cluster.runFor(Duration.ofMillis(1));
        slowFill.release();

        Page<Long> early = cluster.await(first);
        assertThat(early.items()).isEmpty();
        assertThat(tao.intersect(1, "skimmed", 2, "skimmed", 9, requireNonNull(early.next())))
                .isEqualTo(new Page<>(List.of(0L), null));
    }

    @Test
    void pageSaysHowStaleItIsAndObeysMaxStaleness() {
        behind.cutOff();
        behind.loseDatabases();
        cluster.runFor(A_WHILE);

        for (ReadOp<?> op : List.of(FEED, BOTH_VIEWED, EXPANDED)) {
            assertThat(cluster.await(behind.client().submit(op)).staleMs()).isGreaterThanOrEqualTo(A_WHILE.toMillis());
            assertFails(
                    ErrorCode.TOO_STALE,
                    () -> behind.clientWithoutRetries().call(op.maxStaleness(Duration.ofSeconds(1))));
        }
    }

    private List<Boolean> found(UnaryOperator<ReadOp<?>> freshness) {
        return IntStream.range(0, 3).mapToObj(query -> finds(query, freshness)).toList();
    }

    private boolean finds(int query, UnaryOperator<ReadOp<?>> freshness) {
        var page = (Page<?>) behind.client()
                .call(freshness.apply(List.of(FEED, BOTH_VIEWED, EXPANDED).get(query)));
        return page.items().stream().anyMatch(item -> !(item instanceof Expanded edge) || edge.object() != null);
    }
}
