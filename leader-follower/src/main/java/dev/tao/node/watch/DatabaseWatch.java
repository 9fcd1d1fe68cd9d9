package dev.tao.node.watch;

import dev.tao.node.placement.Databases;
import dev.tao.node.role.DatabaseClock;
import dev.tao.node.timing.Timing;
import dev.tao.node.timing.Timings;
import dev.tao.protocol.async.Callback;
import dev.tao.protocol.async.Loop;
import dev.tao.protocol.async.Periodic;
import dev.tao.protocol.wire.NodeProblem;
import dev.tao.schema.TaoException;
import dev.tao.sql.Beacon;
import dev.tao.sql.BeaconStore;
import dev.tao.sql.Node;
import dev.tao.sql.Store;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The {@link Watchdog}'s rounds on one database, which never wait for another database. A round writes this process's
 * beacon if one is due, lists the others', and reads the database's clock and, less often, its settings.
 */
final class DatabaseWatch {
    /**
     * Past this many nodes each lists the beacons less often, or the rows read would grow with the square of their
     * number.
     */
    private static final int NODES_AT_FULL_RATE = 16;

    private final Node self;
    private final int index;
    private final Store store;
    private final DatabaseCopyDetector copies;
    private final Loop loop;
    private final Timings timings;
    private final DatabaseClock clock;
    private final Periodic rounds;
    private Runnable onChange = () -> {};
    private long beaconDueNanos;
    private long settingsDueNanos;
    private int listingsToSkip;
    private List<Beacon.Verdict> publishedVerdicts = List.of();
    private Beacon.Admission publishedAdmission = Beacon.Admission.NONE;
    private @Nullable TaoException failure;
    private Optional<NodeProblem> clockProblem = Optional.empty();
    private List<NodeProblem> settingsProblems = List.of();

    DatabaseWatch(Node self, Databases databases, int index, DatabaseCopyDetector copies, Loop loop, Timings timings) {
        this.self = self;
        this.index = index;
        this.copies = copies;
        this.loop = loop;
        this.timings = timings;
        this.store = databases.stores().get(index);
        this.clock = new DatabaseClock(databases.highestStamp(), loop);
        this.rounds = new Periodic(loop, this::runRound);
        this.beaconDueNanos = loop.nanoTime();
        this.settingsDueNanos = loop.nanoTime();
        if (!databases.hasSeen(store)) {
            copies.onListingFailed(index);
        }
    }

    /** {@code listener} runs whenever something new may be known about the database. */
    void start(Runnable listener) {
        onChange = listener;
        rounds.start();
    }

    void stop(Callback<Boolean> done) {
        rounds.cancel();
        loop.when(store.beacons().remove(self.id()), done.mapping(removed -> true));
    }

    long nowMicros() {
        return clock.nowMicros();
    }

    Stream<NodeProblem> problems() {
        return Stream.concat(clockProblem.stream(), settingsProblems.stream());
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

    private void runRound(Periodic.Round round) {
        if (!copies.needsBeacons() || (loop.nanoTime() - beaconDueNanos < 0 && !hasNews())) {
            list(round);
            return;
        }
        beaconDueNanos = loop.nanoTime() + timings.nanos(Timing.BEACON);
        Beacon beacon = copies.nextBeacon(index);
        publishedVerdicts = beacon.verdicts();
        publishedAdmission = beacon.use(index).admission();
        loop.when(store.beacons().put(beacon), stored -> onWritten(true, round), unwritable -> onWritten(false, round));
    }

    /** Returns whether the next beacon would say something that the last did not. */
    private boolean hasNews() {
        return copies.needsBeacons()
                && (publishedAdmission != copies.admission(index) || !publishedVerdicts.equals(copies.verdicts()));
    }

    private void onWritten(boolean succeeded, Periodic.Round round) {
        copies.onWritten(index, succeeded);
        list(round);
    }

    private void list(Periodic.Round round) {
        if (listingsToSkip > 0) {
            listingsToSkip--;
            round.repeatAfter(usualPauseMs());
            return;
        }
        long beganNanos = loop.nanoTime();
        List<DatabaseCopyDetector.Claim> claims = copies.claimsOn(index);
        loop.when(
                store.beacons().list(),
                listing -> {
                    onListed(listing, claims, beganNanos);
                    end(round);
                    checkSettingsIfDue();
                },
                cause -> {
                    failure = cause;
                    copies.onListingFailed(index);
                    end(round);
                });
    }

    private void onListed(BeaconStore.Listing listing, List<DatabaseCopyDetector.Claim> claims, long beganNanos) {
        failure = null;
        copies.onListed(index, listing, claims);
        listingsToSkip = copies.isAdmitted(index) ? (int) listing.live().count() / NODES_AT_FULL_RATE : 0;
        if (loop.nanoTime() - beganNanos < timings.nanos(Timing.CLOCK_READING_MAX)) {
            clock.onReading(listing.clockMicros());
            clockProblem = ClockProblems.of(self.address(), store.name(), clock.disagreement());
        }
    }

    private void checkSettingsIfDue() {
        if (copies.isAdmitted(index) && loop.nanoTime() - settingsDueNanos >= 0) {
            settingsDueNanos = loop.nanoTime() + timings.nanos(Timing.SETTINGS_POLL);
            loop.when(store.badSettings(), this::onSettings, unread -> {});
        }
    }

    private void onSettings(List<String> warnings) {
        settingsProblems = warnings.stream()
                .map(warning -> new NodeProblem(NodeProblem.SETTINGS, store.name(), "", warning))
                .toList();
        onChange.run();
    }

    private void end(Periodic.Round round) {
        onChange.run();
        if (hasNews()) {
            round.repeatAfter(0);
        } else if (copies.isWaitingFor(index)
                && copies.conflict().isEmpty()
                && copies.strays().findAny().isEmpty()) {
            round.repeatAfter(timings.ms(Timing.ADMISSION_POLL));
        } else {
            round.repeatAfter(usualPauseMs());
        }
    }

    private long usualPauseMs() {
        return timings.ms(
                copies.needsBeacons() && self.role() == Node.Role.LEADER
                        ? Timing.WATCHDOG_LEADER_POLL
                        : Timing.WATCHDOG_POLL);
    }
}
