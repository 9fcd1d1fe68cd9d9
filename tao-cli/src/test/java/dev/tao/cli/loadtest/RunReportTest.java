package dev.tao.cli.loadtest;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tao.loadtest.plot.Axis;
import dev.tao.loadtest.plot.LinePlot;
import dev.tao.loadtest.run.HtmlReport;
import dev.tao.loadtest.run.LoadReport;
import dev.tao.loadtest.run.LoadResult;
import dev.tao.loadtest.run.ServerWork;
import dev.tao.loadtest.workload.Operation;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import org.HdrHistogram.Histogram;
import org.junit.jupiter.api.Test;

class RunReportTest {
    @Test
    void thePageShowsTheFiguresKeepsTextAsTextAndFetchesNothing() {
        var latencies = new Histogram(3);
        LongStream.rangeClosed(1, 1000).forEach(step -> latencies.recordValue(step * 1000));
        var measured = new LoadResult(
                500, 2_000_000_000L, Map.of(Operation.OBJ_GET, latencies), Map.of("<b>", 2L), 0, new Histogram(3));
        var run = new LoadReport.Run(measured, new ServerWork(100_000_000, 750, 250, 9, 0));
        String page = HtmlReport.render(new LoadReport("tao", "<script>&", "http", 1, 1, List.of(run)));
        assertThat(page)
                .contains(
                        "&lt;script&gt;&amp;",
                        "2 &lt;b&gt;",
                        "Hit rate: 75.00%",
                        "CPU-second: 10,000",
                        "Latency against load",
                        "Latency by percentile")
                .contains("<td>obj_get</td><td>1,000</td><td>500</td><td>0.50</td><td>0.90</td><td>0.99</td>")
                .doesNotContain("<script", "<b>", "src=", "href=", "url(");
    }

    @Test
    void aPlotPutsPointsOnTheirTicksAndLeavesOutWhatItCannotShow() {
        var line = new LinePlot.Series(
                "a<b",
                0,
                List.of(
                        new LinePlot.Point(0, 1),
                        new LinePlot.Point(90, 10),
                        new LinePlot.Point(99, 100),
                        new LinePlot.Point(50, 0)));
        assertThat(new LinePlot("t", new Axis("x", Axis.Scale.PERCENTILE), new Axis("y", Axis.Scale.LOG), List.of(line))
                        .toSvg(704))
                .contains("points=\"64.0,324.0 364.0,184.0 664.0,44.0\"", ">90%<", ">100<", "a&lt;b");
    }
}
