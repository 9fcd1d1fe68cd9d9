package dev.tao.client;

import dev.tao.protocol.Limits;
import dev.tao.protocol.async.Joins;
import dev.tao.protocol.read.Answer;
import dev.tao.protocol.read.Edge;
import dev.tao.protocol.read.EdgeCursor;
import dev.tao.protocol.read.Read;
import dev.tao.protocol.read.Window;
import dev.tao.protocol.shard.ListKey;
import dev.tao.schema.bytes.Blob;
import dev.tao.schema.bytes.ByteWriter;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The ids that two lists share. It walks the shorter list and probes the other by key, so its cost does not depend on
 * the longer one. The cursor says which was walked, in case the other has since become the shorter.
 */
final class IntersectionQuery {
    private static final int FIRST_STRIDE_MIN = 256;

    /** Where the probed type has a small limit, this keeps one stride from flooding its shard. */
    private static final int PROBES_AT_ONCE_MAX = 32;

    private final QueryReader reader;
    private final ListKey walked;
    private final ListKey probed;
    private final int limit;
    private final Map<Long, EdgeCursor> shared = new LinkedHashMap<>();
    private final int probeIdsMax;
    private int stride;

    /** Two long lists that share little can take longer than a call may, so the page then ends early. */
    private @Nullable EdgeCursor pausedAt;

    private IntersectionQuery(QueryReader reader, ListKey walked, ListKey probed, int limit) {
        this.reader = reader;
        this.walked = walked;
        this.probed = probed;
        this.limit = Math.min(limit, reader.schema().assocType(walked.type()).limit());
        this.probeIdsMax = reader.schema().assocType(probed.type()).limit();
        this.stride = Math.max(FIRST_STRIDE_MIN, this.limit + 1);
    }

    static CompletableFuture<Page<Long>> read(
            QueryReader reader, ListKey first, ListKey second, int limit, @Nullable String after) {
        Range.checkLimit(limit);
        reader.schema()
                .assocType(first.type())
                .requireSameTargets(reader.schema().assocType(second.type()));
        if (after != null) {
            for (IntersectionQuery order : List.of(
                    new IntersectionQuery(reader, first, second, limit),
                    new IntersectionQuery(reader, second, first, limit))) {
                Optional<EdgeCursor> position = Cursor.find(order.scope(), after);
                if (position.isPresent()) {
                    return order.walk(position.get());
                }
            }
            throw Cursor.foreign(after, "intersection");
        }
        return reader.ask(new Read.Count(first), Answer.Length.class::cast)
                .thenCombine(
                        reader.ask(new Read.Count(second), Answer.Length.class::cast),
                        (one, other) -> one.count() <= other.count())
                .thenCompose(inOrder -> new IntersectionQuery(
                                reader, inOrder ? first : second, inOrder ? second : first, limit)
                        .walk(null));
    }

    /** Looks for one id more than the limit, to tell whether there is a next page. */
    private CompletableFuture<Page<Long>> walk(@Nullable EdgeCursor after) {
        return reader.pages(
                        window -> new Read.Range(walked, window),
                        after,
                        this::nextStride,
                        page -> probe(page.edges()).thenApply(done -> {
                            boolean outOfTime = page.more() && reader.isHalfwayToDeadline();
                            pausedAt = outOfTime
                                    ? page.edges().get(page.edges().size() - 1).cursor()
                                    : null;
                            return shared.size() <= limit && !outOfTime;
                        }))
                .thenApply(done -> {
                    List<Long> ids = shared.keySet().stream().limit(limit).toList();
                    EdgeCursor next = shared.size() > limit ? shared.get(ids.get(limit - 1)) : pausedAt;
                    return new Page<>(ids, next == null ? null : Cursor.encode(scope(), next));
                });
    }

    private int nextStride() {
        int edges = Math.min(stride, Math.min(Limits.ASSOC_GET_IDS, PROBES_AT_ONCE_MAX * probeIdsMax));
        stride = 2 * edges;
        return edges;
    }

    private CompletableFuture<Boolean> probe(List<Edge> candidates) {
        List<Long> ids = candidates.stream().map(Edge::id2).toList();
        // Each part fits the type's limit, so that one answer can hold all of its matches.
        Set<Long> present = ConcurrentHashMap.newKeySet();
        return Joins.all(IntStream.iterate(0, from -> from < ids.size(), from -> from + probeIdsMax)
                        .mapToObj(from -> findAmong(
                                new ArrayList<>(ids.subList(from, Math.min(ids.size(), from + probeIdsMax))), present))
                        .toList())
                .thenApply(done -> {
                    candidates.stream()
                            .filter(edge -> present.contains(edge.id2()))
                            .forEach(edge -> shared.putIfAbsent(edge.id2(), edge.cursor()));
                    return true;
                });
    }

    /** An answer that is cut short by its size is followed by a read of the remaining ids. */
    private CompletableFuture<Boolean> findAmong(List<Long> remaining, Set<Long> present) {
        return Joins.repeat(() -> reader.edges(
                        new Read.Members(probed, Window.newest(remaining.size()), List.copyOf(remaining)))
                .thenApply(page -> {
                    page.edges().forEach(edge -> present.add(edge.id2()));
                    remaining.removeIf(present::contains);
                    return page.more();
                }));
    }

    private Blob scope() {
        return ByteWriter.encode(out -> {
            walked.write(out.string("intersect"));
            probed.write(out);
        });
    }
}
