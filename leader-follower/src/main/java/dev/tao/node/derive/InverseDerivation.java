package dev.tao.node.derive;

import static java.util.Objects.requireNonNullElse;

import dev.tao.protocol.Cluster;
import dev.tao.protocol.job.ErasureRows;
import dev.tao.protocol.shard.EdgeKey;
import dev.tao.protocol.shard.Key;
import dev.tao.protocol.shard.KeyedRow;
import dev.tao.protocol.shard.Row;
import dev.tao.protocol.write.DerivedRow;
import dev.tao.schema.AssocType;
import dev.tao.schema.FieldCodec;
import dev.tao.schema.Schema;
import dev.tao.schema.TaoException;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * An edge's inverse: the same row under the key of the other direction. Either direction can be written, so each is the
 * source of the other, and the higher rank wins at both ends.
 */
final class InverseDerivation implements Derivation {
    @Override
    public String noun() {
        return "inverse";
    }

    @Override
    public List<Integer> sourceTypes(Schema schema) {
        return schema.twoWayTypes();
    }

    @Override
    public List<Integer> sourceTypesOf(int derivedType, Schema schema) {
        return schema.type(derivedType) instanceof AssocType type && type.hasInverse()
                ? List.of(type.inverse())
                : List.of();
    }

    /** A symmetric edge from an id to itself is its own inverse. */
    @Override
    public List<Key> derivedKeys(Key source, Schema schema) {
        return source instanceof EdgeKey edge && edge.typeIn(schema).hasInverse()
                ? List.of(requireNonNullElse(edge.inverse(schema), edge))
                : List.of();
    }

    @Override
    public List<DerivedRow> derive(RowChange change, Schema schema) {
        List<Key> inverse = derivedKeys(change.key(), schema);
        return inverse.isEmpty()
                ? List.of()
                : List.of(new DerivedRow(DerivedRow.Kind.INVERSE, inverse.get(0), change.row()));
    }

    @Override
    public void validate(DerivedRow derived, Schema schema) {
        if (derived.key().inverse(schema) == null) {
            throw TaoException.invalid(derived.key().describe(schema) + " is not the inverse of an edge");
        }
        FieldCodec.verify(derived.key().typeIn(schema), derived.row().data(), false);
    }

    @Override
    public Optional<KeyedRow> repairSource(KeyedRow source, DerivedRow expected, @Nullable Row stored) {
        if (expected.row().equals(stored)) {
            return Optional.empty();
        }
        return Optional.of(
                stored != null && stored.outranks(expected.row()) ? new KeyedRow(expected.key(), stored) : source);
    }

    @Override
    public Optional<EdgeKey> erasureMarker(Key derived, Cluster cluster) {
        return Optional.of(ErasureRows.markerOfSource(cluster, (EdgeKey) derived));
    }

    /** While a new inverse is being filled, some edges still lack theirs. */
    @Override
    public boolean erasesFromTarget(AssocType type, Schema schema) {
        return type.hasInverse() && !schema.filling().contains(type.inverse());
    }
}
