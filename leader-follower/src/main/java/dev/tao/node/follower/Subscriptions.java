package dev.tao.node.follower;

import dev.tao.node.cache.GraphCache;
import dev.tao.node.role.LeaderLinks;
import dev.tao.protocol.async.Callback;
import dev.tao.protocol.async.Loop;
import dev.tao.protocol.wire.ConnectionRefused;
import dev.tao.protocol.wire.PeerCall;
import dev.tao.protocol.wire.Transport;
import dev.tao.protocol.wire.Watermarks;
import dev.tao.sql.Node;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the cache subscribed, and fresh on the leaders' word. Each leader is asked a few times a second, and its answer
 * comes behind all that it has pushed, so one message vouches for all of a connection's shards.
 */
final class Subscriptions {
    private static final long ANSWER_TIMEOUT_NANOS = TimeUnit.SECONDS.toNanos(1);
    /** Older than this, a leader's word is about to leave the cache stale, so the follower looks for itself. */
    private static final long WORD_KEPT_NANOS = TimeUnit.MILLISECONDS.toNanos(650);

    private final LeaderLinks links;
    private final UnreachableLeaderLog silences;
    private final Supplier<GraphCache> cache;
    private final Loop loop;
    private final Runnable afterEachAnswer;
    private final Consumer<Node> afterSilence;
    private final Consumer<Node> afterRefusal;
    private final @Nullable Transport[] subscribedVia;
    private final BitSet vouched = new BitSet();
    private final long[] vouchedAsOfNanos;
    private final Set<Node> asking = new HashSet<>();

    /** Whether each leader answered when it was last asked. */
    private final Map<Node, Boolean> answered = new HashMap<>();

    Subscriptions(
            int shardCount,
            LeaderLinks links,
            Supplier<GraphCache> cache,
            Loop loop,
            Runnable afterEachAnswer,
            Consumer<Node> afterSilence,
            Consumer<Node> afterRefusal) {
        this.afterRefusal = afterRefusal;
        this.afterEachAnswer = afterEachAnswer;
        this.afterSilence = afterSilence;
        this.links = links;
        this.silences = new UnreachableLeaderLog(links);
        this.cache = cache;
        this.loop = loop;
        this.subscribedVia = new Transport[shardCount];
        this.vouchedAsOfNanos = new long[shardCount];
    }

    void askLeaders() {
        for (Node leader : links.leaders()) {
            if (asking.add(leader)) {
                long sent = loop.nanoTime();
                Transport link = links.linkTo(leader);
                link.send(
                        new PeerCall.Heartbeat(),
                        sent + ANSWER_TIMEOUT_NANOS,
                        Callback.of(
                                watermarks -> {
                                    asking.remove(leader);
                                    answered.put(leader, true);
                                    silences.onAnswer(leader);
                                    onAssurance(leader, link, watermarks, sent);
                                    afterEachAnswer.run();
                                },
                                failure -> {
                                    asking.remove(leader);
                                    silences.onFailure(leader, failure, loop.nanoTime());
                                    onSilent(leader);
                                    if (ConnectionRefused.caused(failure)) {
                                        afterRefusal.accept(leader);
                                    }
                                }));
            }
        }
    }

    void onSilent(Node leader) {
        answered.put(leader, false);
        answered.keySet().retainAll(links.leaders());
        links.shardsOf(leader).forEach(vouched::clear);
        afterSilence.accept(leader);
    }

    /** Notes that a log read, and with it a subscription, went through on a link. */
    void onFollowed(int shard, Transport link) {
        subscribedVia[shard] = link;
    }

    /** The shard's leader, unless there is none or it has stopped answering. */
    @Nullable
    Node answeringLeaderOf(int shard) {
        Node leader = links.leaderOf(shard);
        return answered.getOrDefault(leader, false) ? leader : null;
    }

    /** Whether the shard's leader was asked and did not answer. One that was only just found is given the benefit of the doubt. */
    boolean isSilent(int shard) {
        return !answered.getOrDefault(links.leaderOf(shard), true);
    }

    /** Whether its leader vouches for it, however long ago that is as of. */
    boolean hasWordOn(int shard) {
        return vouched.get(shard);
    }

    boolean isVouchedFor(int shard) {
        return vouched.get(shard) && loop.nanoTime() - vouchedAsOfNanos[shard] < WORD_KEPT_NANOS;
    }

    private void onAssurance(Node leader, Transport link, Watermarks watermarks, long sentNanos) {
        links.shardsOf(leader).forEach(shard -> {
            vouched.clear(shard);
            for (Watermarks.Watermark word : watermarks.all()) {
                if (word.shards().get(shard)) {
                    vouched.set(shard);
                    vouchedAsOfNanos[shard] = sentNanos - word.ageNanos();
                    if (link.equals(subscribedVia[shard])) {
                        cache.get().confirm(shard, vouchedAsOfNanos[shard]);
                    } else {
                        cache.get().resubscribe(shard);
                    }
                }
            }
        });
    }
}
