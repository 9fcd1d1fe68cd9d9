package dev.tao.node.sim;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tao.client.Op;
import dev.tao.client.WriteOp;
import dev.tao.node.harness.Story;
import dev.tao.node.harness.Tap;
import dev.tao.node.harness.VirtualNode;
import dev.tao.node.timing.Timing;
import dev.tao.node.timing.Timings;
import dev.tao.protocol.wire.PeerCall;
import dev.tao.protocol.write.TwoPhase;
import dev.tao.protocol.write.Write;
import dev.tao.schema.ErrorCode;
import dev.tao.schema.Fields;
import dev.tao.schema.SystemTypes;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/**
 * Shard 1 coordinates a transaction that holds an edge on shard 0, and its resolution is lost. An inverse from the same outbox waits
 * behind that intent, so the resolution must be sent again without waiting for the inverse.
 */
class LostResolutionTest extends Story<SimCluster> {
    private static final long POLL_MS = Timings.DEFAULT.ms(Timing.OUTBOX_POLL);
    private static final WriteOp<?> TRANSACTION =
            Op.transaction(List.of(rename(1, "Ada"), Op.assocAdd(0, "friend", 1, Fields.NONE)));
    private static final WriteOp<?> FRIENDSHIP = Op.assocAdd(1, "friend", 0, Fields.NONE);

    private VirtualNode coordinator;

    @BeforeEach
    void start() {
        cluster = SimCluster.withShortDelays(SCHEMA, 2, 1);
        cluster.startLeader("leader-1", CACHE_BYTES);
        cluster.startLeader("leader-2", CACHE_BYTES);
        cluster.awaitReady();
        cluster.scheduler.runFor(POLL_MS);
        long owner = cluster.databaseOf(1).tables().rowOf(1).owner();
        coordinator = cluster.nodes().stream()
                .filter(node -> node.ownerId() == owner)
                .findFirst()
                .orElseThrow();
        tao = coordinator.clientWithoutRetries();
    }

    @Test
    void whenTheInverseIsInTheSameOutboxRow() {
        var resolution = holdNext(TwoPhase.Resolve.class);
        var ahead = coordinator.commits.holdNext();
        begin(rename(3, "ahead"));
        begin(TRANSACTION);
        begin(FRIENDSHIP);
        ahead.release();
        cluster.scheduler.runFor(20);
        resolution.fail(ErrorCode.OVERLOADED);

        assertResolvedWithin(2 * POLL_MS);
    }

    @Test
    void whenBothWereSentAgainByTheSameWalk() {
        var resolution = holdNext(TwoPhase.Resolve.class);
        var inverse = holdNext(Write.Deliver.class);
        begin(TRANSACTION);
        begin(FRIENDSHIP);
        resolution.fail(ErrorCode.OVERLOADED);
        inverse.fail(ErrorCode.OVERLOADED);
        var again = holdNext(TwoPhase.Resolve.class);
        cluster.scheduler.runFor(POLL_MS + 50);
        again.fail(ErrorCode.OVERLOADED);

        assertResolvedWithin(3 * POLL_MS);
    }

    private Tap<PeerCall.Commit>.Hold holdNext(Class<? extends Write> kind) {
        return coordinator.writes.holdNext(
                call -> kind.isInstance(call.request().change()));
    }

    private void begin(Op<?> write) {
        var unused = tao.callAsync(write);
        cluster.scheduler.runFor(20);
    }

    private void assertResolvedWithin(long ms) {
        assertThat(Convergence.hasNone(cluster, SystemTypes.INTENTS)).isFalse();
        cluster.scheduler.runFor(ms);
        assertThat(Convergence.hasNone(cluster, SystemTypes.INTENTS)).isTrue();
        assertThat(Convergence.inversesAgree(cluster)).isTrue();
    }
}
