package dev.tao.sql.jdbc;

import dev.tao.protocol.Limits;
import dev.tao.protocol.read.Answer;
import dev.tao.protocol.read.Edge;
import dev.tao.protocol.read.EdgeCursor;
import dev.tao.protocol.read.PackedEdges;
import dev.tao.protocol.read.PageBuilder;
import dev.tao.protocol.read.Read;
import dev.tao.protocol.read.Snapshot;
import dev.tao.protocol.read.StoredObject;
import dev.tao.protocol.read.Window;
import dev.tao.protocol.shard.GraphKey;
import dev.tao.protocol.shard.Position;
import dev.tao.schema.Schema;
import dev.tao.schema.bytes.Blob;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Answers a {@link Read} from one statement, and so from one snapshot: the shard's row, then UNION ALL the rows asked
 * for. No part of it needs a temporary table, and the rows are put in order here.
 */
record ReadQuery(SqlRunner sql, int shard, GraphKey key) {
    private static final List<String> CURSOR_COLUMNS = List.of("time", "id2");
    /** The edges read beyond those that fitted a moment ago, so that a few writes in between cost no third attempt. */
    private static final int SPARE_EDGES = 8;

    private static final int HEAD = 0;

    /** Either the shard's row (epoch, stamp, count), an object (type, version) or an edge (id2, version, time). */
    private record Line(int kind, long first, long second, long third, int size, Blob data) {
        static Line read(ResultSet row) throws SQLException {
            return new Line(
                    row.getInt(1),
                    row.getLong(2),
                    row.getLong(3),
                    row.getLong(4),
                    row.getInt(5),
                    SqlRunner.blob(row, 6));
        }
    }

    private record Result(Position position, long count, List<Line> lines) {}

    static Snapshot answer(SqlRunner sql, int shard, Read read) {
        var reads = new ReadQuery(sql, shard, read.key());
        return switch (read.kind()) {
            case GET ->
                reads.objects(new SqlStatement(
                        " AND type = ?)", ((Read.Get) read).key().type()));
            case GET_ANY -> reads.objects(new SqlStatement(" AND type <= ? ORDER BY type LIMIT 2)", Schema.TYPES_MAX));
            case COUNT -> reads.count();
            case RANGE -> reads.page(((Read.Range) read).window(), null);
            case MEMBERS -> reads.members((Read.Members) read);
        };
    }

    private Snapshot objects(SqlStatement whichTypes) {
        SqlStatement query = head(false)
                .add(
                        sql.dialect.unionAll() + "SELECT 1, type, version, 0, 0, data FROM "
                                + sql.dialect.byKey(Table.OBJECTS) + " WHERE shard = ? AND id = ?",
                        shard,
                        key.id());
        Result result = run(query.add(whichTypes));
        return new Snapshot(
                result.position(),
                new Answer.Objects(result.lines().stream()
                        .map(line -> new StoredObject((int) line.first(), line.second(), line.data()))
                        .sorted(Comparator.comparingInt(StoredObject::type))
                        .toList()));
    }

    private Snapshot count() {
        Result result = run(head(true));
        return new Snapshot(result.position(), new Answer.Length(result.count()));
    }

    private Snapshot members(Read.Members read) {
        return read.id2s().isEmpty()
                ? new Snapshot(run(head(false)).position(), new Answer.Edges(0, List.of(), false))
                : page(read.window(), read.id2s());
    }

    /**
     * The first attempt leaves out fields so long that the edges together could pass a page's size. If the page needs
     * any of those, their sizes tell how many edges fit, and the next attempt reads just about that many, whole.
     */
    private Snapshot page(Window window, @Nullable List<Long> id2s) {
        long wanted = Math.min(window.limit(), Limits.PAGE_BYTES / Edge.OVERHEAD_BYTES) + 1L;
        long rows = wanted;
        long sizeMax = Limits.PAGE_BYTES / (id2s == null ? rows : Math.min(rows, id2s.size()));
        while (true) {
            Result result = run(head(id2s == null).add(edges(window, id2s, rows, sizeMax)));
            List<Line> lines = result.lines();
            Comparator<Line> oldestFirst = Comparator.comparingLong(Line::third).thenComparingLong(Line::first);
            lines.sort(window.ascending() ? oldestFirst : oldestFirst.reversed());
            List<Line> fitting = lines.subList(0, fitting(lines, window.limit()));
            boolean more = fitting.size() < lines.size();
            boolean whole = fitting.stream().allMatch(line -> line.data().size() == line.size());
            if (whole && (more || lines.size() < rows)) {
                List<Edge> edges = fitting.stream()
                        .map(line -> new Edge(line.first(), line.third(), line.second(), line.data()))
                        .toList();
                return new Snapshot(result.position(), new Answer.Edges(result.count(), PackedEdges.of(edges), more));
            }
            if (!whole && sizeMax == Integer.MAX_VALUE) {
                throw new IllegalStateException("an edge of " + key + " does not have the size stored with it");
            }
            rows = Math.min(wanted, whole ? 2 * rows : fitting.size() + SPARE_EDGES);
            sizeMax = Integer.MAX_VALUE;
        }
    }

    /** Returns how many edges {@link PageBuilder} would put in the page, from their sizes alone. */
    private static int fitting(List<Line> lines, int limit) {
        int count = 0;
        for (long bytes = 0; count < Math.min(limit, lines.size()); count++) {
            bytes += Edge.OVERHEAD_BYTES + lines.get(count).size();
            if (bytes > Limits.PAGE_BYTES) {
                break;
            }
        }
        return count;
    }

    private SqlStatement head(boolean counted) {
        return counted
                ? new SqlStatement(
                        "SELECT 0, s.epoch, s.stamp, c.total, 0, NULL FROM tao_shards s LEFT JOIN tao_counts c"
                                + " ON c.shard = s.shard AND c.id = ? AND c.type = ? WHERE s.shard = ? AND "
                                + ShardRows.SERVES,
                        key.id(),
                        key.typeIndex(),
                        shard)
                : new SqlStatement(
                        "SELECT 0, epoch, stamp, 0, 0, NULL FROM tao_shards WHERE shard = ? AND " + ShardRows.SERVES,
                        shard);
    }

    /** The time index covers all but the fields, so the server touches those only for the edges that send them. */
    private SqlStatement edges(Window window, @Nullable List<Long> id2s, long rows, long sizeMax) {
        Dialect dialect = sql.dialect;
        var query = new SqlStatement(
                dialect.unionAll() + "SELECT 1, id2, version, time, size, CASE WHEN size BETWEEN 1 AND ? THEN"
                        + " (SELECT f.data FROM tao_assocs f" + dialect.usingKeyOf(Table.ASSOCS)
                        + " WHERE f.shard = a.shard AND f.id = a.id AND f.type = a.type AND f.id2 = a.id2) END FROM tao_assocs a"
                        + (id2s == null ? dialect.using("tao_assocs_by_time") : dialect.usingKeyOf(Table.ASSOCS))
                        + " WHERE shard = ? AND id = ? AND type = ?",
                sizeMax,
                shard,
                key.id(),
                key.typeIndex());
        if (id2s != null) {
            Object[] padded = padded(id2s);
            query.add(" AND id2 IN " + SqlStatement.tuple(padded.length), padded);
        }
        if (!window.isNewest()) {
            query.add(" AND ").add(bounds(window));
        }
        return query.add(window.ascending() ? " ORDER BY time, id2" : " ORDER BY time DESC, id2 DESC")
                .add(" LIMIT ? OFFSET ?)", rows, window.pos());
    }

    /** The cursor and the time at which the window starts become one bound, so the index has one place to seek. */
    private SqlStatement bounds(Window window) {
        EdgeCursor after = window.after();
        if (window.ascending()) {
            EdgeCursor start = after != null && after.time() >= window.low() ? after : new EdgeCursor(window.low(), -1);
            return sql.dialect
                    .compare(CURSOR_COLUMNS, ">", start.time(), start.id2())
                    .add(" AND time <= ?", window.high());
        }
        EdgeCursor start = after != null && after.time() <= window.high()
                ? new EdgeCursor(after.time(), after.id2() - 1)
                : new EdgeCursor(window.high(), Long.MAX_VALUE);
        return sql.dialect
                .compare(CURSOR_COLUMNS, "<=", start.time(), start.id2())
                .add(" AND time >= ?", window.low());
    }

    /** Repeats an id up to a power of two, so that a few prepared statements serve every length. */
    private static Object[] padded(List<Long> id2s) {
        Object[] padded = Arrays.copyOf(id2s.toArray(), Integer.highestOneBit(2 * id2s.size() - 1));
        Arrays.fill(padded, id2s.size(), padded.length, id2s.get(0));
        return padded;
    }

    private Result run(SqlStatement query) {
        List<Line> lines = sql.list(query, Line::read);
        Line head =
                lines.stream().filter(line -> line.kind() == HEAD).findFirst().orElseThrow(() -> sql.notServed(shard));
        lines.remove(head);
        return new Result(new Position(head.first(), head.second()), head.third(), lines);
    }
}
