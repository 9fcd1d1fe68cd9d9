package dev.tao.node.leader;

import dev.tao.protocol.async.Loop;
import dev.tao.sql.OutboxEntry;
import dev.tao.sql.Store;

/** Walks one database's outbox, over and over, and delivers what a crash or a failure left there. */
final class OutboxPoller {
    private static final long PAUSE_MS = 1000;
    private static final int PAGE_PARCELS = 500;

    private final Store store;
    private final LeaderParts parts;
    private final Loop loop;
    private final OutboxRelay inverses;

    OutboxPoller(Store store, LeaderParts parts, OutboxRelay inverses) {
        this.parts = parts;
        this.store = store;
        this.loop = parts.loop();
        this.inverses = inverses;
    }

    void start() {
        if (parts.leadership().leadsAnyOf(store, parts.databases())) {
            sweep(OutboxEntry.Id.BEFORE_ALL);
        } else {
            loop.schedule(PAUSE_MS, this::start);
        }
    }

    private void sweep(OutboxEntry.Id after) {
        loop.when(
                store.readOutbox(after, PAGE_PARCELS),
                outboxEntries -> {
                    if (outboxEntries.isEmpty()) {
                        loop.schedule(PAUSE_MS, this::start);
                        return;
                    }
                    // It goes on past failures, so that one database that is down holds up nothing bound for the
                    // others.
                    OutboxEntry.Id last =
                            outboxEntries.get(outboxEntries.size() - 1).id();
                    var page = new Countdown<Boolean>(outboxEntries.size(), delivered -> sweep(last));
                    for (OutboxEntry outboxEntry : outboxEntries) {
                        if (parts.databases().storeOf(outboxEntry.id().shard()).equals(store)) {
                            inverses.redeliver(outboxEntry, page::count);
                        } else {
                            // It is in a copy that a move is making or has left.
                            page.count(true);
                        }
                    }
                },
                failure -> loop.schedule(PAUSE_MS, this::start));
    }
}
