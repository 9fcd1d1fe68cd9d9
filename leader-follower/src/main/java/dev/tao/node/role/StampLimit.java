package dev.tao.node.role;

import dev.tao.node.placement.Databases;
import dev.tao.protocol.Limits;
import dev.tao.protocol.async.Callback;
import dev.tao.protocol.async.Loop;
import dev.tao.schema.TaoException;
import dev.tao.sql.Store;
import java.util.Map;
import java.util.function.LongSupplier;

/**
 * Tells a ticket that was altered from one that the cluster issued. It uses the stamps that the shards have reached as
 * well as the time, so tickets keep working when stamps are ahead of every clock.
 */
public final class StampLimit {
    /** Stamps that are ahead of the time count up by one, so this margin saves most writes a read of the databases. */
    private static final long STAMP_MARGIN = 1_000_000;

    private final Databases databases;
    private final LongSupplier nowMicros;
    private final CoalescedRead<Map<Store, TaoException>> outages;

    public StampLimit(Databases databases, LongSupplier nowMicros, Loop loop) {
        this.databases = databases;
        this.nowMicros = nowMicros;
        this.outages = new CoalescedRead<>(loop, done -> databases.findOutages(loop, done));
    }

    /**
     * Finds the highest stamp that a ticket may have, reading the databases if {@code stamp} is past the known limit.
     * Fails if it still is while a database is down, since that one may have issued it.
     */
    public void find(long stamp, Callback<Long> callback) {
        if (stamp <= knownLimit()) {
            callback.succeed(knownLimit());
            return;
        }
        outages.get(callback.after(down -> {
            if (stamp <= knownLimit() || down.isEmpty()) {
                callback.succeed(knownLimit());
            } else {
                callback.fail(TaoException.unavailable(
                        "the ticket is ahead of the time, and cannot be checked while a database is down"));
            }
        }));
    }

    private long knownLimit() {
        return Math.max(nowMicros.getAsLong() + Limits.CLOCK_SKEW_MICROS, databases.highestStamp() + STAMP_MARGIN);
    }
}
