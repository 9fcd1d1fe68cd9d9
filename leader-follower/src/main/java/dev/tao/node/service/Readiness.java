package dev.tao.node.service;

import dev.tao.node.role.LeaderRole;
import dev.tao.node.watch.Watchdog;
import dev.tao.protocol.async.Callback;
import dev.tao.protocol.async.Loop;
import dev.tao.protocol.wire.NodeProblem;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Whether a node may serve, by its role and by its process's {@link Watchdog}. Safe on any thread, except where noted. */
final class Readiness {
    private final NodeRoles roles;
    private final Loop loop;

    /** Set after construction, since the nodes of a process share one that runs on one of their loops. */
    private volatile @Nullable Watchdog watchdog;

    Readiness(NodeRoles roles, Loop loop) {
        this.roles = roles;
        this.loop = loop;
    }

    void dependOn(Watchdog ofProcess) {
        watchdog = ofProcess;
    }

    boolean isReady() {
        Watchdog current = watchdog;
        return roles.partitions().stream()
                        .allMatch(partition -> partition.role().isReady())
                && (current == null || current.isClear());
    }

    void requireNotSuspended() {
        Watchdog current = watchdog;
        if (current != null) {
            current.requireClear();
        }
    }

    /** Returns the time as the cluster has it. */
    long nowMicros() {
        Watchdog current = watchdog;
        return current == null ? loop.wallMicros() : current.nowMicros();
    }

    /** Call it on the first partition's loop. */
    void findProblems(Callback<List<NodeProblem>> callback) {
        Watchdog current = watchdog;
        List<NodeProblem> ofProcess = current == null ? List.of() : current.problems();
        roles.<List<NodeProblem>>onEach(
                (partition, done) -> done.succeed(Stream.ofNullable(partition.leader())
                        .flatMap(LeaderRole::problems)
                        .toList()),
                callback.mapping(
                        each -> Stream.concat(ofProcess.stream(), each.stream().flatMap(List::stream))
                                .distinct()
                                .toList()));
    }
}
