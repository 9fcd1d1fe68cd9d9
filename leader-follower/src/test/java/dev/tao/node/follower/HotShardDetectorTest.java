package dev.tao.node.follower;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** One follower of three, with 20 of the 60 shards. */
class HotShardDetectorTest {
    private final HotShardDetector hotShardDetector = new HotShardDetector(60, 0);
    private final long[] reads = new long[60];
    private long nowNanos;

    @Test
    void evenOrSlightLoadIsNotSpread() {
        second(5000, Map.of());
        second(0, Map.of(3, 90));
        second(1000, Map.of(3, 4000));

        assertThat(hotShardDetector.widths()).isEmpty();
    }

    @Test
    void twoHotShardsDoNotHideEachOther() {
        second(15, Map.of(3, 4500, 4, 4500));

        assertThat(hotShardDetector.widths()).isEqualTo(Map.of(3, 3, 4, 3));
    }

    @Test
    void aShardStaysSpreadThroughALullOfTwoSeconds() {
        second(15, Map.of(3, 9000));
        second(15, Map.of());
        second(15, Map.of());
        assertThat(hotShardDetector.widths()).containsEntry(3, 3);

        second(15, Map.of());
        assertThat(hotShardDetector.widths()).isEmpty();
    }

    private void second(int each, Map<Integer, Integer> hot) {
        IntStream.range(0, 20).forEach(shard -> reads[shard] += hot.getOrDefault(shard, each));
        nowNanos += 1_000_000_000;
        hotShardDetector.measure(shard -> reads[shard], nowNanos, 3);
    }
}
