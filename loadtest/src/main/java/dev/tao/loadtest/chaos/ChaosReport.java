package dev.tao.loadtest.chaos;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tao.loadtest.history.CoverageCounter;
import dev.tao.loadtest.history.Verdict;
import java.io.PrintWriter;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;

/**
 * What a run did and found.
 *
 * @param others the violations that are not in the history
 */
record ChaosReport(
        long seed,
        int seconds,
        Verdict history,
        Map<String, Integer> faultsByKind,
        int moves,
        int schemaChanges,
        int strays,
        int restores,
        Duration longestWritePause,
        Duration recovery,
        ViolationLog others) {

    long violations() {
        // Nothing trims or loses a log during a checked history, so no cursor of the change feed may expire.
        return history.violations() + history.get(CoverageCounter.CURSORS_EXPIRED) + others.count();
    }

    ObjectNode toJson() {
        ObjectNode json =
                JsonNodeFactory.instance.objectNode().put("seed", seed).put("seconds", seconds);
        Stream.of(CoverageCounter.values()).forEach(counter -> json.put(counter.label(), history.get(counter)));
        json.put("moves", moves)
                .put("schema_changes", schemaChanges)
                .put("strays", strays)
                .put("restores", restores)
                .put("longest_write_pause_ms", longestWritePause.toMillis())
                .put("recovery_ms", recovery.toMillis())
                .put("faults", faults());
        faultsByKind.forEach(json.putObject("faults_by_kind")::put);
        json.put("violations", violations());
        examples().forEach(json.putArray("examples")::add);
        return json;
    }

    void print(PrintWriter out) {
        out.printf(Locale.ROOT, "Seed %d, %d s%n", seed, seconds);
        out.printf(
                Locale.ROOT,
                "Reads:  %,d checked (%,d exactly, %,d said that they were stale), %,d failed%n",
                history.get(CoverageCounter.READS_CHECKED),
                history.get(CoverageCounter.READS_EXACT),
                history.get(CoverageCounter.READS_STALE),
                history.get(CoverageCounter.READS_FAILED));
        out.printf(
                Locale.ROOT,
                "Writes: %,d acknowledged, %,d refused, %,d of unknown outcome; the longest pause was %.1f s%n",
                history.get(CoverageCounter.WRITES_ACKNOWLEDGED),
                history.get(CoverageCounter.WRITES_REFUSED),
                history.get(CoverageCounter.WRITES_UNKNOWN),
                longestWritePause.toMillis() / 1e3);
        out.printf(
                Locale.ROOT,
                "Of those: %,d simple reads, %,d calls to gateways, %,d reads of long lists, %,d large writes, %,d that kept part of a row%n",
                history.get(CoverageCounter.READS_SIMPLE),
                history.get(CoverageCounter.GATEWAY_CALLS),
                history.get(CoverageCounter.READS_OF_LONG_LISTS),
                history.get(CoverageCounter.WRITES_LARGE),
                history.get(CoverageCounter.WRITES_DERIVED));
        out.printf(
                Locale.ROOT,
                "Also:   %,d queries across shards, %,d changes of the feed, %,d cursors expired, %,d erasures%n",
                history.get(CoverageCounter.QUERIES_CHECKED),
                history.get(CoverageCounter.CHANGES_CHECKED),
                history.get(CoverageCounter.CURSORS_EXPIRED),
                history.get(CoverageCounter.ERASURES));
        out.printf(
                Locale.ROOT,
                "        %,d transfers, %,d names taken, %,d objects' entries, %,d expiries, %,d cascades%n",
                history.get(CoverageCounter.TRANSFERS),
                history.get(CoverageCounter.NAMES_TAKEN),
                history.get(CoverageCounter.ENTRIES_CHECKED),
                history.get(CoverageCounter.EXPIRIES),
                history.get(CoverageCounter.CASCADES));
        out.printf(
                Locale.ROOT,
                "Faults: %,d, with %,d moves, %,d changes of schema, %,d strays kept out and %,d restores; quiet came within %.1f s%n",
                faults(),
                moves,
                schemaChanges,
                strays,
                restores,
                recovery.toMillis() / 1e3);
        faultsByKind.forEach((kind, count) -> out.printf(Locale.ROOT, "%7d %s%n", count, kind));
        out.printf(Locale.ROOT, "Violations: %,d%n", violations());
        examples().forEach(example -> out.printf("%n%s%n", example));
    }

    private int faults() {
        return faultsByKind.values().stream().mapToInt(Integer::intValue).sum();
    }

    private List<String> examples() {
        return Stream.concat(history.examples().stream().map(Object::toString), others.examples().stream())
                .toList();
    }
}
