package dev.tao.protocol.read;

import dev.tao.schema.AssocType;
import dev.tao.schema.Schema;
import dev.tao.schema.Type;
import dev.tao.schema.bytes.ByteReader;
import dev.tao.schema.bytes.ByteWriter;
import dev.tao.schema.bytes.MalformedException;
import java.util.List;
import java.util.OptionalLong;

/**
 * Which rows a scan of a shard's table returns. One page of the scan examines at most {@link #WINDOW_ROWS}, however few
 * of them match.
 *
 * @param id if present, the scan covers only this id's rows
 * @param id2s if there are any, only edges to these ids match
 * @param limit the most rows in one page
 */
public record ScanFilter(Source source, List<Integer> types, OptionalLong id, List<Long> id2s, int limit) {
    public static final int WINDOW_ROWS = 5000;

    /** The table to scan. */
    public enum Source {
        OBJECTS,
        EDGES,
        TOMBSTONES
    }

    public static ScanFilter all(Source source, List<Integer> types, int limit) {
        return new ScanFilter(source, types, OptionalLong.empty(), List.of(), limit);
    }

    /** Matches the live rows of one type. */
    public static ScanFilter ofType(Type type, int limit) {
        return all(type instanceof AssocType ? Source.EDGES : Source.OBJECTS, List.of(type.number()), limit);
    }

    public static ScanFilter edgesFrom(long id, List<Integer> types, int limit) {
        return new ScanFilter(Source.EDGES, types, OptionalLong.of(id), List.of(), limit);
    }

    public static ScanFilter edgesTo(long id2, List<Integer> types, int limit) {
        return edgesTo(List.of(id2), types, limit);
    }

    public static ScanFilter edgesTo(List<Long> id2s, List<Integer> types, int limit) {
        return new ScanFilter(Source.EDGES, types, OptionalLong.empty(), id2s, limit);
    }

    /** Only a filter of live rows, with no {@code id2s}, is ever sent. */
    public void write(ByteWriter out) {
        out.bool(source == Source.EDGES)
                .list(types, (type, to) -> to.varint(type))
                .bool(id.isPresent());
        id.ifPresent(out::varint);
        out.varint(limit);
    }

    public static ScanFilter read(ByteReader in) {
        var filter = new ScanFilter(
                in.bool() ? Source.EDGES : Source.OBJECTS,
                in.list(ByteReader::small),
                in.bool() ? OptionalLong.of(in.natural()) : OptionalLong.empty(),
                List.of(),
                in.small());
        if (filter.types.isEmpty()
                || filter.types.size() > Schema.TYPES_MAX
                || filter.limit < 1
                || filter.limit > WINDOW_ROWS) {
            throw new MalformedException("a scan needs some types, and a limit from 1 to " + WINDOW_ROWS);
        }
        return filter;
    }
}
