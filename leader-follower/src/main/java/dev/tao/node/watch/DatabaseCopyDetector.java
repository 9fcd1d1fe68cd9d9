package dev.tao.node.watch;

import dev.tao.node.timing.Timing;
import dev.tao.node.timing.Timings;
import dev.tao.sql.Beacon;
import dev.tao.sql.BeaconStore;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.LongSupplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Tells whether this process has the same databases as the other live ones. A copy of a database has the original's
 * identity, so the only difference is whose beacons show in it.
 *
 * <p>Say that a node is given the real db1 and a copy of db2. In db1 it finds a beacon which says "my 50th beacon is in
 * db2". If its db2 lacks that one, and then the 51st and the 52nd, the two have different databases. A restore loses
 * beacons too, but the next one shows. A node that cannot write to db2 claims nothing there, so a dead database's
 * restored copy is accepted.
 *
 * <p>A process uses a database only once it is admitted there: when a process that already uses it has seen the
 * newcomer's beacon, or no live one does. So a stray, a process that was given a copy, never starts. An admission is
 * only provisional if some database did not answer. Of two admitted processes that differ, a provisional one yields to
 * a confirmed one, and equals both stop.
 */
final class DatabaseCopyDetector {
    /** How many later beacons must be missing too. */
    private static final int MISSES_FOR_PROOF = 2;

    /** Another process whose copy of a database is not this one's. */
    record Mismatch(String address, int database) {}

    /** A beacon that was found in one database, and says that its writer has written to another. */
    record Claim(Beacon beacon, int foundIn) {}

    /** Beacons that their writer says are in a database, and that this process does not find there. */
    private static final class Missing {
        final long found;
        Beacon latest;
        boolean isProof;

        /**
         * The sequences claimed, by the database that showed them. Only a running process adds to those of one database.
         * One that has stopped may have left a different beacon in each that it could not reach.
         */
        private final Map<Integer, Set<Long>> claimed = new HashMap<>();

        Missing(Beacon latest, long found) {
            this.latest = latest;
            this.found = found;
        }

        void add(Claim claim, int database) {
            long sequence = claim.beacon().use(database).sequence();
            if (sequence >= latest.use(database).sequence()) {
                latest = claim.beacon();
            }
            if (!isProof) {
                Set<Long> sequences = claimed.computeIfAbsent(claim.foundIn(), first -> new HashSet<>());
                sequences.add(sequence);
                isProof = sequences.size() > MISSES_FOR_PROOF;
            }
        }
    }

    /** What this process has written to one database, and what it has seen there. */
    private static final class View {
        long attempts;
        long written;
        Beacon.Admission admission = Beacon.Admission.NONE;
        boolean tried;
        boolean unwritable;
        BeaconStore.@Nullable Listing listing;
        long listedNanos;
        final Map<Long, Missing> missing = new TreeMap<>();
        final Map<Beacon, Long> firstListedNanos = new HashMap<>();

        /** The last process to say that this one has a copy. It is kept, since an outage or a clock's jump hides beacons. */
        @Nullable
        Beacon refusedBy;
    }

    private final long id;
    private final String address;
    private final List<View> views;
    private final LongSupplier nanoTime;

    /** The longest that a running process goes between two beacons. */
    private final long beaconGapNanos;

    private List<Beacon.Verdict> verdicts = List.of();

    DatabaseCopyDetector(long id, String address, int databases, LongSupplier nanoTime, Timings timings) {
        this.id = id;
        this.address = address;
        this.nanoTime = nanoTime;
        this.beaconGapNanos = timings.nanos(Timing.BEACON) + timings.nanos(Timing.WATCHDOG_POLL);
        this.views = Stream.generate(View::new).limit(databases).toList();
        if (!needsBeacons()) {
            views.get(0).admission = Beacon.Admission.CONFIRMED;
        }
    }

    /** With one database, two processes cannot share some databases and differ in others. */
    boolean needsBeacons() {
        return views.size() > 1;
    }

    /** Returns the next beacon to write to a database. */
    Beacon nextBeacon(int database) {
        View target = views.get(database);
        target.attempts++;
        return new Beacon(
                id,
                address,
                views.stream()
                        .map(view -> new Beacon.Use(view == target ? view.attempts : view.written, view.admission))
                        .toList(),
                verdicts);
    }

    void onWritten(int database, boolean succeeded) {
        View view = views.get(database);
        view.written = succeeded ? view.attempts : 0;
        view.unwritable = !succeeded;
    }

    /**
     * Returns the beacons that others claim, elsewhere, to have written to a database. Call it before listing that one.
     */
    List<Claim> claimsOn(int database) {
        return databases()
                .filter(other -> other != database)
                .flatMap(other -> liveIn(Stream.of(views.get(other))).map(beacon -> new Claim(beacon, other)))
                .filter(claim -> claim.beacon().use(database).sequence() > 0)
                .toList();
    }

    void onListed(int database, BeaconStore.Listing listing, List<Claim> claims) {
        View view = views.get(database);
        view.listing = listing;
        view.listedNanos = nanoTime.getAsLong();
        view.tried = true;
        if (!isConfirmedEverywhere()) {
            view.firstListedNanos.keySet().retainAll(listing.all().collect(Collectors.toSet()));
            listing.all().forEach(beacon -> view.firstListedNanos.putIfAbsent(beacon, view.listedNanos));
        }
        Map<Long, Long> found = listing.all()
                .collect(Collectors.toMap(
                        Beacon::id, beacon -> beacon.use(database).sequence()));
        // A beacon that is late but advancing is only lagging, as between the members of a multi-primary cluster.
        view.missing
                .entrySet()
                .removeIf(entry -> found.getOrDefault(entry.getKey(), 0L) > entry.getValue().found
                        || (hasLeft(entry.getKey(), database) && (isConfirmed(database) || !entry.getValue().isProof)));
        for (Claim claim : claims) {
            Beacon beacon = claim.beacon();
            long shown = found.getOrDefault(beacon.id(), 0L);
            if (shown < beacon.use(database).sequence()) {
                view.missing
                        .computeIfAbsent(beacon.id(), first -> new Missing(beacon, shown))
                        .add(claim, database);
            }
        }
        databases().filter(each -> !isConfirmed(each)).forEach(this::updateRefusal);
        admit();
        verdicts = judge();
    }

    void onListingFailed(int database) {
        views.get(database).listing = null;
        views.get(database).tried = true;
        admit();
        verdicts = judge();
    }

    Beacon.Admission admission(int database) {
        return views.get(database).admission;
    }

    boolean isAdmitted(int database) {
        return admission(database) != Beacon.Admission.NONE;
    }

    /** Returns whether a database answers and this process is not yet admitted there. */
    boolean isWaitingFor(int database) {
        View view = views.get(database);
        return !isAdmitted(database) && !view.unwritable && (view.listing != null || !view.tried);
    }

    /**
     * Returns a process that uses another copy of some database, so that this one must use none. If this process was
     * never confirmed it stays out even when the other falls silent, or that one's next pause would hand it the cluster.
     */
    Optional<Mismatch> conflict() {
        return databases()
                .flatMap(database -> Stream.concat(
                                missingFrom(database)
                                        .filter(other -> outranksOrTies(other, database)
                                                && (!isConfirmed(database) || isLive(other))),
                                refusing(database))
                        .map(other -> new Mismatch(other.address(), database)))
                .findFirst();
    }

    /** Returns the processes that are kept out because they were given a copy of one of this one's databases. */
    Stream<Mismatch> strays() {
        return databases()
                .flatMap(database -> straysOn(database).map(other -> new Mismatch(other.address(), database)));
    }

    List<Beacon.Verdict> verdicts() {
        return verdicts;
    }

    private List<Beacon.Verdict> judge() {
        return databases()
                .filter(this::isAdmitted)
                .flatMap(database -> Stream.concat(approvalsIn(database), refusalsIn(database)))
                .toList();
    }

    private Stream<Beacon.Verdict> approvalsIn(int database) {
        return liveIn(Stream.of(views.get(database)))
                .filter(other -> other.use(database).admission() != Beacon.Admission.CONFIRMED)
                .map(other -> new Beacon.Verdict(other.id(), database, true));
    }

    /** A process that cannot write to a database must not refuse its restored copy. */
    private Stream<Beacon.Verdict> refusalsIn(int database) {
        return views.get(database).unwritable
                ? Stream.empty()
                : straysOn(database).map(other -> new Beacon.Verdict(other.id(), database, false));
    }

    private void admit() {
        if (isConfirmedEverywhere()
                || !views.stream().allMatch(view -> view.tried)
                || conflict().isPresent()
                // A database that has only now answered may show that an earlier admission was a mistake.
                || databases()
                        .anyMatch(database -> admission(database) == Beacon.Admission.PROVISIONAL
                                && earned(database) == Beacon.Admission.NONE)) {
            return;
        }
        databases()
                .filter(database -> !isConfirmed(database) && views.get(database).listing != null)
                .forEach(database -> views.get(database).admission = earned(database));
    }

    /** Returns the admission that the present beacons justify. */
    private Beacon.Admission earned(int database) {
        // A beacon at this very address is that of the process which this one replaces.
        Beacon.Admission inUse = strongestIn(
                database,
                Stream.concat(liveIn(views.stream()), newlyListed())
                        .filter(other -> other.use(database).sequence() > 0
                                && !other.address().equals(address)));
        Beacon.Admission seenBy = strongestIn(database, judging(database, true));
        if (seenBy.compareTo(inUse) < 0) {
            return Beacon.Admission.NONE;
        }
        return seenBy == Beacon.Admission.CONFIRMED || views.stream().allMatch(view -> view.listing != null)
                ? Beacon.Admission.CONFIRMED
                : Beacon.Admission.PROVISIONAL;
    }

    /** A jump of a database's clock makes live beacons look old, so each counts until it has been seen to stand still. */
    private Stream<Beacon> newlyListed() {
        return views.stream()
                .filter(view -> view.listing != null)
                .flatMap(view -> view.firstListedNanos.entrySet().stream()
                        .filter(first -> view.listedNanos - first.getValue() < beaconGapNanos))
                .map(Map.Entry::getKey)
                .filter(beacon -> beacon.id() != id);
    }

    private static Beacon.Admission strongestIn(int database, Stream<Beacon> beacons) {
        return beacons.map(beacon -> beacon.use(database).admission())
                .max(Comparator.naturalOrder())
                .orElse(Beacon.Admission.NONE);
    }

    private boolean isConfirmed(int database) {
        return admission(database) == Beacon.Admission.CONFIRMED;
    }

    private boolean isConfirmedEverywhere() {
        return databases().allMatch(this::isConfirmed);
    }

    private boolean outranksOrTies(Beacon other, int database) {
        return other.use(database).admitted() && other.use(database).admission().compareTo(admission(database)) >= 0;
    }

    /** A refusal was a mistake, such as lag can cause, if its author or a confirmed process has since seen this one's beacon. */
    private void updateRefusal(int database) {
        View view = views.get(database);
        Beacon refuser = view.refusedBy;
        boolean isWithdrawn = refuser != null
                && judging(database, true)
                        .anyMatch(other -> other.id() == refuser.id()
                                || other.use(database).admission() == Beacon.Admission.CONFIRMED);
        view.refusedBy = judging(database, false).findFirst().orElse(isWithdrawn ? null : refuser);
    }

    /** A confirmed process heeds only live refusals, so that it serves again once the other side has been stopped. */
    private Stream<Beacon> refusing(int database) {
        return isConfirmed(database) ? judging(database, false) : Stream.ofNullable(views.get(database).refusedBy);
    }

    /** Returns the live processes whose beacons give this verdict on this process. */
    private Stream<Beacon> judging(int database, boolean same) {
        var verdict = new Beacon.Verdict(id, database, same);
        return liveIn(views.stream()).filter(other -> other.verdicts().contains(verdict));
    }

    private Stream<Beacon> straysOn(int database) {
        return missingFrom(database)
                .filter(other -> isAdmitted(database) && !outranksOrTies(other, database) && isLive(other));
    }

    private Stream<Beacon> missingFrom(int database) {
        return views.get(database).missing.values().stream()
                .filter(missing -> missing.isProof)
                .map(missing -> missing.latest);
    }

    private boolean isLive(Beacon beacon) {
        return liveIn(views.stream()).anyMatch(other -> other.id() == beacon.id());
    }

    /**
     * Returns whether a process has removed its beacons, as at a clean stop. Those in a copy remain, and are ignored.
     */
    private boolean hasLeft(long other, int database) {
        return elsewhere(database)
                .allMatch(view -> view.listing != null && view.listing.all().noneMatch(beacon -> beacon.id() == other));
    }

    private Stream<Beacon> liveIn(Stream<View> some) {
        return some.flatMap(view -> Stream.ofNullable(view.listing))
                .flatMap(BeaconStore.Listing::live)
                .filter(beacon -> beacon.id() != id);
    }

    private Stream<View> elsewhere(int database) {
        return views.stream().filter(view -> view != views.get(database));
    }

    private Stream<Integer> databases() {
        return IntStream.range(0, views.size()).boxed();
    }
}
