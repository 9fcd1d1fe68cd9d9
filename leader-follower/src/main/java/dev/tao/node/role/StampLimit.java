package dev.tao.node.role;

import dev.tao.node.placement.Databases;
import dev.tao.protocol.Limits;
import dev.tao.protocol.async.Callback;
import dev.tao.protocol.async.Joins;
import dev.tao.protocol.async.Loop;
import dev.tao.schema.TaoException;
import java.util.List;
import java.util.function.LongSupplier;

/**
 * Tells a ticket that was altered from one that the cluster issued. It goes by the stamps that the shards have reached as
 * well as by the time, so tickets go on working when stamps are ahead of every clock.
 */
public final class StampLimit {
    /** Stamps that are ahead of the time count up by one, so this spares most writes a new survey. */
    private static final long UNSURVEYED_STAMPS = 1_000_000;

    private final Databases databases;
    private final LongSupplier nowMicros;
    private final CoalescedRead<List<Boolean>> databaseStates;

    public StampLimit(Databases databases, LongSupplier nowMicros, Loop loop) {
        this.databases = databases;
        this.nowMicros = nowMicros;
        this.databaseStates = new CoalescedRead<>(
                loop,
                () -> Joins.all(databases.stores().stream()
                        .map(store -> databases.readState(store).handle((databaseState, failure) -> failure == null))
                        .toList()));
    }

    /** The highest stamp that a ticket may have, by what is known already. */
    private long known() {
        return Math.max(nowMicros.getAsLong() + Limits.CLOCK_SKEW_MICROS, databases.highestStamp() + UNSURVEYED_STAMPS);
    }

    /** The same after a new look at the databases, if that could let {@code stamp} in. It fails if one that is down might have. */
    public void find(long stamp, Callback<Long> callback) {
        if (stamp <= known()) {
            callback.succeed(known());
            return;
        }
        databaseStates.get(callback.after(answered -> {
            if (stamp <= known() || !answered.contains(false)) {
                callback.succeed(known());
            } else {
                callback.fail(TaoException.unavailable(
                        "the ticket is ahead of the time, and cannot be checked while a database is down"));
            }
        }));
    }
}
