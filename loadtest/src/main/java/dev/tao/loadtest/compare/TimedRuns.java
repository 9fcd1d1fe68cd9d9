package dev.tao.loadtest.compare;

import static dev.tao.loadtest.compare.Statistics.median;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToDoubleFunction;

/** One contender's timed runs. */
record TimedRuns(String name, List<Sample> samples) {
    double perCpuSecond() {
        return median(samples, Sample::perCpuSecond);
    }

    double perSecond() {
        return median(samples, Sample::perSecond);
    }

    /** Of one run, by all the servers. */
    double cpuSeconds() {
        return median(samples, Sample::totalCpuSeconds);
    }

    /** Returns how many of another's requests one of these costs, in CPU time. */
    double cpuOver(TimedRuns other) {
        return Results.round(other.perCpuSecond() / perCpuSecond());
    }

    TimedRuns withTrimming(double secondsPerWrite) {
        return new TimedRuns(
                name,
                samples.stream()
                        .map(sample -> sample.withTrimming(secondsPerWrite))
                        .toList());
    }

    ObjectNode toJson() {
        ObjectNode json = JsonNodeFactory.instance
                .objectNode()
                .put("requests_per_cpu_second", Math.round(perCpuSecond()))
                .put("requests_per_second", Math.round(perSecond()))
                .put(
                        "steady_after_warm_up",
                        sum(Sample::compilingSeconds) < WarmUp.COMPILING_SHARE_MAX * sum(Sample::seconds));
        var runs = json.putArray("runs");
        samples.forEach(sample -> runs.add(Math.round(sample.perCpuSecond())));
        json.set("cpu_us_per_request", cpuMicrosPerRequest());
        json.put("compiler_cpu_us_per_request", perRequest(1e6 * sum(Sample::compilingSeconds)))
                .put("client_cpu_us_per_request", perRequest(1e6 * sum(Sample::clientSeconds)))
                .put("sql_statements_per_request", perRequest(total(Count.STATEMENTS)))
                .put("p99_us", Math.round(median(samples, Sample::p99Nanos) / 1e3));
        if (total(Count.HITS) + total(Count.MISSES) > 0) {
            json.put("hit_rate", Results.round(total(Count.HITS) / (total(Count.HITS) + total(Count.MISSES))));
        }
        if (total(Count.COMMITS) > 0) {
            json.put("writes_per_commit", Results.round(total(Count.WRITES) / total(Count.COMMITS)));
        }
        return json;
    }

    /** For runs that each wait for the servers to finish a job, and whose requests are its rows. */
    ObjectNode toJobJson() {
        ObjectNode json = JsonNodeFactory.instance
                .objectNode()
                .put("seconds", Results.round(median(samples, Sample::seconds)))
                .put("cpu_seconds", Results.round(cpuSeconds()));
        samples.forEach(sample -> json.withArrayProperty("runs").add(Results.round(sample.totalCpuSeconds())));
        json.set("cpu_us_per_row", cpuMicrosPerRequest());
        return json.put("compiler_cpu_us_per_row", perRequest(1e6 * sum(Sample::compilingSeconds)))
                .put("sql_statements_per_row", perRequest(total(Count.STATEMENTS)));
    }

    /** By process, over all the runs. */
    ObjectNode cpuMicrosPerRequest() {
        ObjectNode cpu = JsonNodeFactory.instance.objectNode();
        Map<String, Double> seconds = new LinkedHashMap<>();
        samples.forEach(
                sample -> sample.cpuSeconds().forEach((process, used) -> seconds.merge(process, used, Double::sum)));
        seconds.forEach((process, used) -> cpu.put(process, perRequest(used * 1e6)));
        return cpu;
    }

    private double perRequest(double total) {
        return Results.round(total / Math.max(1, sum(Sample::requests)));
    }

    private double total(Count count) {
        return sum(sample -> sample.count(count));
    }

    private double sum(ToDoubleFunction<Sample> figure) {
        return samples.stream().mapToDouble(figure).sum();
    }
}
