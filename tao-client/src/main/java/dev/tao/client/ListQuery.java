package dev.tao.client;

import dev.tao.protocol.read.Read;
import dev.tao.protocol.read.Window;
import dev.tao.protocol.shard.ListKey;
import dev.tao.schema.AssocType;
import dev.tao.schema.TaoException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiFunction;
import java.util.function.Function;

/** A page of one list. It is one read, unless its range leaves other lists out. */
record ListQuery(ListName list, Range range, BiFunction<ListKey, Window, Read> request) {
    /** {@code again} makes the same operation of another range. */
    ReadOp<Page<Assoc>> toOp(String name, Function<Range, ReadOp<Page<Assoc>>> again) {
        ReadOp.Source<Page<Assoc>> source = range.excluded().isEmpty()
                ? new ReadOp.Single<>(
                        schema -> request.apply(list.keyIn(schema), range.window(list.id(), list.atype())),
                        (schema, key, answer) -> ReplyDecoder.page(schema, key, answer, range))
                : new ReadOp.Composite<>(this::readFiltered, ReadOp.Width.NARROW);
        return new ReadOp<>(name, source, range::cursorAfter, next -> again.apply(range.after(next)))
                .ofObjects(schema -> List.of(schema.assocType(list.atype()).to()));
    }

    private CompletableFuture<Page<Assoc>> readFiltered(QueryReader reader) {
        ListKey key = list.keyIn(reader.schema());
        AssocType type = reader.schema().assocType(key.type());
        Window first = range.window(list.id(), list.atype());
        if (first.pos() != 0) {
            throw TaoException.invalid("a list with except takes no pos; page it with after");
        }
        FilteredPage.Source source = (after, limit) -> reader.edges(request.apply(
                        key,
                        (after == null
                                        ? first
                                        : first.continuedAfter(after.edge().cursor()))
                                .withLimit(limit)))
                .thenApply(page -> new FilteredPage.Slice(ListedEdge.allIn(page, key.id(), type), page.more()));
        return FilteredPage.read(
                reader,
                source,
                new Exclusions(reader, range.excluded(), List.of(type)),
                Math.min(first.limit(), type.limit()),
                range::cursorAfter);
    }
}
