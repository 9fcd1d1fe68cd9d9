package dev.tao.sql.jdbc;

import static dev.tao.sql.jdbc.SetupTest.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tao.protocol.job.JobState;
import dev.tao.protocol.shard.Change;
import dev.tao.protocol.shard.EdgeKey;
import dev.tao.protocol.shard.Gates;
import dev.tao.protocol.shard.LogEntry;
import dev.tao.protocol.shard.Position;
import dev.tao.protocol.shard.Row;
import dev.tao.protocol.shard.ScanCursor;
import dev.tao.protocol.write.DerivedRow;
import dev.tao.protocol.write.DerivedStamps;
import dev.tao.protocol.write.Outcome;
import dev.tao.protocol.write.RequestId;
import dev.tao.protocol.write.WriteResult;
import dev.tao.schema.Schema;
import dev.tao.schema.SchemaChange;
import dev.tao.schema.SchemaFile;
import dev.tao.schema.SystemTypes;
import dev.tao.schema.bytes.Blob;
import dev.tao.schema.bytes.ByteWriter;
import dev.tao.schema.bytes.UnknownFields;
import dev.tao.sql.IdempotencyRecord;
import dev.tao.sql.MoveState;
import dev.tao.sql.OpenedStores;
import dev.tao.sql.OutboxEntry;
import dev.tao.sql.ShardRow;
import dev.tao.sql.Store;
import dev.tao.sql.testing.Engine;
import dev.tao.sql.testing.TestDatabases;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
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
            // The catalog and a shard's row are rewritten before this table is missed.
            databases.execute(0, "ALTER TABLE tao_outbox RENAME TO hidden");
            assertRefused(init, "tao_outbox");
            databases.execute(0, "ALTER TABLE hidden RENAME TO tao_outbox");
            assertRefused(() -> JdbcDatabases.open(databases.urls()), "run tao init to migrate");
            assertThat(databases.queryLong(0, "SELECT declared = x'" + Format1Rows.SCHEMA + "' FROM tao_catalog"))
                    .isOne();

            init.run();
            init.run();

            try (OpenedStores stores = JdbcDatabases.open(databases.urls())) {
                assertThat(ByteWriter.encode(stores.cluster().schema()::write))
                        .isEqualTo(ByteWriter.encode(
                                SchemaChange.between(FIRST, SECOND, Set.of()).result()::write));
                assertThat(stores.catalog().readState().join().shards())
                        .containsExactly(
                                new ShardRow(0, ShardRow.NO_OWNER, Position.START, 0),
                                new ShardRow(
                                        1,
                                        ShardRow.NO_OWNER,
                                        Position.START,
                                        0,
                                        new Gates(2, 300, 5, 6, 4, true, 0, false, 0, 0, UnknownFields.NONE),
                                        new MoveState(
                                                MoveState.State.LEAVING,
                                                3,
                                                new MoveState.Move(-1, 2, 7, 8),
                                                new MoveState.Progress(Blob.wrap(new byte[] {1, 0}), 10, 11))));
            }
        }
    }

    @ParameterizedTest
    @EnumSource
    void jobsAndOutboxEntriesAreConvertedAndSoIsTheLogThatAMoveReplays(Engine engine) {
        try (var databases = TestDatabases.create(engine, 1)) {
            JdbcDatabases.init(databases.urls(), FIRST, OptionalInt.of(2));
            Format1Rows.restore(databases, 0);
            // A purge in its last phase, with horizon 5, cutoff 6, shard 1 next and 7 rows deleted.
            String job = "060d" + "02000000" + "05060901" + "000000" + "0007";
            // The edge (1, 2, 4) at time 0, version 9 and origin 1, with no fields.
            String edge = "010205";
            String row = "0000090100";
            String logEntry =
                    "01" + "00".repeat(31) + "09" + "01" + "09" + "01e4fa0104" + "03" + "000009010f" + job + "0001";
            int entries = 1001;
            Stream.of(
                            "UPDATE tao_shards SET state = 1, custody = x'03ffffffffffffffff0207080201000a0b', stamp = 9 WHERE shard = 1",
                            "INSERT INTO tao_assocs (shard, id, type, id2, imported, version, origin, time, size, data)"
                                    + " VALUES (1, 1, 32100, 3, 0, 9, 1, 0, 15, x'" + job + "')",
                            "INSERT INTO tao_log VALUES (1, 9, 1, x'" + logEntry + "')",
                            // Shard 0 was moved once and is at rest, so its log is not read.
                            "UPDATE tao_shards SET custody = x'03ffffffffffffffff0207080201000a0b' WHERE shard = 0",
                            "INSERT INTO tao_log VALUES (0, 9, 1, x'ff')",
                            "INSERT INTO tao_outbox VALUES "
                                    + IntStream.range(0, entries)
                                            .mapToObj(
                                                    token -> "(1, 9, " + token + ", 9, 1, 9, x'01" + edge + row + "')")
                                            .collect(Collectors.joining(",")))
                    .forEach(sql -> databases.execute(0, sql));

            JdbcDatabases.init(databases.urls(), FIRST, OptionalInt.of(2));

            var key = new EdgeKey(1, 2, 4);
            var written = new Row(false, false, 0, 9, 1, Blob.EMPTY);
            try (OpenedStores stores = JdbcDatabases.open(databases.urls())) {
                Store store = stores.catalog();
                assertThat(store.readOutbox(OutboxEntry.Id.BEFORE_ALL, entries).join())
                        .hasSize(entries)
                        .flatExtracting(OutboxEntry::messages)
                        .containsOnly(new DerivedRow(DerivedRow.Kind.INVERSE, key, written));
                var jobKey = new EdgeKey(1, SystemTypes.JOBS, 3);
                Row queued = store.inspector()
                        .rows(List.of(jobKey), Long.MAX_VALUE)
                        .join()
                        .get(jobKey);
                assertThat(JobState.of(FIRST, queued.data()))
                        .isEqualTo(JobState.start(JobState.Kind.PURGE_TOMBSTONES)
                                .withHorizon(5)
                                .withCutoff(6)
                                .atStartOf("end_purge")
                                .at(1, ScanCursor.START)
                                .plusRows(7));
                assertThat(store.readLog(1, 0, 9).join().entries())
                        .flatExtracting(LogEntry::changes)
                        .containsExactly(new Change.OfRow(9, jobKey, queued, OptionalLong.of(0), 1));
            }
        }
    }

    @ParameterizedTest
    @EnumSource
    void aResultIsConvertedOnlyWhenARetryReadsItAndARefusedTicketFreesItsRequestId(Engine engine) {
        try (var databases = TestDatabases.create(engine, 1)) {
            JdbcDatabases.init(databases.urls(), FIRST, OptionalInt.of(2));
            Format1Rows.restore(databases, 0);
            // The creation of the edge (1, 2, 4) at stamp 9, with its inverse done at stamp 10 and then pending.
            String step = "00" + "010205" + "01" + "0000090100" + "09";
            String result = "0b02" + step + "010a" + step + "0200";
            databases.execute(
                    0,
                    "INSERT INTO tao_requests VALUES (1, 0, 1, 1, 0, 5, 28, x'" + result + "'),"
                            + " (1, 0, 2, 1, 0, 0, 8, x'0901010000000000')");

            // The migration cannot depend on the size of a table that it does not need.
            databases.execute(0, "ALTER TABLE tao_requests RENAME TO hidden");
            JdbcDatabases.init(databases.urls(), FIRST, OptionalInt.of(2));
            databases.execute(0, "ALTER TABLE hidden RENAME TO tao_requests");

            var created = new WriteResult(
                    Outcome.CREATED, new EdgeKey(1, 2, 4), new Row(false, false, 0, 9, 1, Blob.EMPTY), 9);
            Blob converted = ByteWriter.encode(WriteResult.committed(List.of(
                    created.withDerived(new DerivedStamps(List.of(new DerivedStamps.ShardStamp(0, 10)), List.of())),
                    created.withDerived(DerivedStamps.pendingOn(List.of(0)))))::write);
            var made = new IdempotencyRecord.Id(1, new RequestId(0, 1, true));
            var refused = new IdempotencyRecord.Id(1, new RequestId(0, 2, true));
            try (OpenedStores stores = JdbcDatabases.open(databases.urls())) {
                assertThat(stores.catalog()
                                .transact(
                                        Set.of(1),
                                        false,
                                        tx -> List.of(tx.idempotencyRecord(made), tx.idempotencyRecord(refused)))
                                .join())
                        .containsExactly(Optional.of(new IdempotencyRecord(made, 5, converted)), Optional.empty());
            }
            assertThat(databases.queryLong(0, "SELECT SUM(id_low) FROM tao_requests"))
                    .isOne();
        }
    }
}
