package dev.tao.loadtest.history;

import dev.tao.client.Assoc;
import dev.tao.client.Batch;
import dev.tao.client.GraphChange;
import dev.tao.client.Op;
import dev.tao.client.Page;
import dev.tao.client.Range;
import dev.tao.client.ReadOp;
import dev.tao.client.Result;
import dev.tao.client.Tao;
import dev.tao.client.TaoObject;
import dev.tao.client.Totals;
import dev.tao.client.WriteOp;
import dev.tao.client.internal.ImportOps;
import dev.tao.loadtest.history.CheckedClient.StepReply;
import dev.tao.loadtest.history.QueryEvent.Found;
import dev.tao.protocol.shard.Change;
import dev.tao.protocol.shard.Row;
import dev.tao.protocol.write.Outcome;
import dev.tao.schema.Fields;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/** Goes through the Java client. Where that has two ways to ask one thing, it picks at random. */
record JavaClient(Tao tao, RandomGenerator random) implements CheckedClient {
    /** A step's operation, and how to read its result. */
    private record Encoded<T>(WriteOp<T> op, Function<Result<T>, StepReply> reader) {
        Encoded<T> onlyIf(@Nullable Precondition condition) {
            return new Encoded<>(
                    condition instanceof Precondition.Exists wanted
                            ? op.ifExists(wanted.exists())
                            : condition instanceof Precondition.AtVersion wanted ? op.ifVersion(wanted.version()) : op,
                    reader);
        }

        StepReply replyIn(Batch results) {
            return reader.apply(results.result(op));
        }
    }

    @Override
    public CompletableFuture<Result<Page<Row>>> rows(
            RowKey list, ReadRequest request, @Nullable String cursor, Freshness freshness) {
        if (request instanceof ReadRequest.Span span) {
            Range range = (span.ascending() ? Range.oldest(span.limit()) : Range.newest(span.limit()))
                    .low(span.low())
                    .high(span.high())
                    .pos(span.pos())
                    .after(cursor);
            return read(Op.assocRange(list.id(), list.type(), range), freshness, each(JavaClient::rowOf));
        }
        if (request.equals(ReadRequest.Among.OBJECT)) {
            return read(
                    random.nextInt(4) == 0 ? Op.objGet(list.id()) : Op.objGet(list.type(), list.id()),
                    freshness,
                    atMostOne(JavaClient::rowOf));
        }
        List<Long> id2s = ((ReadRequest.Among) request).id2s();
        return id2s.size() == 1 && random.nextBoolean()
                ? read(Op.assocGet(list.id(), list.type(), id2s.get(0)), freshness, atMostOne(JavaClient::rowOf))
                : read(Op.assocGet(list.id(), list.type(), id2s, Range.ALL), freshness, each(JavaClient::rowOf));
    }

    @Override
    public CompletableFuture<Result<Long>> count(RowKey list, Freshness freshness) {
        return read(Op.assocCount(list.id(), list.type()), freshness, count -> count);
    }

    @Override
    public CompletableFuture<Totals> totals(RowKey list, Freshness freshness) {
        return read(Op.assocTotals(list.id(), list.type()), freshness, totals -> totals)
                .thenApply(Result::value);
    }

    @Override
    public CompletableFuture<Optional<Row>> find(String type, String field, String value, Freshness freshness) {
        return read(Op.objFind(type, field, value), freshness, found -> found.map(JavaClient::rowOf))
                .thenApply(Result::value);
    }

    @Override
    public CompletableFuture<Result<Page<Found>>> query(Query query, @Nullable String cursor) {
        RowKey list = query.list();
        RowKey other = query.other();
        Range range = Range.newest(query.limit()).after(cursor);
        Freshness freshness = query.freshness();
        return switch (query.kind()) {
            case EXPAND ->
                read(
                        Op.expand(Op.assocRange(list.id(), list.type(), range)),
                        freshness,
                        each(row -> Found.of(rowOf(row.assoc()), row.object() == null ? null : rowOf(row.object()))));
            case EXCEPT ->
                read(
                        Op.assocRange(list.id(), list.type(), range.except(other.id(), other.type())),
                        freshness,
                        each(edge -> Found.of(rowOf(edge), null)));
            case INTERSECT ->
                read(
                        Op.intersect(list.id(), list.type(), other.id(), other.type(), query.limit(), cursor),
                        freshness,
                        each(id -> new Found(list.to(id), null, null)));
            case FEED ->
                read(
                        Op.feed(list.id(), list.type(), other.type(), range),
                        freshness,
                        each(edge -> Found.of(rowOf(edge), null)));
        };
    }

    @Override
    public CompletableFuture<Page<Change>> changes(String cursor, int limit) {
        return tao.callAsync(Op.changes(cursor, limit, Duration.ZERO))
                .thenApply(page -> new Page<>(
                        page.changes().stream().map(JavaClient::changeOf).toList(), page.next()));
    }

    @Override
    public CompletableFuture<Result<List<StepReply>>> write(Submission write) {
        List<Encoded<?>> steps = write.steps().stream()
                .<Encoded<?>>map(step -> encode(step).onlyIf(step.condition()))
                .toList();
        return steps.size() == 1
                ? writeOne(steps.get(0), write)
                : submit(
                        Op.transaction(steps.stream().map(Encoded::op).toList()),
                        write,
                        result -> steps.stream()
                                .map(step -> step.replyIn(result.value()))
                                .toList());
    }

    private <T> CompletableFuture<Result<List<StepReply>>> writeOne(Encoded<T> step, Submission write) {
        return submit(step.op(), write, result -> List.of(step.reader().apply(result)));
    }

    private <T> CompletableFuture<Result<List<StepReply>>> submit(
            WriteOp<T> op, Submission write, Function<Result<T>, List<StepReply>> reader) {
        return tao.submit((write.key() == null ? op : op.requestId(write.key())).ticket(write.ticket()))
                .thenApply(result -> holding(reader.apply(result), result));
    }

    private <T, R> CompletableFuture<Result<R>> read(ReadOp<T> plain, Freshness freshness, Function<T, R> reader) {
        ReadOp<T> op = (freshness.latest() ? plain.latest() : plain).ticket(freshness.ticket());
        return tao.submit(
                        freshness.staleMsMax() == Long.MAX_VALUE
                                ? op
                                : op.maxStaleness(Duration.ofMillis(freshness.staleMsMax())))
                .thenApply(result -> holding(reader.apply(result.value()), result));
    }

    private static Encoded<?> encode(WriteStep step) {
        long id = step.rowKey().id();
        String type = step.rowKey().type();
        long id2 = step.rowKey().id2();
        boolean object = step.rowKey().isObject();
        Fields fields = step.fields();
        return switch (step.kind()) {
            case PUT ->
                object
                        ? storing(Op.objPut(type, id, fields), JavaClient::rowOf)
                        : storing(
                                step.time().isPresent()
                                        ? Op.assocAdd(id, type, id2, step.time().getAsLong(), fields)
                                        : Op.assocAdd(id, type, id2, fields),
                                JavaClient::rowOf);
            case ALLOCATE -> storing(Op.objAdd(type, fields, id), JavaClient::rowOf);
            case PATCH ->
                object
                        ? storing(Op.objUpdate(type, id, fields), JavaClient::rowOf)
                        : storing(
                                step.time().isPresent()
                                        ? Op.assocUpdate(
                                                id, type, id2, step.time().getAsLong(), fields)
                                        : Op.assocUpdate(id, type, id2, fields),
                                JavaClient::rowOf);
            case CHANGE_TYPE ->
                storing(Op.assocChangeType(id, type, id2, step.target().type()), JavaClient::rowOf);
            case DELETE -> finding(object ? Op.objDelete(type, id) : Op.assocDelete(id, type, id2), Outcome.DELETED);
            case REQUIRE ->
                finding(object ? Op.requireObject(type, id) : Op.requireAssoc(id, type, id2), Outcome.UNCHANGED);
            case ADD -> storing(Op.objIncrement(type, id, fields), JavaClient::rowOf);
            case ERASE -> new Encoded<>(Op.erase(type, id), job -> new StepReply(Outcome.DELETED, null));
            case IMPORT ->
                new Encoded<>(
                        object
                                ? ImportOps.importObject(type, id, fields)
                                : ImportOps.importAssoc(
                                        id, type, id2, step.time().orElseThrow(), fields),
                        result -> new StepReply(result.value(), null));
        };
    }

    private static <T> Encoded<T> storing(WriteOp<T> op, Function<T, Row> row) {
        return new Encoded<>(
                op,
                result -> new StepReply(
                        result.created() ? Outcome.CREATED : Outcome.REPLACED, row.apply(result.value())));
    }

    private static Encoded<Boolean> finding(WriteOp<Boolean> op, Outcome ifFound) {
        return new Encoded<>(op, result -> new StepReply(result.value() ? ifFound : Outcome.ABSENT, null));
    }

    static Change changeOf(GraphChange change) {
        int shard = change.origin().shard();
        long stamp = change.origin().stamp();
        if (change instanceof GraphChange.ObjDelete delete) {
            return new Change(shard, stamp, RowKey.of(delete.id(), delete.type()), delete.version(), null);
        }
        if (change instanceof GraphChange.AssocDelete delete) {
            return new Change(
                    shard, stamp, new RowKey(delete.id1(), delete.atype(), delete.id2()), delete.version(), null);
        }
        Row row = change instanceof GraphChange.ObjPut put
                ? rowOf(put.object())
                : rowOf(((GraphChange.AssocAdd) change).assoc());
        return new Change(shard, stamp, row.rowKey(), row.value().version(), row.value());
    }

    private static Row rowOf(TaoObject object) {
        return new Row(RowKey.of(object.id(), object.type()), RowValue.of(object.fields(), 0, object.version()));
    }

    private static Row rowOf(Assoc edge) {
        return new Row(
                new RowKey(edge.id1(), edge.atype(), edge.id2()),
                RowValue.of(edge.fields(), edge.time(), edge.version()));
    }

    private static <T, R> Function<Page<T>, Page<R>> each(Function<T, R> reader) {
        return page -> new Page<>(page.items().stream().map(reader).toList(), page.next());
    }

    private static <T> Function<Optional<T>, Page<Row>> atMostOne(Function<T, Row> reader) {
        return found -> new Page<>(found.map(reader).stream().toList(), null);
    }

    private static <R> Result<R> holding(R value, Result<?> result) {
        return new Result<>(
                value,
                result.stamp(),
                result.staleMs(),
                result.created(),
                result.inverse(),
                result.ticket(),
                result.derived());
    }
}
