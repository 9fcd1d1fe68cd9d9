package dev.tao.cli.mirror;

import dev.tao.protocol.mirror.Moment;
import dev.tao.protocol.mirror.Progress;
import dev.tao.schema.Schema;
import dev.tao.schema.Type;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What a run's marks say: how far the log is applied, and which tables are being copied. */
final class RunState {
    /** A mark holds no more of them. */
    private static final int PROBLEMS_MAX = 20;

    private final MirrorLease lease;
    private final MirrorLog log;
    private final Misfits misfits;
    private final String incarnation;
    private final String origin;
    private final Copies copies;
    private int schemaVersion;
    private Moment asOf;
    private String place = "";
    private long lastRepair;
    private List<String> warnings = List.of();

    /** Goes on from the lease's last mark, under a schema that may be newer. */
    RunState(
            MirrorLease lease,
            Schema schema,
            String incarnation,
            String origin,
            long lastRepair,
            Misfits misfits,
            MirrorLog log) {
        this.lease = lease;
        this.log = log;
        this.misfits = misfits;
        this.incarnation = incarnation;
        this.origin = origin;
        this.lastRepair = lastRepair;
        Progress stored = lease.progress();
        this.asOf = stored.asOf();
        this.schemaVersion = stored.schemaVersion();
        this.copies = new Copies(Checkpoint.in(stored).map(Checkpoint::copies).orElse(List.of()));
        follow(schema);
    }

    Copies copies() {
        return copies;
    }

    /** Returns whether the schema is new to it. */
    boolean follow(Schema schema) {
        if (schema.version() == schemaVersion) {
            return false;
        }
        copies.follow(schema, schemaVersion, asOf);
        misfits.forgetTypes(type -> schema.tables().of(type) == null);
        schemaVersion = schema.version();
        return true;
    }

    /** Returns whether the cluster has mended itself since the last call. */
    boolean noteRepair(long latest) {
        boolean isNew = latest != lastRepair;
        lastRepair = latest;
        return isNew;
    }

    /** Asks for a copy of a type that lacks changes since the last round. Returns whether that is more than was asked for already. */
    boolean copyAgain(Type type, TableCopy.Cause cause, String reason) {
        if (copies.of(type.number()) == null) {
            log.info("copying " + type.name() + " again: " + reason);
        }
        return copies.request(type.number(), cause, asOf);
    }

    /** As {@link #copyAgain}, for a type that counts as current meanwhile. */
    boolean compareAgain(Type type, TableCopy.Cause cause) {
        return copies.request(type.number(), cause, null);
    }

    /** Asks for a copy from the start, of a type whose events have been missed. */
    void restart(Type type) {
        copies.restart(type.number(), asOf);
    }

    void setWarnings(List<String> now) {
        warnings = now;
    }

    /** Says where the log is read from, before any round. */
    void startAt(String start) {
        place = start;
    }

    /** Publishes a round, all of whose rows are stored. {@code whole} is when the last round began that left nothing undone, if that is news. */
    void publish(@Nullable Moment whole, String reached, SourceModel model) {
        asOf = whole == null ? asOf : whole;
        place = reached;
        Progress progress = toProgress(model);
        lease.publish(progress);
        log.onProgress(progress, model);
    }

    /** Stores the copies that have been asked for, with the last round's place, and returns once they would outlast a crash. */
    void store(SourceModel model) {
        lease.store(toProgress(model));
    }

    private Progress toProgress(SourceModel model) {
        return new Progress(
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
                                model.problems().values().stream().limit(PROBLEMS_MAX),
                                Stream.concat(misfits.summary().stream(), warnings.stream()))
                        .toList(),
                new Checkpoint(place, incarnation, origin, lastRepair, List.copyOf(copies.all())).encode());
    }
}
