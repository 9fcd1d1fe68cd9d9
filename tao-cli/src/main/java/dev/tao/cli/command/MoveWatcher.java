package dev.tao.cli.command;

import dev.tao.client.internal.admin.Admin;
import dev.tao.protocol.wire.ClusterStatus;
import dev.tao.schema.TaoException;
import java.time.Duration;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.function.IntPredicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** What the commands that move shards share: their flags, starting a move, and waiting for the leaders to finish it. */
@SuppressWarnings("NullAway.Init")
final class MoveWatcher {
    private static final long POLL_MS = 100;
    private static final long PROGRESS_NANOS = TimeUnit.SECONDS.toNanos(2);

    /** A status reads the databases at different moments, so it can miss a shard that is moving between them. */
    private static final int MISSES_MAX = 5;

    /** The longest {@code --keep-source} that a command waits for. */
    private static final long AWAITED_KEEP_MS_MAX = TimeUnit.MINUTES.toMillis(1);

    @Spec(Spec.Target.MIXEE)
    private CommandSpec command;

    @Option(
            names = "--rows-per-second",
            paramLabel = "N",
            description =
                    "Copy no faster than this. With or without it, a move pauses after each step for as long as the step took.")
    private @Nullable Long rowsPerSecond;

    @Option(
            names = "--keep-source",
            paramLabel = "TIME",
            defaultValue = "1h",
            converter = Milliseconds.class,
            description =
                    "Delete the old rows only this long afterwards; more than a standby may lag (default: ${DEFAULT-VALUE}).")
    private long keepMs;

    private final Map<Integer, String> sources = new HashMap<>();
    private long lastReportNanos = System.nanoTime();

    void check() {
        if (rowsPerSecond != null && rowsPerSecond < 1) {
            throw new ParameterException(
                    command.commandLine(), "--rows-per-second must be at least 1, not " + rowsPerSecond);
        }
    }

    /** Waits until the database serves the shard. Returns false if it already did. */
    boolean move(Admin admin, int shard, String to) throws InterruptedException {
        admin.status().databases().stream()
                .filter(database ->
                        database.holds().contains(shard) && !database.name().equals(to))
                .forEach(database -> sources.put(shard, database.name()));
        boolean worked = admin.move(shard, to, rowsPerSecond == null ? 0 : rowsPerSecond, Duration.ofMillis(keepMs));
        for (int misses = 0; misses < MISSES_MAX; Thread.sleep(POLL_MS)) {
            ClusterStatus status = admin.status();
            Optional<ClusterStatus.Move> move = status.moves().stream()
                    .filter(each -> each.shard() == shard && !each.hasArrived())
                    .findFirst();
            if (move.isEmpty()
                    && status.databases().stream()
                            .anyMatch(database -> database.name().equals(to)
                                    && database.holds().contains(shard))) {
                return worked;
            }
            worked = true;
            boolean stuck = status.problems().stream()
                    .anyMatch(problem -> problem.startsWith("shard " + shard + " is leaving"));
            misses = move.isEmpty() || stuck ? misses + 1 : 0;
            move.ifPresent(underWay -> report(underWay, status));
        }
        throw TaoException.unavailable("shard " + shard + " is not in " + to
                + ", as its move was called off or a database was restored; see tao status, and run the command again");
    }

    /**
     * Waits until these shards' old copies are deleted. Copies that are kept for longer than a minute are reported, not
     * waited for.
     */
    void awaitCleared(Admin admin, IntPredicate shards) throws InterruptedException {
        for (; ; Thread.sleep(POLL_MS)) {
            ClusterStatus status = admin.status();
            Optional<ClusterStatus.Move> left = status.moves().stream()
                    .filter(each -> each.hasArrived() && shards.test(each.shard()))
                    .filter(each -> !isKept(each)
                            || (keepMs <= AWAITED_KEEP_MS_MAX && each.from().equals(sources.get(each.shard()))))
                    .findFirst();
            if (left.isEmpty()) {
                status.moves().stream()
                        .filter(each -> isKept(each) && shards.test(each.shard()))
                        .collect(Collectors.groupingBy(ClusterStatus.Move::from, TreeMap::new, Collectors.counting()))
                        .forEach((from, count) -> command.commandLine()
                                .getErr()
                                .printf(
                                        "%s keeps the old rows of %d %s until --keep-source has passed; the leaders then delete them.%n",
                                        from, count, count == 1 ? "shard" : "shards"));
                return;
            }
            report(left.get(), status);
        }
    }

    static boolean isKept(ClusterStatus.Move move) {
        return move.stage().equals("keeping");
    }

    private void report(ClusterStatus.Move move, ClusterStatus status) {
        if (System.nanoTime() - lastReportNanos > PROGRESS_NANOS) {
            lastReportNanos = System.nanoTime();
            command.commandLine().getErr().println(describe(move) + describeDelays(move, status));
        }
    }

    static String describe(ClusterStatus.Move move) {
        String rows = move.rows() == 0 ? "" : String.format(Locale.ROOT, ", %,d rows so far", move.rows());
        return move.hasArrived()
                ? "Shard %d is in %s: %s the copy in %s%s"
                        .formatted(move.shard(), move.to(), move.stage(), move.from(), rows)
                : "Shard %d from %s to %s: %s%s".formatted(move.shard(), move.from(), move.to(), move.stage(), rows);
    }

    private static String describeDelays(ClusterStatus.Move move, ClusterStatus status) {
        var delays = new StringBuilder();
        for (ClusterStatus.Database database : status.databases()) {
            if (!database.failure().isEmpty()) {
                delays.append("; ").append(database.failure());
            } else if (database.leaderless() > 0 && database.leaderless() == database.shards()) {
                delays.append("; ").append(database.name()).append(" has no leader");
            } else if (move.stage().equals("switching")
                    && database.name().equals(move.from())
                    && database.pendingInverses() > 0) {
                delays.append("; it waits for the shard's part of ")
                        .append(database.pendingInverses())
                        .append(" undelivered inverses to be few");
            }
        }
        return delays.toString();
    }
}
