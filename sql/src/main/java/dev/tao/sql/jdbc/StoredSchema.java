package dev.tao.sql.jdbc;

import dev.tao.schema.Schema;
import dev.tao.schema.bytes.Blob;
import dev.tao.schema.bytes.ByteReader;
import dev.tao.schema.bytes.ByteWriter;
import java.util.Optional;

/** The statements on the schema in {@code tao_catalog}. */
final class StoredSchema {
    private StoredSchema() {}

    static Optional<Schema> readUnlessAt(SqlRunner sql, int version) {
        return sql.first(
                new SqlStatement("SELECT declared FROM tao_catalog WHERE id = 1 AND version <> ?", version),
                row -> Schema.read(new ByteReader(SqlRunner.blob(row, 1))));
    }

    /** Returns whether {@code next} is stored afterwards, so that a repeat after a lost connection returns the same. */
    static boolean replace(SqlRunner sql, int version, Schema next) {
        Blob encoded = ByteWriter.encode(next::write);
        sql.update(new SqlStatement(
                "UPDATE tao_catalog SET version = ?, declared = ? WHERE id = 1 AND version = ?",
                next.version(),
                encoded,
                version));
        return sql.first(
                        new SqlStatement("SELECT declared FROM tao_catalog WHERE id = 1"),
                        row -> SqlRunner.blob(row, 1))
                .equals(Optional.of(encoded));
    }

    static void writeIfNewer(SqlRunner sql, Schema schema) {
        sql.update(new SqlStatement(
                "UPDATE tao_catalog SET version = ?, declared = ? WHERE id = 1 AND version < ?",
                schema.version(),
                ByteWriter.encode(schema::write),
                schema.version()));
    }
}
