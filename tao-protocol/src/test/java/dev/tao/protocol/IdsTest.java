package dev.tao.protocol;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tao.schema.TaoException;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class IdsTest {
    @ParameterizedTest
    @ValueSource(strings = {"", "-1", "+1", "1.0", " 1", "1e3", "٣", "9223372036854775808"})
    void onlyPlainDigitsInRangeAreAnId(String text) {
        assertThatThrownBy(() -> Ids.parse("id2", text))
                .isInstanceOf(TaoException.class)
                .hasMessageStartingWith("id2 must be");
    }

    @Test
    void bothEndsOfTheRangeAreIds() {
        assertThat(Ids.parse("id", "0")).isZero();
        assertThat(Ids.parse("id", "9223372036854775807")).isEqualTo(Long.MAX_VALUE);
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 251, Limits.SHARDS})
    void allocatedIdsStayOnTheirShardAndExactInJavaScriptForFiftyYears(int shardCount) {
        for (String time : List.of("1999-01-01T00:00:00Z", "2026-01-01T00:00:01Z", "2075-12-01T00:00:00Z")) {
            // As a takeover sets a new counter.
            long tick = Math.max(0, Ids.tickLimit(0, Instant.parse(time).toEpochMilli() * 1000, shardCount));
            for (int shard : new int[] {0, shardCount - 1}) {
                long id = Ids.allocated(shard, tick, shardCount);
                assertThat(id)
                        .isBetween(1L << 52, (1L << 53) - 1)
                        .isLessThan(Ids.allocated(shard, tick + 1, shardCount));
                assertThat(Ids.shardOf(id, shardCount)).isEqualTo(shard);
            }
        }
        assertThatThrownBy(() -> Ids.allocated(0, (1L << 52) / shardCount + 1, shardCount))
                .hasMessageContaining("run out of ids");
    }
}
