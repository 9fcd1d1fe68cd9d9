package dev.tao.node.follower;

import dev.tao.node.cache.GraphCache;
import dev.tao.node.role.LeaderLinks;
import dev.tao.node.timing.Timing;
import dev.tao.node.timing.Timings;
import dev.tao.protocol.async.Callback;
import dev.tao.protocol.async.Loop;
import dev.tao.protocol.wire.ConnectionRefused;
import dev.tao.protocol.wire.PeerCall;
import dev.tao.protocol.wire.Transport;
import dev.tao.protocol.wire.Watermarks;
import dev.tao.schema.TaoException;
import dev.tao.sql.Node;
import java.util.HashSet;
import java.util.Set;

/**
 * Keeps a follower's cache subscribed and fresh, by asking each leader for its watermarks a few times a second.
 *
 * <p>Say that the leader commits a write, pushes its log entry, and then answers that the shard was current 50 ms ago.
 * Both travel on one connection, in that order, so the follower has the entry before it has the answer. It counts the
 * 50 ms back from when it asked, which needs no common clock. If the shard's subscription was made on an earlier
 * connection, pushes may have been lost, so the watermark is not applied and the shard subscribes again.
 */
final class WatermarkPoller {
    private final LeaderLinks links;
    private final LeaderStatus leaders;
    private final GraphCache cache;
    private final LeaseRevoker revoker;
    private final Loop loop;
    private final Timings timings;
    private final UnreachableLeaderLog unreachable;
    private final Set<Node> asking = new HashSet<>();

    WatermarkPoller(
            LeaderLinks links,
            LeaderStatus leaders,
            GraphCache cache,
            LeaseRevoker revoker,
            Loop loop,
            Timings timings) {
        this.links = links;
        this.leaders = leaders;
        this.cache = cache;
        this.revoker = revoker;
        this.loop = loop;
        this.timings = timings;
        this.unreachable = new UnreachableLeaderLog(links, timings.nanos(Timing.UNREACHABLE_LOG_DELAY));
    }

    /** Asks each leader that has no request in flight. */
    void askLeaders() {
        for (Node leader : links.leaders()) {
            if (asking.add(leader)) {
                long sentNanos = loop.nanoTime();
                Transport link = links.linkTo(leader);
                link.send(
                        new PeerCall.GetWatermarks(),
                        sentNanos + timings.nanos(Timing.WATERMARK_TIMEOUT),
                        Callback.of(
                                watermarks -> onAnswer(leader, link, watermarks, sentNanos),
                                failure -> onFailure(leader, failure)));
            }
        }
    }

    private void onAnswer(Node leader, Transport link, Watermarks watermarks, long sentNanos) {
        asking.remove(leader);
        leaders.markAnswering(leader);
        unreachable.onAnswer(leader);
        links.shardsOf(leader).forEach(shard -> {
            for (Watermarks.Watermark watermark : watermarks.all()) {
                if (watermark.shards().get(shard)) {
                    apply(shard, link, sentNanos - watermark.ageNanos());
                }
            }
        });
    }

    private void apply(int shard, Transport link, long asOfNanos) {
        leaders.setWatermark(shard, asOfNanos);
        if (leaders.isSubscribed(shard, link)) {
            cache.confirm(shard, asOfNanos);
        } else {
            cache.resubscribe(shard);
        }
    }

    private void onFailure(Node leader, TaoException failure) {
        asking.remove(leader);
        unreachable.onFailure(leader, failure, loop.nanoTime());
        leaders.markSilent(leader);
        if (ConnectionRefused.caused(failure)) {
            revoker.revoke(leader);
        }
    }
}
