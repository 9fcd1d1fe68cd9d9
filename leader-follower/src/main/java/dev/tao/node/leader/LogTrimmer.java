package dev.tao.node.leader;

import dev.tao.protocol.shard.LogPage;
import dev.tao.sql.Store;
import java.util.OptionalInt;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Deletes one database's old log entries and request ids, in small steps, if this leader has its first shard or it has none. */
record LogTrimmer(Store store, LeaderParts parts) {
    private static final Logger LOG = LoggerFactory.getLogger(LogTrimmer.class);
    private static final long PAUSE_MS = 10_000;
    private static final long STEP_PAUSE_MS = 10;

    void start() {
        parts.loop().schedule(PAUSE_MS, this::step);
    }

    private void step() {
        OptionalInt first = parts.databases()
                .shardsOf(store)
                .filter(shard -> parts.databases().location(shard).isServed())
                .findFirst();
        if (first.isPresent()
                ? !parts.leadership().leads(first.getAsInt())
                : !parts.leadership().leadsAny()) {
            start();
            return;
        }
        parts.loop()
                .when(
                        store.trim(LogPage.KEPT_FOR, parts.clockOf(store).range()),
                        more -> parts.loop().schedule(more ? STEP_PAUSE_MS : PAUSE_MS, this::step),
                        failure -> {
                            LOG.debug("the log was not trimmed: {}", failure.getMessage());
                            start();
                        });
    }
}
