package dev.tao.node.leader;

import dev.tao.node.placement.Databases;
import dev.tao.node.role.DatabaseClock;
import dev.tao.node.timing.Timing;
import dev.tao.node.timing.Timings;
import dev.tao.protocol.async.Loop;
import dev.tao.protocol.async.Periodic;
import dev.tao.protocol.shard.LogPage;
import dev.tao.sql.Store;
import java.util.OptionalInt;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Deletes one database's old log entries and idempotency records, in small steps. */
record LogTrimmer(
        Store store, Databases databases, Loop loop, Timings timings, LedShards ledShards, DatabaseClock clock) {
    private static final Logger LOG = LoggerFactory.getLogger(LogTrimmer.class);

    void start() {
        new Periodic(loop, this::trim).startAfter(timings.ms(Timing.TRIM_POLL));
    }

    private void trim(Periodic.Round round) {
        if (!isResponsible()) {
            round.repeatAfter(timings.ms(Timing.TRIM_POLL));
            return;
        }
        loop.when(
                store.trim(LogPage.KEPT_FOR, clock.range()),
                more -> round.repeatAfter(timings.ms(more ? Timing.TRIM_STEP_PAUSE : Timing.TRIM_POLL)),
                failure -> {
                    LOG.debug("the log was not trimmed: {}", failure.getMessage());
                    round.repeatAfter(timings.ms(Timing.TRIM_POLL));
                });
    }

    /** The leader of the database's first shard trims it. Any leader trims a database that serves no shard. */
    private boolean isResponsible() {
        OptionalInt first = databases
                .shardsOf(store)
                .filter(shard -> databases.location(shard).isServed())
                .findFirst();
        return first.isPresent() ? ledShards.leads(first.getAsInt()) : ledShards.leadsAny();
    }
}
