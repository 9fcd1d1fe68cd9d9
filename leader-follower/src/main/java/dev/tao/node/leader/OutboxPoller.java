package dev.tao.node.leader;

import dev.tao.node.placement.Databases;
import dev.tao.node.timing.Timing;
import dev.tao.node.timing.Timings;
import dev.tao.protocol.async.Loop;
import dev.tao.sql.OutboxEntry;
import dev.tao.sql.Store;

/** Walks one database's outbox, over and over, and delivers what a crash or a failure left there. */
final class OutboxPoller {

    private static final int PAGE_PARCELS = 500;

    private final Store store;
    private final Databases databases;
    private final Timings timings;
    private final LedShards ledShards;

    private final Loop loop;
    private final OutboxRelay inverses;

    OutboxPoller(
            Store store, Databases databases, Loop loop, Timings timings, LedShards ledShards, OutboxRelay inverses) {
        this.databases = databases;
        this.timings = timings;
        this.ledShards = ledShards;

        this.store = store;
        this.loop = loop;
        this.inverses = inverses;
    }

    void start() {
        if (ledShards.leadsAnyIn(store)) {
            sweep(OutboxEntry.Id.BEFORE_ALL);
        } else {
            loop.schedule(timings.ms(Timing.OUTBOX_POLL), this::start);
        }
    }

    private void sweep(OutboxEntry.Id after) {
        loop.when(
                store.readOutbox(after, PAGE_PARCELS),
                outboxEntries -> {
                    if (outboxEntries.isEmpty()) {
                        loop.schedule(timings.ms(Timing.OUTBOX_POLL), this::start);
                        return;
                    }
                    // It goes on past failures, so that one database that is down holds up nothing bound for the
                    // others.
                    OutboxEntry.Id last =
                            outboxEntries.get(outboxEntries.size() - 1).id();
                    var page = new Countdown<Boolean>(outboxEntries.size(), delivered -> sweep(last));
                    for (OutboxEntry outboxEntry : outboxEntries) {
                        if (databases.storeOf(outboxEntry.id().shard()).equals(store)) {
                            inverses.redeliver(outboxEntry, page::count);
                        } else {
                            // It is in a copy that a move is making or has left.
                            page.count(true);
                        }
                    }
                },
                failure -> loop.schedule(timings.ms(Timing.OUTBOX_POLL), this::start));
    }
}
