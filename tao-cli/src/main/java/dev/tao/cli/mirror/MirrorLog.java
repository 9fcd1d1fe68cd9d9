package dev.tao.cli.mirror;

import dev.tao.cli.bulk.TerminalBar;
import dev.tao.protocol.mirror.Progress;
import java.io.PrintWriter;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Tells the operator what a mirror is doing: in the log, and on a terminal with a bar while it copies. It repeats nothing. */
final class MirrorLog implements AutoCloseable {

    private static final Logger LOG = LoggerFactory.getLogger(Mirror.class);
    private static final long PROGRESS_NANOS = TimeUnit.SECONDS.toNanos(10);

    private final TerminalBar bar;
    private Set<String> problems = Set.of();
    private final Set<String> advice = new HashSet<>();
    private boolean isFollowing;
    private long rowsOfFinished;
    private long reportedNanos = System.nanoTime();

    MirrorLog(@Nullable PrintWriter terminal) {
        this.bar = new TerminalBar(terminal, "", 1);
    }

    void info(String message) {
        bar.above(() -> LOG.info("{}", message));
    }

    void warn(String message) {
        bar.above(() -> LOG.warn("{}", message));
    }

    void onStandingBy() {
        isFollowing = false;
        info("another mirror or a cut-over is at work; standing by");
    }

    /** Called when the work has stopped, and will be tried again. */
    void onFailure(List<String> reasons) {
        isFollowing = false;
        onProblems(reasons);
    }

    /** Warns of the deletes that are costly to follow. */
    void onModel(SourceModel model, Cascades cascades) {
        cascades.copiedOnDelete().forEach((parent, tables) -> {
            String warning =
                    ("each delete from %s will copy %s again, since InnoDB cascades it unseen; an inverse, or a list per the"
                                    + " foreign key with no unless, lets the mirror find just those rows")
                            .formatted(
                                    parent,
                                    tables.stream()
                                            .map(table -> table.type().name())
                                            .sorted()
                                            .collect(Collectors.joining(", ")));
            if (advice.add(warning)) {
                warn(warning);
            }
        });
        if (model.schema().tables().isEmpty()) {
            info("no type has a table any more; this mirror can be stopped");
        }
    }

    void onCopied(MirroredTable table, long rows) {
        rowsOfFinished += rows;
        info("copied %s from %s: %d rows"
                .formatted(table.type().name(), table.source().name(), rows));
    }

    void onProgress(Progress progress, SourceModel model) {
        onProblems(model.problems().values());
        List<Progress.Copy> running = progress.copies().stream()
                .filter(copy -> model.of(copy.type()) != null)
                .toList();
        if (running.isEmpty()) {
            bar.close();
            if (!isFollowing && !model.mirrored().isEmpty()) {
                info("following the binary log for " + model.mirrored().size()
                        + (model.mirrored().size() == 1 ? " type" : " types"));
            }
            isFollowing = true;
            rowsOfFinished = 0;
            reportedNanos = System.nanoTime();
            return;
        }
        long done =
                rowsOfFinished + running.stream().mapToLong(Progress.Copy::rows).sum();
        long expected = rowsOfFinished
                + running.stream()
                        .mapToLong(copy -> Math.max(copy.rows(), copy.rowsExpected()))
                        .sum();
        if (bar.hasTerminal()) {
            bar.show(done, expected, "rows; tables left: " + running.size());
        } else if (System.nanoTime() - reportedNanos > PROGRESS_NANOS) {
            reportedNanos = System.nanoTime();
            info("copied %d of about %d rows; tables left: %d".formatted(done, expected, running.size()));
        }
    }

    @Override
    public void close() {
        bar.close();
    }

    private void onProblems(Collection<String> now) {
        now.stream().filter(problem -> !problems.contains(problem)).forEach(this::warn);
        problems = Set.copyOf(now);
    }
}
