package dev.tao.cli.mirror;

import dev.tao.cli.source.SourceServer;
import dev.tao.cli.source.SourceSession;
import dev.tao.cli.source.SourceSettings;
import dev.tao.schema.TaoException;
import java.util.List;

/** Notices that the source is no longer the primary. One that was demoted goes on answering, and would look like an idle one. */
record PrimaryCheck(SourceServer server, String incarnation, boolean allowsReplica) {
    /** Each check of a read-only server takes a new connection, so the rounds slow down. */
    private static final long READ_ONLY_PAUSE_MS = 150;

    /** Fails if the mirror must connect again, and otherwise returns any warning. An application may be stopped by read_only for a cut-over. */
    List<String> check() {
        if (allowsReplica || !server.isReadOnly()) {
            return List.of();
        }
        new SourceSettings(server, false).replicaProblem().ifPresent(problem -> {
            throw TaoException.unavailable(problem);
        });
        try (SourceSession fresh = SourceSession.open(server.session().url())) {
            if (!new SourceServer(fresh).incarnation().equals(incarnation)) {
                throw TaoException.unavailable("the source's address now leads to another server");
            }
        }
        Pause.millis(READ_ONLY_PAUSE_MS);
        return List.of(
                "the source is read-only; if another server has taken its place, give the mirror that one's address");
    }
}
