package dev.tao.loadtest.compare;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.PrintWriter;
import java.util.Locale;
import java.util.stream.Collectors;

/** Prints {@link Results} for a person to read. */
final class ResultsTable {
    private ResultsTable() {}

    static void print(Results results, PrintWriter out) {
        if (!results.rows().isEmpty()) {
            out.printf(
                    "%-25s %10s %10s %7s %5s %5s  %-8s  %s%n",
                    "", "tao", "peer", "ratio", "must", "aim", "", "the best peer");
        }
        for (Results.Row row : results.rows()) {
            out.printf(
                    Locale.ROOT,
                    "%-25s %,10.0f %,10.0f %7.2f %5.2f %5.2f  %-8s  %s, in %s%n",
                    row.ratio().label(),
                    row.tao(),
                    row.peer(),
                    row.value(),
                    row.ratio().must,
                    row.ratio().aim,
                    row.verdict(),
                    row.best(),
                    row.ratio().unit());
        }
        if (!results.timedNames().isEmpty()) {
            out.printf(
                    "%n%-32s %10s %10s %9s %7s %8s %7s  %s%n",
                    "", "per CPU-s", "per second", "client us", "SQL", "p99 us", "hits", "servers' us for a request");
        }
        JsonNode json = results.toJson();
        results.timedNames().forEach(name -> printSide(name, json.path("sides").path(name), out));
        out.println();
        printTree(results.notes(), "", out);
        printTree(json.path("extras"), "", out);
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
