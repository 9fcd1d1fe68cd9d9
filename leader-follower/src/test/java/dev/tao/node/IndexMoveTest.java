package dev.tao.node;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tao.client.Op;
import dev.tao.client.Totals;
import dev.tao.client.WriteOp;
import dev.tao.node.harness.IndexStory;
import dev.tao.protocol.write.Write;
import dev.tao.schema.ErrorCode;
import dev.tao.schema.Fields;
import dev.tao.schema.SystemTypes;
import dev.tao.sql.MoveState;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Indexes and transactions while shard 0 moves from the first database to the second. */
class IndexMoveTest extends IndexStory {
    @Test
    void indexesMoveWithTheirShardAndAreKeptMeanwhile() {
        String before = valueClaimedOn(0, "user", 0);
        String during = valueClaimedOn(0, "user", 1);
        tao.objPut("user", 1, named(before));
        tao.objPut("user", 2, named(valueClaimedOn(0, "user", 2)));
        tao.objPut("story", 4, Fields.of("hotness", 1));
        tao.assocAdd(1, "voted", 4, Fields.of("vote", 2));
        orderMove(0, "db2");
        var copied = runMoveUntil(0, MoveState.State.VERIFIED);
        tao.objUpdate("user", 2, named(during));
        tao.assocAdd(2, "voted", 4, Fields.of("vote", 3));
        copied.release();
        awaitOnlyIn(0, "db2");

        tao.assocAdd(3, "voted", 4, Fields.of("vote", 4));

        assertSettledAndClean();
        assertThat(entries(0, "top")).containsExactly(List.of(4L, 9L));
        assertThat(tao.assocTotals(4, "voted_by")).isEqualTo(new Totals(3, Map.of("vote", 9L)));
        assertThat(tao.objFind("user", "name", during).orElseThrow().id()).isEqualTo(2);
        assertFails(ErrorCode.NOT_UNIQUE, "name", tao, rename(3, before));
        tao.objPut("user", 3, named(valueClaimedOn(0, "user", 2)));
    }

    /** Shard 0 has the intent, or else the outcome in its outbox. The new leader takes no shard until the move has switched. */
    @ParameterizedTest
    @CsvSource({"1, 0", "0, 1"})
    void aTransactionThatIsDecidedBeforeTheSwitchIsResolvedAfterIt(long coordinator, long other) {
        orderMove(0, "db2");
        var copied = runMoveUntil(0, MoveState.State.VERIFIED);
        var decided = leader.commitReplies.holdNext(holding(Write.Transaction.class));
        var both = tao.submit(openBoth(coordinator, other));
        cluster.runUntil(() -> cluster.pendingMessages() == 1);
        leader.crash();
        copied.drop();
        decided.drop();
        cluster.endLease(leader);
        leader = cluster.startLeader("next", CACHE_BYTES);
        var takeovers = leader.takeovers.holdAll();
        cluster.runUntil(() -> statesOf(0).get(1) == MoveState.State.SERVING);
        assertThat(tables.queryLong(1, "SELECT COUNT(*) FROM tao_assocs WHERE type = " + SystemTypes.INTENTS))
                .isOne();

        takeovers.release();
        awaitOnlyIn(0, "db2");
        cluster.await(both);

        assertThat(tao.objGet("account", 0).orElseThrow().version())
                .isEqualTo(tao.objGet("account", 1).orElseThrow().version());
        assertThat(intents()).isZero();
    }

    private static WriteOp<?> openBoth(long coordinator, long other) {
        return Op.transaction(
                List.of(Op.objPut("account", coordinator, Fields.NONE), Op.objPut("account", other, Fields.NONE)));
    }
}
