package dev.tao.node.job;

import dev.tao.protocol.async.Loop;
import dev.tao.protocol.job.JobState;
import dev.tao.protocol.shard.EdgeKey;
import dev.tao.protocol.wire.ClusterStatus;
import dev.tao.schema.Schema;
import dev.tao.schema.TaoException;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.IntPredicate;
import java.util.regex.Pattern;

/** The jobs whose steps keep failing, so that the status can say why. It remembers a bounded number of them. */
final class JobFailures {
    private static final int JOBS_MAX = 32;
    private static final Pattern NUMBER = Pattern.compile("\\b\\d+\\b");

    private record Failing(JobState job, long sinceNanos, String reason) {}

    private final Loop loop;
    private final IntPredicate leads;
    /** The one that has failed for longest comes first. */
    private final Map<EdgeKey, Failing> failing = new LinkedHashMap<>();

    JobFailures(Loop loop, IntPredicate leads) {
        this.loop = loop;
        this.leads = leads;
    }

    void onFailed(QueuedJob job, TaoException failure) {
        forgetThoseOfOtherLeaders();
        Failing before = failing.get(job.key());
        if (before != null || failing.size() < JOBS_MAX) {
            failing.put(
                    job.key(),
                    new Failing(
                            job.state(), before == null ? loop.nanoTime() : before.sinceNanos(), failure.getMessage()));
        }
    }

    void forget(EdgeKey job) {
        failing.remove(job);
    }

    /** A restore may have lost the shard's jobs. */
    void onTakenOver(int shard) {
        failing.keySet().removeIf(job -> job.id() == shard);
    }

    /** Returns a sentence about one that has failed for long. Every change of leader fails a few steps. */
    Optional<String> describeOldest(Schema schema) {
        forgetThoseOfOtherLeaders();
        return failing.values().stream()
                .findFirst()
                .filter(oldest ->
                        TimeUnit.NANOSECONDS.toMillis(loop.nanoTime() - oldest.sinceNanos()) > ClusterStatus.OVERDUE_MS)
                .map(oldest -> oldest.job().describe(schema) + " keeps failing, and is tried again: "
                        + shown(oldest.job(), oldest.reason()));
    }

    /** Any token may read it, and an erasure's reason may name the erased id or its shard. */
    static String shown(JobState job, String reason) {
        return job.isErasure() ? NUMBER.matcher(reason).replaceAll("#") : reason;
    }

    private void forgetThoseOfOtherLeaders() {
        failing.keySet().removeIf(job -> !leads.test((int) job.id()));
    }
}
