package dev.tao.node.inspect;

import static java.util.Objects.requireNonNull;

import dev.tao.node.placement.Databases;
import dev.tao.node.placement.ShardLocator;
import dev.tao.node.role.CoalescedRead;
import dev.tao.node.role.SchemaManager;
import dev.tao.protocol.ClusterHolder;
import dev.tao.protocol.Limits;
import dev.tao.protocol.async.Callback;
import dev.tao.protocol.async.Loop;
import dev.tao.protocol.read.ScanFilter;
import dev.tao.protocol.read.ScanPage;
import dev.tao.protocol.shard.KeyedRow;
import dev.tao.protocol.shard.LogPage;
import dev.tao.protocol.shard.Position;
import dev.tao.protocol.wire.ClientCall;
import dev.tao.schema.AssocType;
import dev.tao.schema.ErrorCode;
import dev.tao.schema.Schema;
import dev.tao.schema.TaoException;
import dev.tao.sql.Inspector;
import dev.tao.sql.ShardRow;
import java.util.Comparator;
import java.util.List;

/** Answers the calls of exports, verifications and the change feed straight from the databases, so that no cache is churned. */
public final class UncachedReads {
    private final ClusterHolder cluster;
    private final ShardLocator locator;
    private final SchemaManager schemas;
    private final ClusterReader reader;
    private final CoalescedRead<List<Position>> heads;

    public UncachedReads(Databases databases, ShardLocator locator, SchemaManager schemas, Loop loop) {
        this.cluster = databases.cluster();
        this.locator = locator;
        this.schemas = schemas;
        this.reader = new ClusterReader(databases, loop);
        this.heads = new CoalescedRead<>(loop, read -> reader.shardRows(read.mapping(this::positionsOf)));
    }

    /** Reads every shard's position. */
    public void heads(Callback<List<Position>> done) {
        heads.get(done);
    }

    /** Reads a page of a shard's log, with erased rows redacted. */
    public void log(ClientCall.ReadLog call, Callback<LogPage> done) {
        locator.ask(
                call.shard(),
                store -> store.readLog(
                        call.shard(), call.afterStamp(), Math.min(call.entriesMax(), LogPage.ENTRIES_MAX)),
                done.after(page ->
                        schemas.withKnownTypes(() -> new Redactor(cluster, reader).redact(page, done), done::fail)));
    }

    public void scan(ClientCall.ScanShard call, Callback<ScanPage> done) {
        Schema schema = cluster.schema();
        schema.requireReadable(call.type());
        ScanFilter.Source table =
                schema.type(call.type()) instanceof AssocType ? ScanFilter.Source.EDGES : ScanFilter.Source.OBJECTS;
        var filter = ScanFilter.all(
                table, List.of(call.type()), Math.max(1, Math.min(call.rowsMax(), ScanFilter.WINDOW_ROWS)));
        locator.ask(call.shard(), store -> store.inspector().scan(call.shard(), filter, call.after()), done);
    }

    public void scan(ClientCall.ScanStored call, Callback<ScanPage> done) {
        for (int type : call.filter().types()) {
            cluster.schema().requireReadable(cluster.schema().type(type).number());
        }
        locator.ask(call.shard(), store -> store.inspector().scan(call.shard(), call.filter(), call.after()), done);
    }

    public void rows(ClientCall.ReadRows call, Callback<List<KeyedRow>> done) {
        if (call.keys().size() > Limits.BATCH_OPS) {
            throw new TaoException(
                    ErrorCode.TOO_LARGE, "at most " + Limits.BATCH_OPS + " rows can be asked for at once");
        }
        call.keys().forEach(key -> cluster.schema().requireReadable(key.type()));
        reader.rows(call.keys(), Limits.PAGE_BYTES, done.mapping(found -> {
            Inspector.refusePast(
                    Limits.PAGE_BYTES,
                    found.values().stream().mapToLong(row -> row.data().size()).sum());
            return call.keys().stream()
                    .distinct()
                    .filter(found::containsKey)
                    .map(key -> new KeyedRow(key, requireNonNull(found.get(key))))
                    .toList();
        }));
    }

    private List<Position> positionsOf(List<ShardRow> shards) {
        var positions = new Position[cluster.shardCount()];
        // Of a shard that is listed twice, the later generation counts.
        shards.stream()
                .sorted(Comparator.comparingInt(row -> row.moveState().generation()))
                .forEachOrdered(row -> positions[row.shard()] = row.position());
        return List.of(positions);
    }
}
