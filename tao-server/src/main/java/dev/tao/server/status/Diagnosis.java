package dev.tao.server.status;

import dev.tao.protocol.mirror.MirrorStatus;
import dev.tao.protocol.wire.ClusterStatus;
import dev.tao.protocol.wire.NodeProblem;
import dev.tao.protocol.wire.NodeStats;
import dev.tao.protocol.wire.ReadResponse;
import dev.tao.protocol.wire.Stat;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Says what is wrong with a cluster, each problem in a sentence with its remedy. */
public final class Diagnosis {

    private Diagnosis() {}

    public static List<String> of(ClusterOverview overview) {
        ClusterStatus status = overview.status();
        List<NodeProblem> reported = reported(overview);
        List<String> problems = new ArrayList<>();
        status.nodes().forEach(node -> ofNode(overview, node).ifPresent(problems::add));
        for (ClusterStatus.Database database : status.databases()) {
            if (!database.failure().isEmpty()) {
                problems.add(database.failure());
            } else if (database.leaderless() > 0
                    && reported.stream()
                            .noneMatch(problem -> problem.kind().equals(NodeProblem.COMMITS)
                                    && problem.database().equals(database.name()))) {
                problems.add("%d shards of %s have no leader, so their writes fail; start one with tao leader"
                        .formatted(database.leaderless(), database.name()));
            }
            if (database.oldestPendingMs() > ClusterStatus.OVERDUE_MS) {
                problems.add(
                        "%d inverses and other messages wait in %s, the oldest for %d s; they arrive once their shards can be written"
                                .formatted(
                                        database.pendingInverses(),
                                        database.name(),
                                        database.oldestPendingMs() / 1000));
            }
            database.overdueIntents().forEach(intent -> problems.add(describe(intent, database)));
        }
        if (status.databases().get(0).failure().isEmpty()
                && status.nodes().stream().noneMatch(node -> node.role().equals("follower"))) {
            problems.add(
                    "no follower is alive, so applications can neither read nor write; start one with tao follower");
        }
        reported.forEach(problem -> problems.add(problem.message()));
        problems.addAll(status.problems());
        problems.addAll(ofMirror(overview.mirror()));
        return problems.stream().distinct().toList();
    }

    private static List<String> ofMirror(MirrorStatus mirror) {
        if (mirror.types().isEmpty()) {
            return List.of();
        }
        if (!mirror.isRunning()) {
            return Stream.concat(
                            Stream.of(
                                    "no mirror is running, so mirrored types do not follow their tables; start one with tao mirror"),
                            mirror.problems().stream())
                    .toList();
        }
        List<String> late = mirror.types().stream()
                .filter(type -> type.lagMs() > MirrorStatus.OVERDUE_MS)
                .map(MirrorStatus.MirroredType::name)
                .toList();
        List<String> problems = new ArrayList<>(mirror.problems());
        if (!late.isEmpty()) {
            problems.add("the mirror of %s may be %d s behind; its own log says why"
                    .formatted(
                            late.size() == 1 ? late.get(0) : late.get(0) + " and " + (late.size() - 1) + " more",
                            mirror.worstLagMs() / 1000));
        }
        return problems;
    }

    private static String describe(ClusterStatus.OverdueIntent intent, ClusterStatus.Database database) {
        int unnamed = intent.rowCount() - intent.rows().size();
        return "a transaction has held %s%s on shard %d of %s for %d s, and writes to those rows fail; it ends once its coordinator, shard %d of %s, can be written"
                .formatted(
                        String.join(", ", intent.rows()),
                        unnamed == 0 ? "" : " and " + unnamed + " more",
                        intent.shard(),
                        database.name(),
                        intent.ageMs() / 1000,
                        intent.coordinator(),
                        intent.coordinatorDatabase());
    }

    /** Returns the problems that the nodes report. One that several report about a database is listed once. */
    private static List<NodeProblem> reported(ClusterOverview overview) {
        Set<String> unreadable = overview.status().databases().stream()
                .filter(database -> !database.failure().isEmpty())
                .map(ClusterStatus.Database::name)
                .collect(Collectors.toSet());
        List<NodeProblem> listed = new ArrayList<>();
        for (ClusterStatus.Member node : overview.status().nodes()) {
            ClusterOverview.Report report = overview.reports().get(node);
            List<NodeProblem> added = (report == null ? List.<NodeProblem>of() : report.problems())
                    .stream()
                            .filter(problem -> !(problem.kind().equals(NodeProblem.COMMITS)
                                    && unreadable.contains(problem.database())))
                            .filter(problem -> problem.database().isEmpty()
                                    || listed.stream().noneMatch(problem::isAboutTheSame))
                            .toList();
            listed.addAll(added);
        }
        return listed;
    }

    private static Optional<String> ofNode(ClusterOverview overview, ClusterStatus.Member node) {
        if (node.standsIn()) {
            return Optional.of("no leader is alive, so the follower at %s leads %d shards; start one with tao leader"
                            .formatted(node.address(), node.shards()))
                    .filter(problem -> node.shards() > 0);
        }
        ClusterOverview.Report report = overview.reports().get(node);
        if (report == null) {
            return Optional.of("a " + node.role() + " does not answer: "
                    + overview.silent().get(node));
        }
        long lagMs = report.stats().get(Stat.REPLICA_LAG_MS);
        if (lagMs > ReadResponse.FRESH_MS) {
            return Optional.of(
                    "the replicas of region %s %s, as the leader at %s sees it; check replication, and the way to the primary region"
                            .formatted(
                                    node.region(),
                                    lagMs >= NodeStats.UNKNOWN_LAG_MS
                                            ? "have not been seen to catch up"
                                            : "may be " + lagMs / 1000 + " s behind",
                                    node.address()));
        }
        if (report.stats().get(Stat.STALE_MS) > ReadResponse.FRESH_MS) {
            return Optional.of(
                    "the cache of the %s at %s may be %s stale, as a database cannot be reached or its replica is behind"
                            .formatted(node.role(), node.address(), staleness(report.stats())));
        }
        return Optional.empty();
    }

    public static String staleness(NodeStats stats) {
        return String.format(Locale.ROOT, "%.1f s", stats.get(Stat.STALE_MS) / 1000.0);
    }
}
