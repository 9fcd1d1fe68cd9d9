package dev.tao.loadtest.compare;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.PrintWriter;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.Collection;
import java.util.EnumMap;
import java.util.Locale;
import java.util.Map;

/** What the scenarios found, as JSON or as a table. */
final class Results {
    private static final MathContext DIGITS = new MathContext(4);

    private final Map<Ratio, Row> rows = new EnumMap<>(Ratio.class);
    private final ObjectNode contenders = JsonNodeFactory.instance.objectNode();
    private final ObjectNode extras = JsonNodeFactory.instance.objectNode();

    record Row(Ratio ratio, double tao, double peer) {
        double value() {
            return tao / peer;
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

    void add(Ratio ratio, double tao, double peer) {
        rows.put(ratio, new Row(ratio, tao, peer));
    }

    /** Adds the ratio of two contenders' requests per CPU-second, and their runs. */
    void add(Ratio ratio, TimedRuns tao, TimedRuns peer) {
        add(ratio, tao.perCpuSecond(), peer.perCpuSecond());
        addRuns(tao);
        addRuns(peer);
    }

    ObjectNode addRuns(TimedRuns runs) {
        return side(runs.name()).setAll(runs.toJson());
    }

    /** Returns one contender's node under "sides" in the JSON, to add figures to. */
    ObjectNode side(String name) {
        return contenders.withObjectProperty(name);
    }

    /** The figures of a measurement that is not one of the ratios, to add to. */
    ObjectNode extra(String name) {
        return extras.withObjectProperty(name);
    }

    Collection<Row> rows() {
        return rows.values();
    }

    ObjectNode toJson() {
        ObjectNode json = JsonNodeFactory.instance.objectNode();
        ObjectNode ratios = json.putObject("ratios");
        ObjectNode figures = json.putObject("figures");
        for (Row row : rows()) {
            ratios.put(row.ratio.label(), round(row.value()));
            figures.putObject(row.ratio.label())
                    .put("tao", Math.round(row.tao))
                    .put("peer", Math.round(row.peer))
                    .put("unit", row.ratio.unit)
                    .put("must", row.ratio.must)
                    .put("aim", row.ratio.aim);
        }
        json.set("sides", contenders);
        json.set("extras", extras);
        return json;
    }

    void printTable(PrintWriter out) {
        if (!rows.isEmpty()) {
            out.printf("%-23s %10s %10s %7s %5s %5s%n", "", "tao", "peer", "ratio", "must", "aim");
        }
        for (Row row : rows()) {
            out.printf(
                    Locale.ROOT,
                    "%-23s %,10.0f %,10.0f %7.2f %5.1f %5.1f  %-8s  %s%n",
                    row.ratio.label(),
                    row.tao,
                    row.peer,
                    row.value(),
                    row.ratio.must,
                    row.ratio.aim,
                    row.verdict(),
                    row.ratio.unit);
        }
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
}
