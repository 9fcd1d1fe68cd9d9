package dev.tao.sql.jdbc;

import dev.tao.sql.testing.TestDatabases;
import java.util.stream.Stream;

/** Turns a new database back into format 1. */
final class Format1Rows {
    /** What the released tao stored for the second of two schemas. {@link Format2MigrationTest} has their files. */
    static final String SCHEMA =
            "0201030304757365720602046e616d650001034164610301690101d70404016602013ff8000000000000050162"
                    + "0301000601790401020102070164050100070101036f6c6401000a00056c696b65730000000001047573657203"
                    + "616e7903ac02086c696b65645f6279000000000103616e79047573657202ac02";

    private Format1Rows() {}

    static void restore(TestDatabases databases, int index) {
        Stream.of(
                        "UPDATE tao_identity SET format = 1",
                        "UPDATE tao_catalog SET version = 2, declared = x'" + SCHEMA + "'",
                        "UPDATE tao_shards SET gates = x'000000000000'",
                        "DROP TABLE tao_beacons",
                        "DROP TABLE tao_log_marks",
                        "DELETE FROM tao_migrations WHERE version = '2'")
                .forEach(sql -> databases.execute(index, sql));
    }
}
