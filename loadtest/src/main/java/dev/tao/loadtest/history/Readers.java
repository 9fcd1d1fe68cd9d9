package dev.tao.loadtest.history;

import static java.util.Objects.requireNonNull;

import dev.tao.client.Assoc;
import dev.tao.client.Op;
import dev.tao.client.Page;
import dev.tao.client.Range;
import dev.tao.client.ReadOp;
import dev.tao.client.Ticket;
import dev.tao.client.async.Callback;
import dev.tao.loadtest.history.ReadEvent.Demand;
import dev.tao.loadtest.history.ReadEvent.Reply;
import dev.tao.loadtest.history.ReadEvent.Shown;
import java.time.Duration;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.random.RandomGenerator;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** Makes reads of every kind and records their answers. */
record Readers(Scene scene, FeedFollower feed) {
    private static final long[] STALE_MS_CHOICES = {0, 300, 1500};

    /** A read to make; {@code cursor} goes with the question's {@code after}. */
    private record Ask(
            Caller caller,
            Slot list,
            Question question,
            @Nullable String cursor,
            Demand demand,
            Ticket ticket) {}

    private record Answered(ReadEvent event, @Nullable String next) {}

    /** A third of them chase a recent write, from either end, since that is where caches can be wrong. */
    void readAny() {
        Scene.Written recent = scene.oneIn(3) ? scene.recentWrite() : null;
        Slot slot = recent != null
                ? eitherEnd(scene.anyOf(recent.event().effects()).slot())
                : scene.oneIn(4) ? scene.anyObject() : scene.anyEdge();
        Caller caller = scene.anyOf(scene.callers);
        int shard = scene.cluster.shardOf(slot.id());
        boolean ticketed = recent != null && scene.random.nextBoolean();
        var demand = new Demand(
                caller.owed(shard, ticketed ? promiseOf(requireNonNull(recent).event(), shard) : null),
                scene.oneIn(recent == null ? 100 : 12),
                scene.oneIn(50) ? STALE_MS_CHOICES[scene.random.nextInt(STALE_MS_CHOICES.length)] : Long.MAX_VALUE,
                false);
        var ask = new Ask(
                caller,
                slot.list(),
                questionOn(slot),
                null,
                demand,
                ticketed ? requireNonNull(recent).ticket() : Ticket.NONE);
        page(ask, () -> scene.oneIn(3), Callback.of(done -> {}, failure -> {}));
    }

    /** Reads all of an object or a list, and its count, as of a cluster that has gone quiet. */
    void readSettled(Caller caller, Slot list, Callback<Boolean> then) {
        var demand = new Demand(null, true, Long.MAX_VALUE, true);
        if (list.type().equals(Scene.ITEM)) {
            page(new Ask(caller, list, Question.Among.OBJECT, null, demand, Ticket.NONE), () -> false, then);
        } else {
            page(
                    new Ask(caller, list, Question.Span.newest(Integer.MAX_VALUE), null, demand, Ticket.NONE),
                    () -> true,
                    then.after(done -> page(
                            new Ask(caller, list, new Question.Count(), null, demand, Ticket.NONE),
                            () -> false,
                            then)));
        }
    }

    private void page(Ask ask, BooleanSupplier goOn, Callback<Boolean> then) {
        send(ask, then.after(answered -> {
            if (answered.next() != null && ask.question() instanceof Question.Span span && goOn.getAsBoolean()) {
                List<Shown> rows = answered.event().reply().rows();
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
        Slot list = ask.list();
        if (ask.question() instanceof Question.Count) {
            send(
                    ask,
                    Op.assocCount(list.id(), list.type()),
                    count -> new Reply(List.of(), false, count),
                    count -> null,
                    then);
        } else if (ask.question() instanceof Question.Span span) {
            Range range = (span.ascending() ? Range.oldest(span.limit()) : Range.newest(span.limit()))
                    .low(span.low())
                    .high(span.high())
                    .pos(span.pos())
                    .after(ask.cursor());
            send(ask, Op.assocRange(list.id(), list.type(), range), Readers::replyOf, Page::next, then);
        } else if (list.type().equals(Scene.ITEM)) {
            send(
                    ask,
                    scene.oneIn(4) ? Op.objGet(list.id()) : Op.objGet(list.type(), list.id()),
                    found -> new Reply(
                            found.stream()
                                    .map(object -> new Shown(Slot.NO_ID2, Scene.valueOf(object)))
                                    .toList(),
                            false,
                            0),
                    found -> null,
                    then);
        } else {
            send(
                    ask,
                    Op.assocGet(list.id(), list.type(), ((Question.Among) ask.question()).id2s(), Range.ALL),
                    Readers::replyOf,
                    Page::next,
                    then);
        }
    }

    private <T> void send(
            Ask ask,
            ReadOp<T> plain,
            Function<T, Reply> reply,
            Function<T, @Nullable String> next,
            Callback<Answered> then) {
        Demand demand = ask.demand();
        ReadOp<T> op = (demand.latest() ? plain.latest() : plain).ticket(ask.ticket());
        long start = scene.loop.nanoTime();
        scene.begin("reads");
        scene.loop.when(
                ask.caller()
                        .tao
                        .submit(
                                demand.staleMsMax() == Long.MAX_VALUE
                                        ? op
                                        : op.maxStaleness(Duration.ofMillis(demand.staleMsMax()))),
                result -> {
                    scene.end("reads");
                    var event = new ReadEvent(
                            ask.caller().number,
                            ask.list(),
                            ask.question(),
                            demand,
                            start,
                            scene.loop.nanoTime(),
                            result.stamp(),
                            result.staleMs(),
                            reply.apply(result.value()));
                    scene.checker.record(event);
                    if (demand.settled()) {
                        feed.compare(event);
                    }
                    then.succeed(new Answered(event, next.apply(result.value())));
                },
                failure -> {
                    scene.end("reads");
                    scene.readFailed(ask.list() + " " + ask.question(), failure);
                    then.fail(failure);
                });
    }

    private Question questionOn(Slot slot) {
        RandomGenerator random = scene.random;
        if (slot.id2() == Slot.NO_ID2) {
            return Question.Among.OBJECT;
        }
        return switch (random.nextInt(10)) {
            case 0, 1 -> new Question.Count();
            case 2, 3 -> new Question.Among(List.of(slot.id2()));
            case 4 ->
                new Question.Among(LongStream.concat(
                                LongStream.of(slot.id2()),
                                LongStream.generate(() -> scene.neighbourOf(slot.id()))
                                        .limit(4))
                        .distinct()
                        .boxed()
                        .toList());
            case 5 ->
                new Question.Span(
                        scene.oneIn(3),
                        scene.oneIn(2) ? Long.MIN_VALUE : random.nextInt(Scene.TIMES),
                        scene.oneIn(2) ? Long.MAX_VALUE : random.nextInt(Scene.TIMES),
                        null,
                        scene.oneIn(2) ? 0 : random.nextInt(6),
                        1 + random.nextInt(6));
            case 6, 7 -> Question.Span.newest(1 + random.nextInt(4));
            default -> Question.Span.newest(100);
        };
    }

    private Slot eitherEnd(Slot slot) {
        Slot inverse = slot.inverseIn(scene.cluster.schema());
        return inverse == null || scene.random.nextBoolean() ? slot : inverse;
    }

    private Promise promiseOf(WriteEvent write, int shard) {
        return new Promise(
                shard == scene.cluster.shardOf(write.id())
                        ? write.stamp()
                        : write.inverseStamps().getOrDefault(shard, 0L),
                write);
    }

    private static Reply replyOf(Page<Assoc> page) {
        return new Reply(
                page.items().stream()
                        .map(edge -> new Shown(edge.id2(), Scene.valueOf(edge)))
                        .toList(),
                page.next() != null,
                0);
    }
}
