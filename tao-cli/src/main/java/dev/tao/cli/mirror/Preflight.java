package dev.tao.cli.mirror;

import dev.tao.cli.binlog.BinlogStream;
import dev.tao.cli.source.SourceServer;
import dev.tao.cli.source.SourceSession;
import dev.tao.cli.source.SourceSettings;
import dev.tao.schema.Schema;
import dev.tao.schema.TaoException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;

/** Checks that a source can be mirrored, before anything is written. */
public final class Preflight {
    private Preflight() {}

    /** Fails with {@code invalid_request} and every setting, grant and table that must change, or with {@code unavailable}. */
    public static void check(MirrorSettings settings, Schema schema) throws InterruptedException {
        requireTables(schema);
        try (SourceSession session = SourceSession.open(settings.source())) {
            var server = new SourceServer(session);
            var checks = new SourceSettings(server, settings.allowsReplica());
            List<String> problems = new ArrayList<>(checks.problems());
            if (!BinlogStream.isGranted(session)) {
                problems.add(checks.missingGrant("REPLICATION SLAVE"));
            }
            problems.addAll(
                    new SourceModel(schema, session, settings).problems().values());
            if (!problems.isEmpty()) {
                throw TaoException.invalid(settings.source() + " cannot be mirrored yet:"
                        + problems.stream().map(problem -> "\n- " + problem).collect(Collectors.joining()));
            }
        }
    }

    static void requireTables(Schema schema) {
        if (schema.tables().isEmpty()) {
            throw TaoException.invalid(
                    "no type in the stored schema has a table; tao schema draft prints a schema that has, and tao schema apply stores it");
        }
    }
}
