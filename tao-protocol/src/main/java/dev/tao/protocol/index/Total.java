package dev.tao.protocol.index;

import dev.tao.protocol.shard.EdgeKey;
import dev.tao.protocol.shard.Row;
import dev.tao.schema.SumIndex;
import dev.tao.schema.SystemTypes;
import dev.tao.schema.bytes.Blob;
import dev.tao.schema.bytes.ByteReader;
import dev.tao.schema.bytes.ByteWriter;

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
