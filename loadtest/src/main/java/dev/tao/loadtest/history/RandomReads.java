package dev.tao.loadtest.history;

import dev.tao.client.Page;
import dev.tao.client.Result;
import dev.tao.client.Ticket;
import dev.tao.loadtest.history.ReadEvent.Demand;
import dev.tao.loadtest.history.ReadEvent.Reply;
import dev.tao.loadtest.history.ReadEvent.Shown;
import dev.tao.protocol.async.Callback;
import dev.tao.schema.TaoException;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.random.RandomGenerator;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** Makes reads of every kind and records their answers. */
record RandomReads(TrafficState traffic, FeedFollower feed) {
    private static final long[] STALE_MS_CHOICES = {0, 300, 1500};

    /** A read to send. {@code cursor} corresponds to the request's {@code after}. */
    private record PendingRead(
            ClientState caller,
            RowKey list,
            ReadRequest request,
            @Nullable String cursor,
            Demand demand,
            Ticket ticket) {}

    private record Answered(ReadEvent event, @Nullable String next) {}

    /**
     * Starts a random read. A third of them target a recent write, from either end, since that is where caches can be
     * wrong.
     */
    void readAny() {
        TrafficState.Written recent = traffic.oneIn(3) ? traffic.recentWrite() : null;
        RowKey rowKey = recent != null
                ? traffic.eitherEnd(traffic.anyOf(recent.event().effects()).rowKey())
                : traffic.oneIn(4) ? traffic.anyObject() : traffic.anyEdge();
        ClientState caller = traffic.anyCaller();
        int shard = traffic.cluster.shardOf(rowKey.id());
        TrafficState.Written ticketed = recent != null && traffic.random.nextBoolean() ? recent : null;
        var demand = new Demand(
                caller.requiredStamp(shard, ticketed == null ? null : requiredStampOf(ticketed.event(), shard)),
                traffic.oneIn(recent == null ? 100 : 12),
                traffic.oneIn(50) ? STALE_MS_CHOICES[traffic.random.nextInt(STALE_MS_CHOICES.length)] : Long.MAX_VALUE,
                false);
        var pending = new PendingRead(
                caller,
                rowKey.list(),
                randomRequest(rowKey),
                null,
                demand,
                ticketed == null ? Ticket.NONE : ticketed.ticket());
        page(pending, () -> traffic.oneIn(3), Callback.of(done -> {}, failure -> {}));
    }

    /** Reads an object or a short list as most of an application's reads do: one page, with no demand on its freshness. */
    void readSimply(ClientState caller, RowKey rowKey, Callback<Boolean> then) {
        page(
                new PendingRead(caller, rowKey.list(), randomRequest(rowKey), null, Demand.NONE, Ticket.NONE),
                () -> false,
                then);
    }

    /** Reads an object, or a whole list and its count. The cluster must be idle. */
    void readSettled(ClientState caller, RowKey list, Callback<Boolean> then) {
        var demand = new Demand(null, true, Long.MAX_VALUE, true);
        if (list.type().equals(Traffic.ITEM)) {
            page(new PendingRead(caller, list, ReadRequest.Among.OBJECT, null, demand, Ticket.NONE), () -> false, then);
        } else {
            page(
                    new PendingRead(
                            caller, list, ReadRequest.Span.newest(Integer.MAX_VALUE), null, demand, Ticket.NONE),
                    () -> true,
                    then.after(done -> page(
                            new PendingRead(caller, list, new ReadRequest.Count(), null, demand, Ticket.NONE),
                            () -> false,
                            then)));
        }
    }

    private void page(PendingRead pending, BooleanSupplier goOn, Callback<Boolean> then) {
        send(pending, then.after(answered -> {
            List<Shown> rows = answered.event().reply().rows();
            if (answered.next() != null
                    && !rows.isEmpty()
                    && pending.request() instanceof ReadRequest.Span span
                    && goOn.getAsBoolean()) {
                page(
                        new PendingRead(
                                pending.caller(),
                                pending.list(),
                                span.past(rows.get(rows.size() - 1)),
                                answered.next(),
                                pending.demand(),
                                pending.ticket()),
                        goOn,
                        then);
            } else {
                then.succeed(true);
            }
        }));
    }

    private void send(PendingRead pending, Callback<Answered> then) {
        CheckedClient client = pending.caller().client;
        var freshness = new CheckedClient.Freshness(
                pending.demand().latest(), pending.demand().staleMsMax(), pending.ticket());
        long start = traffic.loop.nanoTime();
        Consumer<TaoException> onFailure = failure -> {
            traffic.end("reads");
            traffic.readFailed(
                    pending.caller() + ": " + pending.list() + " " + pending.request(),
                    failure,
                    start,
                    List.of(traffic.cluster.shardOf(pending.list().id())));
            then.fail(failure);
        };
        traffic.begin("reads");
        if (pending.request() instanceof ReadRequest.Count) {
            traffic.loop.when(
                    client.count(pending.list(), freshness),
                    result -> then.succeed(new Answered(
                            record(pending, start, result, new Reply(List.of(), false, result.value())), null)),
                    onFailure);
        } else {
            traffic.loop.when(
                    client.rows(pending.list(), pending.request(), pending.cursor(), freshness),
                    result -> then.succeed(onPage(pending, start, result)),
                    onFailure);
        }
    }

    private Answered onPage(PendingRead pending, long startNanos, Result<Page<CheckedClient.Row>> result) {
        Page<CheckedClient.Row> page = result.value();
        List<Shown> rows = page.items().stream()
                .map(row -> new Shown(row.rowKey().id2(), row.value()))
                .toList();
        ReadEvent event = record(pending, startNanos, result, new Reply(rows, page.next() != null, 0));
        if (page.items().stream().anyMatch(row -> !row.rowKey().list().equals(pending.list()))) {
            traffic.checker.violated(Violation.Rule.STATE, "a read gives its rows other names: " + page.items(), event);
        }
        return new Answered(event, page.next());
    }

    private ReadEvent record(PendingRead pending, long startNanos, Result<?> result, Reply reply) {
        traffic.end("reads");
        traffic.answeredBy(pending.caller());
        var event = new ReadEvent(
                pending.caller().toString(),
                pending.list(),
                pending.request(),
                pending.demand(),
                startNanos,
                traffic.loop.nanoTime(),
                result.stamp(),
                result.staleMs(),
                reply);
        traffic.checker.record(event);
        if (pending.demand().settled()) {
            feed.compare(event);
        }
        return event;
    }

    private ReadRequest randomRequest(RowKey rowKey) {
        RandomGenerator random = traffic.random;
        if (rowKey.isObject()) {
            return ReadRequest.Among.OBJECT;
        }
        RowKey list = rowKey.list();
        int reach = traffic.longLists.contains(list) && traffic.oneIn(2) ? traffic.shape.longLength() : 6;
        return switch (random.nextInt(10)) {
            case 0, 1 -> new ReadRequest.Count();
            case 2, 3 -> new ReadRequest.Among(List.of(rowKey.id2()));
            case 4 ->
                new ReadRequest.Among(LongStream.concat(
                                LongStream.of(rowKey.id2()),
                                LongStream.generate(() -> traffic.partnerOf(list))
                                        .limit(4 + random.nextInt(reach / 4)))
                        .distinct()
                        .boxed()
                        .toList());
            case 5, 6 ->
                new ReadRequest.Span(
                        traffic.oneIn(3),
                        traffic.oneIn(2) ? Long.MIN_VALUE : traffic.anyTime(list),
                        traffic.oneIn(2) ? Long.MAX_VALUE : traffic.anyTime(list),
                        null,
                        traffic.oneIn(2) ? 0 : random.nextInt(reach),
                        1 + random.nextInt(reach));
            case 7, 8 -> ReadRequest.Span.newest(1 + random.nextInt(reach));
            default -> ReadRequest.Span.newest(100);
        };
    }

    private RequiredStamp requiredStampOf(WriteEvent write, int shard) {
        return new RequiredStamp(
                shard == traffic.cluster.shardOf(write.id())
                                || write.partStamps().containsKey(shard)
                        ? write.storedBy(shard)
                        : write.inverseStamps().getOrDefault(shard, 0L),
                write);
    }
}
