package dev.tao.node.move;

import dev.tao.node.counters.RoleCounters;
import dev.tao.node.placement.Databases;
import dev.tao.node.placement.ShardLocation;
import dev.tao.node.role.RepairTrigger;
import dev.tao.node.timing.Timing;
import dev.tao.node.timing.Timings;
import dev.tao.protocol.async.AsyncTask;
import dev.tao.protocol.async.Callback;
import dev.tao.protocol.async.Loop;
import dev.tao.protocol.async.Periodic;
import dev.tao.sql.MoveState;
import dev.tao.sql.ShardRow;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.random.RandomGenerator;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs a leader's work on the shards that are being moved or cleared, one task at a time for each shard. The next task
 * follows from the shard's rows in all the databases, so it does not matter which leader began a move or died in it.
 *
 * <p>Two leaders may run the same step. Say that both read the destination as {@code VERIFIED} and the source as
 * {@code SEALED}, and both activate the destination. Each change is a compare-and-set on the row as it was read, so
 * the second fails, reads the rows again and finds nothing left to do.
 */
public final class ShardMover {
    private static final Logger LOG = LoggerFactory.getLogger(ShardMover.class);
    private static final int POLLS_PER_REFRESH = 5;
    private static final int FAILURES_PER_WARNING = 25;

    /** A shard that takes no writes is worked on even past this limit. */
    private static final int TASKS_MAX = 4;

    private final Databases databases;
    private final Loop loop;
    private final Timings timings;
    private final MoveAssignment assignment;
    private final RetentionTimers timers;
    private final MovePlanner planner;
    private final CopyCleaner cleaner;
    private final Set<Integer> moving = new HashSet<>();

    /** Cleaning up has a limit of its own, so that it never holds up a move. */
    private final Set<Integer> cleaning = new HashSet<>();

    /**
     * Shards that only have an old copy to retain. A rebalance leaves many for an hour, so they are checked less often.
     */
    private final Set<Integer> onlyRetained = new HashSet<>();

    private long polls;
    private long failuresInARow;

    public ShardMover(
            Databases databases,
            Loop loop,
            Timings timings,
            RandomGenerator random,
            MoveResponsibility responsibility,
            RepairTrigger repair,
            RoleCounters counters) {
        this.databases = databases;
        this.loop = loop;
        this.timings = timings;
        var editor = new CopyEditor(databases, loop, random);
        this.assignment = new MoveAssignment(databases, loop, timings, responsibility);
        this.timers = new RetentionTimers(loop, timings);
        this.cleaner = new CopyCleaner(databases, loop, editor, assignment, timers);
        this.planner = new MovePlanner(
                databases, editor, new ShardTransfer(loop, timings, editor, assignment, counters), cleaner, repair);
    }

    public void start() {
        Periodic.every(loop, timings.ms(Timing.MOVE_POLL), this::poll);
    }

    private void poll() {
        boolean refreshes = ++polls % POLLS_PER_REFRESH == 0;
        List<Integer> unsettled = assignment.unsettled();
        if (refreshes) {
            timers.retainShards(new HashSet<>(unsettled)::contains);
            onlyRetained.clear();
        }
        boolean anyMoving = false;
        for (int shard : unsettled) {
            if (!onlyRetained.contains(shard)) {
                ShardLocation location = databases.location(shard);
                if (isOnlyRetained(location)) {
                    onlyRetained.add(shard);
                } else {
                    anyMoving = true;
                }
                startNextTask(location);
            }
        }
        if (anyMoving && refreshes) {
            // A stand-in's own rounds read only the databases in which it leads.
            databases.refresh();
        }
    }

    private static boolean isOnlyRetained(ShardLocation location) {
        return location.holder()
                        .filter(holder -> holder.moveState().state() == MoveState.State.SERVING)
                        .isPresent()
                && location.rest().stream()
                        .map(ShardLocation.Copy::moveState)
                        .allMatch(
                                copy -> !copy.serves() && (copy.isAtRest() || copy.state() == MoveState.State.SEALED));
    }

    private void startNextTask(ShardLocation location) {
        int shard = location.shard();
        assignment.observe(location);
        if (moving.contains(shard) || cleaning.contains(shard) || !assignment.isMine(shard)) {
            return;
        }
        Optional<AsyncTask<ShardRow>> move = planner.nextTask(location);
        if (move.isPresent()) {
            if (moving.size() < TASKS_MAX || !location.isServed()) {
                run(shard, moving, move.get());
            }
        } else if (cleaning.size() < TASKS_MAX) {
            cleaner.nextTask(location).ifPresent(task -> run(shard, cleaning, task));
        }
    }

    private void run(int shard, Set<Integer> busy, AsyncTask<ShardRow> task) {
        busy.add(shard);
        task.run(Callback.of(
                row -> {
                    failuresInARow = 0;
                    databases.refresh();
                    busy.remove(shard);
                },
                failure -> {
                    // A step that is based on rows a moment old fails now and then, which is not worth a warning.
                    if (++failuresInARow % FAILURES_PER_WARNING == 0) {
                        LOG.warn(
                                "shard {}: its move is held up, and will be tried again: {}",
                                shard,
                                failure.getMessage());
                    }
                    databases.refresh();
                    loop.schedule(timings.ms(Timing.MOVE_RETRY), () -> busy.remove(shard));
                }));
    }
}
