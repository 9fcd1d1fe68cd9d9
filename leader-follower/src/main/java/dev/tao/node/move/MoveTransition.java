package dev.tao.node.move;

import static dev.tao.sql.MoveState.State.CLEARING;
import static dev.tao.sql.MoveState.State.COPYING;
import static dev.tao.sql.MoveState.State.GONE;
import static dev.tao.sql.MoveState.State.LEAVING;
import static dev.tao.sql.MoveState.State.SEALED;
import static dev.tao.sql.MoveState.State.SERVING;
import static dev.tao.sql.MoveState.State.SPARE;
import static dev.tao.sql.MoveState.State.VERIFIED;
import static dev.tao.sql.MoveState.State.VERIFYING;

import dev.tao.sql.MoveState;
import java.util.EnumSet;
import java.util.Set;

/**
 * Every change of state that a node makes to a copy of a shard. The store makes one more: it turns {@code CLEARING}
 * into {@code GONE} with the last rows that it deletes.
 *
 * <p>An ordinary move is {@link #ORDER} on the source, then {@link #BEGIN_COPY}, {@link #BEGIN_VERIFYING} and {@link
 * #PASS_VERIFICATION} on the destination, {@link #SEAL} on the source, {@link #ACTIVATE} on the destination, and much
 * later {@link #DISCARD} on the source.
 */
enum MoveTransition {
    /** An operator orders a move, or changes its destination or rate. */
    ORDER(EnumSet.of(SERVING, LEAVING), LEAVING),
    CANCEL(EnumSet.of(LEAVING), SERVING),
    BEGIN_COPY(EnumSet.of(GONE), COPYING),
    /** The shard moves back to a database that still keeps it from an earlier move. */
    REUSE_KEPT_COPY(EnumSet.of(SEALED), VERIFYING),
    /** The copying pass has ended, or a verifying pass has found differences. */
    BEGIN_VERIFYING(EnumSet.of(COPYING, VERIFYING), VERIFYING),
    PASS_VERIFICATION(EnumSet.of(VERIFYING), VERIFIED),
    /** Writes pause from here until the destination is activated. */
    SEAL(EnumSet.of(LEAVING), SEALED),
    /** A copy that is still verifying is activated only when the source has been lost. */
    ACTIVATE(EnumSet.of(VERIFYING, VERIFIED), SERVING),
    /** A restore has brought back a copy of a shard that is now served elsewhere. */
    SET_ASIDE(EnumSet.of(SERVING, LEAVING), SPARE),
    DISCARD(EnumSet.of(SEALED, COPYING, VERIFYING, VERIFIED, SPARE), CLEARING),
    /** Only {@code tao recover} does this and the next, since both can give up data. */
    FORCE_SERVE(EnumSet.allOf(MoveState.State.class), SERVING),
    FORCE_DISCARD(EnumSet.allOf(MoveState.State.class), CLEARING);

    @SuppressWarnings("ImmutableEnumChecker") // An unmodifiable copy.
    private final Set<MoveState.State> from;

    private final MoveState.State to;

    MoveTransition(Set<MoveState.State> from, MoveState.State to) {
        this.from = Set.copyOf(from);
        this.to = to;
    }

    MoveState apply(MoveState before) {
        return apply(before, before.generation());
    }

    /** A copy that is discarded takes the shard's generation, so that no older copy is ever moved over it. */
    MoveState apply(MoveState before, int generation) {
        return apply(before, generation, to == SERVING ? MoveState.Move.NONE : before.move());
    }

    MoveState apply(MoveState before, int generation, MoveState.Move move) {
        if (!from.contains(before.state())) {
            throw new IllegalStateException(this + " was applied to a copy that is " + before.state());
        }
        return new MoveState(to, generation, move, MoveState.Progress.NONE);
    }
}
