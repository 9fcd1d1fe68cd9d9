package dev.tao.node.leader;

import dev.tao.node.placement.Databases;
import dev.tao.node.role.DatabaseClock;
import dev.tao.node.role.LeaderLinks;
import dev.tao.node.timing.Timing;
import dev.tao.node.timing.Timings;
import dev.tao.protocol.async.Callback;
import dev.tao.protocol.async.Loop;
import dev.tao.protocol.async.Periodic;
import dev.tao.sql.Store;

/**
 * What a follower's stand-in must know about a database in which it holds no lease: its time and its shards' owners.
 */
record StandInPoller(
        Store store,
        Databases databases,
        Loop loop,
        Timings timings,
        LedShards ledShards,
        LeaderLinks links,
        DatabaseClock clock) {
    void start() {
        new Periodic(loop, this::readOwners).start();
        new Periodic(loop, this::readClockOnce).start();
    }

    /** Another follower may stand in for this database, and the inverses that this one sends must find it. */
    private void readOwners(Periodic.Round round) {
        Callback<Boolean> done = round.thenRepeatAfter(timings.ms(Timing.HEARTBEAT));
        if (ledShards.leadsAny() && !ledShards.leadsAnyIn(store)) {
            loop.when(databases.readState(store), done.mapping(links::learn));
        } else {
            done.succeed(false);
        }
    }

    /** A stand-in may first be needed much later, and could not then tell which of two clocks had jumped meanwhile. */
    private void readClockOnce(Periodic.Round round) {
        loop.when(
                store.readState(),
                state -> {
                    clock.onReading(state.clockMicros());
                    round.stop();
                },
                failure -> round.repeatAfter(timings.ms(Timing.HEARTBEAT)));
    }
}
