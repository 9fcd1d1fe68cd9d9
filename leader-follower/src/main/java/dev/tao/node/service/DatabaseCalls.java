package dev.tao.node.service;

import dev.tao.node.cache.Locator;
import dev.tao.node.inspect.Checks;
import dev.tao.node.inspect.Redaction;
import dev.tao.node.inspect.StatusReport;
import dev.tao.node.inspect.Uncached;
import dev.tao.node.move.MoveOrder;
import dev.tao.node.move.Recovery;
import dev.tao.node.role.Role;
import dev.tao.node.role.Schemas;
import dev.tao.node.role.SharedRead;
import dev.tao.protocol.async.Callback;
import dev.tao.protocol.async.Loop;
import dev.tao.protocol.shard.LogPage;
import dev.tao.protocol.shard.Position;
import dev.tao.protocol.wire.Call;
import dev.tao.protocol.wire.ClusterStatus;
import dev.tao.protocol.wire.Findings;
import dev.tao.schema.ErrorCode;
import dev.tao.schema.Schema;
import dev.tao.schema.SchemaChange;
import dev.tao.schema.TaoException;
import dev.tao.sql.Databases;
import static dev.tao.node.service.Service.replyTo;


/** The calls that any node answers from the databases, whatever its role. Confined to the role's loop. */
final class DatabaseCalls {
    private final Databases databases;
    private final Loop loop;
    private final Schemas schemas;
    private final Locator locator;
    private final Checks checks;
    private final Uncached uncached;

    /** Its surveys share a connection with heartbeats, which callers must not be able to crowd out. */
    private final SharedRead<ClusterStatus> statuses;

    DatabaseCalls(Databases databases, Role role, Schemas schemas, Loop loop) {
        this.databases = databases;
        this.loop = loop;
        this.schemas = schemas;
        this.locator = new Locator(databases, loop);
        this.checks = new Checks(databases, locator, role, loop);
        this.uncached = new Uncached(databases, locator, loop);
        this.statuses = new SharedRead<>(loop, new StatusReport(databases, loop, role::knownNodes)::gather);
    }

    /** False if the call is of another kind. */
    boolean dispatch(Call<?> call, Callback<?> callback) {
        if (call instanceof Call.Check check) {
            checkShard(check.shard());
            // It meets rows of every type.
            Callback<Findings> reply = replyTo(check, callback);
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
                            () -> locator.ask(() -> new Redaction(databases).of(page), reply), reply::fail)));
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
            loop.when(new Recovery(databases, loop, recover).run(), replyTo(recover, callback));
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
