package dev.tao.loadtest.history;

import static java.util.Objects.requireNonNull;

import dev.tao.loadtest.history.WriteEvent.Effect;
import dev.tao.loadtest.history.WriteStep.Kind;
import dev.tao.protocol.Limits;
import dev.tao.schema.Fields;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.OptionalLong;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/**
 * Makes random writes of every kind, each as a list of steps. A write stores its own number as the row's mark, so a
 * read shows which write it saw.
 */
final class RandomWrites {
    /** Prime, so that multiplying by anything less scatters the numbers below it without a repeat. */
    private static final long IMPORT_TIMES = 2_147_483_647;

    private static final int BULK_STEPS_MAX = 60;

    private record Segment(RowKey list, int from) {}

    private final TrafficState traffic;
    private final RandomFields fields;
    private final Set<RowKey> importedObjects = new HashSet<>();

    /** The first writes fill the long lists. */
    private final Deque<Segment> unfilled = new ArrayDeque<>();

    RandomWrites(TrafficState traffic) {
        this.traffic = traffic;
        this.fields = new RandomFields(traffic);
        for (int from = 0; from < traffic.shape.longLength(); from += Limits.TRANSACTION_OPS) {
            for (RowKey list : traffic.longLists) {
                unfilled.add(new Segment(list, from));
            }
        }
    }

    List<WriteStep> draw(long mark) {
        if (!unfilled.isEmpty()) {
            return fill(unfilled.remove(), mark);
        }
        if (!traffic.longLists.isEmpty() && traffic.oneIn(60)) {
            return bulk(traffic.anyOf(traffic.longLists), mark);
        }
        return traffic.oneIn(8) ? transaction(mark) : List.of(single(mark));
    }

    private WriteStep single(long mark) {
        // Writes that follow one another to a row are the ones that race.
        TrafficState.Written recent = traffic.oneIn(4) ? traffic.recentWrite() : null;
        Effect last = recent == null ? null : traffic.anyOf(recent.event().effects());
        RowKey rowKey = last != null
                ? traffic.eitherEnd(last.rowKey())
                : traffic.oneIn(4) ? traffic.anyObject() : traffic.anyEdge();
        int kind = traffic.random.nextInt(20);
        if (kind < 3 && (!rowKey.isObject() || importedObjects.add(rowKey))) {
            return importRow(rowKey, mark);
        }
        if (kind == 3 && rowKey.isObject()) {
            return WriteStep.of(Kind.ALLOCATE, rowKey, fields.whole(rowKey, mark));
        }
        WriteStep step = change(rowKey, mark);
        if (last != null && !last.imported() && traffic.oneIn(3)) {
            return step.onlyIf(new Precondition.AtVersion(
                    rowKey, requireNonNull(recent).event().stamp()));
        }
        return traffic.oneIn(10) ? step.onlyIf(new Precondition.Exists(rowKey, traffic.random.nextBoolean())) : step;
    }

    /** No step touches another's rows. Its edges often share a far end, where their inverses must then arrive together. */
    private List<WriteStep> transaction(long mark) {
        long home = traffic.anyId();
        long far = traffic.neighbourOf(home);
        boolean spansShards = traffic.uses(Traffic.Feature.ACROSS_SHARDS) && !traffic.oneIn(3);
        List<Long> ids = LongStream.range(traffic.shape.firstId(), traffic.shape.firstId() + traffic.shape.ids())
                .filter(id -> spansShards || traffic.cluster.shardOf(id) == traffic.cluster.shardOf(home))
                .boxed()
                .toList();
        Set<RowKey> touched = new HashSet<>();
        List<WriteStep> steps = new ArrayList<>();
        for (int tries = 2 + traffic.random.nextInt(4); tries > 0; tries--) {
            long id = traffic.anyOf(ids);
            RowKey rowKey = traffic.oneIn(4)
                    ? RowKey.of(id, Traffic.ITEM)
                    : new RowKey(
                            id, traffic.anyOf(TrafficState.ATYPES), traffic.oneIn(3) ? traffic.neighbourOf(id) : far);
            WriteStep step = !steps.isEmpty() && traffic.oneIn(5)
                    ? WriteStep.of(Kind.REQUIRE, rowKey)
                            .onlyIf(new Precondition.Exists(rowKey, traffic.random.nextBoolean()))
                    : traffic.oneIn(2) ? put(rowKey, fields.whole(rowKey, mark)) : change(rowKey, mark);
            List<RowKey> rows = Stream.of(rowKey, step.target())
                    .flatMap(row -> row.withInverseIn(traffic.cluster.schema()).stream())
                    .toList();
            if (Collections.disjoint(touched, rows)) {
                touched.addAll(rows);
                steps.add(step);
            }
        }
        return steps;
    }

    /** Leaves some edges out, for later writes to add. */
    private List<WriteStep> fill(Segment segment, long mark) {
        return IntStream.range(
                        segment.from(), Math.min(traffic.shape.longLength(), segment.from() + Limits.TRANSACTION_OPS))
                .filter(i -> i == segment.from() || !traffic.oneIn(4))
                .mapToObj(i -> segment.list().to(traffic.farId(i)))
                .map(edge -> put(edge, fields.small(edge, mark)))
                .toList();
    }

    /** Enough edges at once to split a cached list's chunk, to push one out at the end, or to empty one. */
    private List<WriteStep> bulk(RowKey list, long mark) {
        boolean deletes = traffic.oneIn(4);
        OptionalLong time = OptionalLong.of(traffic.oneIn(2) ? traffic.anyTime(list) : traffic.nowMs());
        return LongStream.generate(() -> traffic.partnerOf(list))
                .limit(1 + traffic.random.nextInt(BULK_STEPS_MAX))
                .distinct()
                .mapToObj(list::to)
                .map(edge -> deletes
                        ? WriteStep.of(Kind.DELETE, edge)
                        : WriteStep.of(Kind.PUT, edge, time, fields.small(edge, mark)))
                .toList();
    }

    private WriteStep change(RowKey rowKey, long mark) {
        int kind = traffic.random.nextInt(17);
        if (kind < 10) {
            return put(rowKey, fields.whole(rowKey, mark));
        }
        if (kind < 13 && rowKey.isObject()) {
            return WriteStep.of(Kind.PATCH, rowKey, fields.patch(rowKey, mark));
        }
        if (kind < 13 && traffic.oneIn(2)) {
            return WriteStep.of(
                    Kind.PATCH,
                    rowKey,
                    traffic.oneIn(2) ? OptionalLong.empty() : OptionalLong.of(traffic.anyTime(rowKey.list())),
                    fields.patch(rowKey, mark));
        }
        // A self-edge's old and new types can share a row through their inverses, so its type is not changed.
        if (kind < 13 && rowKey.id() != rowKey.id2()) {
            return WriteStep.changeType(
                    rowKey,
                    traffic.anyOf(TrafficState.ATYPES.stream()
                            .filter(type -> !type.equals(rowKey.type()))
                            .toList()));
        }
        return WriteStep.of(Kind.DELETE, rowKey);
    }

    private WriteStep put(RowKey rowKey, Fields values) {
        boolean timeless = rowKey.isObject() || traffic.oneIn(5);
        return WriteStep.of(
                Kind.PUT,
                rowKey,
                timeless ? OptionalLong.empty() : OptionalLong.of(traffic.anyTime(rowKey.list())),
                values);
    }

    /**
     * No two imports of a row have the same time. A tie would be decided by their order of arrival, which no reply
     * shows.
     */
    private WriteStep importRow(RowKey rowKey, long mark) {
        return WriteStep.of(
                Kind.IMPORT,
                rowKey,
                rowKey.isObject()
                        ? OptionalLong.empty()
                        : OptionalLong.of(mark * 1_103_515_245 % IMPORT_TIMES - IMPORT_TIMES / 2),
                fields.whole(rowKey, mark));
    }
}
