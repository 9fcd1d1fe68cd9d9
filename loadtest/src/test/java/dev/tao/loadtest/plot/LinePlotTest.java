package dev.tao.loadtest.plot;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

class LinePlotTest {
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
