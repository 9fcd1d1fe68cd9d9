package dev.tao.loadtest.compare;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.PrintWriter;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.Collections;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/** What the scenarios found. */
final class Results {
    private static final MathContext DIGITS = new MathContext(4);

    private final Map<Ratio, Supplier<Row>> rows = new EnumMap<>(Ratio.class);
    private final Map<String, TimedRuns> timed = new LinkedHashMap<>();
    private final ObjectNode notes = JsonNodeFactory.instance.objectNode();
    private final ObjectNode extras = JsonNodeFactory.instance.objectNode();
    private double trimmingSecondsPerWrite;

    /** Tao's figure, and that of each form of its peers by name. The ratio is over the best of them. */
    record Row(Ratio ratio, double tao, Map<String, Double> peers) {
        String best() {
            return Collections.max(peers.entrySet(), Map.Entry.comparingByValue())
                    .getKey();
        }

        double peer() {
            return Collections.max(peers.values());
        }

        double value() {
            return tao / peer();
        }

        String verdict() {
            return value() >= ratio.aim ? "aim met" : value() >= ratio.must ? "must met" : "short";
        }
    }

    /** To four significant digits. */
    static double round(double figure) {
        return Double.isFinite(figure)
                ? BigDecimal.valueOf(figure).round(DIGITS).doubleValue()
                : figure;
    }

    void add(Row row) {
        rows.put(row.ratio, () -> row);
    }

    /** Adds a ratio of requests per CPU-second, and its contenders' runs. */
    void add(Ratio ratio, TimedRuns tao, List<TimedRuns> peers) {
        addRuns(tao);
        Map<String, Double> figures = new LinkedHashMap<>();
        for (TimedRuns peer : peers) {
            addRuns(peer);
            figures.put(peer.name(), peer.perCpuSecond());
        }
        rows.put(
                ratio,
                () -> new Row(ratio, tao.withTrimming(trimmingSecondsPerWrite).perCpuSecond(), figures));
    }

    void addRuns(TimedRuns runs) {
        timed.put(runs.name(), runs);
    }

    /** Charges all of tao's timed writes, also those that were added before. */
    void chargeTrimming(double secondsPerWrite) {
        trimmingSecondsPerWrite = secondsPerWrite;
    }

    /** Returns one contender's node under "sides" in the JSON, to add figures to. */
    ObjectNode side(String name) {
        return notes.withObjectProperty(name);
    }

    /** The figures of a measurement that is not one of the ratios, to add to. */
    ObjectNode extra(String name) {
        return extras.withObjectProperty(name);
    }

    List<Row> rows() {
        return rows.values().stream().map(Supplier::get).toList();
    }

    ObjectNode toJson() {
        ObjectNode json = JsonNodeFactory.instance.objectNode();
        ObjectNode ratios = json.putObject("ratios");
        ObjectNode figures = json.putObject("figures");
        for (Row row : rows()) {
            ratios.put(row.ratio.label(), round(row.value()));
            ObjectNode peers = figures.putObject(row.ratio.label())
                    .put("tao", Math.round(row.tao))
                    .put("peer", Math.round(row.peer()))
                    .put("best", row.best())
                    .put("unit", row.ratio.unit())
                    .put("must", row.ratio.must)
                    .put("aim", row.ratio.aim)
                    .putObject("peers");
            row.peers.forEach((name, figure) -> peers.put(name, Math.round(figure)));
        }
        ObjectNode sides = json.putObject("sides");
        timed.forEach((name, runs) ->
                sides.set(name, runs.withTrimming(trimmingSecondsPerWrite).toJson()));
        notes.properties()
                .forEach(side -> sides.withObjectProperty(side.getKey()).setAll((ObjectNode) side.getValue()));
        json.set("extras", extras);
        return json;
    }

    void printTable(PrintWriter out) {
        if (!rows.isEmpty()) {
            out.printf(
                    "%-25s %10s %10s %7s %5s %5s  %-8s  %s%n",
                    "", "tao", "peer", "ratio", "must", "aim", "", "the best peer");
        }
        for (Row row : rows()) {
            out.printf(
                    Locale.ROOT,
                    "%-25s %,10.0f %,10.0f %7.2f %5.2f %5.2f  %-8s  %s, in %s%n",
                    row.ratio.label(),
                    row.tao,
                    row.peer(),
                    row.value(),
                    row.ratio.must,
                    row.ratio.aim,
                    row.verdict(),
                    row.best(),
                    row.ratio.unit());
        }
        if (!timed.isEmpty()) {
            out.printf(
                    "%n%-32s %10s %10s %9s %7s %8s %7s  %s%n",
                    "", "per CPU-s", "per second", "client us", "SQL", "p99 us", "hits", "servers' us for a request");
        }
        JsonNode sides = toJson().path("sides");
        timed.keySet().forEach(name -> printSide(name, sides.path(name), out));
        out.println();
        printTree(notes, "", out);
        printTree(extras, "", out);
    }

    static void printTree(JsonNode tree, String indent, PrintWriter out) {
        tree.properties().forEach(member -> {
            JsonNode value = member.getValue();
            if (value.isObject()) {
                out.println(indent + member.getKey());
                printTree(value, indent + "  ", out);
            } else {
                out.printf("%-44s %s%n", indent + member.getKey(), value.isTextual() ? value.asText() : value);
            }
        });
    }

    private static void printSide(String name, JsonNode side, PrintWriter out) {
        double compiling = side.path("compiler_cpu_us_per_request").asDouble();
        out.printf(
                Locale.ROOT,
                "%-32s %,10d %,10d %9.2f %7.4f %,8d %7s  %s%s%n",
                name,
                side.path("requests_per_cpu_second").asLong(),
                side.path("requests_per_second").asLong(),
                side.path("client_cpu_us_per_request").asDouble(),
                side.path("sql_statements_per_request").asDouble(),
                side.path("p99_us").asLong(),
                side.has("hit_rate")
                        ? String.format(
                                Locale.ROOT,
                                "%.2f%%",
                                100 * side.path("hit_rate").asDouble())
                        : "",
                side.path("cpu_us_per_request").properties().stream()
                        .map(process -> String.format(
                                Locale.ROOT,
                                "%s %.2f",
                                process.getKey(),
                                process.getValue().asDouble()))
                        .collect(Collectors.joining(" + ")),
                side.path("steady_after_warm_up").asBoolean()
                        ? ""
                        : String.format(Locale.ROOT, " (still compiling: %.2f)", compiling));
    }
}
