package dev.tao.loadtest.compare;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToDoubleFunction;

/** One contender's timed runs. */
record TimedRuns(String name, List<Contender.Sample> samples, boolean steady) {
    static <T> double median(List<T> items, ToDoubleFunction<T> figure) {
        double[] sorted = items.stream().mapToDouble(figure).sorted().toArray();
        return (sorted[(sorted.length - 1) / 2] + sorted[sorted.length / 2]) / 2;
    }

    double perCpuSecond() {
        return median(samples, Contender.Sample::perCpuSecond);
    }

    double perSecond() {
        return median(samples, Contender.Sample::perSecond);
    }

    ObjectNode toJson() {
        ObjectNode json = JsonNodeFactory.instance
                .objectNode()
                .put("requests_per_cpu_second", Math.round(perCpuSecond()))
                .put("requests_per_second", Math.round(perSecond()))
                .put("steady_after_warm_up", steady);
        var runs = json.putArray("runs");
        samples.forEach(sample -> runs.add(Math.round(sample.perCpuSecond())));
        return json.set("cpu_us_per_request", cpuMicrosPerRequest(samples));
    }

    /** By process, over all the runs. */
    static ObjectNode cpuMicrosPerRequest(List<Contender.Sample> samples) {
        ObjectNode cpu = JsonNodeFactory.instance.objectNode();
        long requests = samples.stream().mapToLong(Contender.Sample::requests).sum();
        Map<String, Double> seconds = new LinkedHashMap<>();
        samples.forEach(
                sample -> sample.cpuSeconds().forEach((process, used) -> seconds.merge(process, used, Double::sum)));
        seconds.forEach((process, used) -> cpu.put(process, Results.round(used * 1e6 / Math.max(1, requests))));
        return cpu;
    }
}
