package dev.tao.loadtest.compare;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class StatisticsTest {
    @Test
    void aFigureIsTheMedianRunSoThatOneDisturbedRunDoesNotMoveIt() {
        assertThat(series(900, 10, 1000).perCpuSecond()).isEqualTo(600);
        assertThat(series(900, 10, 1000, 800).perSecond()).isEqualTo(425);
    }

    @Test
    void aMedianMayFallBetweenFiguresButAP99IsOneOfThem() {
        List<Double> figures = LongStream.range(0, 100).mapToObj(i -> 100.0 - i).toList();

        assertThat(Statistics.median(figures)).isEqualTo(50.5);
        assertThat(Statistics.p99(figures)).isEqualTo(99);
        assertThat(Statistics.p99(List.of(7.0, 3.0))).isEqualTo(7);
    }

    @Test
    void cpuIsBrokenDownByProcessOverAllRuns() {
        var cpu = series(100, 300, 600).toJson().path("cpu_us_per_request");
        assertThat(cpu.path("mysql").asDouble()).isEqualTo(1500);
        assertThat(cpu.path("leader").asDouble()).isEqualTo(3000);
    }

    @Test
    void aSideIsSteadyOnlyOnceItNeitherGainsNorCompiles() {
        var warmUp = new WarmUp();
        double[][] windows = {{100, 0}, {101, 0}, {200, 0}, {200, .5}, {200, .5}, {199, 0}};
        for (double[] window : windows) {
            warmUp.add(window[0], window[1]);
            assertThat(warmUp.isSteady()).isFalse();
        }
        warmUp.add(203, .01);
        assertThat(warmUp.isSteady()).isTrue();
    }

    @Test
    void theTableJudgesEachRatioOverItsBestPeer() {
        var results = new Results();
        results.add(new Results.Row(Ratio.PIPELINED_VS_BEST, 1299, Map.of("slow", 200.0, "fast", 1000.0)));
        results.add(new Results.Row(Ratio.SINGLE_VS_BEST, 950, Map.of("only", 1000.0)));
        results.add(new Results.Row(Ratio.GATEWAY_VS_BEST, 750, Map.of("only", 1000.0)));
        var table = new StringWriter();

        ResultsTable.print(results, new PrintWriter(table));

        assertThat(table.toString())
                .containsPattern("pipelined_vs_best +1,299 +1,000 .* short +fast")
                .containsPattern("single_vs_best .* 0.95 +0.95 +1.20 +must met")
                .containsPattern("gateway_vs_best .* aim met");
        assertThat(results.toJson().at("/ratios/pipelined_vs_best").asDouble()).isEqualTo(1.299);
        assertThat(results.toJson().at("/figures/pipelined_vs_best/peers/slow").asInt())
                .isEqualTo(200);
    }

    @Test
    void writesAreChargedForTrimmingThatIsMeasuredLater() {
        var results = new Results();
        results.add(Ratio.MIX_VS_LOOKASIDE, series(900), List.of(series(900)));

        results.chargeTrimming(0.15);

        assertThat(results.rows().get(0).value()).isEqualTo(0.5);
    }

    /** Runs of two seconds, each with ten writes and charged a second and a half. */
    private static TimedRuns series(long... requests) {
        return new TimedRuns(
                "side",
                LongStream.of(requests)
                        .mapToObj(count -> new Sample(
                                count,
                                2,
                                Map.of("mysql", .5, "leader", 1.0),
                                Map.of(),
                                1,
                                Map.of(Count.WRITES, 10L),
                                0))
                        .toList());
    }
}
