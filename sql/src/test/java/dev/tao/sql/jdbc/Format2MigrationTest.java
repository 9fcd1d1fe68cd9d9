package dev.tao.sql.jdbc;

import static dev.tao.sql.jdbc.SetupTest.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tao.protocol.shard.Gates;
import dev.tao.protocol.shard.Position;
import dev.tao.schema.Schema;
import dev.tao.schema.SchemaChange;
import dev.tao.schema.SchemaFile;
import dev.tao.schema.bytes.Blob;
import dev.tao.schema.bytes.ByteWriter;
import dev.tao.sql.MoveState;
import dev.tao.sql.OpenedStores;
import dev.tao.sql.ShardRow;
import dev.tao.sql.testing.Engine;
import dev.tao.sql.testing.TestDatabases;
import java.util.OptionalInt;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class Format2MigrationTest {
    private static final Schema FIRST = SchemaFile.parse("""
            objects:
              user: {arena: 10%, fields: {old: int, name: {type: string, default: Ada}}}
            associations:
              likes: {from: user, to: any, limit: 300}
            """);
    private static final Schema SECOND = SchemaFile.parse("""
            objects:
              user:
                arena: 10%
                fields:
                  name: {type: string, default: Ada}
                  i: {type: int, default: -300}
                  f: {type: float, default: 1.5}
                  b: {type: bool, default: false}
                  y: {type: bytes, default: AQI=}
                  d: {type: id, default: 0}
            associations:
              likes: {from: user, to: any, limit: 300, inverse: liked_by}
            """);

    @ParameterizedTest
    @EnumSource
    void aRunThatStopsHalfWayChangesNoRowAndTheNextRewritesEachOnce(Engine engine) {
        try (var databases = TestDatabases.create(engine, 1)) {
            Runnable init = () -> JdbcDatabases.init(databases.urls(), FIRST, OptionalInt.of(2));
            init.run();
            Format1Rows.restore(databases, 0);
            databases.execute(
                    0,
                    "UPDATE tao_shards SET state = 1, gates = x'02ac0205060401', custody = x'03ffffffffffffffff0207080201000a0b' WHERE shard = 1");
            // A refused ticket, and an object that was created.
            databases.execute(
                    0,
                    "INSERT INTO tao_requests VALUES (1, 0, 1, 1, 0, 0, 8, x'0901010000000000'), (1, 0, 2, 1, 0, 0, 8, x'0009010000090000')");

            // The catalog and a shard's row are rewritten before this table is missed.
            databases.execute(0, "ALTER TABLE tao_requests RENAME TO hidden");
            assertRefused(init, "tao_requests");
            databases.execute(0, "ALTER TABLE hidden RENAME TO tao_requests");
            assertRefused(() -> JdbcDatabases.open(databases.urls()), "run tao init to migrate");
            assertThat(databases.queryLong(0, "SELECT declared = x'" + Format1Rows.SCHEMA + "' FROM tao_catalog"))
                    .isOne();

            init.run();
            init.run();

            try (OpenedStores stores = JdbcDatabases.open(databases.urls())) {
                assertThat(ByteWriter.encode(stores.cluster().schema()::write))
                        .isEqualTo(ByteWriter.encode(
                                SchemaChange.between(FIRST, SECOND).result()::write));
                assertThat(stores.catalog().readState().join().shards())
                        .containsExactly(
                                new ShardRow(0, ShardRow.NO_OWNER, Position.START, 0),
                                new ShardRow(
                                        1,
                                        ShardRow.NO_OWNER,
                                        Position.START,
                                        0,
                                        new Gates(2, 300, 5, 6, 4, true),
                                        new MoveState(
                                                MoveState.State.LEAVING,
                                                3,
                                                new MoveState.Move(-1, 2, 7, 8),
                                                new MoveState.Progress(Blob.wrap(new byte[] {1, 0}), 10, 11))));
            }
            assertThat(databases.queryLong(0, "SELECT SUM(id_low) FROM tao_requests"))
                    .isEqualTo(2);
        }
    }
}
