package dev.tao.cli.mirror;

import dev.tao.cli.binlog.BinlogStream;
import dev.tao.cli.source.LogHead;
import dev.tao.cli.source.SourceServer;
import dev.tao.cli.source.SourceSettings;
import dev.tao.cli.source.SourceTable.Name;
import dev.tao.protocol.mirror.Moment;
import dev.tao.protocol.mirror.Progress;
import dev.tao.schema.ErrorCode;
import dev.tao.schema.Schema;
import dev.tao.schema.TaoException;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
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

    /** How long the log may bring nothing although the source has more. */
    private static final long STALL_NANOS = TimeUnit.SECONDS.toNanos(60);

    private final Destination destination;
    private final MirrorLease lease;
    private final MirrorLog log;
    private final Misfits misfits;
    private final SourceSettings settings;
    private final String incarnation;
    private final String origin;
    private final Copies copies;
    private final BinlogStream stream;
    private final SourceView source;
    private final ChangeCollector collector;
    private final Copier copier;
    private MirrorWriter writer;
    private int schemaVersion;
    private Moment asOf;
    private long lastRepair;
    private long checkedNanos = System.nanoTime();

    /** {@code isLogLost} says that the last run found a gap in the log after the mark. */
    MirrorRun(
            Destination destination,
            MirrorLease lease,
            SourceServer server,
            MirrorSettings wanted,
            Misfits misfits,
            MirrorLog log,
            boolean isLogLost)
            throws InterruptedException {
        this.destination = destination;
        this.lease = lease;
        this.log = log;
        this.misfits = misfits;
        this.settings = new SourceSettings(server, wanted.allowsReplica());
        this.incarnation = server.incarnation();
        this.origin = server.session().database() + "/" + wanted.zoneOrUtc();
        Schema schema = destination.latestSchema();
        Progress progress = lease.progress();
        Optional<Checkpoint> stored = Checkpoint.in(progress);
        this.asOf = progress.asOf();
        this.schemaVersion = schema.version();
        this.writer = MirrorWriter.fence(destination, lease, schemaVersion);
        this.lastRepair = stored.map(Checkpoint::lastRepair).orElseGet(destination::lastRepair);
        this.copies = new Copies(stored.map(Checkpoint::copies).orElse(List.of()));
        copies.follow(schema, progress.schemaVersion(), asOf);
        BinlogStream resumed = stored.isEmpty() ? null : resume(server, stored.get(), schema, isLogLost);
        this.stream =
                resumed == null ? BinlogStream.open(server, BinlogStream.placeOf(server.head(), server)) : resumed;
        try {
            this.source = new SourceView(server, schema, wanted, misfits, this::onModel);
        } catch (RuntimeException e) {
            stream.close();
            throw e;
        }
        this.collector = new ChangeCollector(source, stream);
        this.copier = new Copier(source, destination, copies, misfits, log, wanted.rowsPerSecond());
        log.onModel(source.model(), source.cascades());
    }

    /** Returns when the lease is lost. */
    void follow() throws InterruptedException {
        while (!lease.isLost()) {
            followSchema();
            checkNowAndThen();
            Moment began = lease.now();
            catchUp();
            asOf = began;
            publish();
            var gone = new Changes();
            if (copier.step(writer, gone)) {
                apply(gone);
            } else {
                awaitChanges();
            }
        }
    }

    @Override
    public void close() {
        stream.close();
    }

    /** Returns null if the log does not go on from the checkpoint, and has then asked for a copy of every table. */
    private @Nullable BinlogStream resume(SourceServer server, Checkpoint stored, Schema schema, boolean isLogLost)
            throws InterruptedException {
        String reason = isLogLost ? "the binary log has a gap" : "the database or --time-zone is another than before";
        if (!isLogLost && stored.origin().equals(origin)) {
            try {
                BinlogStream resumed = BinlogStream.open(server, stored.place());
                if (!stored.incarnation().equals(incarnation)) {
                    // The mirror may have read rows whose commits were then lost, and no event will say so.
                    log.info(
                            "the source has restarted or failed over; following its log, and comparing every table again meanwhile");
                    schema.tables().mirroredTypes().forEach(type -> copies.request(type.number(), null));
                }
                return resumed;
            } catch (TaoException e) {
                if (e.code() != ErrorCode.CURSOR_EXPIRED) {
                    throw e;
                }
                reason = e.getMessage();
            }
        }
        log.warn("copying every table again: " + reason);
        schema.tables().mirroredTypes().forEach(type -> copies.restart(type.number(), asOf));
        return null;
    }

    /** The events of a type that cannot be mirrored are passed over, so it is behind until it has been copied again. */
    private void onModel(SourceModel model) {
        model.problems().keySet().forEach(type -> copies.restart(type.number(), asOf));
    }

    private void followSchema() {
        Schema schema = destination.schema();
        if (schema.version() != schemaVersion) {
            copies.follow(schema, schemaVersion, asOf);
            misfits.forgetTypes(type -> schema.tables().of(type) == null);
            schemaVersion = schema.version();
            writer = MirrorWriter.fence(destination, lease, schemaVersion);
            source.reload(schema);
            log.onModel(source.model(), source.cascades());
        }
    }

    private void checkNowAndThen() {
        if (System.nanoTime() - checkedNanos < CHECK_NANOS) {
            return;
        }
        checkedNanos = System.nanoTime();
        settings.replicaProblem().ifPresent(problem -> {
            throw TaoException.unavailable(problem);
        });
        if (!source.model().problems().isEmpty()) {
            source.reload(source.model().schema());
        }
        long repair = destination.lastRepair();
        if (repair != lastRepair) {
            lastRepair = repair;
            log.warn("copying every table again: a database of tao's has been repaired, as after a restore");
            source.model()
                    .mirrored()
                    .forEach(table -> copies.request(table.type().number(), null));
        }
    }

    /** It also passes every definition that the model shows, since those may mean that earlier events were misread. */
    private void catchUp() throws InterruptedException {
        LogHead head = source.head();
        long heardNanos = System.nanoTime();
        while (!stream.hasReached(head) || !stream.hasReached(source.headOfModel())) {
            if (stream.next(IDLE_NANOS, collector)) {
                if (collector.pending().size() >= CHANGES_MAX) {
                    apply(collector.take());
                }
                heardNanos = System.nanoTime();
            } else if (System.nanoTime() - heardNanos > STALL_NANOS) {
                throw TaoException.unavailable("the source has transactions that its binary log does not bring");
            }
        }
        apply(collector.take());
        collector.endRound();
        copies.endRound();
    }

    private void apply(Changes changes) {
        if (changes.isEmpty()) {
            return;
        }
        source.awaitVisible(stream);
        new Refresher(source, destination, writer, changes).apply();
        changes.copies.forEach((type, reason) -> {
            if (source.model().schema().tables().of(type) != null && copies.request(type, asOf)) {
                log.info("copying " + source.model().schema().type(type).name() + " again: " + reason);
            }
        });
        changes.deleted
                .keySet()
                .forEach(parent ->
                        source.cascades().listedBelow(parent).forEach(child -> makeUpForLists(parent, child)));
    }

    /**
     * Say that a user is deleted, with a story and its comments. While stories are being copied, the user's list may lack that story,
     * and then nothing leads to it or to the comments.
     */
    private void makeUpForLists(Name parent, MirroredTable child) {
        List<TableCopy> unlisted = copies.unlisted(child.type().number());
        if (unlisted.isEmpty()) {
            return;
        }
        Moment behindSince = unlisted.stream().allMatch(copy -> copy.behindSince == null) ? null : asOf;
        Stream.concat(Stream.of(child), source.cascades().dependentsOf(child.name()).stream())
                .distinct()
                .forEach(table -> {
                    if (copies.requestAfterCascade(table.type().number(), behindSince)) {
                        log.info("copying %s again: a row of %s was deleted while %s was being copied"
                                .formatted(
                                        table.type().name(),
                                        parent,
                                        child.type().name()));
                    }
                });
    }

    /** Events of other tables begin no round, or a cluster that stores its marks on the same server would never rest. */
    private void awaitChanges() throws InterruptedException {
        long deadline = System.nanoTime() + IDLE_NANOS;
        for (long left = IDLE_NANOS; left > 0 && collector.pending().isEmpty(); left = deadline - System.nanoTime()) {
            stream.next(left, collector);
        }
    }

    private void publish() {
        SourceModel model = source.model();
        var progress = new Progress(
                schemaVersion,
                asOf,
                copies.all().stream()
                        .map(copy -> new Progress.Copy(
                                copy.type,
                                copy.behindSince,
                                copy.rows,
                                Optional.ofNullable(model.of(copy.type))
                                        .map(table -> table.source().rowsEstimate())
                                        .orElse(0L)))
                        .toList(),
                Stream.concat(
                                model.problems().values().stream().limit(MirrorLog.PROBLEMS_MAX),
                                misfits.summary().stream())
                        .toList(),
                new Checkpoint(stream.place(), incarnation, origin, lastRepair, List.copyOf(copies.all())).encode());
        lease.publish(progress);
        log.onProgress(progress, model);
    }
}
