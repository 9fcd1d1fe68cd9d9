package dev.tao.loadtest.run;

import dev.tao.loadtest.workload.Operation;
import java.util.Map;
import org.HdrHistogram.Histogram;

/**
 * What the senders measured in one run. Times are in nanoseconds.
 *
 * @param rate the requests a second that were asked for; 0 in a closed loop
 * @param nanos from the start to the last reply
 * @param latencies of the requests that were answered
 * @param unsent requests that fell due but were not sent, and so have no latency
 * @param sendLag how late the sender itself was, which is part of each latency
 */
public record LoadResult(
        long rate,
        long nanos,
        Map<Operation, Histogram> latencies,
        Map<String, Long> errors,
        long unsent,
        Histogram sendLag) {
    static final int DIGITS = 3;

    public Histogram all() {
        var all = new Histogram(DIGITS);
        latencies.values().forEach(all::add);
        return all;
    }

    public long answered() {
        return latencies.values().stream().mapToLong(Histogram::getTotalCount).sum();
    }

    public long failed() {
        return errors.values().stream().mapToLong(Long::longValue).sum();
    }

    long perSecond(long requests) {
        return Math.round(requests * 1e9 / nanos);
    }
}
