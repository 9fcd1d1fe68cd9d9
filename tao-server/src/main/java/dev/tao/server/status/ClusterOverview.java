package dev.tao.server.status;

import dev.tao.protocol.Cluster;
import dev.tao.protocol.async.Joins;
import dev.tao.protocol.mirror.MirrorStatus;
import dev.tao.protocol.wire.ClusterStatus;
import dev.tao.protocol.wire.Dialer;
import dev.tao.protocol.wire.InspectCall;
import dev.tao.protocol.wire.NodeHealth;
import dev.tao.protocol.wire.NodeProblem;
import dev.tao.protocol.wire.NodeStats;
import dev.tao.protocol.wire.ReadActivity;
import dev.tao.protocol.wire.Transport;
import dev.tao.schema.TaoException;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;

/**
 * The cluster's status, with what each node says of itself.
 *
 * @param silent why each of the other nodes did not answer
 */
public record ClusterOverview(
        Cluster cluster,
        ClusterStatus status,
        Map<ClusterStatus.Member, Report> reports,
        Map<ClusterStatus.Member, String> silent) {
    private static final Duration STATUS_TIMEOUT = Duration.ofSeconds(20);
    private static final Duration REPORT_TIMEOUT = Duration.ofSeconds(5);

    /** One node's own figures. */
    public record Report(NodeStats stats, ReadActivity activity, List<NodeProblem> problems, MirrorStatus mirror) {}

    /** Asks one node for the status, and then every node at once. */
    public static CompletableFuture<ClusterOverview> gather(Cluster cluster, Transport any, Dialer dialer) {
        return any.ask(new InspectCall.GetStatus(), STATUS_TIMEOUT).thenCompose(status -> {
            var overview = new ClusterOverview(cluster, status, new ConcurrentHashMap<>(), new ConcurrentHashMap<>());
            return Joins.all(status.nodes().stream()
                            .filter(node -> !node.standsIn())
                            .map(node -> overview.ask(node, dialer))
                            .toList())
                    .thenApply(all -> overview);
        });
    }

    /** Returns the mirror as the follower that is least behind it sees it, since another may only have lost sight of it. */
    public MirrorStatus mirror() {
        return reports.values().stream()
                .map(Report::mirror)
                .filter(mirror -> !mirror.types().isEmpty())
                .min(Comparator.comparing((MirrorStatus mirror) -> !mirror.isRunning())
                        .thenComparingLong(MirrorStatus::worstLagMs))
                .orElse(MirrorStatus.NONE);
    }

    private CompletableFuture<Boolean> ask(ClusterStatus.Member node, Dialer dialer) {
        Transport link = dialer.dial(node.address(), entry -> {}, () -> {});
        CompletableFuture<NodeHealth> health = link.ask(new InspectCall.GetHealth(), REPORT_TIMEOUT);
        CompletableFuture<ReadActivity> activity = link.ask(new InspectCall.GetReadActivity(), REPORT_TIMEOUT);
        return link.ask(new InspectCall.GetStats(), REPORT_TIMEOUT)
                .thenCompose(stats -> activity.thenCombine(
                        health, (busy, found) -> new Report(stats, busy, found.problems(), found.mirror())))
                .handle((report, failure) -> {
                    link.close();
                    if (failure == null) {
                        reports.put(node, report);
                    } else {
                        silent.put(node, TaoException.from(failure).getMessage());
                    }
                    return true;
                });
    }
}
