package dev.tao.client;

import static java.util.Objects.requireNonNull;

import dev.tao.protocol.Limits;
import dev.tao.protocol.async.Joins;
import dev.tao.protocol.read.Answer;
import dev.tao.protocol.read.Read;
import dev.tao.protocol.shard.AnyObjectKey;
import dev.tao.protocol.shard.GraphKey;
import dev.tao.protocol.shard.ObjectKey;
import dev.tao.schema.AssocType;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Adds to a page of edges the objects that they point at, and ends it early where those would pass a page's size. */
final class ExpandQuery {
    /** Bounds what is fetched in vain when the objects turn out large. */
    private static final int WAVE_OBJECTS = 64;

    private record Found(@Nullable TaoObject object, int bytes) {}

    private final QueryReader reader;
    private final List<Assoc> edges;
    private final NavigableMap<Integer, Found> found = new TreeMap<>();
    private int asked;
    private int fitting;
    private long bytes;

    private ExpandQuery(QueryReader reader, List<Assoc> edges) {
        this.reader = reader;
        this.edges = edges;
        this.fitting = edges.size();
    }

    static ReadOp<Page<Expanded>> of(ReadOp<Page<Assoc>> list) {
        return list.then("expand", (reader, page) -> {
            var expansion = new ExpandQuery(reader, page.items());
            return Joins.repeat(expansion::nextWave).thenApply(done -> {
                List<Expanded> items = expansion.items();
                return new Page<>(
                        items,
                        items.size() == page.items().size()
                                ? page.next()
                                : list.cursorAfter(items.get(items.size() - 1).assoc()));
            });
        });
    }

    private CompletableFuture<Boolean> nextWave() {
        int from = asked;
        asked = Math.min(edges.size(), asked + WAVE_OBJECTS);
        return Joins.all(IntStream.range(from, asked).mapToObj(this::fetch).toList())
                .thenApply(all -> hasMore());
    }

    private CompletableFuture<Boolean> fetch(int index) {
        Assoc edge = edges.get(index);
        String type = reader.schema().assocType(edge.atype()).to();
        if (type.equals(AssocType.ANY)) {
            return UntypedGet.stored(reader, edge.id2())
                    .thenCompose(answer ->
                            reader.decode(() -> keep(index, decode(new AnyObjectKey(edge.id2()), answer))));
        }
        var key = new ObjectKey(edge.id2(), reader.schema().objectType(type).number());
        return reader.ask(new Read.Get(key), answer -> keep(index, decode(key, (Answer.Objects) answer)));
    }

    private Found decode(GraphKey key, Answer.Objects answer) {
        return new Found(
                ReplyDecoder.object(reader.schema(), key, answer).orElse(null),
                answer.found().stream().mapToInt(object -> object.data().size()).sum());
    }

    /** Drops objects that do not fit as they arrive, which bounds the memory held to a page's size. */
    private synchronized boolean keep(int index, Found object) {
        if (index < fitting) {
            found.put(index, object);
            bytes += object.bytes();
        }
        while (bytes > Limits.PAGE_BYTES) {
            Map.Entry<Integer, Found> last = requireNonNull(found.pollLastEntry());
            bytes -= last.getValue().bytes();
            fitting = last.getKey();
        }
        return true;
    }

    private synchronized boolean hasMore() {
        return asked < fitting;
    }

    private synchronized List<Expanded> items() {
        return found.entrySet().stream()
                .map(each ->
                        new Expanded(edges.get(each.getKey()), each.getValue().object()))
                .toList();
    }
}
