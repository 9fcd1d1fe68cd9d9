package dev.tao.node.follower;

import dev.tao.node.role.LeaderLinks;
import dev.tao.node.role.Membership;
import dev.tao.node.timing.Timing;
import dev.tao.node.timing.Timings;
import dev.tao.protocol.async.Callback;
import dev.tao.protocol.async.Loop;
import dev.tao.protocol.async.Periodic;
import dev.tao.protocol.wire.ClientCall;
import dev.tao.protocol.wire.PingResponse;
import dev.tao.sql.Node;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;

/** Finds the replica leaders of a follower's region that are ready, and partitions the shards among them. */
final class ReplicaLeaderPicker {
    private final Node standIn;
    private final Membership membership;
    private final LeaderLinks links;
    private final LeaderStatus leaders;
    private final WatermarkPoller watermarks;
    private final Loop loop;
    private final Timings timings;
    private final Set<Node> ready = new TreeSet<>(Comparator.comparingLong(Node::id));
    private List<Node> assigned = List.of();

    /** {@code standIn} is in this process, and leads for this follower alone while the region has no leader. */
    ReplicaLeaderPicker(
            Node standIn,
            Membership membership,
            LeaderLinks links,
            LeaderStatus leaders,
            WatermarkPoller watermarks,
            Loop loop,
            Timings timings) {
        this.standIn = standIn;
        this.membership = membership;
        this.links = links;
        this.leaders = leaders;
        this.watermarks = watermarks;
        this.loop = loop;
        this.timings = timings;
    }

    void start() {
        leaders.reportSilenceTo(this::drop);
        Periodic.every(loop, timings.ms(Timing.REPLICA_LEADER_PROBE), this::probeAll);
    }

    void reassign() {
        List<Node> wanted = ready.isEmpty() ? List.of(standIn) : List.copyOf(ready);
        if (!wanted.equals(assigned)) {
            assigned = wanted;
            links.assign(wanted);
            watermarks.askLeaders();
        }
    }

    private void probeAll() {
        long deadline = loop.nanoTime() + 2 * timings.nanos(Timing.REPLICA_LEADER_PROBE);
        for (Node leader : Stream.concat(membership.neighbours(Node.Role.REPLICA_LEADER), ready.stream())
                .distinct()
                .toList()) {
            links.linkTo(leader)
                    .send(
                            new ClientCall.Ping(),
                            deadline,
                            Callback.of(pong -> onPong(leader, pong), failure -> drop(leader)));
        }
    }

    /**
     * The catalog lists a leader for a moment after a newer one has taken its address, and only the newer one counts.
     */
    private void onPong(Node leader, PingResponse pong) {
        ready.removeIf(
                other -> other.address().equals(leader.address()) && other.startedMicros() <= leader.startedMicros());
        if (pong.ready() && ready.stream().noneMatch(other -> other.address().equals(leader.address()))) {
            ready.add(leader);
        }
    }

    private void drop(Node leader) {
        if (ready.remove(leader)) {
            loop.execute(this::reassign);
        }
    }
}
