package dev.tao.node.follower;

import dev.tao.node.placement.Databases;
import dev.tao.node.timing.Timing;
import dev.tao.node.timing.Timings;
import dev.tao.protocol.async.Callback;
import dev.tao.protocol.async.Loop;
import dev.tao.sql.Node;
import dev.tao.sql.Store;
import java.time.Duration;
import java.util.HashSet;
import java.util.Set;

/**
 * Deletes the heartbeat of a leader whose port refuses connections, so that its lease need not run out. The heartbeat
 * must have stopped too, since a firewall or an old DNS record can refuse only this follower.
 */
final class LeaseRevoker {
    private record Revocation(Store store, Node leader) {}

    private final Databases databases;
    private final Loop loop;
    private final Duration heartbeatAgeMin;
    private final Set<Revocation> inFlight = new HashSet<>();

    LeaseRevoker(Databases databases, Loop loop, Timings timings) {
        this.databases = databases;
        this.loop = loop;
        this.heartbeatAgeMin = Duration.ofMillis(timings.ms(Timing.EVICTION_AGE));
    }

    void revoke(Node leader) {
        for (Store store : databases.stores()) {
            var revocation = new Revocation(store, leader);
            if (leader.role().commits() && inFlight.add(revocation)) {
                loop.when(
                        store.evict(leader.id(), heartbeatAgeMin), Callback.always(() -> inFlight.remove(revocation)));
            }
        }
    }
}
