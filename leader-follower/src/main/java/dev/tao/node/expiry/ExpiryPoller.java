package dev.tao.node.expiry;

import dev.tao.node.counters.RoleCounters;
import dev.tao.node.placement.Databases;
import dev.tao.node.role.DatabaseClock;
import dev.tao.node.role.WriteRouter;
import dev.tao.node.timing.Timing;
import dev.tao.node.timing.Timings;
import dev.tao.protocol.async.Loop;
import dev.tao.protocol.async.Periodic;
import dev.tao.protocol.index.DueTimes;
import dev.tao.protocol.shard.Change;
import dev.tao.protocol.shard.ListKey;
import dev.tao.protocol.shard.LogEntry;
import dev.tao.schema.ExpiryIndex;
import dev.tao.schema.Indexes;
import dev.tao.schema.Schema;
import dev.tao.sql.Store;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/**
 * Finds the rows that are due on the shards that a leader leads. It reads a list of due times once after a takeover, and from then on
 * learns from the log when to read it again. So rows that are due far ahead cost no query.
 */
public final class ExpiryPoller {
    private final Databases databases;
    private final IntFunction<@Nullable Long> epochs;
    private final WriteRouter leaders;
    private final Loop loop;
    private final Timings timings;
    private final RoleCounters counters;
    private final Map<Store, Expirer> expirers = new HashMap<>();
    private final Map<ListKey, DueList> lists = new LinkedHashMap<>();

    private volatile long lagMs;

    /** {@code epochs} gives the epoch in which a shard is led here, or null if it is not. */
    public ExpiryPoller(
            Databases databases,
            IntFunction<@Nullable Long> epochs,
            WriteRouter leaders,
            Loop loop,
            Timings timings,
            RoleCounters counters) {
        this.databases = databases;
        this.epochs = epochs;
        this.leaders = leaders;
        this.loop = loop;
        this.timings = timings;
        this.counters = counters;
    }

    /** Adds a database in which shards may be led. */
    public void add(Store store, DatabaseClock clock) {
        expirers.put(store, new Expirer(store, clock, leaders, loop, timings, counters));
    }

    public void start() {
        Periodic.every(loop, timings.ms(Timing.EXPIRY_POLL), this::poll);
    }

    /** Learns the due times that a commit has stored. */
    public void notice(LogEntry entry) {
        if (lists.isEmpty()) {
            return;
        }
        Indexes indexes = databases.cluster().schema().indexes();
        for (Change.OfRow change : entry.rowChanges()) {
            if (!change.row().deleted() && indexes.get(change.key().type()) instanceof ExpiryIndex index) {
                DueList list = lists.get(DueTimes.listOf(index, entry.shard()));
                if (list != null) {
                    list.firstTries.include(change.row().time());
                }
            }
        }
    }

    /** Returns how long ago the most overdue row was due. Safe on any thread. */
    public long lagMs() {
        return lagMs;
    }

    private void poll() {
        dropLostLists();
        databases.cluster().schema().indexes().all(ExpiryIndex.class).forEach(this::addLists);
        long worstMs = 0;
        for (DueList list : lists.values()) {
            // Another loop may have just learnt that the shard has moved to its own database.
            Expirer expirer = expirers.get(databases.storeOf(list.shard()));
            worstMs = Math.max(worstMs, expirer == null ? 0 : expirer.poll(list));
        }
        lagMs = worstMs;
    }

    private void dropLostLists() {
        Schema schema = databases.cluster().schema();
        lists.values().removeIf(list -> {
            if (schema.isRemoved(list.index.number()) || !Objects.equals(epochs.apply(list.shard()), list.epoch)) {
                list.drop();
            }
            return list.isDropped();
        });
    }

    private void addLists(ExpiryIndex index) {
        for (int shard = 0; shard < databases.cluster().shardCount(); shard++) {
            Long epoch = epochs.apply(shard);
            if (epoch != null) {
                lists.computeIfAbsent(
                        DueTimes.listOf(index, shard), key -> new DueList(index, key, epoch, loop.nanoTime()));
            }
        }
    }
}
