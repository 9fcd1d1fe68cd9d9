package dev.tao.protocol.write;

import dev.tao.protocol.mirror.Mark;
import dev.tao.protocol.shard.Change;
import dev.tao.protocol.shard.KeyedRow;
import dev.tao.schema.bytes.ByteWriter;
import java.util.List;

/** The writes of a mirror. Each is safe to repeat, however late. */
public sealed interface MirrorWrite extends Write.ByOperator {
    /**
     * Makes some rows of one shard equal their tables'. Only its time, its fields and whether it is deleted count in a row.
     *
     * <p>The outcome is {@code DEPOSED} if the shard has had a write of a later generation, or of a higher floor. A mirror
     * raises its floor whenever all of its writes have been answered, and only then sends a key again, so a late copy of a
     * write never undoes a newer one. With no rows it is a fence: it stops all that was sent to the shard before.
     *
     * @param floor a stamp that the rows' versions pass
     * @param schemaVersion the schema that the rows were read under
     */
    record Rows(int shard, long generation, long floor, int schemaVersion, List<KeyedRow> rows) implements MirrorWrite {
        @Override
        public Kind kind() {
            return Kind.MIRROR_ROWS;
        }

        @Override
        public long routedBy() {
            return shard;
        }

        @Override
        public int bytes() {
            return rows.stream()
                    .mapToInt(each -> Change.OVERHEAD_BYTES + each.row().data().size())
                    .sum();
        }

        @Override
        public void writeBody(ByteWriter out) {
            out.varint(shard)
                    .varint(generation)
                    .varint(floor)
                    .varint(schemaVersion)
                    .list(rows, KeyedRow::write);
        }
    }

    /** Stores a mark if it follows the stored one, and otherwise has the outcome {@code DEPOSED}. */
    record StoreMark(Mark mark) implements MirrorWrite {
        @Override
        public Kind kind() {
            return Kind.STORE_MARK;
        }

        @Override
        public long routedBy() {
            return Mark.KEY.id();
        }

        @Override
        public void writeBody(ByteWriter out) {
            mark.write(out);
        }
    }
}
