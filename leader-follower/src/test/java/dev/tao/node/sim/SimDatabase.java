package dev.tao.node.sim;

import dev.tao.node.harness.Network;
import dev.tao.node.harness.Scheduler;
import dev.tao.protocol.shard.LogEntry;
import dev.tao.protocol.shard.Position;
import dev.tao.schema.ErrorCode;
import dev.tao.schema.TaoException;
import dev.tao.sql.Mutations;
import dev.tao.sql.ShardRow;
import dev.tao.sql.StatementFailure;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;

/** A database server: its tables, its clock, its row locks, and the ways in which it fails. */
public final class SimDatabase {
    /** The idle timeout that real sessions are given. */
    static final long SILENCE_MS_MAX = 2000;

    /** A copy of the tables, and the log entries committed up to then. */
    public static final class Backup {
        private final SimTables tables;
        private final List<LogEntry> history;

        private Backup(SimTables tables, List<LogEntry> history) {
            this.tables = tables;
            this.history = history;
        }
    }

    /** A transaction's hold on some shards' rows. */
    final class Locks {
        private final Set<Integer> shards;
        private final boolean skipLocked;
        private final Consumer<Locks> onGranted;
        private boolean committing;

        private Locks(Set<Integer> shards, boolean skipLocked, Consumer<Locks> onGranted) {
            this.shards = new TreeSet<>(shards);
            this.skipLocked = skipLocked;
            this.onGranted = onGranted;
        }

        /** False once the server has ended the session and rolled it back. */
        boolean areHeld() {
            return holding.contains(this);
        }

        SimTransaction open() {
            return new SimTransaction(
                    tables,
                    clockMicros(),
                    shards.stream()
                            .filter(tables::serves)
                            .map(tables.shards::get)
                            .toList());
        }

        void commit(SimTransaction transaction) {
            transaction.kept.forEach(tables::keep);
            transaction.edits.forEach(Runnable::run);
            for (Mutations mutations : transaction.written) {
                tables.apply(mutations, Math.max(mutations.latestMicros(), transaction.clockMicros()));
                history.addAll(mutations.log());
                sinceAnyRestore.addAll(mutations.log());
                mutations
                        .log()
                        .forEach(entry -> lostAtNanos.remove(
                                new Point(entry.shard(), entry.position().stamp())));
            }
            release();
        }

        /** Commits once the disk allows, unless the server crashes first. */
        void commitInTurn(SimTransaction transaction, Runnable then) {
            committing = true;
            scheduler.at(stalledUntil, () -> {
                if (areHeld()) {
                    commit(transaction);
                }
                then.run();
            });
        }

        /** The server ends a session that has been silent for too long. */
        void expire() {
            if (!committing) {
                release();
            }
        }

        void release() {
            if (holding.remove(this)) {
                grant();
            }
        }

        private boolean isBlocked() {
            return holding.stream().anyMatch(other -> !Collections.disjoint(other.shards, shards));
        }
    }

    private record Point(int shard, long stamp) {}

    public final String name;

    /** Exceptions that a transaction's body threw and that no fault explains. */
    final List<Throwable> bugs = new ArrayList<>();

    /** What it has committed since {@link Simulation} last restored this database or another. */
    final List<LogEntry> sinceAnyRestore = new ArrayList<>();

    private final Scheduler scheduler;
    private final List<Locks> holding = new ArrayList<>();
    private final List<Locks> waiting = new ArrayList<>();
    private final Map<Point, Long> lostAtNanos = new HashMap<>();
    private List<LogEntry> history = new ArrayList<>();
    private SimTables tables;
    private long skewMicros;
    private long downUntil;
    private int incarnation;
    private int doubtOneIn;
    private long stalledUntil;
    private long refusingUntil;
    private StatementFailure.Kind refusal;
    private BooleanSupplier refuses;
    long refusedCommits;
    long lateCommits;
    long pagesRepairedInVerifying;

    final Set<Long> movesIntoKeptCopies = new HashSet<>();

    /** The statements that it has been sent outside transactions. */
    long queries;

    private long stoppedUntil;
    private long lastReplicated;

    SimDatabase(String name, Scheduler scheduler, int shardCount, IntPredicate serves) {
        this.name = name;
        this.scheduler = scheduler;
        this.tables = new SimTables(name, shardCount);
        IntStream.range(0, shardCount)
                .filter(serves)
                .forEach(shard -> tables.shards.put(shard, new ShardRow(shard, ShardRow.NO_OWNER, Position.START, 0)));
    }

    public void stepClock(long ms) {
        skewMicros += ms * 1000;
    }

    /** Leaves one commit in so many unanswered, to land late or never, and fails some others halfway; 0 for none. */
    public void doubtCommits(int oneIn) {
        doubtOneIn = oneIn;
    }

    /** Holds up commits, as a slow disk does. They keep their locks, however long it takes. */
    public void stallCommits(long ms) {
        stalledUntil = Math.max(stalledUntil, scheduler.now() + ms * Scheduler.MS);
    }

    /** Fails transactions that add to the log, as a full table does, when {@code refusesThisOne} says so. Reads and heartbeats go on. */
    public void refuseCommits(StatementFailure.Kind kind, BooleanSupplier refusesThisOne, long ms) {
        refuses = refusesThisOne;
        refusal = kind;
        refusingUntil = Math.max(refusingUntil, scheduler.now() + ms * Scheduler.MS);
    }

    void checkAccepted(SimTransaction transaction) {
        if (scheduler.now() < refusingUntil
                && transaction.written.stream()
                        .anyMatch(mutations -> !mutations.log().isEmpty())
                && refuses.getAsBoolean()) {
            refusedCommits++;
            throw new TaoException(
                    ErrorCode.UNAVAILABLE, name + " refused an insert into tao_log", new StatementFailure(refusal));
        }
    }

    /** Ends every session, and is back after a while with all that it had committed. */
    public void crash(long downMs) {
        incarnation++;
        downUntil = Math.max(downUntil, scheduler.now() + downMs * Scheduler.MS);
        holding.clear();
        waiting.clear();
    }

    public Backup backUp() {
        return new Backup(tables.copy(name), List.copyOf(history));
    }

    /** Returns another server, loaded from a dump of this one. */
    SimDatabase copy() {
        var copy = new SimDatabase(name, scheduler, 1, shard -> false);
        copy.restore(backUp(), 0);
        return copy;
    }

    /** Crashes, and comes back without what it committed since the backup. */
    public void restore(Backup backup, long downMs) {
        crash(downMs);
        history.forEach(entry ->
                lostAtNanos.put(new Point(entry.shard(), entry.position().stamp()), scheduler.now()));
        history = new ArrayList<>(backup.history);
        history.forEach(entry ->
                lostAtNanos.remove(new Point(entry.shard(), entry.position().stamp())));
        tables = backup.tables.copy(name);
    }

    /** Makes this a replica, which gets the primary's tables as they were a little earlier, in order. */
    void replicate(SimDatabase primary, Network.Path path, long everyMs) {
        if (primary.isUp() && !path.isCut() && isReplicating()) {
            SimTables copy = primary.tables.copy(name);
            lastReplicated = Math.max(lastReplicated, path.arrival());
            scheduler.at(lastReplicated, () -> tables = isReplicating() ? copy : tables);
        }
        scheduler.after(everyMs, () -> replicate(primary, path, everyMs));
    }

    /** A replica goes on answering from what it has. */
    public void stopReplicating(long ms) {
        stoppedUntil = Math.max(stoppedUntil, scheduler.now() + ms * Scheduler.MS);
    }

    private boolean isReplicating() {
        return isUp() && scheduler.now() >= stoppedUntil;
    }

    /** Deletes all but the newest log entries. Request ids stay for their time, whatever its clock says. */
    public void trimLog(long keptMs) {
        boolean more = true;
        while (more) {
            more = tables.trim(Math.min(clockMicros(), scheduler.wallMicros()), clockMicros() - keptMs * 1000);
        }
    }

    public SimTables tables() {
        return tables;
    }

    long clockMicros() {
        return scheduler.wallMicros() + skewMicros;
    }

    boolean isUp() {
        return scheduler.now() >= downUntil;
    }

    /** Changes whenever all sessions end. */
    int incarnation() {
        return incarnation;
    }

    int doubtOneIn() {
        return doubtOneIn;
    }

    /** Returns when a restore undid a shard's stamp, or null if none did. */
    Long lostAtNanos(int shard, long stamp) {
        return lostAtNanos.isEmpty() ? null : lostAtNanos.get(new Point(shard, stamp));
    }

    void lock(Set<Integer> shards, boolean skipLocked, Consumer<Locks> onGranted) {
        waiting.add(new Locks(shards, skipLocked, onGranted));
        grant();
    }

    private void grant() {
        for (Locks locks : List.copyOf(waiting)) {
            if (locks.skipLocked) {
                holding.forEach(other -> locks.shards.removeAll(other.shards));
            }
            if (!locks.isBlocked() && waiting.remove(locks)) {
                holding.add(locks);
                locks.onGranted.accept(locks);
            }
        }
    }
}
