package dev.tao.protocol.write;

import dev.tao.protocol.shard.EdgeKey;
import dev.tao.protocol.shard.Key;
import dev.tao.protocol.shard.ObjectKey;
import dev.tao.schema.SystemTypes;
import dev.tao.schema.bytes.ByteWriter;

/** The deletes that the cluster makes by itself. Each checks in its commit that it is still called for. */
public sealed interface CleanUp extends Write.ByNode, Write.Keyed {
    /** Deletes a row if its time has come. An edge sends no inverse, since the other half expires by itself. */
    record Expire(Key key) implements CleanUp {
        @Override
        public Kind kind() {
            return Kind.EXPIRE;
        }

        @Override
        public void writeBody(ByteWriter out) {
            key.write(out);
        }
    }

    /** Deletes an edge of {@code RECLAIMABLE} and the tombstones that it lists. No delivery that they stop may still be accepted. */
    record Reclaim(EdgeKey key) implements CleanUp {
        @Override
        public Kind kind() {
            return Kind.RECLAIM;
        }

        @Override
        public void writeBody(ByteWriter out) {
            key.write(out);
        }
    }

    /** Deletes a row or a tombstone of a type or an index that was removed, and leaves nothing. */
    record Discard(Key key) implements CleanUp {
        /** Returns the type or the index that the row belongs to. */
        public int type() {
            return key.type() == SystemTypes.SUMS && key instanceof EdgeKey total ? (int) total.id2() : key.type();
        }

        @Override
        public Kind kind() {
            return Kind.DISCARD;
        }

        @Override
        public void writeBody(ByteWriter out) {
            key.write(out);
        }
    }

    /**
     * Erases an object, or unsets its field, if that field still names an erased object. It moves the shard's stamp past
     * {@code upToVersion} and fails its condition on a newer row, so a copy that arrives late changes nothing.
     *
     * @param list the number of the hidden list that is kept from the field
     * @param deletesSharedEdges whether the edges at an end of {@code any} go even if another object has the id
     */
    record OnErase(ObjectKey key, int list, long parent, long upToVersion, boolean erases, boolean deletesSharedEdges)
            implements CleanUp {
        @Override
        public Kind kind() {
            return Kind.ON_ERASE;
        }

        @Override
        public void writeBody(ByteWriter out) {
            key.write(out);
            out.varint(list).varint(parent).varint(upToVersion).bool(erases).bool(deletesSharedEdges);
        }
    }
}
