package dev.tao.node.follower;

import dev.tao.node.role.LeaderLinks;
import dev.tao.node.timing.Timing;
import dev.tao.node.timing.Timings;
import dev.tao.protocol.async.Loop;
import dev.tao.protocol.wire.Transport;
import dev.tao.sql.Node;
import java.util.BitSet;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * What a follower has last heard from the leaders: which of them answer, and each shard's watermark and subscription.
 */
final class LeaderStatus {
    private enum Contact {
        NOT_ASKED_YET,
        ANSWERING,
        SILENT
    }

    private final LeaderLinks links;
    private final Loop loop;
    private final Timings timings;
    private final Map<Node, Contact> contacts = new HashMap<>();
    private final BitSet hasWatermark = new BitSet();
    private final long[] watermarkNanos;
    private final @Nullable Transport[] subscribedOn;
    private Consumer<Node> onSilent = leader -> {};

    LeaderStatus(int shardCount, LeaderLinks links, Loop loop, Timings timings) {
        this.links = links;
        this.loop = loop;
        this.timings = timings;
        this.watermarkNanos = new long[shardCount];
        this.subscribedOn = new Transport[shardCount];
    }

    void reportSilenceTo(Consumer<Node> listener) {
        onSilent = listener;
    }

    /** Records an answer, which replaces all of that leader's earlier watermarks. */
    void markAnswering(Node leader) {
        contacts.put(leader, Contact.ANSWERING);
        links.shardsOf(leader).forEach(hasWatermark::clear);
    }

    /** Records that a leader did not answer, or that its connection closed. */
    void markSilent(Node leader) {
        contacts.put(leader, Contact.SILENT);
        contacts.keySet().retainAll(links.leaders());
        links.shardsOf(leader).forEach(hasWatermark::clear);
        onSilent.accept(leader);
    }

    void setWatermark(int shard, long asOfNanos) {
        hasWatermark.set(shard);
        watermarkNanos[shard] = asOfNanos;
    }

    void markSubscribed(int shard, Transport link) {
        subscribedOn[shard] = link;
    }

    boolean isSubscribed(int shard, Transport link) {
        return link.equals(subscribedOn[shard]);
    }

    /** Returns the shard's leader if it answered when it was last asked, and null otherwise. */
    @Nullable
    Node answeringLeaderOf(int shard) {
        return contactFor(shard) == Contact.ANSWERING ? links.leaderOf(shard) : null;
    }

    boolean isSilent(int shard) {
        return contactFor(shard) == Contact.SILENT;
    }

    /** Returns whether the leader's last answer had a watermark for the shard. The watermark may be old. */
    boolean hasWatermark(int shard) {
        return hasWatermark.get(shard);
    }

    boolean hasFreshWatermark(int shard) {
        return hasWatermark(shard) && loop.nanoTime() - watermarkNanos[shard] < timings.nanos(Timing.WATERMARK_LIFE);
    }

    private Contact contactFor(int shard) {
        return contacts.getOrDefault(links.leaderOf(shard), Contact.NOT_ASKED_YET);
    }
}
