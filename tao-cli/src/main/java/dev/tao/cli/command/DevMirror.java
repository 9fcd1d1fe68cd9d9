package dev.tao.cli.command;

import dev.tao.cli.draft.SchemaDraft;
import dev.tao.cli.mirror.Destination;
import dev.tao.cli.mirror.Mirror;
import dev.tao.cli.mirror.MirrorSettings;
import dev.tao.cli.mirror.Preflight;
import dev.tao.cli.source.SourceSession;
import dev.tao.loadtest.run.Terminal;
import dev.tao.schema.Schema;
import dev.tao.schema.SchemaFile;
import dev.tao.schema.TaoException;
import java.io.PrintWriter;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The mirror of {@code tao dev --mirror}. */
final class DevMirror {
    private static final Logger LOG = LoggerFactory.getLogger(DevMirror.class);

    private final MirrorSettings settings;
    private final PrintWriter err;
    private volatile @Nullable Mirror running;

    DevMirror(MirrorSettings settings, PrintWriter err) {
        this.settings = settings;
        this.err = err;
    }

    Schema draft() {
        try (SourceSession session = SourceSession.open(settings.source())) {
            return SchemaFile.parse(SchemaDraft.of(session));
        }
    }

    /** Called before a store is created, so that a source which cannot be mirrored leaves nothing behind. */
    void check(Schema schema) throws InterruptedException {
        Preflight.check(settings, schema);
    }

    /** A store that existed keeps its own schema. */
    void checkStored(Schema stored, Schema wanted) {
        if (stored.tables().isEmpty()) {
            throw TaoException.invalid(
                    "the store already has a schema, in which no type has a table; give another --data folder, or --ephemeral");
        }
        if (!stored.declaresSameAs(wanted)) {
            err.println(
                    "The stored schema is in use. To follow changes to the tables, run tao schema draft and tao schema apply while this is up.");
        }
    }

    void start(Destination destination) {
        Mirror mirror = Mirror.start(destination, settings, Terminal.isOnStderr() ? err : null);
        running = mirror;
        var unused = mirror.crash().thenAccept(bug -> {
            LOG.error("the mirror has met a bug in tao and cannot go on", bug);
            Runtime.getRuntime().halt(Foreground.EXIT_ON_BUG);
        });
    }

    void stop() {
        Optional.ofNullable(running).ifPresent(Mirror::close);
    }
}
