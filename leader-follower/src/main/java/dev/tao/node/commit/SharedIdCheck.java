package dev.tao.node.commit;

import static java.util.Objects.requireNonNull;

import dev.tao.protocol.shard.Key;
import dev.tao.protocol.shard.ListKey;
import dev.tao.protocol.shard.ObjectKey;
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

/** Stops an erasure from deleting the edges of another object with the same id. An end declared {@code any} does not record the type. */
public final class SharedIdCheck {
    private SharedIdCheck() {}

    /** Returns another object that such edges could belong to. It may have no row, and exist only as the first end of its edges. */
    static Optional<ObjectKey> otherOwner(ObjectKey erased, Schema schema, WriteBatch batch) {
        if (schema.assocTypes().stream()
                .noneMatch(
                        type -> type.from().equals(AssocType.ANY) || type.to().equals(AssocType.ANY))) {
            return Optional.empty();
        }
        List<ObjectKey> others = schema.objectTypes().stream()
                .map(type -> new ObjectKey(erased.id(), type.number()))
                .filter(other -> !other.equals(erased))
                .toList();
        Map<ListKey, ObjectKey> ownersOfLists = new HashMap<>();
        for (AssocType type : schema.assocTypes()) {
            if (!type.from().equals(AssocType.ANY)) {
                ownersOfLists.put(
                        new ListKey(erased.id(), type.number()),
                        new ObjectKey(
                                erased.id(), schema.objectType(type.from()).number()));
            }
        }
        ownersOfLists.values().removeIf(erased::equals);
        return Stream.concat(
                        batch.liveAmong(others),
                        batch.nonEmptyAmong(ownersOfLists.keySet())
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
