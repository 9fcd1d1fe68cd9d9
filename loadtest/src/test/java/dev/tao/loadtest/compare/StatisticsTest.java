package dev.tao.loadtest.compare;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.Map;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class StatisticsTest {
    @Test
    void aFigureIsTheMedianRunSoThatOneDisturbedRunDoesNotMoveIt() {
        assertThat(series(900, 10, 1000).perCpuSecond()).isEqualTo(1800);
        assertThat(series(900, 10, 1000, 800).perSecond()).isEqualTo(425);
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
    void theTableJudgesEachRatioAgainstItsTargets() {
        var results = new Results();
        results.add(Ratio.PIPELINED_VS_REDIS, 4999, 1000);
        results.add(Ratio.SINGLE_VS_REDIS, 1500, 1000);
        results.add(Ratio.GATEWAY_VS_REDIS, 1000, 1000);
        var table = new StringWriter();
        results.printTable(new PrintWriter(table));
        assertThat(table.toString())
                .containsPattern("pipelined_vs_redis +4,999 +1,000 .* short")
                .containsPattern("single_vs_redis .* 1.50 +1.5 +2.0 +must met")
                .containsPattern("gateway_vs_redis .* aim met");
        assertThat(results.toJson().at("/ratios/pipelined_vs_redis").asDouble()).isEqualTo(4.999);
    }

    /** Runs of two seconds, each charged half a second. */
    private static TimedRuns series(long... requests) {
        return new TimedRuns(
                "side",
                LongStream.of(requests)
                        .mapToObj(count -> new Contender.Sample(count, 2, .5, Map.of("mysql", .5, "leader", 1.0)))
                        .toList(),
                true);
    }
}
