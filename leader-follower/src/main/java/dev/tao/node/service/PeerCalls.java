package dev.tao.node.service;

import dev.tao.node.role.LeaderRole;
import dev.tao.node.role.Subscriber;
import dev.tao.protocol.async.Callback;
import dev.tao.protocol.read.Snapshot;
import dev.tao.protocol.wire.PeerCall;
import dev.tao.protocol.wire.ReadResponse;
import dev.tao.protocol.wire.SubscribeResponse;
import dev.tao.protocol.wire.Watermarks;
import dev.tao.protocol.write.WriteResult;
import dev.tao.schema.TaoException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Serves another node's call to this node's leader role, on the role's loop.
 *
 * @param sender the calling node's connection; null for a call from this process
 */
record PeerCalls(
        NodeRoles roles,
        LeaderRole leader,
        ReadValidator reads,
        @Nullable Subscriber sender) implements PeerCall.Handler {
    @Override
    public void fill(PeerCall.Fill call, Callback<Snapshot> reply) {
        leader.cache().read(reads.forFill(call.read()), call.minStamp(), reply);
    }

    @Override
    public void subscribe(PeerCall.Subscribe call, Callback<SubscribeResponse> reply) {
        if (sender == null) {
            throw TaoException.unavailable("only a connection can subscribe to a shard");
        }
        reads.cluster().current().requireShard(call.shard());
        leader.subscribe(call, sender, reply);
    }

    @Override
    public void getWatermarks(Callback<Watermarks> reply) {
        roles.<List<Watermarks.Watermark>>onEach(
                (partition, done) -> done.succeed(
                        partition.leader() == null
                                ? List.of()
                                : partition.leader().watermarks().all()),
                reply.mapping(each ->
                        new Watermarks(each.stream().flatMap(List::stream).toList())));
    }

    @Override
    public void commit(PeerCall.Commit call, Callback<WriteResult> reply) {
        leader.apply(call.request(), reply);
    }

    @Override
    public void forwardQuery(PeerCall.ForwardQuery call, Callback<ReadResponse> reply) {
        leader.answer(reads.checked(call.query()), reply);
    }

    @Override
    public void getLeaderId(Callback<Long> reply) {
        reply.succeed(leader.id());
    }
}
