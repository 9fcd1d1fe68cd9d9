package dev.tao.node.watch;

import dev.tao.node.commit.CommitClock;
import dev.tao.node.role.DatabaseClock;
import dev.tao.protocol.wire.NodeProblem;
import java.util.Optional;

/** Describes a disagreement between a node's clock and a database's, naming first the one more likely to be wrong. */
final class ClockProblems {
    private ClockProblems() {}

    static Optional<NodeProblem> of(String node, String database, DatabaseClock.Disagreement clocks) {
        long aheadMicros = clocks.databaseAheadMicros();
        if (Math.abs(aheadMicros) <= CommitClock.TOLERANCE_MICROS) {
            return Optional.empty();
        }
        return Optional.of(
                clocks.databaseMoved()
                        ? new NodeProblem(
                                NodeProblem.CLOCK, database, "", sentence(database, aheadMicros, "the node at " + node))
                        : new NodeProblem(
                                NodeProblem.CLOCK,
                                "",
                                "",
                                sentence("the node at " + node, -aheadMicros, "the databases")));
    }

    private static String sentence(String suspect, long aheadMicros, String other) {
        return "the clock of %s is %s %s that of %s; correct whichever is wrong"
                .formatted(
                        suspect, length(Math.abs(aheadMicros) / 1e6), aheadMicros > 0 ? "ahead of" : "behind", other);
    }

    private static String length(double seconds) {
        if (seconds < 120) {
            return Math.round(seconds) + " s";
        }
        if (seconds < 2 * 3600) {
            return Math.round(seconds / 60) + " minutes";
        }
        return seconds < 2 * 86_400 ? Math.round(seconds / 3600) + " hours" : Math.round(seconds / 86_400) + " days";
    }
}
