package dev.tao.protocol.write;

import dev.tao.protocol.shard.EdgeKey;
import dev.tao.protocol.shard.ObjectKey;
import dev.tao.schema.bytes.ByteWriter;
import java.util.List;

/** The writes by which nodes carry out a transaction across shards. Its decision is the application's own write, on the first step's shard. */
public sealed interface TwoPhase extends Write.ByNode {
    /** Takes an id on the shard of a key, for a step that later ones refer to. The result's key has it. */
    record ReserveId(ObjectKey near) implements TwoPhase {
        @Override
        public Kind kind() {
            return Kind.RESERVE_ID;
        }

        @Override
        public long routedBy() {
            return near.id();
        }

        @Override
        public void writeBody(ByteWriter out) {
            near.write(out);
        }
    }

    /** Decides the part of a transaction that is on one shard, and holds its rows with an intent instead of writing them. */
    record Prepare(int coordinator, long attempt, Write part) implements TwoPhase {
        @Override
        public Kind kind() {
            return Kind.PREPARE;
        }

        @Override
        public long routedBy() {
            return part.routedBy();
        }

        @Override
        public int bytes() {
            return part.bytes();
        }

        @Override
        public void writeBody(ByteWriter out) {
            part.write(out.varint(coordinator).i64(attempt));
        }
    }

    /** The part that changes one shard's claims. Those that are given up go first, and it fails at the first that is taken. */
    record Claim(List<ClaimChange> changes) implements TwoPhase {
        @Override
        public Kind kind() {
            return Kind.CLAIM;
        }

        @Override
        public long routedBy() {
            return changes.get(0).claim().id();
        }

        @Override
        public void writeBody(ByteWriter out) {
            out.list(changes, ClaimChange::write);
        }
    }

    /** Writes an intent's rows, or drops them. If the intent is gone and a writer waits, it derives again from the rows. */
    record Resolve(Resolution resolution, boolean isAwaited) implements TwoPhase {
        public static Resolve abort(EdgeKey intent) {
            return new Resolve(Resolution.abort(intent), false);
        }

        @Override
        public Kind kind() {
            return Kind.RESOLVE;
        }

        @Override
        public long routedBy() {
            return resolution.intent().id();
        }

        @Override
        public int bytes() {
            return resolution.bytes();
        }

        @Override
        public void writeBody(ByteWriter out) {
            resolution.write(out);
            out.bool(isAwaited);
        }
    }

    /** Asks a coordinator about an intent that was prepared at a stamp. The outcome is {@code ABORTED} or {@code UNFINISHED}. */
    record AskOutcome(int coordinator, long attempt, EdgeKey intent, long preparedAt) implements TwoPhase {
        @Override
        public Kind kind() {
            return Kind.ASK_OUTCOME;
        }

        @Override
        public long routedBy() {
            return coordinator;
        }

        @Override
        public void writeBody(ByteWriter out) {
            intent.write(out.varint(coordinator).i64(attempt));
            out.varint(preparedAt);
        }
    }
}
