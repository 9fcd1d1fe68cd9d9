package dev.tao.node.job;

import dev.tao.protocol.async.Callback;
import dev.tao.protocol.job.JobState;
import dev.tao.protocol.read.ScanFilter;
import dev.tao.protocol.shard.EdgeKey;
import dev.tao.protocol.shard.Gates;
import dev.tao.protocol.write.Write;
import dev.tao.schema.Schema;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/**
 * Gives every edge and tombstone of a type the inverse that the type has just gained, and then opens the inverse type.
 * The gates come first: behind them, no leader can write an edge without knowing of its inverse.
 */
record BackfillJob(JobContext bench) {
    List<JobPhase> phases() {
        return List.of(
                bench.raising(job -> Gates.schema(bench.schema().version())),
                job -> resend(job, ScanFilter.Source.EDGES),
                job -> resend(job, ScanFilter.Source.TOMBSTONES),
                bench::drainOutboxes,
                bench::drainOutboxes,
                this::open);
    }

    private CompletableFuture<JobState> resend(JobState job, ScanFilter.Source source) {
        int populated = bench.schema().assocType(job.subject().type()).inverse();
        return bench.walk(
                job,
                bench.cluster().shardCount() - 1,
                ScanFilter.all(source, populated, JobContext.STEP_ROWS),
                edge -> Optional.of(new Write.Resend((EdgeKey) edge.key())));
    }

    private CompletableFuture<JobState> open(JobState job) {
        var opened = new CompletableFuture<Schema>();
        bench.schemas().update(schema -> schema.filled(job.subject().type()), Callback.completing(opened));
        return opened.thenApply(schema -> job.nextPhase());
    }
}
