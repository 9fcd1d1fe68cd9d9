package dev.tao.node.derive;

import dev.tao.protocol.Cluster;
import dev.tao.protocol.shard.EdgeKey;
import dev.tao.protocol.shard.Key;
import dev.tao.protocol.shard.KeyedRow;
import dev.tao.protocol.shard.Row;
import dev.tao.protocol.write.DerivedRow;
import dev.tao.schema.AssocType;
import dev.tao.schema.Schema;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * All that is particular to one kind of derived row. It has no state and does no I/O.
 *
 * <p>Derived rows may arrive late, twice or out of order. Of two rows under one key, the one of higher {@linkplain
 * Row#outranks rank} is kept.
 */
public interface Derivation {
    /** Returns what messages call such a row. */
    String noun();

    /** Returns the types of the rows that it derives from. */
    List<Integer> sourceTypes(Schema schema);

    /** Returns the types that a new derived type is filled from; none if the type is another derivation's. */
    List<Integer> sourceTypesOf(int derivedType, Schema schema);

    /** Returns the keys that a write of this row may derive, so that its commit can lock and read them beforehand. */
    List<Key> derivedKeys(Key source, Schema schema);

    /** Returns the rows and tombstones that follow from a change. */
    List<DerivedRow> derive(RowChange change, Schema schema);

    /** Throws unless a row that another node delivers could have been derived under this schema. */
    void validate(DerivedRow derived, Schema schema);

    /**
     * Compares a stored derived row with the one that its source gives now. Returns the row to derive from again to make
     * them agree, or empty if they do.
     *
     * @param stored the row or tombstone under the expected key, if there is one
     */
    Optional<KeyedRow> repairSource(KeyedRow source, DerivedRow expected, @Nullable Row stored);

    /** Returns the key of the marker, on a derived row's own shard, of an erasure that would cover the row. */
    Optional<EdgeKey> erasureMarker(Key derived, Cluster cluster);

    /** Whether an erasure deletes the edges of this type that point at its object by deleting their derived rows. */
    boolean erasesFromTarget(AssocType type, Schema schema);
}
