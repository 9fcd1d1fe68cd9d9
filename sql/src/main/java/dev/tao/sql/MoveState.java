package dev.tao.sql;

import dev.tao.schema.bytes.Blob;
import dev.tao.schema.bytes.Numbered;

/**
 * The state of one database's copy of a shard. Every change is a compare-and-set under the row's lock, so any leader
 * may resume a move at any step, and two may work on it at once.
 *
 * @param generation counts the shard's moves. If a restore leaves two databases claiming the shard, the higher
 *     generation wins.
 * @param move the latest move that this copy took part in
 */
public record MoveState(State state, int generation, Move move, Progress progress) {
    /** The state of a shard that is still where {@code tao init} put it. */
    public static final MoveState FIRST = serving(0);

    /** The state of a shard that has never been in this database. */
    public static final MoveState NONE = new MoveState(State.GONE, 0, Move.NONE, Progress.NONE);

    /** Statements treat the numbers up to 1 as serving. */
    public enum State implements Numbered {
        SERVING(0),
        /** Serving, while a copy is made elsewhere. */
        LEAVING(1),
        /** A complete source that takes no more writes, and waits for the destination to serve. */
        SEALED(2),
        COPYING(3),
        /** A complete destination that is being compared with the source. */
        VERIFYING(4),
        /** A destination that was found equal to the source, and replays the source's log. */
        VERIFIED(5),
        /** A complete copy that a restore brought back, of a shard that is served elsewhere. */
        SPARE(6),
        CLEARING(7),
        GONE(8),
        /** Any state that only a later release knows. The copy is left alone, and this is never stored. */
        UNKNOWN(255);

        private final int number;

        State(int number) {
            this.number = number;
        }

        @Override
        public int number() {
            return number;
        }
    }

    /**
     * One attempt to move a shard.
     *
     * @param to the destination's number, from 1
     * @param rowsPerSecond 0 for no limit
     * @param keepMs how long the source keeps its rows once the destination serves, in case that fails over and loses them
     */
    public record Move(long id, int to, long rowsPerSecond, long keepMs) {
        public static final Move NONE = new Move(0, 0, 0, 0);
    }

    /**
     * How far one pass over the shard's tables has come.
     *
     * @param cursor opaque to all but the {@link ShardCopier}; empty at the start
     * @param differences how many rows differed from the source's
     * @param keptMs for a sealed source, how long leaders have seen the destination serve
     */
    public record Progress(Blob cursor, long rows, long differences, long keptMs) {
        public static final Progress NONE = kept(0);

        public Progress(Blob cursor, long rows, long differences) {
            this(cursor, rows, differences, 0);
        }

        public static Progress kept(long keptMs) {
            return new Progress(Blob.EMPTY, 0, 0, keptMs);
        }
    }

    public static MoveState serving(int generation) {
        return new MoveState(State.SERVING, generation, Move.NONE, Progress.NONE);
    }

    public boolean serves() {
        return state == State.SERVING || state == State.LEAVING;
    }

    /** Whether this copy claims to hold the shard's latest rows. */
    public boolean claims() {
        return serves() || state == State.SEALED;
    }

    public boolean isDeparting() {
        return state == State.LEAVING || state == State.SEALED;
    }

    /** Compares only the moves' ids, since a move's rate can change while it runs. */
    public boolean isOfSameMoveAs(MoveState other) {
        return move.id() == other.move.id();
    }

    public boolean isArriving() {
        return state == State.COPYING || state == State.VERIFYING || state == State.VERIFIED;
    }

    /** Whether this copy has all of the shard's rows as of its position. */
    public boolean isWhole() {
        return state != State.COPYING && state != State.CLEARING && state != State.GONE && state != State.UNKNOWN;
    }

    /** Whether no move has work left to do on this copy. */
    public boolean isAtRest() {
        return state == State.SERVING || state == State.SPARE || state == State.GONE || state == State.UNKNOWN;
    }

    public MoveState in(State next) {
        return new MoveState(next, generation, move, Progress.NONE);
    }

    public MoveState at(Progress next) {
        return new MoveState(state, generation, move, next);
    }
}
