package dev.tao.server.metrics;

import dev.tao.node.counters.StripedCounters;
import dev.tao.node.service.CallMeters;
import dev.tao.protocol.ClusterHolder;
import dev.tao.protocol.read.Read;
import dev.tao.protocol.shard.GraphKey;
import dev.tao.protocol.shard.ListKey;
import dev.tao.protocol.wire.Call;
import dev.tao.protocol.wire.ClientCall;
import dev.tao.protocol.wire.ReadActivity;
import dev.tao.schema.ErrorCode;
import dev.tao.schema.Index;
import dev.tao.schema.ListIndex;
import dev.tao.schema.Schema;
import dev.tao.schema.SystemTypes;
import io.micrometer.core.instrument.DistributionSummary;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Meters one node's calls. Every hit is counted, but only a sample is timed, as that costs a good part of a hit. */
final class NodeMeters implements CallMeters {

    private final MeterRegistry registry;
    private final ClusterHolder cluster;
    private final String role;
    private final RequestMeters requests;

    private final DistributionSummary batches;
    private final HotKeys hotKeys = new HotKeys();
    private final Map<Integer, Meter> registered = new HashMap<>();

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
            // A list's sums count as the list. A claim is left out, since its owner is read as often.
            int type = OperationNames.indexOf(read, cluster.schema()) / OperationNames.READS.size();
            GraphKey key = read.key().typeIndex() == SystemTypes.SUMS
                    ? new ListKey(read.key().id(), type)
                    : read.key();
            if (!isHidden(key.typeIndex())) {
                hotKeys.add(key, arrivedNanos);
            }
        }
    }

    @Override
    public void onAnswered(Call<?> call, long tookNanos, @Nullable ErrorCode failure) {
        requests.record(OperationNames.of(call, cluster.schema()), failure == null ? null : failure.code(), tookNanos);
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
                        nameOf(hot.getKey().typeIndex()),
                        hot.getKey() instanceof ListKey,
                        Math.round(hot.getValue() * RequestMeters.HITS_PER_SAMPLE)))
                .toList();
    }

    /** Ends the series of removed types. A new type may take the name, and then needs a series of its own. */
    synchronized void dropRemovedTypes() {
        for (var each = registered.entrySet().iterator(); each.hasNext(); ) {
            Map.Entry<Integer, Meter> series = each.next();
            if (cluster.schema().isRemoved(series.getKey() / 2 / OperationNames.READS.size())) {
                registry.remove(series.getValue());
                each.remove();
            }
        }
    }

    private long count(Read read, boolean hit) {
        int operation = OperationNames.indexOf(read, cluster.schema());
        int index = 2 * operation + (hit ? 1 : 0);
        long count = reads.increment(index);
        if (count == 1) {
            register(index, operation, hit);
        }
        return count;
    }

    /** Registers a series, on each thread's first read of its kind. */
    private synchronized void register(int index, int operation, boolean hit) {
        int type = operation / OperationNames.READS.size();
        if (registered.containsKey(index) || isHidden(type)) {
            return;
        }
        dropRemovedTypes();
        registered.put(
                index,
                FunctionCounter.builder("tao.reads", reads, all -> (double) all.sum(index))
                        .description("Clients' reads; a hit is one that was answered at once from memory")
                        .tag("type", nameOf(type))
                        .tag("op", OperationNames.READS.get(operation % OperationNames.READS.size()))
                        .tag("result", hit ? "hit" : "miss")
                        .tag("role", role)
                        .register(registry));
    }

    /** Whether the type is no longer declared, or is that of an index with no name of its own. */
    private boolean isHidden(int type) {
        Schema schema = cluster.schema();
        Index index = schema.indexes().get(type);
        return type == SystemTypes.SUMS
                || schema.isRemoved(type)
                || (index != null && !(index instanceof ListIndex list && !list.isHidden()));
    }

    /** A read without a type has the number 0. */
    private String nameOf(int type) {
        return type == 0 ? "" : cluster.schema().type(type).name();
    }
}
