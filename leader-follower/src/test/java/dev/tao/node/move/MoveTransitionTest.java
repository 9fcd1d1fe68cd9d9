package dev.tao.node.move;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tao.sql.MoveState;
import org.junit.jupiter.api.Test;

class MoveTransitionTest {
    @Test
    void aServingCopyIsNeverDiscardedAndAPartialOneNeverActivated() {
        MoveState copying = MoveTransition.BEGIN_COPY.apply(MoveState.NONE, 1);

        assertThatThrownBy(() -> MoveTransition.DISCARD.apply(MoveState.FIRST))
                .hasMessage("DISCARD was applied to a copy that is SERVING");
        assertThatThrownBy(() -> MoveTransition.ACTIVATE.apply(copying))
                .hasMessage("ACTIVATE was applied to a copy that is COPYING");
    }
}
