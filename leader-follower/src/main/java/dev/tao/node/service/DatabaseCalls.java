package dev.tao.node.service;

import static dev.tao.node.service.CallDispatcher.replyTo;

import dev.tao.node.cache.ShardLocator;
import dev.tao.node.inspect.ConsistencyChecker;
import dev.tao.node.inspect.Redactor;
import dev.tao.node.inspect.StatusReport;
import dev.tao.node.inspect.UncachedReads;
import dev.tao.node.move.MoveOrder;
import dev.tao.node.move.ShardRecovery;
import dev.tao.node.placement.Databases;
import dev.tao.node.role.CoalescedRead;
import dev.tao.node.role.Role;
import dev.tao.node.role.SchemaManager;
import dev.tao.protocol.async.Callback;
import dev.tao.protocol.async.Loop;
import dev.tao.protocol.shard.LogPage;
import dev.tao.protocol.shard.Position;
import dev.tao.protocol.wire.Call;
import dev.tao.protocol.wire.CheckFindings;
import dev.tao.protocol.wire.ClusterStatus;
import dev.tao.schema.ErrorCode;
import dev.tao.schema.Schema;
import dev.tao.schema.SchemaChange;
import dev.tao.schema.TaoException;

/** The calls that any node answers from the databases, whatever its role. Confined to the role's loop. */
final class DatabaseCalls {
    private final Databases databases;
    private final Loop loop;
    private final SchemaManager schemas;
    private final ShardLocator locator;
    private final ConsistencyChecker checks;
    private final UncachedReads uncached;

    /** Its surveys share a connection with heartbeats, which callers must not be able to crowd out. */
    private final CoalescedRead<ClusterStatus> statuses;

    DatabaseCalls(Databases databases, Role role, SchemaManager schemas, Loop loop) {
        this.databases = databases;
        this.loop = loop;
        this.schemas = schemas;
        this.locator = new ShardLocator(databases, loop);
        this.checks = new ConsistencyChecker(databases, locator, role, loop);
        this.uncached = new UncachedReads(databases, locator, loop);
        this.statuses = new CoalescedRead<>(loop, new StatusReport(databases, loop, role::knownNodes)::gather);
    }

    /** False if the call is of another kind. */
    boolean dispatch(Call<?> call, Callback<?> callback) {
        if (call instanceof Call.Check check) {
            checkShard(check.shard());
            // It meets rows of every type.
            Callback<CheckFindings> reply = replyTo(check, callback);
            schemas.refresh(Callback.of(schema -> checks.run(check, reply), catalogIsDown -> checks.run(check, reply)));
        } else if (call instanceof Call.Describe describe) {
            if (describe.latest()) {
                schemas.refresh(replyTo(describe, callback));
            } else {
                replyTo(describe, callback).succeed(databases.cluster().schema());
            }
        } else if (call instanceof Call.Alter alter) {
            schemas.update(stored -> altered(stored, alter), replyTo(alter, callback));
        } else if (call instanceof Call.Heads heads) {
            uncached.heads(replyTo(heads, callback));
        } else if (call instanceof Call.Log log) {
            checkShard(log.shard());
            Callback<LogPage> reply = replyTo(log, callback);
            locator.ask(
                    () -> uncached.log(log),
                    reply.after(page -> schemas.withKnownTypes(
                            () -> locator.ask(() -> new Redactor(databases).of(page), reply), reply::fail)));
        } else if (call instanceof Call.Scan scan) {
            checkShard(scan.shard());
            locator.ask(() -> uncached.scan(scan), replyTo(scan, callback));
        } else if (call instanceof Call.Rows rows) {
            locator.ask(() -> uncached.rows(rows), replyTo(rows, callback));
        } else if (call instanceof Call.Move move) {
            checkShard(move.shard());
            loop.when(new MoveOrder(databases, loop, move).place(), replyTo(move, callback));
        } else if (call instanceof Call.Recover recover) {
            recover.empty().forEach(this::checkShard);
            loop.when(new ShardRecovery(databases, loop, recover).run(), replyTo(recover, callback));
        } else if (call instanceof Call.Status status) {
            statuses.get(replyTo(status, callback));
        } else {
            return false;
        }
        return true;
    }

    /** The stamp of the latest write anywhere. */
    void highestStamp(Callback<Long> callback) {
        uncached.heads(callback.after(heads ->
                callback.succeed(heads.stream().mapToLong(Position::stamp).max().orElseThrow())));
    }

    void checkShard(int shard) {
        if (shard >= databases.cluster().shardCount()) {
            throw TaoException.invalid("there is no shard " + shard + "; they are numbered from 0 to "
                    + (databases.cluster().shardCount() - 1));
        }
    }

    private static Schema altered(Schema stored, Call.Alter call) {
        if (stored.version() != call.fromVersion()) {
            throw new TaoException(
                    ErrorCode.CONDITION_FAILED, "the stored schema has changed meanwhile; compare with it again");
        }
        return SchemaChange.between(stored, call.declared()).result();
    }
}
