package dev.tao.cli.mirror;

import dev.tao.protocol.mirror.Progress;
import dev.tao.schema.Schema;
import dev.tao.schema.TaoException;
import dev.tao.schema.Type;
import java.util.List;
import java.util.function.Supplier;

/** Changes a schema so that some types stop mirroring their tables, with no commit lost. */
public record CutOver(Destination destination, List<Type> types) {
    /** Returns the types that are mirrored under one schema, and are kept with no table under the next. */
    public static List<Type> typesOf(Schema stored, Schema next) {
        return stored.tables().mirroredTypes().stream()
                .filter(type -> next.declares(type.number()) && next.tables().of(type.number()) == null)
                .toList();
    }

    /**
     * Waits until the types have every commit that their tables have now, and returns the problems that the mirror reports. It fails
     * if no mirror brings them there.
     */
    public List<String> awaitMirror() {
        Schema schema = destination.latestSchema();
        requireCopied(destination.latestMark().progress(), schema);
        try {
            types.forEach(destination::awaitMirror);
        } catch (TaoException e) {
            throw refusal("the mirror has not caught up (" + e.getMessage() + ")");
        }
        Progress progress = destination.latestMark().progress();
        requireCopied(progress, schema);
        return progress.problems();
    }

    /** Stops the mirror's writes, waits for all that they derive, and only then changes the schema. The mirror goes on afterwards with the other types. */
    public Schema run(Supplier<Schema> change) {
        try (MirrorLease lease = MirrorLease.seize(destination)) {
            MirrorWriter.fence(destination, lease, destination.latestSchema().version());
            Schema changed = change.get();
            // So that no leader takes a mirror's write under the old schema.
            MirrorWriter.fence(destination, lease, changed.version());
            return changed;
        }
    }

    private void requireCopied(Progress progress, Schema schema) {
        for (Type type : types) {
            if (progress.isCopying(type, schema.tables().of(type))) {
                throw refusal("the copy of " + type.name() + " has not finished");
            }
        }
    }

    private static TaoException refusal(String cause) {
        return TaoException.unavailable("nothing was changed, because a cut-over now could lose commits: " + cause
                + "; try again when tao status shows no lag, or give --without-mirror to keep the rows as they are");
    }
}
