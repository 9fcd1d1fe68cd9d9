package dev.tao.cli.command;

import dev.tao.protocol.job.JobBacklog;
import dev.tao.protocol.mirror.MirrorStatus;
import dev.tao.protocol.wire.ClusterStatus;
import dev.tao.protocol.wire.NodeStats;
import dev.tao.protocol.wire.Stat;
import dev.tao.server.status.ClusterOverview;
import dev.tao.server.status.Diagnosis;
import java.io.PrintWriter;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;

/** What {@code tao status} prints for people. */
final class StatusText {
    private StatusText() {}

    static void print(ClusterOverview overview, PrintWriter out) {
        printNodes(overview, out);
        printDatabases(overview.status(), out);
        printMirror(overview.mirror(), out);
        out.println();
        overview.status().moves().forEach(move -> out.println(MoveWatcher.describe(move)));
        overview.status()
                .jobs()
                .forEach(jobs -> printJobs(jobs, overview.cluster().shardCount(), out));
        List<String> problems = Diagnosis.of(overview);
        problems.forEach(problem -> out.println("Problem: " + problem));
        if (problems.isEmpty()) {
            out.println("All is well.");
        }
    }

    private static void printNodes(ClusterOverview overview, PrintWriter out) {
        ClusterStatus status = overview.status();
        String nodeRow = "%-14s %-22s %-14s %6s %24s %9s %10s%n";
        out.printf(nodeRow, "NODE", "ADDRESS", "REGION/TIER", "LEADS", "CACHE", "HIT RATE", "STALENESS");
        for (ClusterStatus.Member node : status.nodes()) {
            ClusterOverview.Report report = overview.reports().get(node);
            NodeStats own = report == null ? null : report.stats();
            out.printf(
                    nodeRow,
                    node.role() + (status.isLastKnown(node) ? "*" : ""),
                    node.address(),
                    node.region().isEmpty() || node.tier().isEmpty()
                            ? node.region() + node.tier()
                            : node.region() + "/" + node.tier(),
                    node.tier().isEmpty() ? node.shards() : "",
                    own == null
                            ? "?"
                            : ByteSize.format(own.get(Stat.CACHE_BYTES)) + " of "
                                    + ByteSize.format(own.get(Stat.CACHE_BYTES_MAX)),
                    own == null ? "?" : hitRate(own),
                    own == null ? "?" : Diagnosis.staleness(own));
        }
        if (!status.lastKnown().isEmpty()) {
            out.println("* last known: no live heartbeat could be read");
        }
    }

    private static void printDatabases(ClusterStatus status, PrintWriter out) {
        String databaseRow = "%-9s %6s %17s %8s%n";
        out.printf("%n" + databaseRow, "DATABASE", "SHARDS", "PENDING MESSAGES", "INTENTS");
        status.databases()
                .forEach(database -> out.printf(
                        databaseRow,
                        database.name(),
                        database.shards(),
                        database.failure().isEmpty() ? database.pendingInverses() : "?",
                        database.failure().isEmpty() ? database.intents() : "?"));
    }

    private static void printJobs(JobBacklog jobs, int shardCount, PrintWriter out) {
        if (!jobs.failure().isEmpty()) {
            out.println("The jobs of " + jobs.database() + " are unknown: " + jobs.failure());
        }
        for (JobBacklog.Entry job : jobs.listed()) {
            out.println("Job in " + jobs.database() + ": " + job.description()
                    + (job.phase().isEmpty() ? ", queued" : ", phase " + job.phase())
                    + (job.shardsDone() == 0 ? "" : " (" + job.shardsDone() + " of " + shardCount + " shards)")
                    + String.format(Locale.ROOT, ", %,d rows so far", job.rows())
                    + (job.idleMs() > ClusterStatus.OVERDUE_MS ? "; no progress for " + job.idleMs() / 1000 + " s" : "")
                    + (job.waitsFor().isEmpty() ? "" : "; it waits for " + job.waitsFor()));
        }
        if (jobs.count() > jobs.listed().size()) {
            out.printf(
                    Locale.ROOT,
                    "More jobs in %s: %,d%n",
                    jobs.database(),
                    jobs.count() - jobs.listed().size());
        }
    }

    /** The types that only follow the log share one line, since there may be hundreds. */
    private static void printMirror(MirrorStatus mirror, PrintWriter out) {
        if (mirror.types().isEmpty()) {
            return;
        }
        String row = "%-32s %10s  %s%n";
        out.printf("%n" + row, "MIRRORED TYPES", "LAG", "STATE");
        List<MirrorStatus.MirroredType> following =
                mirror.types().stream().filter(type -> !type.isCopying()).toList();
        if (!following.isEmpty()) {
            out.printf(
                    row,
                    following.size() == 1 ? following.get(0).name() : following.size() + " types",
                    lag(Collections.max(following, Comparator.comparingLong(MirrorStatus.MirroredType::lagMs))),
                    mirror.isRunning() ? "following the log" : "stopped");
        }
        mirror.types().stream()
                .filter(MirrorStatus.MirroredType::isCopying)
                .forEach(type -> out.printf(
                        row,
                        type.name(),
                        lag(type),
                        type.rowsCopied() == 0
                                ? "waiting to be copied"
                                : "copied %d of about %d rows"
                                        .formatted(
                                                type.rowsCopied(), Math.max(type.rowsCopied(), type.rowsExpected()))));
    }

    private static String lag(MirrorStatus.MirroredType type) {
        return type.isReadable() ? String.format(Locale.ROOT, "%.1f s", type.lagMs() / 1000.0) : "-";
    }

    private static String hitRate(NodeStats stats) {
        long reads = stats.get(Stat.HITS) + stats.get(Stat.MISSES);
        return reads == 0 ? "-" : String.format(Locale.ROOT, "%.1f%%", 100.0 * stats.get(Stat.HITS) / reads);
    }
}
