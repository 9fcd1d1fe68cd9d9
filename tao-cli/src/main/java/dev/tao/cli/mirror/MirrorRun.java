package dev.tao.cli.mirror;

import dev.tao.cli.binlog.BinlogStream;
import dev.tao.cli.source.LogHead;
import dev.tao.cli.source.SourceServer;
import dev.tao.protocol.mirror.Moment;
import dev.tao.schema.ErrorCode;
import dev.tao.schema.Schema;
import dev.tao.schema.TaoException;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Follows the source over one pair of connections, from the last mark until anything fails. It works in rounds. Each notes the
 * time, asks the source for its head, applies the log up to there, and publishes a mark of that time.
 */
final class MirrorRun implements AutoCloseable {
    /** How long after a round the next begins, if the log is silent. It bounds what a latest read waits. */
    private static final long IDLE_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

    /** A round that has collected this many rows applies them, so that a transaction of any size takes no more memory. */
    private static final int CHANGES_MAX = 20_000;

    private static final long CHECK_NANOS = TimeUnit.SECONDS.toNanos(2);

    /** How long the log may bring nothing that is before the source's head. */
    private static final long STALL_NANOS = TimeUnit.SECONDS.toNanos(60);

    private final Destination destination;
    private final MirrorLease lease;
    private final MirrorLog log;
    private final PrimaryCheck primary;
    private final RunState state;
    private final BinlogStream stream;
    private final SourceView source;
    private final ChangeCollector collector;
    private final Copier copier;
    private final OpenRounds openRounds = new OpenRounds();
    private MirrorWriter writer;
    private long checkedNanos = System.nanoTime();

    /** {@code isLogLost} says that the last run found a gap in the log after the mark. */
    MirrorRun(
            Destination destination,
            MirrorLease lease,
            SourceServer server,
            MirrorSettings settings,
            Misfits misfits,
            MirrorLog log,
            boolean isLogLost)
            throws InterruptedException {
        this.destination = destination;
        this.lease = lease;
        this.log = log;
        String incarnation = server.incarnation();
        String origin = server.session().database() + "/" + settings.zoneOrUtc();
        Schema schema = destination.latestSchema();
        Checkpoint stored = Checkpoint.in(lease.progress()).orElse(null);
        this.primary = new PrimaryCheck(server, incarnation, settings.allowsReplica());
        this.writer = MirrorWriter.fence(destination, lease, schema.version());
        this.state = new RunState(
                lease,
                schema,
                incarnation,
                origin,
                stored == null ? destination.lastRepair() : stored.lastRepair(),
                misfits,
                log);
        BinlogStream resumed = null;
        if (stored != null && (isLogLost || !stored.origin().equals(origin))) {
            copyAll(
                    schema,
                    isLogLost ? "the binary log has a gap" : "the database or --time-zone is another than before");
        } else if (stored != null) {
            resumed =
                    resume(server, stored.place(), schema, stored.incarnation().equals(incarnation));
        }
        this.stream =
                resumed == null ? BinlogStream.open(server, BinlogStream.placeOf(server.head(), server)) : resumed;
        state.startAt(stream.place());
        try {
            // The events of a type that cannot be mirrored are passed over, so it is behind until it has been copied
            // again.
            this.source = new SourceView(
                    server,
                    schema,
                    settings,
                    misfits,
                    model -> model.problems().keySet().forEach(state::restart));
        } catch (RuntimeException e) {
            stream.close();
            throw e;
        }
        this.collector = new ChangeCollector(source, stream);
        this.copier = new Copier(source, destination, state.copies(), misfits, log, settings.rowsPerSecond());
    }

    /** Returns when the lease is lost. */
    void follow() throws InterruptedException {
        onSchema();
        while (!lease.isLost()) {
            followSchema();
            checkNowAndThen();
            Moment began = lease.now();
            state.setWarnings(primary.check());
            catchUp();
            copier.onCaughtUp();
            state.publish(openRounds.end(began), stream.place(), source.model());
            var gone = new Changes();
            if (copier.step(writer, gone)) {
                apply(gone);
            } else if (openRounds.isEmpty()) {
                awaitChanges();
            }
        }
    }

    @Override
    public void close() {
        stream.close();
    }

    /** Returns null if the log does not go on from the place, and has then asked for a copy of every table. */
    private @Nullable BinlogStream resume(SourceServer server, String place, Schema schema, boolean isSameServer)
            throws InterruptedException {
        try {
            BinlogStream resumed = BinlogStream.open(server, place);
            if (!isSameServer) {
                // The mirror may have read rows whose commits were then lost, and no event will say so.
                compareAll(schema, "the source has restarted or failed over");
            }
            return resumed;
        } catch (TaoException e) {
            if (e.code() != ErrorCode.CURSOR_EXPIRED) {
                throw e;
            }
            copyAll(schema, e.getMessage());
            return null;
        }
    }

    private void copyAll(Schema schema, String reason) {
        log.warn("copying every table again: " + reason);
        schema.tables().mirroredTypes().forEach(state::restart);
    }

    private void compareAll(Schema schema, String reason) {
        log.info(reason + "; following the log, and comparing every table again meanwhile");
        schema.tables().mirroredTypes().forEach(type -> state.compareAgain(type, TableCopy.Cause.UNKNOWN));
    }

    private void followSchema() {
        Schema schema = destination.schema();
        if (state.follow(schema)) {
            writer = MirrorWriter.fence(destination, lease, schema.version());
            source.reload(schema, stream);
            onSchema();
        }
    }

    /** The new copies are stored before any writes. Otherwise, after a crash, a type that has rows would be taken for empty. */
    private void onSchema() {
        log.onModel(source.model(), source.cascades());
        state.store(source.model());
    }

    private void checkNowAndThen() {
        if (System.nanoTime() - checkedNanos < CHECK_NANOS) {
            return;
        }
        checkedNanos = System.nanoTime();
        Schema schema = source.model().schema();
        boolean wasRepaired = state.noteRepair(destination.lastRepair());
        if (wasRepaired) {
            compareAll(schema, "the cluster has mended itself, as after a restore");
        }
        if (wasRepaired || !source.model().problems().isEmpty()) {
            source.reload(schema, stream);
        }
    }

    /** It also passes every definition that the model shows, since those may mean that earlier events were misread. */
    private void catchUp() throws InterruptedException {
        LogHead head = source.head();
        long advancedNanos = System.nanoTime();
        while (!stream.hasReached(head) || !stream.hasReached(source.headOfModel())) {
            boolean advances = stream.next(IDLE_NANOS, collector)
                    && (stream.isWithin(head) || stream.isWithin(source.headOfModel()));
            if (collector.pending().size() >= CHANGES_MAX) {
                apply(collector.take());
            }
            if (advances) {
                advancedNanos = System.nanoTime();
            } else if (System.nanoTime() - advancedNanos > STALL_NANOS) {
                throw TaoException.unavailable("the source has transactions that its binary log does not bring");
            }
        }
        apply(collector.take());
        collector.endRound();
    }

    private void apply(Changes changes) {
        if (changes.isEmpty()) {
            return;
        }
        source.awaitVisible(stream);
        changes.copies.forEach(
                (type, reason) -> Optional.ofNullable(source.model().of(type))
                        .ifPresent(table -> state.copyAgain(table.type(), TableCopy.Cause.UNKNOWN, reason)));
        new Refresher(source, destination, writer, state, changes).apply();
        changes.deleted.keySet().forEach(collector::onCascadeFrom);
        openRounds.onApplied(changes, source.cascades());
    }

    /** Events of other tables begin no round, or a cluster that stores its marks on the same server would never rest. */
    private void awaitChanges() throws InterruptedException {
        long deadline = System.nanoTime() + IDLE_NANOS;
        for (long left = IDLE_NANOS; left > 0 && collector.pending().isEmpty(); left = deadline - System.nanoTime()) {
            stream.next(left, collector);
        }
    }
}
