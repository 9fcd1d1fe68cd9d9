package dev.tao.node.job;

import dev.tao.node.inspect.ClusterReader;
import dev.tao.node.placement.Databases;
import dev.tao.node.role.WriteRouter;
import dev.tao.node.timing.Timing;
import dev.tao.node.timing.Timings;
import dev.tao.protocol.async.Callback;
import dev.tao.protocol.async.Loop;
import dev.tao.protocol.async.Periodic;
import dev.tao.protocol.job.JobState;
import dev.tao.protocol.read.Answer;
import dev.tao.protocol.read.Edge;
import dev.tao.protocol.read.Read;
import dev.tao.protocol.read.Window;
import dev.tao.protocol.shard.EdgeKey;
import dev.tao.protocol.shard.ListKey;
import dev.tao.protocol.write.Condition;
import dev.tao.protocol.write.Write;
import dev.tao.protocol.write.WriteRequest;
import dev.tao.schema.FieldCodec;
import dev.tao.schema.Fields;
import dev.tao.schema.SystemTypes;
import dev.tao.schema.bytes.Blob;
import dev.tao.schema.bytes.ByteReader;
import dev.tao.schema.bytes.ByteWriter;
import dev.tao.sql.Inspector;
import java.util.List;
import java.util.OptionalLong;
import java.util.function.IntPredicate;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Queues the deletion of the markers that a purge left, once no shard has a log entry or an idempotency record from before
 * the purge. Until then the markers hide erased fields. It goes by what is stored and by no clock, so late trimming only
 * keeps them longer.
 *
 * <p>An idempotency record has no stamp, only an expiry, which is never raised. So the last expiry seen at any time after
 * the purge bounds those of all the records from before it. The purge's row keeps the least such bound.
 */
record MarkerExpiry(Databases databases, Loop loop, Timings timings, WriteRouter leaders, IntPredicate leads) {
    private static final Logger LOG = LoggerFactory.getLogger(MarkerExpiry.class);
    private static final int SHARD = 0;

    /** Returns the write that records a purge whose markers remain. */
    static Write recordOf(JobState purge) {
        return Write.JobSteps.of(new Write.Put(
                new EdgeKey(SHARD, SystemTypes.PURGES, purge.horizon()),
                OptionalLong.of(purge.cutoff()),
                Blob.EMPTY,
                Condition.NONE));
    }

    void start() {
        new Periodic(loop, this::runRound).startAfter(timings.ms(Timing.MARKER_EXPIRY_POLL));
    }

    private void runRound(Periodic.Round round) {
        long pauseMs = timings.ms(Timing.MARKER_EXPIRY_POLL);
        checkOldestPurge(Callback.of(wrote -> round.repeatAfter(pauseMs), failure -> {
            LOG.debug("purged markers were not checked: {}", failure.getMessage());
            round.repeatAfter(pauseMs);
        }));
    }

    /** Yields whether it wrote anything. */
    private void checkOldestPurge(Callback<Boolean> done) {
        if (!leads.test(SHARD)) {
            done.succeed(false);
            return;
        }
        var oldest = new Read.Range(
                new ListKey(SHARD, SystemTypes.PURGES), new Window(Long.MAX_VALUE, Long.MIN_VALUE, true, null, 0, 1));
        loop.when(databases.storeOf(SHARD).read(oldest), done.after(found -> {
            List<Edge> purges = ((Answer.Edges) found.answer()).edges();
            if (purges.isEmpty()) {
                done.succeed(false);
                return;
            }
            new ClusterReader(databases, loop)
                    .fromEveryShard(
                            store -> store.inspector().retention(),
                            Inspector.Retention::shards,
                            done.after(retained -> advance(purges.get(0), retained, done)));
        }));
    }

    private void advance(Edge purge, List<Inspector.Retention> retained, Callback<Boolean> done) {
        long stored = boundOf(purge);
        long bound = Math.min(
                stored,
                retained.stream()
                        .mapToLong(Inspector.Retention::lastExpiry)
                        .max()
                        .orElseThrow());
        boolean due =
                retained.stream().allMatch(kept -> kept.oldestStamp() > purge.time() && kept.firstExpiry() > bound);
        if (due || bound < stored) {
            leaders.route(
                    new WriteRequest(null, due ? jobFor(purge.id2()) : withBound(purge, bound)),
                    done.mapping(written -> true));
        } else {
            done.succeed(false);
        }
    }

    private long boundOf(Edge purge) {
        return purge.data().size() == 0
                ? Long.MAX_VALUE
                : new ByteReader(FieldCodec.decode(databases.cluster().schema().type(SystemTypes.PURGES), purge.data())
                                .getBytes(SystemTypes.DATA))
                        .i64();
    }

    private Write withBound(Edge purge, long bound) {
        Fields fields = Fields.of(SystemTypes.DATA, new ByteWriter().i64(bound).toArray());
        return Write.JobSteps.of(new Write.Put(
                new EdgeKey(SHARD, SystemTypes.PURGES, purge.id2()),
                OptionalLong.empty(),
                FieldCodec.encode(databases.cluster().schema().type(SystemTypes.PURGES), fields),
                new Condition(purge.version(), null)));
    }

    private Write jobFor(long horizon) {
        return new Write.JobSteps(List.of(
                JobState.start(JobState.Kind.DROP_MARKERS)
                        .withHorizon(horizon)
                        .put(
                                databases.cluster().schema(),
                                new EdgeKey(SHARD, SystemTypes.JOBS, horizon),
                                OptionalLong.empty(),
                                Condition.NONE),
                new Write.Delete(new EdgeKey(SHARD, SystemTypes.PURGES, horizon), new Condition(null, true))));
    }
}
