package dev.tao.server.cli;

import dev.tao.client.Admin;
import dev.tao.client.wire.ClusterStatus;
import dev.tao.schema.TaoException;
import java.util.Locale;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** What the commands that move shards share: ordering a move, and watching the leaders see it through. */
@SuppressWarnings("NullAway.Init")
final class Moving {
    private static final long POLL_MS = 100;
    private static final long PROGRESS_NANOS = TimeUnit.SECONDS.toNanos(2);

    /** The looks at two databases are not of one moment, so one status can miss a shard that is between them. */
    private static final int MISSES_MAX = 5;

    @Spec(Spec.Target.MIXEE)
    private CommandSpec command;

    @Option(
            names = "--rows-per-second",
            paramLabel = "N",
            description = "Copy no faster than this. Without it, a move rests half of the time.")
    private @Nullable Long rowsPerSecond;

    void check() {
        if (rowsPerSecond != null && rowsPerSecond < 1) {
            throw new ParameterException(
                    command.commandLine(), "--rows-per-second must be at least 1, not " + rowsPerSecond);
        }
    }

    /** Returns once the shard is in the database and nowhere else; false if there was nothing to do. */
    boolean move(Admin admin, int shard, String to) throws InterruptedException {
        boolean worked = admin.move(shard, to, rowsPerSecond == null ? 0 : rowsPerSecond);
        long saidNanos = System.nanoTime();
        for (int misses = 0; misses < MISSES_MAX; Thread.sleep(POLL_MS)) {
            ClusterStatus status = admin.status();
            Optional<ClusterStatus.Move> move = status.moves().stream()
                    .filter(each -> each.shard() == shard)
                    .findFirst();
            if (move.isEmpty()
                    && status.databases().stream()
                            .anyMatch(database -> database.name().equals(to)
                                    && database.holds().contains(shard))) {
                return worked;
            }
            worked = true;
            misses = move.isEmpty() ? misses + 1 : 0;
            if (move.isPresent() && System.nanoTime() - saidNanos > PROGRESS_NANOS) {
                saidNanos = System.nanoTime();
                command.commandLine().getErr().println(describe(move.get()) + holdUp(status));
            }
        }
        throw TaoException.unavailable("shard " + shard + " is not in " + to
                + ", as its move was called off or a database was restored; see tao status, and run the command again");
    }

    static String describe(ClusterStatus.Move move) {
        String rows = move.rows() == 0 ? "" : String.format(Locale.ROOT, ", %,d rows so far", move.rows());
        return move.stage().equals("clearing")
                ? "Shard %d: deleting the copy in %s%s".formatted(move.shard(), move.from(), rows)
                : "Shard %d from %s to %s: %s%s".formatted(move.shard(), move.from(), move.to(), move.stage(), rows);
    }

    private static String holdUp(ClusterStatus status) {
        return status.databases().stream()
                .map(database -> !database.failure().isEmpty()
                        ? database.failure()
                        : database.leaderless() > 0 && database.leaderless() == database.shards()
                                ? database.name() + " has no leader"
                                : "")
                .filter(trouble -> !trouble.isEmpty())
                .map(trouble -> "; " + trouble)
                .collect(Collectors.joining());
    }
}
