package dev.tao.node.expiry;

import dev.tao.node.counters.RoleCounters;
import dev.tao.node.role.DatabaseClock;
import dev.tao.node.role.WriteRouter;
import dev.tao.node.timing.Timing;
import dev.tao.node.timing.Timings;
import dev.tao.protocol.async.Callback;
import dev.tao.protocol.async.Callbacks;
import dev.tao.protocol.async.Loop;
import dev.tao.protocol.index.DueTimes;
import dev.tao.protocol.read.Answer;
import dev.tao.protocol.read.Edge;
import dev.tao.protocol.read.Read;
import dev.tao.protocol.shard.Key;
import dev.tao.protocol.wire.Stat;
import dev.tao.protocol.write.CleanUp;
import dev.tao.protocol.write.IndexRepair;
import dev.tao.protocol.write.Outcome;
import dev.tao.protocol.write.WriteRequest;
import dev.tao.protocol.write.WriteResult;
import dev.tao.schema.bytes.MalformedException;
import dev.tao.sql.Store;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Expires the rows of one database, a page at a time, and lets the sweeps take turns. Only so many rows are on their way at once, so
 * commits stay short and the application's writes are not kept waiting.
 */
final class Expirer {
    private static final Logger LOG = LoggerFactory.getLogger(Expirer.class);

    private static final int ROWS_AT_ONCE = 2 * Sweep.PAGE_ROWS_MAX;

    /** Counts also the deletes that their page has stopped waiting for. */
    private static final int UNANSWERED_MAX = 2048;

    /** A row with its due time, and the time of the entry that lists it. */
    private record DueRow(Key key, long dueMs, long entryMs) {}

    private final Store store;
    private final DatabaseClock clock;
    private final WriteRouter leaders;
    private final Loop loop;
    private final Timings timings;
    private final RoleCounters counters;
    private final Deque<Sweep> waiting = new ArrayDeque<>();

    /** Retries go one page at a time, with a rest after one that fails, since they may all wait for a database that is down. */
    private final Deque<Sweep> retriesWaiting = new ArrayDeque<>();

    private boolean isRetrying;
    private int rowsOfPages;
    private int unanswered;
    private long retriesRestUntilNanos;

    Expirer(Store store, DatabaseClock clock, WriteRouter leaders, Loop loop, Timings timings, RoleCounters counters) {
        this.store = store;
        this.clock = clock;
        this.leaders = leaders;
        this.loop = loop;
        this.timings = timings;
        this.counters = counters;
        this.retriesRestUntilNanos = loop.nanoTime();
    }

    /** Starts the sweeps of a list that have rows to expire, and returns how far behind it is, in milliseconds. */
    long poll(DueList list) {
        long nowMs = nowMs();
        offer(list.firstTries, nowMs);
        offer(list.retries, nowMs);
        startPages();
        return Math.max(list.firstTries.lagMs(nowMs), list.retries.lagMs(nowMs));
    }

    private void offer(Sweep sweep, long nowMs) {
        if (sweep.take(nowMs, loop.nanoTime())) {
            (sweep.isOfRetries() ? retriesWaiting : waiting).add(sweep);
        }
    }

    private void startPages() {
        if (!isRetrying && !retriesWaiting.isEmpty() && loop.nanoTime() - retriesRestUntilNanos >= 0) {
            isRetrying = true;
            waiting.add(retriesWaiting.remove());
        }
        while (!waiting.isEmpty()
                && unanswered < UNANSWERED_MAX
                && rowsOfPages + waiting.element().pageRows() <= ROWS_AT_ONCE) {
            new Page(waiting.remove()).read();
        }
    }

    private long nowMs() {
        return clock.earliestMicros() / 1000;
    }

    /** One page of a sweep, from its read until its rows have gone or it has waited long enough for them. */
    private final class Page {
        private final Sweep sweep;
        private final DueList list;
        private final int rows;

        private int expired;
        private boolean isLast = true;
        private boolean hasFailures;
        private boolean hasEnded;

        Page(Sweep sweep) {
            this.sweep = sweep;
            this.list = sweep.list;
            this.rows = sweep.pageRows();
        }

        void read() {
            rowsOfPages += rows;
            if (list.isDropped()) {
                loop.execute(this::end);
                return;
            }
            loop.when(
                    store.read(new Read.Range(list.key, sweep.nextPage())),
                    snapshot -> expireDueRows((Answer.Edges) snapshot.answer()),
                    failure -> {
                        LOG.debug("the due times of shard {} were not read: {}", list.shard(), failure.getMessage());
                        end();
                    });
        }

        private void expireDueRows(Answer.Edges page) {
            long nowMs = nowMs();
            isLast = !sweep.advance(page, nowMs);
            List<DueRow> due = new ArrayList<>();
            for (Edge entry : list.isDropped() ? List.<Edge>of() : page.edges()) {
                timesIn(entry).forEach((key, dueMs) -> {
                    if (dueMs <= nowMs) {
                        due.add(new DueRow(key, dueMs, entry.time()));
                    }
                });
            }
            Callbacks.all(due, this::expire, Callback.always(this::end));
            if (!hasEnded) {
                // A row that an intent holds can wait for seconds.
                loop.schedule(timings.ms(Timing.EXPIRY_WAIT), this::end);
            }
        }

        private Map<Key, Long> timesIn(Edge entry) {
            try {
                return DueTimes.decode(entry.data());
            } catch (MalformedException e) {
                // Otherwise one row would stop every leader that takes its shard.
                if (list.damaged.add(entry.id2())) {
                    LOG.warn(
                            "a row of {} will not expire, since its due time (id {}, type {}, id2 {} in tao_assocs) cannot be decoded: {}",
                            list.index.source().name(),
                            list.shard(),
                            list.index.number(),
                            entry.id2(),
                            e.getMessage());
                }
                return Map.of();
            }
        }

        private void expire(DueRow row, Callback<Boolean> done) {
            if (!list.inFlight.add(row.key())) {
                retryLater(row, done);
                return;
            }
            Callback<Boolean> retried = Callback.of(done::succeed, failure -> {
                LOG.debug("a row of shard {} did not expire: {}", list.shard(), failure.getMessage());
                retryLater(row, done);
            });
            unanswered++;
            Runnable onAnswer = () -> {
                unanswered--;
                list.inFlight.remove(row.key());
            };
            leaders.route(
                    new WriteRequest(null, new CleanUp.Expire(row.key())),
                    Callback.of(
                            result -> {
                                onAnswer.run();
                                onResult(row, result, retried);
                            },
                            failure -> {
                                onAnswer.run();
                                retried.fail(failure);
                            }));
        }

        private void onResult(DueRow row, WriteResult result, Callback<Boolean> done) {
            if (result.outcome() == Outcome.DELETED) {
                expired++;
                counters.increment(Stat.EXPIRED_ROWS);
                done.succeed(true);
            } else if (result.row() != null
                    && list.index.dueIn(result.row().data()).equals(OptionalLong.of(row.dueMs()))) {
                // A clock has gone back since it was last read.
                retryLater(row, done);
            } else {
                // Usually the row has been refreshed since the page was read, and this changes nothing.
                leaders.route(
                        new WriteRequest(null, new IndexRepair.DueTime(row.key(), list.index.number())),
                        done.mapping(repaired -> true));
            }
        }

        private void retryLater(DueRow row, Callback<Boolean> done) {
            hasFailures = true;
            list.retries.include(row.entryMs());
            done.succeed(false);
        }

        private void end() {
            if (hasEnded) {
                return;
            }
            hasEnded = true;
            rowsOfPages -= rows;
            sweep.onExpired(expired);
            sweep.release(loop.nanoTime() + (isLast ? timings.nanos(Timing.EXPIRY_REST) : 0));
            if (sweep.isOfRetries()) {
                isRetrying = false;
                retriesRestUntilNanos = loop.nanoTime() + (hasFailures ? timings.nanos(Timing.EXPIRY_POLL) : 0);
            }
            if (!list.isDropped()) {
                offer(sweep, nowMs());
            }
            startPages();
        }
    }
}
