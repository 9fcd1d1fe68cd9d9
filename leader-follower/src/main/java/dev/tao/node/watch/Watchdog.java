package dev.tao.node.watch;

import dev.tao.node.placement.Databases;
import dev.tao.node.role.DatabaseClock;
import dev.tao.protocol.async.Joins;
import dev.tao.protocol.async.Loop;
import dev.tao.protocol.wire.NodeProblem;
import dev.tao.schema.TaoException;
import dev.tao.sql.Beacon;
import dev.tao.sql.Node;
import dev.tao.sql.Store;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Looks at each of a process's databases about once a second, and keeps its store suspended unless the {@link CopyDetector}
 * allows its use. It works on one loop, and any thread may call it.
 */
public final class Watchdog {
    private static final Logger LOG = LoggerFactory.getLogger(Watchdog.class);
    private static final long ROUND_MS = 1000;

    /** Leaders look more often, since a node that is starting waits to be seen. */
    private static final long LEADER_ROUND_MS = 200;

    /** Past so many nodes each lists the beacons less often, or the rows read would grow with the square of their number. */
    private static final int NODES_AT_FULL_PACE = 16;

    private static final long WAITING_ROUND_MS = 40;
    private static final long BEACON_NANOS = TimeUnit.MILLISECONDS.toNanos(900);
    private static final long SETTINGS_NANOS = TimeUnit.SECONDS.toNanos(5);

    /** A slower answer says little about what the clock shows now. */
    private static final long READING_NANOS_MAX = TimeUnit.SECONDS.toNanos(1);

    private final Node self;
    private final Loop loop;
    private final CopyDetector copies;
    private final List<Watch> watches;
    private @Nullable Runnable onAdmitted;
    private volatile boolean stopped;
    private volatile List<NodeProblem> problems = List.of();
    private volatile boolean clear;

    /** Suspends the stores until they have been checked. */
    public Watchdog(Node self, Databases databases, Loop loop) {
        this.self = self;
        this.loop = loop;
        this.copies =
                new CopyDetector(self.id(), self.address(), databases.stores().size());
        this.watches = IntStream.range(0, databases.stores().size())
                .mapToObj(index -> new Watch(index, databases))
                .toList();
        watches.forEach(watch -> watch.suspendUnlessAllowed(null));
    }

    /** Calls back once, when every database that answers may be used. For a stray that is never. */
    public void start(Runnable whenAdmitted) {
        loop.execute(() -> {
            onAdmitted = whenAdmitted;
            review();
            watches.forEach(Watch::round);
        });
    }

    /** Removes this process's beacons. The future never fails. */
    public CompletableFuture<?> stop() {
        stopped = true;
        return Joins.all(watches.stream()
                .map(watch -> watch.store.beacons().remove(self.id()).handle((done, failure) -> true))
                .toList());
    }

    /** Whether the process has been admitted and is in conflict with no other. */
    public boolean isClear() {
        return clear;
    }

    /** Suspending the stores is not enough, since a follower needs none to reach the leaders that a copy names. */
    public void requireClear() {
        if (!clear) {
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

    /** The time, which no one clock's jump moves. */
    public long nowMicros() {
        return watches.get(0).clock.nowMicros();
    }

    private void review() {
        NodeProblem conflict = copies.conflict().map(this::ofConflict).orElse(null);
        watches.forEach(watch -> watch.suspendUnlessAllowed(conflict));
        List<NodeProblem> now = Stream.of(
                        Stream.ofNullable(conflict),
                        copies.strays().map(this::ofStray),
                        watches.stream().flatMap(Watch::problems))
                .flatMap(some -> some)
                .distinct()
                .toList();
        logChanges(now);
        problems = now;
        Runnable first = onAdmitted;
        if (first != null
                && conflict == null
                && watches.stream().noneMatch(watch -> copies.isWaitingFor(watch.index))) {
            onAdmitted = null;
            first.run();
        }
        clear = onAdmitted == null && conflict == null;
    }

    private void logChanges(List<NodeProblem> now) {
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
    }

    private NodeProblem ofConflict(CopyDetector.Mismatch other) {
        String database = watches.get(other.database()).store.name();
        return new NodeProblem(
                NodeProblem.COPY,
                database,
                "conflict",
                ("the node at %s serves nothing, because its %s is not the one that the node at %s uses: one is a copy of the other."
                                + " Correct the wrong URL. After a restore, stop the nodes that have the old one and start this one again;"
                                + " to use copies as another cluster, run tao init --as-copy")
                        .formatted(self.address(), database, other.address()));
    }

    private NodeProblem ofStray(CopyDetector.Mismatch other) {
        String database = watches.get(other.database()).store.name();
        return new NodeProblem(
                NodeProblem.COPY,
                database,
                "stray",
                "the node at %s was given a copy of %s and is kept out of the cluster; stop it or correct its URL"
                        .formatted(other.address(), database));
    }

    /** The rounds on one database, which never wait for another's. */
    private final class Watch {
        final int index;
        final Store store;
        final DatabaseClock clock;
        private long beaconDueNanos = loop.nanoTime();
        private int roundsToSkip;
        private long settingsDueNanos = loop.nanoTime();
        private List<Beacon.Verdict> published = List.of();
        private Beacon.Admission publishedAdmission = Beacon.Admission.NONE;
        private @Nullable TaoException failure;
        private Optional<NodeProblem> ofClocks = Optional.empty();
        private List<NodeProblem> ofSettings = List.of();

        Watch(int index, Databases databases) {
            this.index = index;
            this.store = databases.stores().get(index);
            this.clock = new DatabaseClock(databases.highestStamp(), loop);
            if (!databases.hasSeen(store)) {
                copies.onListingFailed(index);
            }
        }

        Stream<NodeProblem> problems() {
            return Stream.concat(ofClocks.stream(), ofSettings.stream());
        }

        void suspendUnlessAllowed(@Nullable NodeProblem conflict) {
            if (conflict != null) {
                store.suspend(conflict.message());
            } else if (copies.isAdmitted(index)) {
                store.suspend(null);
            } else {
                store.suspend(
                        failure == null
                                ? store.name() + " is not yet known to be the one that the other nodes use"
                                : failure.getMessage());
            }
        }

        void round() {
            if (stopped) {
                return;
            }
            if (!copies.needsBeacons() || (loop.nanoTime() - beaconDueNanos < 0 && !hasNews())) {
                list();
                return;
            }
            beaconDueNanos = loop.nanoTime() + BEACON_NANOS;
            Beacon beacon = copies.nextBeacon(index);
            published = beacon.verdicts();
            publishedAdmission = beacon.use(index).admission();
            loop.when(store.beacons().put(beacon), done -> onWritten(true), unwritable -> onWritten(false));
        }

        private boolean hasNews() {
            return copies.needsBeacons()
                    && (publishedAdmission != copies.admission(index) || !published.equals(copies.verdicts()));
        }

        private void onWritten(boolean succeeded) {
            copies.onWritten(index, succeeded);
            list();
        }

        private void list() {
            if (roundsToSkip > 0) {
                roundsToSkip--;
                loop.schedule(pauseMs(), this::round);
                return;
            }
            long beganNanos = loop.nanoTime();
            Collection<Beacon> claims = copies.claimsOn(index);
            loop.when(
                    store.beacons().list(),
                    listing -> {
                        failure = null;
                        copies.onListed(index, listing, claims);
                        roundsToSkip =
                                copies.isAdmitted(index) ? (int) listing.live().count() / NODES_AT_FULL_PACE : 0;
                        if (loop.nanoTime() - beganNanos < READING_NANOS_MAX) {
                            clock.onReading(listing.clockMicros());
                            ofClocks = ClockProblems.of(self.address(), store.name(), clock.disagreement());
                        }
                        endRound();
                        checkSettings();
                    },
                    cause -> {
                        failure = cause;
                        copies.onListingFailed(index);
                        endRound();
                    });
        }

        private void checkSettings() {
            if (copies.isAdmitted(index) && loop.nanoTime() - settingsDueNanos >= 0) {
                settingsDueNanos = loop.nanoTime() + SETTINGS_NANOS;
                loop.when(
                        store.badSettings(),
                        found -> {
                            ofSettings = found.stream()
                                    .map(sentence -> new NodeProblem(NodeProblem.SETTINGS, store.name(), "", sentence))
                                    .toList();
                            review();
                        },
                        unread -> {});
            }
        }

        private void endRound() {
            review();
            if (hasNews()) {
                loop.execute(this::round);
            } else if (copies.isWaitingFor(index)
                    && problems.stream().noneMatch(problem -> problem.kind().equals(NodeProblem.COPY))) {
                loop.schedule(WAITING_ROUND_MS, this::round);
            } else {
                loop.schedule(pauseMs(), this::round);
            }
        }

        private long pauseMs() {
            return copies.needsBeacons() && self.role() == Node.Role.LEADER ? LEADER_ROUND_MS : ROUND_MS;
        }
    }
}
