package dev.tao.node.placement;

import dev.tao.sql.MoveState;
import dev.tao.sql.ShardCopier;
import dev.tao.sql.ShardRow;
import dev.tao.sql.Store;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/**
 * A shard's copy in each database, by the latest state read from each. Those are read at different moments, so this
 * only suggests what to do; the {@link ShardCopier}'s conditions make each step safe.
 *
 * @param copies in order of database
 */
public record ShardLocation(int shard, List<Copy> copies) {
    /** A shard in one database. */
    public record Copy(Store store, ShardRow row) {
        /** Later generations are greater, and within one, later stamps. */
        public static final Comparator<Copy> NEWER = Comparator.comparingInt(
                        (Copy copy) -> copy.moveState().generation())
                .thenComparingLong(copy -> copy.row().position().stamp());

        public MoveState moveState() {
            return row.moveState();
        }
    }

    /**
     * Returns the claiming copy of the highest generation. Stamps are not compared, so a write never changes which copy
     * that is.
     */
    public Optional<Copy> holder() {
        return copies.stream()
                .filter(copy -> copy.moveState().claims())
                .max(Comparator.comparingInt(copy -> copy.moveState().generation()));
    }

    public boolean isServed() {
        return holder().filter(copy -> copy.moveState().serves()).isPresent();
    }

    /** Returns every copy except the holder. */
    public List<Copy> rest() {
        Copy holder = holder().orElse(null);
        return copies.stream().filter(copy -> !copy.equals(holder)).toList();
    }

    /** Returns where a departing copy is going, or nothing if this process was not given that database. */
    public Optional<Copy> destinationOf(Copy source) {
        int to = source.moveState().move().to();
        return source.moveState().isDeparting() && to >= 1 && to <= copies.size()
                ? Optional.of(copies.get(to - 1))
                : Optional.empty();
    }

    /** Returns whether a copy is in a state that only a later release knows, and so may be the one that serves. */
    public boolean hasUnknownCopy() {
        return copies.stream().anyMatch(copy -> copy.moveState().state() == MoveState.State.UNKNOWN);
    }

    public int highestGeneration() {
        return copies.stream()
                .mapToInt(copy -> copy.moveState().generation())
                .max()
                .orElse(0);
    }

    boolean isSettled() {
        return isServed()
                && copies.stream().allMatch(copy -> copy.moveState().isAtRest())
                && rest().stream().noneMatch(copy -> copy.moveState().claims());
    }
}
