package dev.tao.protocol.index;

import dev.tao.protocol.read.Answer;
import dev.tao.protocol.read.Read;
import dev.tao.protocol.read.Window;
import dev.tao.protocol.shard.EdgeKey;
import dev.tao.protocol.shard.ListKey;
import dev.tao.protocol.shard.Row;
import dev.tao.schema.SumIndex;
import dev.tao.schema.SystemTypes;
import dev.tao.schema.bytes.Blob;
import dev.tao.schema.bytes.ByteReader;
import dev.tao.schema.bytes.ByteWriter;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * One sum of one list. An empty list has no row.
 *
 * @param count the list's length, repeated here so that one read gives both at one stamp
 * @param coveredId2 the sum is of the edges up to this id2. A long list is added up over many commits.
 */
public record Total(long sum, long count, long coveredId2) {
    public static final Total OF_EMPTY_LIST = new Total(0, 0, Long.MAX_VALUE);
    public static final Total NOT_BEGUN = new Total(0, 0, -1);

    public static EdgeKey keyOf(SumIndex index, long id1) {
        return new EdgeKey(id1, SystemTypes.SUMS, index.number());
    }

    /** Returns the read of some sums of one list. */
    public static Read.Members readOf(List<SumIndex> sums, long id1) {
        return new Read.Members(
                new ListKey(id1, SystemTypes.SUMS),
                Window.newest(sums.size()),
                sums.stream().map(sum -> (long) sum.number()).toList());
    }

    /** Returns a total for each sum from the answer to {@link #readOf}, or nothing unless all are complete. */
    public static Optional<List<Total>> allIn(List<SumIndex> sums, Answer.Edges rows) {
        if (rows.edges().isEmpty()) {
            return Optional.of(Collections.nCopies(sums.size(), OF_EMPTY_LIST));
        }
        Map<Long, Total> byNumber = new HashMap<>();
        rows.edges().forEach(row -> byNumber.put(row.id2(), of(row.time(), row.data())));
        List<Total> totals = sums.stream()
                .map(sum -> byNumber.getOrDefault((long) sum.number(), NOT_BEGUN))
                .toList();
        return totals.stream().allMatch(Total::isComplete) ? Optional.of(totals) : Optional.empty();
    }

    /** Returns the totals of {@link #allIn} by the names of their fields, in the same order. */
    public static Map<String, Long> byField(List<SumIndex> sums, List<Total> totals) {
        Map<String, Long> byField = new LinkedHashMap<>();
        for (int i = 0; i < sums.size(); i++) {
            byField.put(sums.get(i).field().name(), totals.get(i).sum());
        }
        return Collections.unmodifiableMap(byField);
    }

    /** Decodes a row, from its time and its fields. */
    public static Total of(long time, Blob data) {
        var in = new ByteReader(data);
        return new Total(time, in.natural(), in.hasMore() ? in.signed() : Long.MAX_VALUE);
    }

    public boolean isComplete() {
        return coveredId2 == Long.MAX_VALUE;
    }

    public Row toRow(long version, int origin) {
        var data = new ByteWriter().varint(count);
        if (!isComplete()) {
            data.signed(coveredId2);
        }
        return new Row(false, false, sum, version, origin, Blob.wrap(data.toArray()));
    }
}
