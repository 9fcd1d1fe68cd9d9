package dev.tao.sql.jdbc;

import dev.tao.schema.bytes.Blob;
import dev.tao.schema.bytes.ByteReader;
import dev.tao.schema.bytes.ByteWriter;
import dev.tao.schema.bytes.TaggedWriter;
import java.util.List;
import java.util.function.BiConsumer;

/**
 * Rewrites the rows of a database from format 1 to format 2, after Flyway has added the new tables. It runs in the one
 * transaction that also sets the database's format, so a run that is killed changes nothing.
 *
 * <p>This class alone can read format 1. It spells out format 2 as well, so that it stays right when the codecs change.
 */
final class Format2Migration {
    private static final int FIELD_TYPE_STRING = 0;
    private static final int FIELD_TYPE_FLOAT = 2;
    private static final int FIELD_TYPE_BYTES = 4;

    private record ShardBlobs(int shard, Blob gates, Blob moveState) {}

    private Format2Migration() {}

    static void rewrite(SqlRunner sql) {
        rewriteCatalog(sql);
        List<ShardBlobs> shards = sql.list(
                new SqlStatement("SELECT shard, gates, custody FROM tao_shards"),
                row -> new ShardBlobs(row.getInt(1), SqlRunner.blob(row, 2), SqlRunner.blob(row, 3)));
        // Shard by shard, so that no statement runs for long. Each kind of row that changes has a step here.
        for (ShardBlobs shard : shards) {
            rewriteShardRow(sql, shard);
            deleteRefusalsOfFutureTickets(sql, shard.shard());
        }
    }

    private static void rewriteCatalog(SqlRunner sql) {
        sql.first(new SqlStatement("SELECT declared FROM tao_catalog WHERE id = 1"), row -> SqlRunner.blob(row, 1))
                .map(old -> convert(old, Format2Migration::schema))
                .ifPresent(schema -> sql.update(new SqlStatement(
                        "UPDATE tao_catalog SET declared = ? WHERE id = 1",
                        ByteWriter.encode(out -> out.blob(schema)))));
    }

    private static void rewriteShardRow(SqlRunner sql, ShardBlobs old) {
        sql.update(new SqlStatement(
                "UPDATE tao_shards SET gates = ?, custody = ? WHERE shard = ?",
                convert(old.gates(), Format2Migration::gates),
                old.moveState().size() == 0 ? Blob.EMPTY : convert(old.moveState(), Format2Migration::moveState),
                old.shard()));
    }

    /** Format 1 stored outcome 9, the refusal of a ticket, under the write's request id. Now that id stays free. */
    private static void deleteRefusalsOfFutureTickets(SqlRunner sql, int shard) {
        sql.update(new SqlStatement(
                sql.dialect.deleteFrom(Table.REQUESTS) + " WHERE shard = ? AND SUBSTR(data, 1, 1) = x'09'", shard));
    }

    private static void gates(ByteReader in, TaggedWriter out) {
        for (int tag = 1; tag <= 6; tag++) {
            out.varint(tag, in.varint());
        }
    }

    /** The generation; the move's id, destination, pace and retention; and the cursor, rows and differences. */
    private static void moveState(ByteReader in, TaggedWriter out) {
        out.varint(1, in.varint());
        out.varint(2, in.i64()).varint(3, in.varint()).varint(4, in.varint()).varint(5, in.varint());
        out.blob(6, in.blob()).varint(7, in.varint()).varint(8, in.varint());
    }

    /** The version, the types, and those being filled, which format 1 has before the types. */
    private static void schema(ByteReader in, TaggedWriter out) {
        out.varint(1, in.varint());
        List<Integer> filling = in.list(ByteReader::small);
        list(in, out, 2, Format2Migration::type);
        out.list(3, filling, (type, to) -> to.varint(type));
    }

    /** The name, fields, highest field number, retired fields and arena; and an association's ends, inverse and limit. */
    private static void type(ByteReader in, TaggedWriter out) {
        out.blob(1, in.blob());
        list(in, out, 2, Format2Migration::field);
        out.varint(3, in.varint());
        list(in, out, 4, Format2Migration::field);
        out.varint(5, in.u8());
        if (in.bool()) {
            out.blob(6, in.blob()).blob(7, in.blob()).varint(8, in.varint()).varint(9, in.varint());
        }
    }

    /** The number, name, type and default. */
    private static void field(ByteReader in, TaggedWriter out) {
        out.varint(1, in.varint()).blob(2, in.blob());
        int type = in.u8();
        out.varint(3, type);
        if (in.bool()) {
            out.nested(4, value -> {
                switch (type) {
                    case FIELD_TYPE_STRING, FIELD_TYPE_BYTES -> value.blob(in.blob());
                    case FIELD_TYPE_FLOAT -> value.i64(in.i64());
                    default -> value.varint(in.varint());
                }
            });
        }
    }

    private static void list(ByteReader in, TaggedWriter out, int tag, BiConsumer<ByteReader, TaggedWriter> each) {
        out.list(tag, in.list(from -> convert(from, each)), (item, to) -> to.raw(item.array()));
    }

    private static Blob convert(Blob old, BiConsumer<ByteReader, TaggedWriter> fields) {
        return convert(new ByteReader(old), fields);
    }

    private static Blob convert(ByteReader in, BiConsumer<ByteReader, TaggedWriter> fields) {
        return ByteWriter.encode(out -> {
            var tags = new TaggedWriter(out);
            fields.accept(in, tags);
            tags.end();
        });
    }
}
