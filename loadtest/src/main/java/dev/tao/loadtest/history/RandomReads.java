package dev.tao.loadtest.history;

import static java.util.Objects.requireNonNull;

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

    /** A read to make; {@code cursor} goes with the question's {@code after}. */
    private record Ask(
            ClientState caller,
            RowKey list,
            ReadRequest question,
            @Nullable String cursor,
            Demand demand,
            Ticket ticket) {}

    private record Answered(ReadEvent event, @Nullable String next) {}

    /** A third of them chase a recent write, from either end, since that is where caches can be wrong. */
    void readAny() {
        TrafficState.Written recent = traffic.oneIn(3) ? traffic.recentWrite() : null;
        RowKey slot = recent != null
                ? traffic.eitherEnd(traffic.anyOf(recent.event().effects()).slot())
                : traffic.oneIn(4) ? traffic.anyObject() : traffic.anyEdge();
        ClientState caller = traffic.anyCaller();
        int shard = traffic.cluster.shardOf(slot.id());
        boolean ticketed = recent != null && traffic.random.nextBoolean();
        var demand = new Demand(
                caller.owed(shard, ticketed ? promiseOf(requireNonNull(recent).event(), shard) : null),
                traffic.oneIn(recent == null ? 100 : 12),
                traffic.oneIn(50) ? STALE_MS_CHOICES[traffic.random.nextInt(STALE_MS_CHOICES.length)] : Long.MAX_VALUE,
                false);
        var ask = new Ask(
                caller,
                slot.list(),
                questionOn(slot),
                null,
                demand,
                ticketed ? requireNonNull(recent).ticket() : Ticket.NONE);
        page(ask, () -> traffic.oneIn(3), Callback.of(done -> {}, failure -> {}));
    }

    /** Reads all of an object or a list, and its count, as of a cluster that has gone quiet. */
    void readSettled(ClientState caller, RowKey list, Callback<Boolean> then) {
        var demand = new Demand(null, true, Long.MAX_VALUE, true);
        if (list.type().equals(TrafficState.ITEM)) {
            page(new Ask(caller, list, ReadRequest.Among.OBJECT, null, demand, Ticket.NONE), () -> false, then);
        } else {
            page(
                    new Ask(caller, list, ReadRequest.Span.newest(Integer.MAX_VALUE), null, demand, Ticket.NONE),
                    () -> true,
                    then.after(done -> page(
                            new Ask(caller, list, new ReadRequest.Count(), null, demand, Ticket.NONE),
                            () -> false,
                            then)));
        }
    }

    private void page(Ask ask, BooleanSupplier goOn, Callback<Boolean> then) {
        send(ask, then.after(answered -> {
            List<Shown> rows = answered.event().reply().rows();
            if (answered.next() != null
                    && !rows.isEmpty()
                    && ask.question() instanceof ReadRequest.Span span
                    && goOn.getAsBoolean()) {
                page(
                        new Ask(
                                ask.caller(),
                                ask.list(),
                                span.past(rows.get(rows.size() - 1)),
                                answered.next(),
                                ask.demand(),
                                ask.ticket()),
                        goOn,
                        then);
            } else {
                then.succeed(true);
            }
        }));
    }

    private void send(Ask ask, Callback<Answered> then) {
        CheckedClient client = ask.caller().client;
        var freshness =
                new CheckedClient.Freshness(ask.demand().latest(), ask.demand().staleMsMax(), ask.ticket());
        long start = traffic.loop.nanoTime();
        Consumer<TaoException> onFailure = failure -> {
            traffic.end("reads");
            traffic.readFailed(
                    ask.caller() + ": " + ask.list() + " " + ask.question(),
                    failure,
                    start,
                    List.of(traffic.cluster.shardOf(ask.list().id())));
            then.fail(failure);
        };
        traffic.begin("reads");
        if (ask.question() instanceof ReadRequest.Count) {
            traffic.loop.when(
                    client.count(ask.list(), freshness),
                    result -> then.succeed(new Answered(
                            record(ask, start, result, new Reply(List.of(), false, result.value())), null)),
                    onFailure);
        } else {
            traffic.loop.when(
                    client.rows(ask.list(), ask.question(), ask.cursor(), freshness),
                    result -> then.succeed(onPage(ask, start, result)),
                    onFailure);
        }
    }

    private Answered onPage(Ask ask, long startNanos, Result<Page<CheckedClient.Row>> result) {
        Page<CheckedClient.Row> page = result.value();
        List<Shown> rows = page.items().stream()
                .map(row -> new Shown(row.slot().id2(), row.value()))
                .toList();
        ReadEvent event = record(ask, startNanos, result, new Reply(rows, page.next() != null, 0));
        if (page.items().stream().anyMatch(row -> !row.slot().list().equals(ask.list()))) {
            traffic.checker.violated(Violation.Rule.STATE, "a read gives its rows other names: " + page.items(), event);
        }
        return new Answered(event, page.next());
    }

    private ReadEvent record(Ask ask, long startNanos, Result<?> result, Reply reply) {
        traffic.end("reads");
        traffic.answeredBy(ask.caller());
        var event = new ReadEvent(
                ask.caller().toString(),
                ask.list(),
                ask.question(),
                ask.demand(),
                startNanos,
                traffic.loop.nanoTime(),
                result.stamp(),
                result.staleMs(),
                reply);
        traffic.checker.record(event);
        if (ask.demand().settled()) {
            feed.compare(event);
        }
        return event;
    }

    private ReadRequest questionOn(RowKey slot) {
        RandomGenerator random = traffic.random;
        if (slot.isObject()) {
            return ReadRequest.Among.OBJECT;
        }
        RowKey list = slot.list();
        int reach = traffic.longLists.contains(list) && traffic.oneIn(2) ? traffic.shape.longLength() : 6;
        return switch (random.nextInt(10)) {
            case 0, 1 -> new ReadRequest.Count();
            case 2, 3 -> new ReadRequest.Among(List.of(slot.id2()));
            case 4 ->
                new ReadRequest.Among(LongStream.concat(
                                LongStream.of(slot.id2()),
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

    private RequiredStamp promiseOf(WriteEvent write, int shard) {
        return new RequiredStamp(
                shard == traffic.cluster.shardOf(write.id())
                        ? write.stamp()
                        : write.inverseStamps().getOrDefault(shard, 0L),
                write);
    }
}
