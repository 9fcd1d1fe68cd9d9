package dev.tao.node.watch;

import dev.tao.node.placement.Databases;
import dev.tao.node.timing.Timings;
import dev.tao.protocol.async.Callback;
import dev.tao.protocol.async.Callbacks;
import dev.tao.protocol.async.Loop;
import dev.tao.protocol.wire.NodeProblem;
import dev.tao.schema.TaoException;
import dev.tao.sql.Node;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Checks each of a process's databases about once a second, and keeps its store suspended unless the {@link
 * DatabaseCopyDetector} allows its use. It works on one loop, and any thread may call it.
 */
public final class Watchdog {
    private static final Logger LOG = LoggerFactory.getLogger(Watchdog.class);

    /** A process leaves {@code WAITING} once, and then moves between the other two as conflicts come and go. */
    private enum State {
        WAITING,
        CLEAR,
        IN_CONFLICT
    }

    private final Node self;
    private final Databases databases;
    private final Loop loop;
    private final DatabaseCopyDetector copies;
    private final List<DatabaseWatch> watches;
    private volatile State state = State.WAITING;
    private volatile List<NodeProblem> problems = List.of();

    /** Suspends the stores until they have been checked. */
    public Watchdog(Node self, Databases databases, Loop loop, Timings timings) {
        this.self = self;
        this.databases = databases;
        this.loop = loop;
        this.copies = new DatabaseCopyDetector(
                self.id(), self.address(), databases.stores().size(), loop::nanoTime, timings);
        this.watches = IntStream.range(0, databases.stores().size())
                .mapToObj(index -> new DatabaseWatch(self, databases, index, copies, loop, timings))
                .toList();
        watches.forEach(watch -> watch.suspendUnlessAllowed(null));
    }

    /**
     * Calls back once, when every database that answers may be used. A node that was given a copy is never admitted.
     */
    public void start(Runnable onAdmitted) {
        loop.execute(() -> {
            review(onAdmitted);
            watches.forEach(watch -> watch.start(() -> review(onAdmitted)));
        });
    }

    /** Removes this process's beacons, and calls back whether or not that worked. */
    public void stop(Runnable then) {
        loop.execute(() -> Callbacks.all(watches, DatabaseWatch::stop, Callback.always(then)));
    }

    /** Returns whether the process has been admitted and is in conflict with no other. */
    public boolean isClear() {
        return state == State.CLEAR;
    }

    /** Suspending the stores is not enough, since a follower needs none to reach the leaders that a copy names. */
    public void requireClear() {
        if (!isClear()) {
            throw TaoException.unavailable(problems.stream()
                    .filter(problem -> problem.kind().equals(NodeProblem.COPY))
                    .map(NodeProblem::message)
                    .findFirst()
                    .orElse("the databases of " + self.address()
                            + " are not yet known to be those of the other nodes"));
        }
    }

    public List<NodeProblem> problems() {
        return problems;
    }

    /** Returns the time, which a jump of any one clock does not move. */
    public long nowMicros() {
        return watches.get(0).nowMicros();
    }

    private void review(Runnable onAdmitted) {
        NodeProblem conflict = copies.conflict().map(this::describeConflict).orElse(null);
        watches.forEach(watch -> watch.suspendUnlessAllowed(conflict));
        publish(Stream.of(
                        Stream.ofNullable(conflict),
                        copies.strays().map(this::describeStray),
                        watches.stream().flatMap(DatabaseWatch::problems))
                .flatMap(some -> some)
                .distinct()
                .toList());
        if (state != State.WAITING) {
            state = conflict == null ? State.CLEAR : State.IN_CONFLICT;
        } else if (conflict == null && IntStream.range(0, watches.size()).noneMatch(copies::isWaitingFor)) {
            onAdmitted.run();
            state = State.CLEAR;
        }
    }

    private void publish(List<NodeProblem> now) {
        // Bad settings were logged when the databases were opened.
        now.stream()
                .filter(problem -> !problem.kind().equals(NodeProblem.SETTINGS)
                        && problems.stream().noneMatch(problem::isAboutTheSame))
                .forEach(problem -> LOG.warn("{}", problem.message()));
        problems.stream()
                .filter(problem -> now.stream().noneMatch(problem::isAboutTheSame))
                .forEach(problem -> LOG.info(
                        "the {} problem of {} is over",
                        problem.kind(),
                        problem.database().isEmpty() ? "this node" : problem.database()));
        problems = now;
    }

    private NodeProblem describeConflict(DatabaseCopyDetector.Mismatch other) {
        String database = databases.stores().get(other.database()).name();
        return new NodeProblem(
                NodeProblem.COPY,
                database,
                "conflict",
                ("the node at %s serves nothing, because its %s is not the one that the node at %s uses: one is a copy of the other."
                                + " Correct the wrong URL. After a restore, stop the nodes that have the old one and start this one again;"
                                + " to use copies as another cluster, run tao init --as-copy")
                        .formatted(self.address(), database, other.address()));
    }

    private NodeProblem describeStray(DatabaseCopyDetector.Mismatch other) {
        String database = databases.stores().get(other.database()).name();
        return new NodeProblem(
                NodeProblem.COPY,
                database,
                "stray",
                "the node at %s was given a copy of %s and is kept out of the cluster; stop it or correct its URL"
                        .formatted(other.address(), database));
    }
}
