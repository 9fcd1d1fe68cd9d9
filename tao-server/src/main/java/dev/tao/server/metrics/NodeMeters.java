package dev.tao.server.metrics;

import dev.tao.node.counters.StripedCounters;
import dev.tao.node.service.CallMeters;
import dev.tao.protocol.ClusterHolder;
import dev.tao.protocol.read.Read;
import dev.tao.protocol.shard.AnyObjectKey;
import dev.tao.protocol.shard.GraphKey;
import dev.tao.protocol.shard.ListKey;
import dev.tao.protocol.wire.Call;
import dev.tao.protocol.wire.ClientCall;
import dev.tao.protocol.wire.ReadActivity;
import dev.tao.schema.ErrorCode;
import io.micrometer.core.instrument.DistributionSummary;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Meters one node's calls. Every hit is counted, but only a sample is timed, as that costs a good part of a hit. */
final class NodeMeters implements CallMeters {

    private final MeterRegistry registry;
    private final ClusterHolder cluster;
    private final String role;
    private final RequestMeters requests;

    private final DistributionSummary batches;
    private final HotKeys hotKeys = new HotKeys();
    private final Set<Integer> registered = ConcurrentHashMap.newKeySet();

    private final StripedCounters reads = new StripedCounters(2 * OperationNames.READS.size() * (Short.MAX_VALUE + 1));

    NodeMeters(MeterRegistry registry, ClusterHolder cluster, String role) {
        this.registry = registry;
        this.cluster = cluster;
        this.role = role;
        this.requests = new RequestMeters(registry, role, "binary");

        this.batches = DistributionSummary.builder("tao.commit.writes")
                .description("Writes in one commit")
                .serviceLevelObjectives(1, 4, 16, 64, 256, 1024, 4096)
                .tag("role", role)
                .register(registry);
    }

    @Override
    public void onHit(Read read, long arrivedNanos) {
        if (RequestMeters.isSample(count(read, true))) {
            requests.timeHit(System.nanoTime() - arrivedNanos);
            hotKeys.add(read.key(), arrivedNanos);
        }
    }

    @Override
    public void onAnswered(Call<?> call, long tookNanos, @Nullable ErrorCode failure) {
        requests.record(OperationNames.of(call), failure == null ? null : failure.code(), tookNanos);
        if (failure == null && call instanceof ClientCall.Query query) {
            count(query.read(), false);
        }
    }

    @Override
    public void onCommit(int writes) {
        batches.record(writes);
    }

    @Override
    public List<ReadActivity.HotKey> hotKeys() {
        return hotKeys.hottest(System.nanoTime()).stream()
                .map(hot -> new ReadActivity.HotKey(
                        hot.getKey().id(),
                        nameOf(hot.getKey()),
                        hot.getKey() instanceof ListKey,
                        Math.round(hot.getValue() * RequestMeters.HITS_PER_SAMPLE)))
                .toList();
    }

    private long count(Read read, boolean hit) {
        int operation = OperationNames.indexOf(read);
        int index = 2 * operation + (hit ? 1 : 0);
        long count = reads.increment(index);
        if (count == 1) {
            register(
                    index,
                    Tags.of(
                            "type",
                            nameOf(read.key()),
                            "op",
                            OperationNames.READS.get(operation % OperationNames.READS.size()),
                            "result",
                            hit ? "hit" : "miss"));
        }
        return count;
    }

    /** Registers a series, on each thread's first read of its kind. */
    private void register(int index, Tags tags) {
        if (registered.add(index)) {
            FunctionCounter.builder("tao.reads", reads, all -> (double) all.sum(index))
                    .description("Clients' reads; a hit is one that was answered at once from memory")
                    .tags(tags)
                    .tag("role", role)
                    .register(registry);
        }
    }

    private String nameOf(GraphKey key) {
        return key instanceof AnyObjectKey
                ? ""
                : cluster.schema().type(key.typeIndex()).name();
    }
}
