package dev.tao.node.move;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tao.node.placement.ShardLocation;
import dev.tao.sql.MoveState;
import dev.tao.sql.ShardRow;
import java.util.List;
import org.junit.jupiter.api.Test;

/** A source in a later release's state may still have writes that its half-verified destination lacks. */
class UnknownMoveStateTest {
    @Test
    void aLeaderActivatesTheDestinationOnlyIfItKnowsThatTheSourceIsGone() {
        var planner = new MovePlanner(null, null, null, null, null);

        assertThat(planner.nextTask(movingFrom(MoveState.State.GONE))).isPresent();
        assertThat(planner.nextTask(movingFrom(MoveState.State.UNKNOWN))).isEmpty();
    }

    @Test
    void recoveryChangesNothingAndSaysToUpgrade() {
        assertThat(ShardRecovery.remedies(movingFrom(MoveState.State.UNKNOWN), true))
                .singleElement()
                .satisfies(remedy -> {
                    assertThat(remedy.edit()).isNull();
                    assertThat(remedy.cure()).endsWith("upgrade tao");
                });
    }

    private static ShardLocation movingFrom(MoveState.State source) {
        return new ShardLocation(0, List.of(copy(source, 0), copy(MoveState.State.VERIFYING, 1)));
    }

    private static ShardLocation.Copy copy(MoveState.State state, int generation) {
        var move = new MoveState.Move(7, 2, 0, 0);
        return new ShardLocation.Copy(
                null, ShardRow.absent(0).with(new MoveState(state, generation, move, MoveState.Progress.NONE)));
    }
}
