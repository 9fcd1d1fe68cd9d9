package dev.tao.client;

import dev.tao.protocol.read.Answer;
import dev.tao.protocol.read.Read;
import dev.tao.protocol.read.Window;
import dev.tao.protocol.shard.ListKey;
import dev.tao.schema.AssocType;
import dev.tao.schema.ErrorCode;
import dev.tao.schema.TaoException;
import java.util.concurrent.CompletableFuture;

/** Counts the edges of a list between two times. Only a whole list's count is stored, so it reads them, in growing strides. */
final class CountQuery {
    private static final int FIRST_STRIDE = 31;
    private static final int GROWTH = 8;

    private final QueryReader reader;
    private final ListKey list;
    private final Window bounds;
    private int stride = FIRST_STRIDE;
    private long count;

    private CountQuery(QueryReader reader, ListKey list, Window bounds) {
        this.reader = reader;
        this.list = list;
        this.bounds = bounds;
    }

    static CompletableFuture<Long> read(QueryReader reader, ListKey list, Range range) {
        Window bounds = range.windowWithoutCursor();
        if (bounds.pos() != 0 || range.cursor() != null || !range.excluded().isEmpty()) {
            throw TaoException.invalid("a count takes high, low and a limit, but no pos, after or except");
        }
        if (!bounds.isTimed()) {
            return reader.askWithStamp(new Read.Count(list), answer -> {
                long all = ((Answer.Length) answer).count();
                return bounds.limit() == Integer.MAX_VALUE ? all : Math.min(all, bounds.limit());
            });
        }
        var query = new CountQuery(reader, list, bounds);
        return reader.pages(query::within, null, query::nextStride, query::add).thenApply(done -> query.count);
    }

    private Read within(Window page) {
        return new Read.Range(list, new Window(bounds.high(), bounds.low(), false, page.after(), 0, page.limit()));
    }

    private int nextStride() {
        int edges = (int) Math.min(stride, bounds.limit() - count);
        stride = Math.min(GROWTH * stride, AssocType.LIMIT_MAX);
        return edges;
    }

    private CompletableFuture<Boolean> add(Answer.Edges page) {
        count += page.edges().size();
        boolean goesOn = page.more() && count < bounds.limit();
        if (goesOn && reader.isHalfwayToDeadline()) {
            throw new TaoException(
                    ErrorCode.TOO_LARGE,
                    "there was no time to count more than %d edges of %s; give a limit, or a shorter range"
                            .formatted(count, list.describe(reader.schema())));
        }
        return CompletableFuture.completedFuture(goesOn);
    }
}
