package dev.tao.loadtest.run;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.HdrHistogram.Histogram;
import org.jspecify.annotations.Nullable;

/**
 * A load test's results, as JSON or text.
 *
 * @param runs one for a closed loop, or one for each rate
 */
public record LoadReport(
        String workload, String graph, String protocol, int connections, int inFlight, List<Run> runs) {
    static final List<Double> PERCENTILES = List.of(50.0, 90.0, 99.0, 99.9);

    /** One measured run. {@code work} is null if some node's counters could not be read. */
    public record Run(LoadResult measured, @Nullable ServerWork work) {
        @Nullable
        Double hitRate() {
            return work == null || work.hits() + work.misses() == 0
                    ? null
                    : work.hits() / (double) (work.hits() + work.misses());
        }

        @Nullable
        Long perCpuSecond() {
            return work == null || work.cpuNanos() <= 0
                    ? null
                    : Math.round(measured.answered() * 1e9 / work.cpuNanos());
        }
    }

    public String toJson() {
        ObjectNode json = JsonNodeFactory.instance
                .objectNode()
                .put("workload", workload)
                .put("graph", graph)
                .put("protocol", protocol)
                .put("connections", connections)
                .put("in_flight", inFlight);
        ArrayNode array = json.putArray("runs");
        runs.forEach(run -> put(array.addObject(), run));
        return json.toPrettyString();
    }

    public String toText() {
        var text = new StringBuilder(title()).append('\n');
        for (Run run : runs) {
            text.append('\n').append(heading(run)).append('\n');
            table(run).forEach(row -> text.append("%-18s%12s%11s%9s%9s%9s%9s%9s\n".formatted(row.toArray())));
            notes(run).forEach(note -> text.append(note).append('\n'));
        }
        return text.toString();
    }

    String title() {
        return "Workload %s over %s, on %s".formatted(workload, protocol, graph);
    }

    String heading(Run run) {
        return run.measured().rate() == 0
                ? "Closed loop, %d connections with %d in flight on each".formatted(connections, inFlight)
                : "Open loop, %s requests/s on %d connections"
                        .formatted(count(run.measured().rate()), connections);
    }

    /** A header, a row for each operation, and one for all. */
    static List<List<String>> table(Run run) {
        List<List<String>> rows = new ArrayList<>();
        rows.add(List.of("operation", "requests", "a second", "p50 ms", "p90 ms", "p99 ms", "p99.9 ms", "max ms"));
        run.measured().latencies().forEach((operation, latencies) -> rows.add(row(operation.label(), latencies, run)));
        rows.add(row("all", run.measured().all(), run));
        return rows;
    }

    static List<String> notes(Run run) {
        LoadResult measured = run.measured();
        List<String> notes = new ArrayList<>();
        notes.add("Errors: "
                + (measured.errors().isEmpty()
                        ? "none"
                        : measured.errors().entrySet().stream()
                                .map(error -> count(error.getValue()) + " " + error.getKey())
                                .collect(Collectors.joining(", "))));
        if (measured.unsent() > 0) {
            notes.add("Not sent: " + count(measured.unsent())
                    + ". This rate was not held, and the latencies leave those requests out.");
        }
        if (measured.rate() > 0) {
            notes.add("The sender's own delay, part of each latency: p99 "
                    + millis(measured.sendLag().getValueAtPercentile(99)) + " ms");
        }
        Double hitRate = run.hitRate();
        if (hitRate != null) {
            // Rounded down, so that only a run with no miss shows 100%.
            notes.add(String.format(Locale.ROOT, "Hit rate: %.2f%%", Math.floor(hitRate * 1e4) / 100));
        }
        Long perCpuSecond = run.perCpuSecond();
        if (perCpuSecond != null) {
            notes.add("Requests per server CPU-second: " + count(perCpuSecond));
        }
        ServerWork work = run.work();
        if (work != null) {
            notes.add("Databases: " + count(work.queries()) + " queries to fill caches, " + count(work.commits())
                    + " commits");
        }
        return notes;
    }

    /** Such as {@code p99.9}. */
    static String name(double percentile) {
        return "p" + BigDecimal.valueOf(percentile).stripTrailingZeros().toPlainString();
    }

    public static String count(long number) {
        return String.format(Locale.ROOT, "%,d", number);
    }

    private static String millis(long nanos) {
        return String.format(Locale.ROOT, "%.2f", nanos / 1e6);
    }

    private static List<String> row(String name, Histogram latencies, Run run) {
        long requests = latencies.getTotalCount();
        List<String> row = new ArrayList<>(
                List.of(name, count(requests), count(run.measured().perSecond(requests))));
        Stream.concat(PERCENTILES.stream(), Stream.of(100.0))
                .forEach(percentile ->
                        row.add(requests == 0 ? "-" : millis(latencies.getValueAtPercentile(percentile))));
        return row;
    }

    private static void put(ObjectNode json, Run run) {
        LoadResult measured = run.measured();
        ServerWork work = run.work();
        json.put("rate", measured.rate() == 0 ? null : Long.valueOf(measured.rate()))
                .put("seconds", TimeUnit.NANOSECONDS.toMillis(measured.nanos()) / 1e3);
        put(json, measured.all(), measured)
                .put("errors", measured.failed())
                .put("unsent", measured.unsent())
                .put("send_lag_p99_us", measured.sendLag().getValueAtPercentile(99) / 1000)
                .put("hit_rate", run.hitRate())
                .put("requests_per_server_cpu_second", run.perCpuSecond())
                .put("misses", work == null ? null : Long.valueOf(work.misses()))
                .put("database_queries", work == null ? null : Long.valueOf(work.queries()))
                .put("database_commits", work == null ? null : Long.valueOf(work.commits()));
        measured.errors().forEach(json.putObject("errors_by_code")::put);
        ObjectNode operations = json.putObject("operations");
        measured.latencies()
                .forEach((operation, latencies) -> put(operations.putObject(operation.label()), latencies, measured));
    }

    private static ObjectNode put(ObjectNode json, Histogram latencies, LoadResult measured) {
        long requests = latencies.getTotalCount();
        json.put("requests", requests).put("requests_per_second", measured.perSecond(requests));
        if (requests > 0) {
            PERCENTILES.forEach(percentile -> json.put(
                    name(percentile).replace(".", "") + "_us", latencies.getValueAtPercentile(percentile) / 1000));
            json.put("max_us", latencies.getMaxValue() / 1000);
        }
        return json;
    }
}
