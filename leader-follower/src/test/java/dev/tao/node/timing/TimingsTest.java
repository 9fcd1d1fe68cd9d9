package dev.tao.node.timing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.FieldSource;

class TimingsTest {
    static final List<Timings.Relation> RELATIONS = Timings.RELATIONS;

    @ParameterizedTest
    @FieldSource("RELATIONS")
    void eachRelationIsRefusedAtItsLimit(Timings.Relation relation) {
        long sumMs = relation.shorter().stream().mapToLong(Timings.DEFAULT::ms).sum();

        assertThatThrownBy(() -> new Timings(Map.of(relation.longer(), Duration.ofMillis(sumMs))))
                .hasMessageContaining(
                        "less than " + relation.longer() + " (" + sumMs + " ms), or " + relation.otherwise());
    }

    @Test
    void aRefusalNamesTheValuesAndTheHarm() {
        assertThatThrownBy(() -> Timings.of(Map.of(Timing.BEACON, Duration.ofSeconds(2))))
                .hasMessage("BEACON (2000 ms) + WATCHDOG_POLL (1000 ms) must be less than LEASE (3000 ms),"
                        + " or a live node's beacon would lapse");
    }

    @Test
    void aChangeWithinTheRelationsLeavesTheOtherValues() {
        Timings changed = Timings.of(Map.of(Timing.BEACON, Duration.ofMillis(1999)));

        assertThat(changed.nanos(Timing.BEACON)).isEqualTo(1_999_000_000L);
        assertThat(changed.ms(Timing.HEARTBEAT)).isEqualTo(200);
        assertThat(Timings.DEFAULT.ms(Timing.BEACON)).isEqualTo(900);
    }

    @Test
    void theLeaseCannotBeChangedAndNoValueCanBeZero() {
        assertThatThrownBy(() -> Timings.of(Map.of(Timing.LEASE, Duration.ofSeconds(9))))
                .hasMessageContaining("LEASE is the same on every node");
        assertThatThrownBy(() -> Timings.of(Map.of(Timing.MOVE_POLL, Duration.ZERO)))
                .hasMessage("MOVE_POLL must be at least 1 ms");
    }
}
