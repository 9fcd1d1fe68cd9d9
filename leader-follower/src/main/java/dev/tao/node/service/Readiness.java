package dev.tao.node.service;

import dev.tao.node.role.LeaderRole;
import dev.tao.node.watch.Watchdog;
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
        return roles.role().isReady() && (current == null || current.isClear());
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

    /** Call it on the role's loop. */
    List<NodeProblem> problems() {
        Watchdog current = watchdog;
        return Stream.concat(
                        current == null ? Stream.empty() : current.problems().stream(),
                        Stream.ofNullable(roles.leader()).flatMap(LeaderRole::problems))
                .toList();
    }
}
