package dev.tao.node.service;

import dev.tao.node.follower.Follower;
import dev.tao.node.inspect.UncachedReads;
import dev.tao.node.mirror.MarkWatch;
import dev.tao.node.mirror.MirroredRead;
import dev.tao.node.placement.Databases;
import dev.tao.node.placement.ShardLocator;
import dev.tao.node.role.Role;
import dev.tao.node.role.SchemaManager;
import dev.tao.node.role.StampLimit;
import dev.tao.node.timing.Timings;
import dev.tao.protocol.async.Callback;
import dev.tao.protocol.async.Loop;
import dev.tao.protocol.read.ScanPage;
import dev.tao.protocol.shard.KeyedRow;
import dev.tao.protocol.shard.LogPage;
import dev.tao.protocol.shard.Position;
import dev.tao.protocol.wire.ClientCall;
import dev.tao.protocol.wire.FollowerList;
import dev.tao.protocol.wire.HandshakeResponse;
import dev.tao.protocol.wire.PingResponse;
import dev.tao.protocol.wire.ReadResponse;
import dev.tao.protocol.wire.VersionRange;
import dev.tao.protocol.write.WriteRequest;
import dev.tao.protocol.write.WriteResult;
import dev.tao.schema.Schema;
import dev.tao.schema.TaoException;
import dev.tao.sql.Node;
import java.util.List;
import java.util.Map;

/** Serves applications' calls, on one partition's loop. */
final class ClientCalls implements ClientCall.Handler {
    private final Node self;
    private final Role role;
    private final Databases databases;
    private final SchemaManager schemas;
    private final ReadValidator reads;
    private final Readiness readiness;
    private final MarkWatch marks;
    private final Loop loop;
    private final Timings timings;
    private final UncachedReads uncached;
    private final StampLimit stampLimit;

    ClientCalls(
            Node self,
            Role role,
            Databases databases,
            ShardLocator locator,
            SchemaManager schemas,
            ReadValidator reads,
            Readiness readiness,
            MarkWatch marks,
            Loop loop,
            Timings timings) {
        this.self = self;
        this.role = role;
        this.databases = databases;
        this.schemas = schemas;
        this.reads = reads;
        this.readiness = readiness;
        this.marks = marks;
        this.loop = loop;
        this.timings = timings;
        this.uncached = new UncachedReads(databases, locator, schemas, loop);
        this.stampLimit = new StampLimit(databases, readiness::nowMicros, loop);
    }

    /** Safe on any thread. */
    HandshakeResponse handshake(ClientCall.Hello hello) {
        return new HandshakeResponse(
                VersionRange.SUPPORTED.newestSharedWith(hello.versions()),
                self.id(),
                role instanceof Follower,
                databases.cluster().current());
    }

    /** Safe on any thread. */
    PingResponse pong() {
        return new PingResponse(
                readiness.isReady(), role instanceof Follower follower ? follower.hotShards() : Map.of());
    }

    @Override
    public void hello(ClientCall.Hello call, Callback<HandshakeResponse> reply) {
        reply.succeed(handshake(call));
    }

    @Override
    public void ping(Callback<PingResponse> reply) {
        reply.succeed(pong());
    }

    @Override
    public void query(ClientCall.Query call, Callback<ReadResponse> reply) {
        readiness.requireNotSuspended();
        ClientCall.Query query = reads.checked(call);
        if (marks.historyOf(query.read()) == null) {
            role.answer(query, reply);
        } else {
            new MirroredRead(
                            marks,
                            role,
                            databases.cluster().shardOf(query.routedBy()),
                            loop,
                            timings,
                            query,
                            loop.nanoTime(),
                            reply)
                    .start();
        }
    }

    @Override
    public void apply(ClientCall.Apply call, Callback<WriteResult> reply) {
        WriteRequest request = call.request();
        if (!request.change().followsAllShards()) {
            role.apply(request, reply);
            return;
        }
        uncached.heads(reply.after(positions -> {
            long after = positions.stream().mapToLong(Position::stamp).reduce(request.after(), Math::max);
            role.apply(request.after(after), reply);
        }));
    }

    @Override
    public void listFollowers(Callback<FollowerList> reply) {
        if (role instanceof Follower follower) {
            reply.succeed(follower.followers());
        } else {
            // A leader may have taken over a follower's address.
            reply.fail(TaoException.unavailable(self.address() + " is not a follower"));
        }
    }

    @Override
    public void getSchema(ClientCall.GetSchema call, Callback<Schema> reply) {
        if (call.latest()) {
            schemas.refresh(reply);
        } else {
            reply.succeed(databases.cluster().schema());
        }
    }

    @Override
    public void getStampLimit(ClientCall.GetStampLimit call, Callback<Long> reply) {
        stampLimit.find(call.stamp(), reply);
    }

    @Override
    public void getPositions(Callback<List<Position>> reply) {
        uncached.heads(reply);
    }

    @Override
    public void readLog(ClientCall.ReadLog call, Callback<LogPage> reply) {
        databases.cluster().current().requireShard(call.shard());
        uncached.log(call, reply);
    }

    @Override
    public void scanShard(ClientCall.ScanShard call, Callback<ScanPage> reply) {
        databases.cluster().current().requireShard(call.shard());
        marks.requireCopied(call.type());
        uncached.scan(call, reply);
    }

    @Override
    public void scanStored(ClientCall.ScanStored call, Callback<ScanPage> reply) {
        databases.cluster().current().requireShard(call.shard());
        uncached.scan(call, reply);
    }

    @Override
    public void readRows(ClientCall.ReadRows call, Callback<List<KeyedRow>> reply) {
        uncached.rows(call, reply);
    }
}
