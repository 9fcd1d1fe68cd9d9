package dev.tao.client;

import dev.tao.protocol.index.Claims;
import dev.tao.protocol.read.Answer;
import dev.tao.protocol.read.Read;
import dev.tao.protocol.read.StoredObject;
import dev.tao.protocol.shard.EdgeKey;
import dev.tao.protocol.shard.ObjectKey;
import dev.tao.schema.TaoException;
import dev.tao.schema.UniqueIndex;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * The object that holds a unique value: the value's claim is read, and then its owner. The two are on different
 * shards, so a cache may have one from before a write and one from after. Only an owner that has the value is returned.
 */
final class FindQuery {
    /** What one pair of reads found. If they disagree, there is no object. */
    private record Found(Optional<TaoObject> object, boolean agree) {}

    private final UniqueIndex key;
    private final EdgeKey claim;

    private FindQuery(UniqueIndex key, EdgeKey claim) {
        this.key = key;
        this.claim = claim;
    }

    static CompletableFuture<Optional<TaoObject>> read(
            QueryReader reader, String type, String field, @Nullable Object value) {
        UniqueIndex key = reader.schema().uniqueKey(type, field);
        if (value == null) {
            throw TaoException.invalid("a look-up by " + field + " needs a value, since many objects may have none");
        }
        boolean isBeingReplaced = reader.schema().isBeingReplaced(key);
        var query = new FindQuery(key, Claims.keyOf(key, value));
        return query.readBoth(reader)
                .thenCompose(first ->
                        first.agree() ? CompletableFuture.completedFuture(first) : query.readBoth(reader.latest()))
                .thenCompose(found -> found.object().isPresent() || !isBeingReplaced
                        ? CompletableFuture.completedFuture(found.object())
                        // The replacement may have just taken over, and then this key lacks the newest values.
                        : reader.refreshSchema()
                                .thenCompose(schema -> schema.isRemoved(key.number())
                                        ? read(reader, type, field, value)
                                        : CompletableFuture.completedFuture(found.object())));
    }

    private CompletableFuture<Found> readBoth(QueryReader reader) {
        return reader.edges(Claims.readOf(claim))
                .thenCompose(claims -> claims.edges().isEmpty()
                        ? CompletableFuture.completedFuture(new Found(Optional.empty(), true))
                        : readOwner(
                                reader,
                                new ObjectKey(
                                        claims.edges().get(0).time(),
                                        key.source().number())));
    }

    private CompletableFuture<Found> readOwner(QueryReader reader, ObjectKey owner) {
        return reader.ask(new Read.Get(owner), answer -> {
            List<StoredObject> found = ((Answer.Objects) answer).found();
            return !found.isEmpty()
                            && claim.equals(Claims.keyIn(key, found.get(0).data()))
                    ? new Found(ReplyDecoder.object(reader.schema(), owner, answer), true)
                    : new Found(Optional.empty(), false);
        });
    }
}
