package dev.tao.node.leader;

import static java.util.Objects.requireNonNull;

import dev.tao.node.commit.CommitResult;
import dev.tao.node.commit.LockedRows;
import dev.tao.node.commit.ParsedWrite;
import dev.tao.node.timing.Timing;
import dev.tao.node.timing.Timings;
import dev.tao.protocol.ClusterHolder;
import dev.tao.protocol.async.Loop;
import dev.tao.protocol.shard.Key;
import dev.tao.protocol.wire.NodeProblem;
import dev.tao.protocol.write.Write;
import dev.tao.schema.ErrorCode;
import dev.tao.schema.TaoException;
import dev.tao.sql.StatementFailure;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps one bad write from failing the rest of its batch. A batch that the database refused is retried cautiously,
 * which avoids locked rows and looks up every request id. If that fails too, the batch is bisected until the write at
 * fault is alone. That write is then a suspect for a while, and its retries are committed alone. So are other
 * writes to its row, until the commit of one succeeds.
 */
final class FailedBatchHandler {
    private static final Logger LOG = LoggerFactory.getLogger(FailedBatchHandler.class);
    private static final Set<StatementFailure.Kind> CAUSED_BY_ONE_WRITE = EnumSet.of(
            StatementFailure.Kind.LOCK_WAIT, StatementFailure.Kind.DUPLICATE_KEY, StatementFailure.Kind.OTHER);

    private final String database;
    private final ClusterHolder cluster;
    private final Loop loop;
    private final Timings timings;
    private final Deque<List<WriteQueue.Queued>> retries = new ArrayDeque<>();
    private final Map<Object, Long> failedAloneNanos = new HashMap<>();
    private LockedRows locks = LockedRows.NONE;
    private boolean loneWriteFailed;
    private long logDueNanos;

    FailedBatchHandler(String database, ClusterHolder cluster, Loop loop, Timings timings) {
        this.database = database;
        this.cluster = cluster;
        this.loop = loop;
        this.timings = timings;
        this.logDueNanos = loop.nanoTime();
    }

    boolean isEmpty() {
        return retries.isEmpty();
    }

    List<WriteQueue.Queued> take() {
        return retries.remove();
    }

    /** Returns a new batch without its suspects, each of which is queued as a batch of its own. */
    List<WriteQueue.Queued> withoutSuspects(List<WriteQueue.Queued> batch) {
        loneWriteFailed = false;
        if (failedAloneNanos.isEmpty()) {
            return batch;
        }
        failedAloneNanos.values().removeIf(when -> loop.nanoTime() - when > timings.nanos(Timing.SUSPECT_MEMORY));
        Map<Boolean, List<WriteQueue.Queued>> bySuspicion = batch.stream()
                .collect(Collectors.partitioningBy(write -> namesOf(write).anyMatch(failedAloneNanos::containsKey)));
        requireNonNull(bySuspicion.get(true)).forEach(write -> retries.addLast(List.of(write)));
        return requireNonNull(bySuspicion.get(false));
    }

    /** Returns what the last cautious commit found locked. Commits stay cautious until nothing is. */
    LockedRows locks() {
        return locks;
    }

    /** Takes over a failed batch's writes, and returns whether any had to be failed. */
    boolean onFailure(List<WriteQueue.Queued> batch, boolean wasCautious, TaoException failure) {
        boolean wroteNothing = failure.code() != ErrorCode.OUTCOME_UNKNOWN;
        if (batch.isEmpty() || !wroteNothing || !CAUSED_BY_ONE_WRITE.contains(StatementFailure.kindOf(failure))) {
            batch.forEach(write -> write.callback().fail(failure));
            return true;
        }
        List<WriteQueue.Queued> again =
                batch.stream().map(WriteQueue.Queued::again).toList();
        if (!wasCautious) {
            retries.addFirst(again);
            return false;
        }
        if (again.size() > 1) {
            retries.addFirst(again.subList(again.size() / 2, again.size()));
            retries.addFirst(again.subList(0, again.size() / 2));
            return false;
        }
        namesOf(batch.get(0)).forEach(name -> failedAloneNanos.put(name, loop.nanoTime()));
        logLoneFailure(batch.get(0).parsed(), failure);
        batch.get(0).callback().fail(failure);
        // Two in a row show that the fault is the database's, and that the rest would only fail one by one.
        while (loneWriteFailed && !retries.isEmpty()) {
            retries.remove().forEach(write -> write.callback().fail(failure));
        }
        loneWriteFailed = true;
        return true;
    }

    /**
     * Stops suspecting the writes that a commit decided, and their rows. A fault of the whole database makes suspects
     * of the busiest rows, which cannot keep up at one write to a commit.
     */
    void clearSuspects(List<WriteQueue.Queued> batch, CommitResult result) {
        for (int i = 0; i < batch.size() && !failedAloneNanos.isEmpty(); i++) {
            if (result.decisions().get(i).isPresent()) {
                namesOf(batch.get(i)).forEach(failedAloneNanos::remove);
            }
        }
    }

    void onCommitted(LockedRows found) {
        loneWriteFailed = false;
        if (!locks.rows().containsAll(found.rows()) || !locks.shards().containsAll(found.shards())) {
            LOG.warn("{}", describe(found));
        } else if (found.isEmpty() && !locks.isEmpty()) {
            LOG.info("{}: the locks that held up writes are gone", database);
        }
        locks = found;
    }

    Optional<NodeProblem> problem() {
        return locks.isEmpty()
                ? Optional.empty()
                : Optional.of(new NodeProblem(NodeProblem.LOCK, database, "", describe(locks)));
    }

    private String describe(LockedRows found) {
        List<String> names = Stream.concat(
                        found.shards().stream().map(shard -> "shard " + shard),
                        found.rows().stream().sorted().map(key -> key.describe(cluster.schema())))
                .toList();
        return "another session on %s has locked %s%s, and writes there fail until its transaction ends"
                .formatted(database, names.get(0), names.size() > 1 ? " and " + (names.size() - 1) + " more" : "");
    }

    private void logLoneFailure(ParsedWrite write, TaoException failure) {
        if (loop.nanoTime() - logDueNanos >= 0 && !(write.change() instanceof Write.Gate)) {
            logDueNanos = loop.nanoTime() + timings.nanos(Timing.SUSPECT_MEMORY);
            LOG.warn(
                    "a write to {} fails even by itself: {}",
                    subjectOf(write),
                    failure.getMessage(),
                    failure.code() == ErrorCode.INTERNAL ? failure.getCause() : null);
        }
    }

    /** What a write is suspected by: its row, and any request id, which a good write to that row does not clear. */
    private Stream<Object> namesOf(WriteQueue.Queued write) {
        return Stream.concat(
                Stream.of(subjectOf(write.parsed())),
                Stream.ofNullable(write.parsed().request().requestId()));
    }

    private String subjectOf(ParsedWrite write) {
        List<Key> rows = write.writeSet().rows();
        return rows.isEmpty()
                ? "the shard of id " + write.change().routedBy()
                : rows.get(0).describe(cluster.schema());
    }
}
