package dev.tao.node.leader;

import dev.tao.protocol.async.Loop;
import dev.tao.sql.Parcel;
import dev.tao.sql.Store;

/** Walks one database's outbox, over and over, and delivers what a crash or a failure left there. */
final class Repairer {
    private static final long PAUSE_MS = 1000;
    private static final int PAGE_PARCELS = 500;

    private final Store store;
    private final LeaderParts parts;
    private final Loop loop;
    private final Inverses inverses;

    Repairer(Store store, LeaderParts parts, Inverses inverses) {
        this.parts = parts;
        this.store = store;
        this.loop = parts.loop();
        this.inverses = inverses;
    }

    void start() {
        if (parts.leadership().leadsAnyOf(store, parts.databases())) {
            sweep(Parcel.Id.BEFORE_ALL);
        } else {
            loop.schedule(PAUSE_MS, this::start);
        }
    }

    private void sweep(Parcel.Id after) {
        loop.when(
                store.readOutbox(after, PAGE_PARCELS),
                parcels -> {
                    if (parcels.isEmpty()) {
                        loop.schedule(PAUSE_MS, this::start);
                        return;
                    }
                    // It goes on past failures, so that one database that is down holds up nothing bound for the
                    // others.
                    Parcel.Id last = parcels.get(parcels.size() - 1).id();
                    var page = new Countdown<Boolean>(parcels.size(), delivered -> sweep(last));
                    for (Parcel parcel : parcels) {
                        if (parts.databases().storeOf(parcel.id().shard()).equals(store)) {
                            inverses.redeliver(parcel, page::count);
                        } else {
                            // It is in a copy that a move is making or has left.
                            page.count(true);
                        }
                    }
                },
                failure -> loop.schedule(PAUSE_MS, this::start));
    }
}
