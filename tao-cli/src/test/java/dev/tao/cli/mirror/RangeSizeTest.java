package dev.tao.cli.mirror;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class RangeSizeTest {
    @Test
    void noRangeOfLargeRowsOutlastsTheWaitOfALatestRead() {
        Duration eachRow = Duration.ofMillis(70);
        assertThat(ranges(eachRow)).allMatch(rows -> eachRow.multipliedBy(rows).toSeconds() < 3);
    }

    @Test
    void rangesOfSmallRowsSoonGrowToTheLargest() {
        assertThat(ranges(Duration.ofNanos(5_000))).endsWith(16_384, 16_384);
    }

    private static List<Integer> ranges(Duration eachRow) {
        return Stream.iterate(RangeSize.FIRST, size -> size.after(size.rows() * eachRow.toNanos()))
                .limit(12)
                .map(RangeSize::rows)
                .toList();
    }
}
