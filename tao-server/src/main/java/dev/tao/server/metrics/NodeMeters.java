package dev.tao.server.metrics;

import dev.tao.client.wire.Activity;
import dev.tao.client.wire.Call;
import dev.tao.node.net.Meters;
import dev.tao.schema.AssocType;
import dev.tao.schema.Cluster;
import dev.tao.schema.ErrorCode;
import dev.tao.schema.read.Read;
import dev.tao.schema.shard.Key;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.DistributionSummary;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Meters one node's calls. Every hit is counted, but only a sample is timed, as that costs a good part of a hit. */
final class NodeMeters implements Meters {
    private static final int HITS_PER_SAMPLE = 64;

    private final MeterRegistry registry;
    private final Cluster cluster;
    private final String role;
    private final Requests requests;
    private final Timer hitLatency;
    private final DistributionSummary batches;
    private final HotKeys hotKeys = new HotKeys();

    /** By type, and then by operation and result. Threads that race to fill a place get the same counter. */
    private final Counter[][] reads = new Counter[Short.MAX_VALUE + 1][];

    NodeMeters(MeterRegistry registry, Cluster cluster, String role) {
        this.registry = registry;
        this.cluster = cluster;
        this.role = role;
        this.requests = new Requests(registry, role, "binary");
        this.hitLatency = Requests.timer("tao.hit", "Time to answer a hit, for one in " + HITS_PER_SAMPLE)
                .tag("role", role)
                .register(registry);
        this.batches = DistributionSummary.builder("tao.commit.writes")
                .description("Writes in one commit")
                .serviceLevelObjectives(1, 4, 16, 64, 256, 1024, 4096)
                .tag("role", role)
                .register(registry);
    }

    @Override
    public void onHit(Read read, long arrivedNanos) {
        count(read, true);
        if (ThreadLocalRandom.current().nextInt(HITS_PER_SAMPLE) == 0) {
            hitLatency.record(System.nanoTime() - arrivedNanos, TimeUnit.NANOSECONDS);
            hotKeys.add(read.key(), arrivedNanos);
        }
    }

    @Override
    public void onAnswered(Call<?> call, long tookNanos, @Nullable ErrorCode failure) {
        requests.record(OperationNames.of(call), failure == null ? null : failure.code(), tookNanos);
        if (failure == null && call instanceof Call.Query query) {
            count(query.read(), false);
        }
    }

    @Override
    public void onCommit(int writes) {
        batches.record(writes);
    }

    @Override
    public List<Activity.HotKey> hotKeys() {
        return hotKeys.hottest(System.nanoTime()).stream()
                .map(hot -> {
                    int type = hot.getKey().type();
                    return new Activity.HotKey(
                            hot.getKey().id(),
                            nameOf(type),
                            type != Key.ANY_TYPE && cluster.schema().type(type) instanceof AssocType,
                            Math.round(hot.getValue() * HITS_PER_SAMPLE));
                })
                .toList();
    }

    private void count(Read read, boolean hit) {
        int type = read.key().type();
        int operation = OperationNames.indexOf(read);
        int place = 2 * operation + (hit ? 1 : 0);
        Counter[] ofType = reads[type];
        if (ofType == null) {
            ofType = new Counter[2 * OperationNames.READS.size()];
            reads[type] = ofType;
        }
        Counter counter = ofType[place];
        if (counter == null) {
            counter = Counter.builder("tao.reads")
                    .description("Clients' reads; a hit is one that was answered at once from memory")
                    .tags(
                            "role",
                            role,
                            "type",
                            nameOf(type),
                            "op",
                            OperationNames.READS.get(operation),
                            "result",
                            hit ? "hit" : "miss")
                    .register(registry);
            ofType[place] = counter;
        }
        counter.increment();
    }

    private String nameOf(int type) {
        return type == Key.ANY_TYPE ? "" : cluster.schema().type(type).name();
    }
}
