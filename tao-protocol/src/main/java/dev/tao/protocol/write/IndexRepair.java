package dev.tao.protocol.write;

import dev.tao.protocol.shard.EdgeKey;
import dev.tao.protocol.shard.Key;
import dev.tao.protocol.shard.ListKey;
import dev.tao.protocol.shard.ObjectKey;
import dev.tao.schema.bytes.ByteWriter;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/** The writes that derive an index's rows from the present state of one source, for a backfill or a repair. Each is safe to repeat. */
public sealed interface IndexRepair extends Write.ByOperator, Write.Keyed {
    /** Returns the index's number. If it has been removed, the write does nothing. */
    int index();

    /** Sends an object's entries in a list or, given an owner, its entry there or the tombstone of it. */
    record Entries(ObjectKey key, int index, OptionalLong owner) implements IndexRepair {
        @Override
        public Kind kind() {
            return Kind.REPAIR_ENTRIES;
        }

        @Override
        public void writeBody(ByteWriter out) {
            key.write(out);
            out.varint(index).bool(owner.isPresent());
            owner.ifPresent(out::varint);
        }
    }

    /** Takes the claim of an object's value or, given a claim, gives that up unless the object has its value. */
    record Claim(ObjectKey key, int index, @Nullable EdgeKey stale) implements IndexRepair {
        @Override
        public Kind kind() {
            return Kind.REPAIR_CLAIM;
        }

        @Override
        public void writeBody(ByteWriter out) {
            key.write(out);
            out.varint(index).bool(stale != null);
            if (stale != null) {
                stale.write(out);
            }
        }
    }

    /** Adds the next edges of a list to its total, or the first if it restarts. The outcome is {@code UNCHANGED} once none is left. */
    record Sum(ListKey key, int index, boolean restarts) implements IndexRepair {
        @Override
        public Kind kind() {
            return Kind.REPAIR_SUM;
        }

        @Override
        public void writeBody(ByteWriter out) {
            key.write(out);
            out.varint(index).bool(restarts);
        }
    }

    /** Sets or removes a row's time in an expiry index. */
    record DueTime(Key key, int index) implements IndexRepair {
        @Override
        public Kind kind() {
            return Kind.REPAIR_DUE_TIME;
        }

        @Override
        public void writeBody(ByteWriter out) {
            key.write(out);
            out.varint(index);
        }
    }
}
