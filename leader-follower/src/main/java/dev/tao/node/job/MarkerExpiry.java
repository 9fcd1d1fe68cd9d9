package dev.tao.node.job;

import dev.tao.protocol.async.Joins;
import dev.tao.protocol.job.JobState;
import dev.tao.protocol.read.Answer;
import dev.tao.protocol.read.Edge;
import dev.tao.protocol.read.Read;
import dev.tao.protocol.shard.EdgeKey;
import dev.tao.protocol.shard.ListKey;
import dev.tao.protocol.write.Condition;
import dev.tao.protocol.write.Write;
import dev.tao.schema.FieldCodec;
import dev.tao.schema.Fields;
import dev.tao.schema.SystemTypes;
import dev.tao.schema.bytes.Blob;
import dev.tao.schema.bytes.ByteReader;
import dev.tao.schema.bytes.ByteWriter;
import dev.tao.sql.Inspector;
import java.util.List;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntPredicate;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Has the markers that a purge left deleted, once no shard has a log entry or a receipt from before the purge. Until then
 * they hide erased fields. It looks at what is stored and at no clock, so late trimming only keeps them longer.
 *
 * <p>A receipt has no stamp, only an expiry, which is never raised. So the last expiry at any look after the purge bounds
 * those of all receipts from before it. The purge's record keeps the least such bound.
 */
record MarkerExpiry(JobContext bench, IntPredicate leads) {
    private static final Logger LOG = LoggerFactory.getLogger(MarkerExpiry.class);
    private static final long PAUSE_MS = 10_000;
    private static final int SHARD = 0;

    static Write recordOf(JobState purge) {
        return Write.JobSteps.of(new Write.Put(
                new EdgeKey(SHARD, SystemTypes.PURGES, purge.horizon()),
                OptionalLong.of(purge.cutoff()),
                Blob.EMPTY,
                Condition.NONE));
    }

    void start() {
        bench.loop().schedule(PAUSE_MS, () -> {
            if (!leads.test(SHARD)) {
                start();
                return;
            }
            bench.loop().when(lookAtOldest(), wrote -> start(), failure -> {
                LOG.debug("purged markers were not looked at: {}", failure.getMessage());
                start();
            });
        });
    }

    private CompletableFuture<Boolean> lookAtOldest() {
        var oldest = new Read.Range(new ListKey(SHARD, SystemTypes.PURGES), JobRunner.OLDEST);
        return bench.onLoop(bench.databases().storeOf(SHARD).read(oldest)).thenCompose(found -> {
            List<Edge> purges = ((Answer.Edges) found.answer()).edges();
            return purges.isEmpty() ? CompletableFuture.completedFuture(false) : advance(purges.get(0));
        });
    }

    private CompletableFuture<Boolean> advance(Edge purge) {
        return bench.onLoop(Joins.all(bench.databases().stores().stream()
                        .map(store -> store.inspector().retention())
                        .toList()))
                .thenCompose(databases -> {
                    bench.databases()
                            .requireEveryShard(databases.stream()
                                    .flatMap(kept -> kept.shards().stream())
                                    .mapToInt(shard -> shard));
                    long stored = boundOf(purge);
                    long bound = Math.min(
                            stored,
                            databases.stream()
                                    .mapToLong(Inspector.Retention::lastExpiry)
                                    .max()
                                    .orElseThrow());
                    boolean due = databases.stream()
                            .allMatch(kept -> kept.oldestStamp() > purge.time() && kept.firstExpiry() > bound);
                    return due || bound < stored
                            ? bench.write(due ? jobFor(purge.id2()) : withBound(purge, bound), 0)
                                    .thenApply(written -> true)
                            : CompletableFuture.completedFuture(false);
                });
    }

    private long boundOf(Edge purge) {
        return purge.data().size() == 0
                ? Long.MAX_VALUE
                : new ByteReader(FieldCodec.decode(bench.schema().type(SystemTypes.PURGES), purge.data())
                                .getBytes(SystemTypes.DATA))
                        .i64();
    }

    private Write withBound(Edge purge, long bound) {
        Fields fields = Fields.of(SystemTypes.DATA, new ByteWriter().i64(bound).toArray());
        return Write.JobSteps.of(new Write.Put(
                new EdgeKey(SHARD, SystemTypes.PURGES, purge.id2()),
                OptionalLong.empty(),
                FieldCodec.encode(bench.schema().type(SystemTypes.PURGES), fields),
                new Condition(purge.version(), null)));
    }

    private Write jobFor(long horizon) {
        return new Write.JobSteps(List.of(
                JobState.start(JobState.Kind.DROP_MARKERS)
                        .upTo(horizon)
                        .put(
                                bench.schema(),
                                new EdgeKey(SHARD, SystemTypes.JOBS, horizon),
                                OptionalLong.empty(),
                                Condition.NONE),
                new Write.Delete(new EdgeKey(SHARD, SystemTypes.PURGES, horizon), new Condition(null, true))));
    }
}
