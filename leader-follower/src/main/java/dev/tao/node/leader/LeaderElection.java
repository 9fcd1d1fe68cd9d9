package dev.tao.node.leader;

import static java.util.Objects.requireNonNull;

import dev.tao.node.move.MoveResponsibility;
import dev.tao.node.placement.Databases;
import dev.tao.node.role.Lifecycle;
import dev.tao.protocol.async.Callback;
import dev.tao.protocol.async.Callbacks;
import dev.tao.protocol.wire.NodeProblem;
import dev.tao.sql.Node;
import dev.tao.sql.Store;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The databases in which a leader competes for shards, each through its own {@link LeaseManager}. */
final class LeaderElection implements MoveResponsibility {
    private final Node self;
    private final Databases databases;
    private final Lifecycle lifecycle;
    private final AddressCheck addressCheck;
    private final Map<Store, LeaseManager> leases = new LinkedHashMap<>();

    LeaderElection(Node self, Databases databases, Lifecycle lifecycle, AddressCheck addressCheck) {
        this.self = self;
        this.databases = databases;
        this.lifecycle = lifecycle;
        this.addressCheck = addressCheck;
    }

    void add(Store store, LeaseManager lease) {
        leases.put(store, lease);
    }

    /** Starts to compete in a database, once the leader's address is known to reach it. */
    void enter(Store store) {
        addressCheck.startWhenPassed(requireNonNull(leases.get(store)));
    }

    /** Gives up every lease. One that cannot be deleted is left to expire. */
    void withdraw(Runnable then) {
        Callbacks.all(leases.values(), LeaseManager::leave, Callback.always(then));
    }

    /** Returns whether every database has had its first round, and the leader is not leaving. Safe on any thread. */
    boolean hasJoined() {
        return !lifecycle.isLeaving() && leases.values().stream().allMatch(LeaseManager::hasJoined);
    }

    Stream<NodeProblem> problems() {
        return Stream.concat(
                addressCheck.problem().stream(), leases.values().stream().flatMap(LeaseManager::problems));
    }

    @Override
    public boolean isActive() {
        return !lifecycle.isLeaving() && leases.values().stream().anyMatch(LeaseManager::isRunning);
    }

    @Override
    public boolean isFirstIn(Store store) {
        List<Long> candidates = ShardAssignment.candidates(databases.nodesIn(store));
        return leases.containsKey(store) && (candidates.isEmpty() || candidates.get(0) == self.id());
    }
}
