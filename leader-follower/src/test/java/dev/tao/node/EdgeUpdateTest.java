package dev.tao.node;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tao.client.Assoc;
import dev.tao.client.ChangeFeed;
import dev.tao.client.GraphChange;
import dev.tao.client.Op;
import dev.tao.client.Range;
import dev.tao.client.WriteOp;
import dev.tao.node.harness.SqlStory;
import dev.tao.schema.ErrorCode;
import dev.tao.schema.Fields;
import java.time.Duration;
import org.junit.jupiter.api.Test;

/** {@code assoc_update} changes part of an edge, in both directions. */
class EdgeUpdateTest extends SqlStory {
    @Test
    void aNewTimeReordersCachedListsAtBothEndsAndReachesTheChangeFeed() {
        tao.assocAdd(1, "likes", 2, 10, named("first"));
        tao.assocAdd(1, "likes", 4, 20, Fields.NONE);
        tao.assocAdd(3, "likes", 2, 20, Fields.NONE);
        assertThat(id2s(tao.assocRange(1, "likes", Range.ALL))).containsExactly(4L, 2L);
        assertThat(id2s(tao.assocRange(2, "liked_by", Range.ALL))).containsExactly(3L, 1L);
        String cursor = tao.call(Op.changes(ChangeFeed.NOW, 10, Duration.ZERO)).next();

        Assoc moved = tao.assocUpdate(1, "likes", 2, 30, Fields.NONE);

        assertThat(moved.fields()).isEqualTo(named("first"));
        assertThat(id2s(tao.assocRange(1, "likes", Range.ALL))).containsExactly(2L, 4L);
        assertThat(id2s(tao.assocRange(2, "liked_by", Range.ALL))).containsExactly(1L, 3L);
        assertThat(tao.assocCount(2, "liked_by")).isEqualTo(2);
        assertThat(tao.call(Op.changes(cursor, 10, Duration.ZERO)).changes())
                .map(change -> ((GraphChange.AssocAdd) change).assoc())
                .containsExactlyInAnyOrder(moved, tao.assocGet(2, "liked_by", 1).orElseThrow());
    }

    @Test
    void aRetryReturnsTheWholeFirstResultAndChangesNothing() {
        tao.assocAdd(1, "likes", 2, 10, named("first"));
        WriteOp<Assoc> update = Op.assocUpdate(1, "likes", 2, 30, Fields.NONE).requestId("move");
        Assoc first = tao.call(update);
        tao.assocUpdate(2, "liked_by", 1, named("second"));

        assertThat(tao.call(update)).isEqualTo(first);
        Assoc current = tao.assocGet(1, "likes", 2).orElseThrow();
        assertThat(current.fields()).isEqualTo(named("second"));
        assertThat(current.time()).isEqualTo(30);
    }

    @Test
    void aMissingEdgeIsNotCreatedAndFailsItsTransaction() {
        assertFails(
                ErrorCode.NOT_FOUND,
                () -> tao.transaction(
                        Op.assocAdd(1, "likes", 4, Fields.NONE), Op.assocUpdate(1, "likes", 2, named("x"))));

        assertThat(rowsIn("tao_assocs")).isZero();
    }
}
