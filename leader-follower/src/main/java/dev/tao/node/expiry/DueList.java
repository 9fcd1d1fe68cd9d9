package dev.tao.node.expiry;

import dev.tao.protocol.shard.Key;
import dev.tao.protocol.shard.ListKey;
import dev.tao.schema.ExpiryIndex;
import java.util.HashSet;
import java.util.Set;

/**
 * What a leader knows of one expiry index on one shard, within one epoch. Rows that could not go get a sweep of their own, so that
 * however many there are, they delay no row that comes due later.
 */
final class DueList {
    final ExpiryIndex index;
    final ListKey key;
    final long epoch;
    final Sweep firstTries;
    final Sweep retries;

    /** The rows whose delete has been sent and not answered. */
    final Set<Key> inFlight = new HashSet<>();

    /** The id2 of each entry that has been reported as damaged. */
    final Set<Long> damaged = new HashSet<>();

    private boolean isDropped;

    DueList(ExpiryIndex index, ListKey key, long epoch, long nowNanos) {
        this.index = index;
        this.key = key;
        this.epoch = epoch;
        this.firstTries = new Sweep(this, nowNanos);
        this.retries = new Sweep(this, nowNanos);
        firstTries.include(Sweep.BEGINNING);
    }

    int shard() {
        return (int) key.id();
    }

    /** Called when the shard is no longer led here, or the index has been removed. */
    void drop() {
        isDropped = true;
    }

    boolean isDropped() {
        return isDropped;
    }
}
