package dev.tao.node.leader;

import dev.tao.node.timing.Timing;
import dev.tao.node.timing.Timings;
import dev.tao.protocol.async.Callback;
import dev.tao.protocol.async.Callbacks;
import dev.tao.protocol.async.Loop;
import dev.tao.protocol.async.Periodic;
import dev.tao.sql.OutboxEntry;
import dev.tao.sql.Store;
import java.util.concurrent.atomic.AtomicBoolean;

/** Walks one database's outbox, over and over, and delivers what a crash or a failure left there. */
record OutboxPoller(
        Store store, Loop loop, Timings timings, LedShards ledShards, OutboxRelay relay, Committer committer) {
    private static final int PAGE_ENTRIES = 500;

    void start() {
        new Periodic(loop, round -> {
                    Callback<Boolean> done = round.thenRepeatAfter(timings.ms(Timing.OUTBOX_POLL));
                    committer.flushRemovals();
                    if (ledShards.leadsAnyIn(store)) {
                        deliverAfter(OutboxEntry.Id.BEFORE_ALL, done);
                    } else {
                        done.succeed(true);
                    }
                })
                .start();
    }

    private void deliverAfter(OutboxEntry.Id after, Callback<Boolean> done) {
        loop.when(store.readOutbox(after, PAGE_ENTRIES), done.after(entries -> {
            if (entries.isEmpty()) {
                done.succeed(true);
                return;
            }
            OutboxEntry.Id last = entries.get(entries.size() - 1).id();
            var hasGoneOn = new AtomicBoolean();
            Runnable goOn = () -> {
                if (!hasGoneOn.getAndSet(true)) {
                    deliverAfter(last, done);
                }
            };
            // It goes on past failures, so that a database that is down holds up nothing bound for the others.
            Callbacks.all(entries.stream().filter(this::isLedHere).toList(), relay::redeliver, Callback.always(goOn));
            // A message may be parked behind an intent whose resolution is on a later page, or must be sent again.
            loop.schedule(timings.ms(Timing.OUTBOX_POLL), goOn);
        }));
    }

    /** The outbox may also hold the entries of a copy that a move is making or has left. */
    private boolean isLedHere(OutboxEntry entry) {
        return ledShards.leadsIn(store, entry.id().shard());
    }
}
