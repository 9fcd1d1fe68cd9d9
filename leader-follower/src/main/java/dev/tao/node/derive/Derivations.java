package dev.tao.node.derive;

import dev.tao.protocol.shard.Key;
import dev.tao.protocol.write.DerivedRow;
import dev.tao.schema.Schema;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;

/** Every {@link Derivation}. The switch has no default, so a new kind of derived row does not compile until it has one. */
public final class Derivations {
    private static final Derivation INVERSE = new InverseDerivation();

    public static final List<Derivation> ALL =
            Stream.of(DerivedRow.Kind.values()).map(Derivations::of).toList();

    private Derivations() {}

    public static Derivation of(DerivedRow.Kind kind) {
        return switch (kind) {
            case INVERSE -> INVERSE;
        };
    }

    /** Returns the rows of every kind that follow from a change. */
    public static List<DerivedRow> derive(RowChange change, Schema schema) {
        List<DerivedRow> rows = new ArrayList<>(1);
        for (Derivation derivation : ALL) {
            rows.addAll(derivation.derive(change, schema));
        }
        return rows;
    }

    /** Returns the keys of every kind that writes of these rows may derive. */
    public static List<Key> derivedKeys(List<Key> sources, Schema schema) {
        List<Key> keys = new ArrayList<>(1);
        for (Key source : sources) {
            for (Derivation derivation : ALL) {
                keys.addAll(derivation.derivedKeys(source, schema));
            }
        }
        return keys;
    }

    /** Returns the types that the derivations pick, each once. */
    public static List<Integer> types(Function<Derivation, List<Integer>> pick) {
        return ALL.stream().map(pick).flatMap(List::stream).distinct().toList();
    }
}
