package dev.tao.client;

import dev.tao.protocol.Limits;
import dev.tao.protocol.read.Answer;
import dev.tao.protocol.read.Edge;
import dev.tao.protocol.read.EdgeCursor;
import dev.tao.protocol.read.Read;
import dev.tao.protocol.shard.ListKey;
import dev.tao.schema.bytes.Blob;
import dev.tao.schema.bytes.ByteWriter;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * The ids that two lists share. It walks the shorter list and probes the other by key, so its cost does not depend on
 * the longer one. The cursor says which was walked, in case the other has since become the shorter.
 */
final class IntersectionQuery {
    private static final int FIRST_STRIDE_MIN = 256;

    private final QueryReader reader;
    private final ListKey walked;
    private final ListKey probed;
    private final int limit;
    private final Map<Long, EdgeCursor> shared = new LinkedHashMap<>();

    private int stride;

    /** Two long lists that share little can take longer than a call may, so the page then ends early. */
    private @Nullable EdgeCursor pausedAt;

    private IntersectionQuery(QueryReader reader, ListKey walked, ListKey probed, int limit) {
        this.reader = reader;
        this.walked = walked;
        this.probed = probed;
        this.limit = Math.min(limit, reader.schema().assocType(walked.type()).limit());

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
                            pausedAt = outOfTime ? page.last().cursor() : null;
                            return shared.size() <= limit && !outOfTime;
                        }))
                .thenApply(done -> {
                    List<Long> ids = shared.keySet().stream().limit(limit).toList();
                    EdgeCursor next = shared.size() > limit ? shared.get(ids.get(limit - 1)) : pausedAt;
                    return new Page<>(ids, next == null ? null : Cursor.encode(scope(), next));
                });
    }

    private int nextStride() {
        int edges = Math.min(stride, Limits.ASSOC_GET_IDS);
        stride = 2 * edges;
        return edges;
    }

    private CompletableFuture<Boolean> probe(List<Edge> candidates) {
        return MemberProbe.find(
                        reader, probed, candidates.stream().map(Edge::id2).toList())
                .thenApply(present -> {
                    candidates.stream()
                            .filter(edge -> present.contains(edge.id2()))
                            .forEach(edge -> shared.putIfAbsent(edge.id2(), edge.cursor()));
                    return true;
                });
    }

    private Blob scope() {
        return ByteWriter.encode(out -> {
            walked.write(out.string("intersect"));
            probed.write(out);
        });
    }
}
