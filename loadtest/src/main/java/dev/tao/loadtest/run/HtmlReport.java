package dev.tao.loadtest.run;

import dev.tao.loadtest.plot.Axis;
import dev.tao.loadtest.plot.LinePlot;
import dev.tao.loadtest.plot.Markup;
import dev.tao.loadtest.workload.Operation;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.HdrHistogram.Histogram;

/** A report as one page, with no script and nothing to fetch. */
public final class HtmlReport {
    private static final Axis LATENCY = new Axis("latency, ms", Axis.Scale.LOG);
    private static final List<Operation> OPERATIONS = List.of(Operation.values());
    private static final int POINTS_PER_NINE = 20;
    private static final int WIDE = 860;
    private static final int NARROW = 360;
    private static final String HEAD = """
            <!doctype html>
            <html lang="en">
            <meta charset="utf-8">
            <meta name="viewport" content="width=device-width, initial-scale=1">
            <title>tao load test</title>
            <style>
            body { font: 15px/1.5 sans-serif; color: #222; background: #fff; max-width: 860px; margin: 2em auto; padding: 0 1em; overflow-wrap: anywhere }
            h2 { margin-top: 2em; font-size: 1.2em }
            table { border-collapse: collapse; width: 100%; font-variant-numeric: tabular-nums }
            th, td { text-align: right; padding: .2em .6em; border-bottom: 1px solid #ddd }
            th:first-child, td:first-child { text-align: left }
            tr:last-child { font-weight: bold }
            .narrow { display: none }
            @media (max-width: 760px) {
              .wide { display: none }
              .narrow { display: block; max-width: 480px }
              tr { display: grid; grid-template-columns: repeat(5, 1fr); padding: .2em 0; border-bottom: 1px solid #ddd; font-size: 12px }
              th, td { padding: 0; border: 0 }
              tr > :nth-child(-n + 2) { grid-column: span 2 }
            }
            </style>
            <h1>tao load test</h1>
            """;

    private HtmlReport() {}

    public static String render(LoadReport report) {
        var page = new StringBuilder(HEAD).append(element("p", report.title()));
        page.append(figure(latencyAgainstLoad(report.runs())));
        if (report.runs().size() == 1) {
            page.append(element(
                    "p", "One load gives one point. For a curve, give several, as in --rate 10000,20000,40000."));
        }
        for (LoadReport.Run run : report.runs()) {
            page.append(element("h2", report.heading(run))).append("<table>\n");
            List<List<String>> rows = LoadReport.table(run);
            for (int row = 0; row < rows.size(); row++) {
                String tag = row == 0 ? "th" : "td";
                page.append(rows.get(row).stream()
                        .map(cell -> element(tag, cell))
                        .collect(Collectors.joining("", "<tr>", "</tr>\n")));
            }
            page.append("</table>\n")
                    .append(LoadReport.notes(run).stream()
                            .map(note -> element("li", note))
                            .collect(Collectors.joining("", "<ul>", "</ul>\n")))
                    .append(figure(percentiles(run.measured())));
        }
        return page.append("</html>\n").toString();
    }

    /** A phone gets a plot of its own, since scaling the wide one down would shrink its text. */
    private static String figure(LinePlot plot) {
        return "<div class=\"wide\">%s</div><div class=\"narrow\">%s</div>\n"
                .formatted(plot.toSvg(WIDE), plot.toSvg(NARROW));
    }

    private static LinePlot latencyAgainstLoad(List<LoadReport.Run> runs) {
        List<LoadResult> byRate = runs.stream()
                .map(LoadReport.Run::measured)
                .sorted(Comparator.comparingLong(LoadResult::rate))
                .toList();
        List<LinePlot.Series> lines = LoadReport.PERCENTILES.stream()
                .map(percentile -> new LinePlot.Series(
                        LoadReport.name(percentile),
                        LoadReport.PERCENTILES.indexOf(percentile),
                        byRate.stream()
                                .map(run -> new LinePlot.Point(
                                        (double) run.perSecond(run.answered()), millis(run.all(), percentile)))
                                .toList()))
                .toList();
        return new LinePlot(
                "Latency against load", new Axis("requests answered a second", Axis.Scale.LINEAR), LATENCY, lines);
    }

    private static LinePlot percentiles(LoadResult measured) {
        List<LinePlot.Series> lines = measured.latencies().entrySet().stream()
                .map(operation -> new LinePlot.Series(
                        operation.getKey().label(),
                        OPERATIONS.indexOf(operation.getKey()),
                        curve(operation.getValue())))
                .toList();
        return new LinePlot("Latency by percentile", new Axis("percentile", Axis.Scale.PERCENTILE), LATENCY, lines);
    }

    /** Stops where the samples do: a thousand requests say nothing past 99.9%. */
    private static List<LinePlot.Point> curve(Histogram latencies) {
        return IntStream.rangeClosed(0, (int) (Math.log10((double) latencies.getTotalCount()) * POINTS_PER_NINE))
                .mapToDouble(step -> 100 - 100 / Math.pow(10, step / (double) POINTS_PER_NINE))
                .mapToObj(percentile -> new LinePlot.Point(percentile, millis(latencies, percentile)))
                .toList();
    }

    private static double millis(Histogram latencies, double percentile) {
        return latencies.getValueAtPercentile(percentile) / 1e6;
    }

    private static String element(String tag, String text) {
        return "<" + tag + ">" + Markup.escape(text) + "</" + tag + ">";
    }
}
