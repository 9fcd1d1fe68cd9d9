package dev.tao.client;

import dev.tao.protocol.Ids;
import dev.tao.protocol.Limits;
import dev.tao.protocol.read.Read;
import dev.tao.protocol.read.Window;
import dev.tao.protocol.shard.ListKey;
import dev.tao.schema.AssocType;
import dev.tao.schema.ErrorCode;
import dev.tao.schema.Schema;
import dev.tao.schema.TaoException;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;

/** A page of a feed: it finds whose lists to merge, and leaves out what the feed and its range say. */
final class FeedQuery {
    private FeedQuery() {}

    static CompletableFuture<Page<Assoc>> read(QueryReader reader, Feed feed, Range range) {
        Schema schema = reader.schema();
        List<AssocType> merged = feed.atypes().stream().map(schema::assocType).toList();
        AssocType via = schema.assocType(feed.neighbours().atype());
        merged.forEach(via::requireLeadsTo);
        if (feed.includesSelf()) {
            merged.forEach(via::requireSameOwners);
        }
        Window bounds = range.windowWithoutCursor();
        if (bounds.ascending() || bounds.pos() != 0) {
            throw TaoException.invalid("a feed runs newest first and takes no pos; page it with after");
        }
        String cursor = range.cursor();
        Assoc start = cursor == null ? null : feed.edgeBefore(cursor);
        int limit = merged.stream().mapToInt(AssocType::limit).reduce(bounds.limit(), Math::min);
        var exclusions = new Exclusions(reader, range.excluded(), merged);
        return owners(reader, feed, via)
                .thenCompose(owners -> FilteredPage.read(
                        reader,
                        (after, most) -> new ListMerge(
                                        reader,
                                        owners,
                                        merged,
                                        bounds.withLimit(most),
                                        after == null ? start : after.withoutFields())
                                .read(),
                        exclusions,
                        limit,
                        feed::cursorAfter));
    }

    private static CompletableFuture<Set<Long>> owners(QueryReader reader, Feed feed, AssocType via) {
        var list = new ListKey(Ids.check("id", feed.neighbours().id()), via.number());
        var exclusions = new Exclusions(reader, feed.excludedNeighbours(), List.of(via));
        Set<Long> owners = new LinkedHashSet<>(feed.includesSelf() ? List.of(list.id()) : List.of());
        return reader.pages(window -> new Read.Range(list, window), null, () -> Limits.FEED_NEIGHBOURS, page -> {
                    if (page.count() > Limits.FEED_NEIGHBOURS) {
                        throw new TaoException(
                                ErrorCode.TOO_LARGE,
                                "a feed merges at most %d lists, and %s has %d edges"
                                        .formatted(
                                                Limits.FEED_NEIGHBOURS, list.describe(reader.schema()), page.count()));
                    }
                    return exclusions
                            .filter(ListedEdge.allIn(page, list.id(), via))
                            .thenApply(kept -> {
                                kept.forEach(each -> owners.add(each.edge().id2()));
                                return true;
                            });
                })
                .thenApply(done -> owners);
    }
}
