package dev.tao.sql.jdbc;

import dev.tao.protocol.shard.LogPage;
import dev.tao.schema.Schema;
import dev.tao.schema.bytes.Blob;
import dev.tao.sql.IdempotencyRecord;
import dev.tao.sql.MoveState;
import dev.tao.sql.ShardCopier;
import dev.tao.sql.ShardRow;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiFunction;
import java.util.function.IntFunction;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The steps of a move. They hold a shard's lock, so they use the writer's connection, which the server closes if the
 * node freezes.
 */
record JdbcShardCopier(DatabaseExecutor readers, DatabaseExecutor writer, int shardCount) implements ShardCopier {
    /** Each database trims these by itself, so a row that one of them lacks is no difference. */
    private static final Set<Table> TRIMMED = EnumSet.of(Table.REQUESTS, Table.LOG);

    private static final List<Table> ROWS =
            List.of(Table.OBJECTS, Table.ASSOCS, Table.COUNTS, Table.TOMBSTONES, Table.REQUESTS, Table.LOG);

    private static final List<Table> ALL =
            Stream.concat(ROWS.stream(), Stream.of(Table.OUTBOX)).toList();

    private record SqlChunk(
            ShardRow source,
            List<LogRow> logRows,
            List<Object[]> idempotencyRecords,
            Optional<Schema> schema,
            TableRange range,
            Optional<PagedScan.Page<Object[]>> page,
            @Nullable Blob next)
            implements Chunk {
        @Override
        public LogPage log() {
            return new LogPage(
                    source.position(), logRows.stream().map(LogRow::entry).toList());
        }

        @Override
        public int pageRows() {
            return page.map(found -> found.rows().size()).orElse(0);
        }
    }

    @Override
    public CompletableFuture<Chunk> readChunk(int shard, long afterStamp, Part part, Blob cursor) {
        return readers.run(sql -> sql.inSnapshot(() -> readChunk(sql, shard, afterStamp, part, cursor)));
    }

    static Chunk readChunk(SqlRunner sql, int shard, long afterStamp, Part part, Blob cursor) {
        ShardRows.requireMovable(sql, shard);
        ShardRow source = ShardRows.find(sql, shard);
        List<LogRow> log = PagedScan.logRows(sql, shard, afterStamp, LogPage.ENTRIES_MAX);
        List<Object[]> idempotencyRecords = TableRange.find(
                sql,
                Table.REQUESTS,
                log.stream()
                        .flatMap(row -> row.requests().stream())
                        .distinct()
                        .map(request -> RequestRows.key(new IdempotencyRecord.Id(shard, request)))
                        .toList());
        List<Table> pass = part == Part.ROWS ? ROWS : List.of(Table.OUTBOX);
        TableRange range = TableRange.at(shard, pass, cursor);
        Optional<PagedScan.Page<Object[]>> page =
                log.isEmpty() || log.get(log.size() - 1).entry().position().equals(source.position())
                        ? Optional.of(range.rows(sql))
                        : Optional.empty();
        return new SqlChunk(
                source,
                log,
                idempotencyRecords,
                StoredSchema.readUnlessAt(sql, 1),
                range,
                page,
                page.isPresent() ? range.next(pass, page.get()) : cursor);
    }

    @Override
    public CompletableFuture<ShardRow> writeChunk(ShardRow copy, Chunk chunk, IntFunction<MoveState> next) {
        var sqlChunk = (SqlChunk) chunk;
        return locking(copy, (sql, locked) -> {
            ShardCopier.replay(chunk.log().entries(), new GraphRows(sql, shardCount)::write);
            BulkStatements.upsert(
                    sql,
                    Table.LOG,
                    sqlChunk.logRows().stream().map(LogRow::columns).toList());
            BulkStatements.upsert(sql, Table.REQUESTS, sqlChunk.idempotencyRecords());
            // Every database must have a schema that describes its rows.
            sqlChunk.schema().ifPresent(schema -> StoredSchema.writeIfNewer(sql, schema));
            int differences = sqlChunk.page()
                    .map(page -> match(sql, sqlChunk.range(), page))
                    .orElse(0);
            return chunk.advance(locked, next.apply(differences));
        });
    }

    @Override
    public CompletableFuture<ShardRow> clear(ShardRow copy) {
        return locking(copy, (sql, locked) -> {
            MoveState moveState = locked.moveState();
            if (moveState.state() != MoveState.State.CLEARING) {
                throw new IllegalStateException("shard " + locked.shard() + " is not to be cleared");
            }
            TableRange range =
                    TableRange.at(locked.shard(), ALL, moveState.progress().cursor());
            PagedScan.Page<Object[]> keys = range.keys(sql);
            BulkStatements.delete(sql, range.table(), keys.rows());
            Blob next = range.next(ALL, keys);
            return locked.with(
                    next == null
                            ? moveState.in(MoveState.State.GONE)
                            : moveState.at(new MoveState.Progress(
                                    next,
                                    moveState.progress().rows() + keys.rows().size(),
                                    0)));
        });
    }

    @Override
    public CompletableFuture<ShardRow> change(ShardRow seen, UnaryOperator<ShardRow> edit) {
        return locking(seen, (sql, locked) -> {
            ShardRow next = edit.apply(locked);
            ShardCopier.entryFor(locked, next)
                    .ifPresent(entry -> BulkStatements.insert(
                            sql, Table.LOG, List.<Object[]>of(new LogRow(entry, List.of(), List.of()).columns())));
            return next;
        });
    }

    private static int match(SqlRunner sql, TableRange range, PagedScan.Page<Object[]> page) {
        int added = range.add(sql, page);
        return TRIMMED.contains(range.table()) ? 0 : added + range.removeAllBut(sql, page);
    }

    /** Runs a step under the row's lock, and stores the row that the step returns. */
    private CompletableFuture<ShardRow> locking(ShardRow seen, BiFunction<SqlRunner, ShardRow, ShardRow> step) {
        return writer.run(sql -> {
            sql.beginWrite();
            try {
                List<ShardRow> found =
                        ShardRows.lock(sql, Set.of(seen.shard()), false).rows();
                ShardRow locked = found.isEmpty() ? ShardRow.absent(seen.shard()) : found.get(0);
                ShardCopier.requireUnchanged(seen, locked);
                ShardRows.requireMovable(sql, seen.shard());
                if (found.isEmpty()) {
                    ShardRows.add(sql, seen.shard());
                }
                ShardRow next = step.apply(sql, locked);
                ShardRows.writeWithMoveState(sql, next);
                sql.commit();
                return next;
            } catch (RuntimeException | Error e) {
                sql.rollBack();
                throw e;
            }
        });
    }
}
