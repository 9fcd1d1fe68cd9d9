package dev.tao.client;

import dev.tao.protocol.Ids;
import dev.tao.protocol.async.Joins;
import dev.tao.protocol.read.Answer;
import dev.tao.protocol.read.Read;
import dev.tao.protocol.read.StoredObject;
import dev.tao.protocol.shard.AnyObjectKey;
import dev.tao.protocol.shard.ObjectKey;
import dev.tao.schema.Schema;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;

/**
 * The objects that have an id, whatever their type. A shard answers with the two of the lowest types, and those of a
 * removed type stay until they are cleared. If one of them has taken a place, each higher type is asked for by itself.
 */
final class UntypedGet {
    private UntypedGet() {}

    static CompletableFuture<Optional<TaoObject>> read(QueryReader reader, long id) {
        var key = new AnyObjectKey(Ids.check("id", id));
        return reader.askWithStamp(new Read.GetAny(key), answer -> known(reader, answer))
                .thenCompose(lowest -> withHidden(reader, id, lowest))
                .thenCompose(all -> reader.decode(() -> ReplyDecoder.object(reader.schema(), key, all)));
    }

    /** Returns the stored objects, for a query that reads many ids. */
    static CompletableFuture<Answer.Objects> stored(QueryReader reader, long id) {
        return reader.ask(new Read.GetAny(new AnyObjectKey(id)), answer -> known(reader, answer))
                .thenCompose(lowest -> withHidden(reader, id, lowest));
    }

    /** It throws for a type of a newer schema, which is then fetched. */
    private static Answer.Objects known(QueryReader reader, Answer answer) {
        var objects = (Answer.Objects) answer;
        objects.found().forEach(object -> reader.schema().type(object.type()));
        return objects;
    }

    private static CompletableFuture<Answer.Objects> withHidden(QueryReader reader, long id, Answer.Objects lowest) {
        Schema schema = reader.schema();
        List<StoredObject> found = lowest.found();
        if (found.size() < 2 || found.stream().noneMatch(object -> schema.isRemoved(object.type()))) {
            return CompletableFuture.completedFuture(lowest);
        }
        return Joins.all(schema.objectTypes().stream()
                        .filter(type -> type.number() > found.get(1).type())
                        .map(type ->
                                reader.ask(new Read.Get(new ObjectKey(id, type.number())), Answer.Objects.class::cast))
                        .toList())
                .thenApply(higher -> new Answer.Objects(Stream.concat(Stream.of(lowest), higher.stream())
                        .flatMap(each -> each.found().stream())
                        .toList()));
    }
}
