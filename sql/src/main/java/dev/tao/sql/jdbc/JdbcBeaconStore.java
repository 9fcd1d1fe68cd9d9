package dev.tao.sql.jdbc;

import dev.tao.schema.bytes.Blob;
import dev.tao.schema.bytes.ByteReader;
import dev.tao.schema.bytes.ByteWriter;
import dev.tao.sql.Beacon;
import dev.tao.sql.BeaconStore;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

/** The statements on {@code tao_beacons}. */
record JdbcBeaconStore(DatabaseExecutor reads, DatabaseExecutor writes) implements BeaconStore {
    private record Line(long micros, Blob data) {}

    /** Uses one statement. Its row with no data holds the database's clock. */
    @Override
    public CompletableFuture<Listing> list() {
        return reads.runEvenIfSuspended(sql -> {
            List<Line> lines = sql.list(
                    new SqlStatement(
                            "SELECT " + sql.dialect.clock() + ", x'' UNION ALL SELECT seen, data FROM tao_beacons"),
                    row -> new Line(row.getLong(1), SqlRunner.blob(row, 2)));
            return new Listing(
                    lines.stream()
                            .filter(line -> line.data.size() == 0)
                            .findFirst()
                            .orElseThrow()
                            .micros,
                    lines.stream()
                            .filter(line -> line.data.size() > 0)
                            .map(line -> new Stored(Beacon.read(new ByteReader(line.data)), line.micros))
                            .sorted(Comparator.comparingLong(
                                    stored -> stored.beacon().id()))
                            .toList());
        });
    }

    @Override
    public CompletableFuture<Void> put(Beacon beacon) {
        return change(dialect -> new SqlStatement(
                        Table.BEACONS.insertInto() + "(?, " + dialect.clock() + ", ?)",
                        beacon.id(),
                        ByteWriter.encode(beacon::write))
                .add(dialect.orUpdate(Table.BEACONS.valueColumns())));
    }

    @Override
    public CompletableFuture<Void> remove(long id) {
        return change(dialect -> new SqlStatement("DELETE FROM tao_beacons WHERE node = ?", id));
    }

    private CompletableFuture<Void> change(Function<Dialect, SqlStatement> statement) {
        return writes.runEvenIfSuspended(sql -> {
                    sql.update(statement.apply(sql.dialect));
                    return true;
                })
                .thenAccept(done -> {});
    }
}
