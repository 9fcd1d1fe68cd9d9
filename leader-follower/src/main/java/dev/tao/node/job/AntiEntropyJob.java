package dev.tao.node.job;

import dev.tao.node.inspect.UncachedReads;
import dev.tao.protocol.job.JobState;
import dev.tao.protocol.read.ScanFilter;
import dev.tao.protocol.shard.EdgeKey;
import dev.tao.protocol.shard.Gates;
import dev.tao.protocol.shard.Key;
import dev.tao.protocol.shard.KeyedRow;
import dev.tao.protocol.shard.Row;
import dev.tao.protocol.write.Write;
import dev.tao.schema.Schema;
import dev.tao.sql.ShardRow;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Makes edges and inverses agree after a database has lost commits. Whichever half was left outranks what the restored
 * shard has, and is sent again, so a write survives if either of its halves did.
 */
record AntiEntropyJob(JobContext bench) {
    /** More than other jobs take, since nearly all are only read. */
    private static final int STEP_ROWS = 1000;

    List<JobPhase> phases() {
        return List.of(
                this::findEndedPurge,
                // This also lands the inverses from the lost history that still wait for a commit.
                bench.raising(job -> Gates.purge(0, 0, job.cutoff())),
                // Later writes are left to their outboxes, which deliver a transaction whole.
                job -> bench.highestStamp().thenApply(stamp -> job.upTo(stamp).nextPhase()),
                bench.raising(job -> Gates.NONE),
                bench::drainOutboxes,
                job -> resend(job, ScanFilter.Source.EDGES),
                job -> resend(job, ScanFilter.Source.TOMBSTONES),
                bench::drainOutboxes,
                bench::drainOutboxes);
    }

    /** A shard that was restored to the middle of a purge would refuse imports for ever. */
    private CompletableFuture<JobState> findEndedPurge(JobState job) {
        return bench.readStates().thenApply(databaseStates -> {
            List<Gates> gates = databaseStates.stream()
                    .flatMap(databaseState -> databaseState.shards().stream())
                    .map(ShardRow::gates)
                    .toList();
            return job.cuttingOff(
                            gates.stream().anyMatch(Gates::isPurging)
                                    ? gates.stream()
                                            .reduce(Gates.NONE, Gates::and)
                                            .purgeEnded()
                                    : 0)
                    .nextPhase();
        });
    }

    private CompletableFuture<JobState> resend(JobState job, ScanFilter.Source source) {
        Schema schema = bench.schema();
        return bench.walkInSteps(
                job,
                bench.cluster().shardCount() - 1,
                ScanFilter.all(source, schema.twoWayTypes(), STEP_ROWS),
                halves -> {
                    Map<Key, KeyedRow> byInverse = new LinkedHashMap<>();
                    halves.stream()
                            .filter(half -> half.row().version() <= job.horizon())
                            .forEach(half -> Optional.ofNullable(half.key().inverse(schema))
                                    .ifPresent(inverse -> byInverse.put(inverse, half)));
                    return bench.onLoop(UncachedReads.rows(bench.databases(), byInverse.keySet(), Long.MAX_VALUE))
                            .thenApply(inverses -> byInverse.entrySet().stream()
                                    .filter(pair -> beats(pair.getValue().row(), inverses.get(pair.getKey())))
                                    .<Write>map(pair -> new Write.Resend(
                                            (EdgeKey) pair.getValue().key()))
                                    .toList());
                });
    }

    private static boolean beats(Row half, @Nullable Row inverse) {
        return inverse == null || half.outranks(inverse);
    }
}
