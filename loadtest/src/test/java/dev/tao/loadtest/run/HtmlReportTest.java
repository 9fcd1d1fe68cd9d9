package dev.tao.loadtest.run;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tao.loadtest.workload.Operation;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import org.HdrHistogram.Histogram;
import org.junit.jupiter.api.Test;

class HtmlReportTest {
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
}
