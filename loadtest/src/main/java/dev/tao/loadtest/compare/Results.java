package dev.tao.loadtest.compare;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.Collections;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;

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

    Set<String> timedNames() {
        return timed.keySet();
    }

    /** Returns all that was added to a {@link #side}. */
    ObjectNode notes() {
        return notes;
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
}
