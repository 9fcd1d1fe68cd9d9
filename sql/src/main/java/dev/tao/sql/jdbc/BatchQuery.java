package dev.tao.sql.jdbc;

import dev.tao.protocol.Ids;
import dev.tao.protocol.Limits;
import dev.tao.protocol.read.Answer;
import dev.tao.protocol.read.Edge;
import dev.tao.protocol.read.PackedEdges;
import dev.tao.protocol.read.PageBuilder;
import dev.tao.protocol.read.Read;
import dev.tao.protocol.read.Snapshot;
import dev.tao.protocol.read.StoredObject;
import dev.tao.protocol.shard.GraphKey;
import dev.tao.protocol.shard.Position;
import dev.tao.schema.bytes.Blob;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Answers many reads from one statement, and so from one snapshot. It joins their keys to the shards' rows, the objects,
 * the counts and the edges. A join has no limit for each list, so it takes only short lists, whole, and by the primary
 * key, where the fields are. Nearly every list is that short.
 */
final class BatchQuery {
    private static final int EDGES_MAX = 128;

    /** The first column after the key's number and its shard's position. */
    private static final int FIRST_OWN_COLUMN = 4;

    private static final int LIST_COLUMNS = 6;

    /** There are few, since the number of keys is rounded up to a power of two. */
    private static final Map<Shape, String> TEXTS = new ConcurrentHashMap<>();

    private record Shape(Dialect dialect, int keys, boolean hasLists, boolean hasObjects) {}

    /** What the rows of one read have shown. */
    private static final class Found {
        final Position position;
        final List<Edge> edges = new ArrayList<>();

        @Nullable
        StoredObject object;

        long count;
        boolean isWhole = true;

        Found(Position position) {
            this.position = position;
        }
    }

    private final List<Read> reads;
    private final @Nullable Found[] found;
    private final Shape shape;

    private BatchQuery(Dialect dialect, List<Read> reads) {
        this.reads = reads;
        this.found = new Found[reads.size()];
        int objects = 0;
        for (Read read : reads) {
            objects += read instanceof Read.Get ? 1 : 0;
        }
        this.shape =
                new Shape(dialect, Integer.highestOneBit(2 * reads.size() - 1), objects < reads.size(), objects > 0);
    }

    static List<Optional<Snapshot>> answer(SqlRunner sql, int shardCount, List<Read> reads) {
        var batch = new BatchQuery(sql.dialect, reads);
        sql.forEach(batch.statement(shardCount), batch::take);
        return batch.answers();
    }

    private SqlStatement statement(int shardCount) {
        var query = new SqlStatement(TEXTS.computeIfAbsent(shape, BatchQuery::text));
        for (Read read : reads) {
            GraphKey key = read.key();
            query.add(
                    "",
                    Ids.shardOf(key.id(), shardCount),
                    key.id(),
                    key.typeIndex(),
                    read instanceof Read.Range ? EDGES_MAX : 0);
        }
        for (int spare = reads.size(); spare < shape.keys(); spare++) {
            query.add("", -1, 0, 0, 0);
        }
        return query;
    }

    private List<Optional<Snapshot>> answers() {
        List<Optional<Snapshot>> answers = new ArrayList<>(found.length);
        for (int i = 0; i < found.length; i++) {
            Found rows = found[i];
            Answer answer = rows != null && rows.isWhole ? answer(reads.get(i), rows) : null;
            answers.add(
                    rows == null || answer == null
                            ? Optional.empty()
                            : Optional.of(new Snapshot(rows.position, answer)));
        }
        return answers;
    }

    private static @Nullable Answer answer(Read read, Found rows) {
        if (read instanceof Read.Range range) {
            PageBuilder page = range.window().select(rows.edges);
            return rows.edges.size() == rows.count
                    ? new Answer.Edges(rows.count, PackedEdges.of(page.edges()), page.more())
                    : null;
        }
        return read instanceof Read.Get
                ? new Answer.Objects(rows.object == null ? List.of() : List.of(rows.object))
                : new Answer.Length(rows.count);
    }

    private void take(ResultSet row) throws SQLException {
        int number = row.getInt(1);
        Found rows = found[number];
        if (rows == null) {
            rows = new Found(new Position(row.getLong(2), row.getLong(3)));
            found[number] = rows;
        }
        boolean isObject = reads.get(number) instanceof Read.Get;
        int at = isObject && shape.hasLists() ? FIRST_OWN_COLUMN + LIST_COLUMNS : FIRST_OWN_COLUMN;
        if (!isObject) {
            rows.count = row.getLong(at + 3);
        }
        long version = row.getLong(at);
        if (!row.wasNull()) {
            int size = row.getInt(at + 1);
            Blob data = size == 0 ? Blob.EMPTY : SqlRunner.blob(row, at + 2);
            rows.isWhole &= data.size() == size;
            if (isObject) {
                rows.object = new StoredObject(reads.get(number).key().typeIndex(), version, data);
            } else {
                rows.edges.add(new Edge(row.getLong(at + 4), row.getLong(at + 5), version, data));
            }
        }
    }

    /** Fields are left out if they could take a read past its share of a page. */
    private static String text(Shape shape) {
        Dialect dialect = shape.dialect();
        int bytesMax = Limits.PAGE_BYTES / shape.keys();
        var text = new StringBuilder("SELECT k.n, s.epoch, s.stamp");
        if (shape.hasLists()) {
            text.append(", a.version, a.size, CASE WHEN a.size * c.total <= " + bytesMax
                    + " THEN a.data END, c.total, a.id2, a.time");
        }
        if (shape.hasObjects()) {
            text.append(", o.version, o.size, CASE WHEN o.size <= " + bytesMax + " THEN o.data END");
        }
        // The casts keep 64-bit keys from being compared as doubles.
        text.append(
                " FROM (SELECT 0 n, CAST(? AS SIGNED) shard, CAST(? AS SIGNED) id, CAST(? AS SIGNED) type, CAST(? AS SIGNED) most");
        for (int number = 1; number < shape.keys(); number++) {
            text.append(" UNION ALL SELECT " + number + ", CAST(? AS SIGNED)".repeat(4));
        }
        text.append(") k" + dialect.orderedJoin() + "tao_shards s" + dialect.usingKeyOf(Table.SHARDS)
                + " ON s.shard = k.shard AND s." + ShardRows.SERVES);
        if (shape.hasLists()) {
            // A long list gets a null id. Given a plain condition on the count, MySQL would read all its edges to drop
            // each.
            text.append(" LEFT JOIN tao_counts c" + dialect.usingKeyOf(Table.COUNTS)
                    + " ON c.shard = k.shard AND c.id = k.id AND c.type = k.type"
                    + " LEFT JOIN tao_assocs a" + dialect.usingKeyOf(Table.ASSOCS)
                    + " ON a.shard = c.shard AND a.id = CASE WHEN c.total <= k.most THEN c.id END AND a.type = c.type");
        }
        if (shape.hasObjects()) {
            text.append(" LEFT JOIN tao_objects o" + dialect.usingKeyOf(Table.OBJECTS)
                    + " ON o.shard = k.shard AND o.id = k.id AND o.type = k.type");
        }
        return text.toString();
    }
}
