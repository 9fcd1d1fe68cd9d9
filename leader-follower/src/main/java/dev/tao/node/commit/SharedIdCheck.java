package dev.tao.node.commit;

import static java.util.Objects.requireNonNull;

import dev.tao.protocol.Cluster;
import dev.tao.protocol.job.ErasureRows;
import dev.tao.protocol.shard.Key;
import dev.tao.protocol.write.Write;
import dev.tao.schema.AssocType;
import dev.tao.schema.ErrorCode;
import dev.tao.schema.Schema;
import dev.tao.schema.TaoException;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Keeps an erasure from taking the edges of another object with the same id, which an end of {@code any} cannot tell from its own. */
public final class SharedIdCheck {
    private SharedIdCheck() {}

    /**
     * For an erasure that does not say what to do with such edges, an object that they could belong to. That object may
     * have no row, and be known only as the first end of its edges.
     */
    static Optional<Key> otherOwner(Write write, Cluster cluster, WriteBatch draft) {
        Schema schema = cluster.schema();
        if (!ErasureRows.isPlain(write, cluster)
                || ErasureRows.choiceOf(write, schema) != null
                || schema.assocTypes().stream()
                        .noneMatch(type ->
                                type.from().equals(AssocType.ANY) || type.to().equals(AssocType.ANY))) {
            return Optional.empty();
        }
        Key erased = write.key();
        List<Key> others = schema.objectTypes().stream()
                .map(type -> Key.of(erased.id(), type.number()))
                .filter(other -> !other.equals(erased))
                .toList();
        Map<Key, Key> ownersOfLists = new HashMap<>();
        for (AssocType type : schema.assocTypes()) {
            if (!type.from().equals(AssocType.ANY)) {
                ownersOfLists.put(
                        Key.of(erased.id(), type.number()),
                        Key.of(erased.id(), schema.objectType(type.from()).number()));
            }
        }
        ownersOfLists.values().removeIf(erased::equals);
        return Stream.concat(
                        draft.liveAmong(others),
                        draft.nonEmptyAmong(ownersOfLists.keySet())
                                .map(list -> requireNonNull(ownersOfLists.get(list))))
                .min(Comparator.naturalOrder());
    }

    public static TaoException refusal(Schema schema, Key erased, Key other) {
        return new TaoException(
                ErrorCode.AMBIGUOUS_ID,
                erased.describe(schema)
                        + " was not erased: the edges that have its id at an end of any may be those of "
                        + other.describe(schema)
                        + "; say what becomes of them with \"shared_edges\": \"keep\" or \"delete\" (SharedEdges in Java)");
    }
}
