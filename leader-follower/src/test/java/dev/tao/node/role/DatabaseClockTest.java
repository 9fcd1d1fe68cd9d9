package dev.tao.node.role;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tao.protocol.async.Loop;
import dev.tao.sql.TimeRange;
import java.time.Instant;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DatabaseClockTest {
    private static final long HOUR = TimeUnit.HOURS.toMicros(1);
    private static final long START = Instant.parse("2026-06-01T00:00:00Z").toEpochMilli() * 1000;

    private long elapsedMicros;
    private long machineErrorMicros;

    private final Loop machine = new Loop() {
        @Override
        public void execute(Runnable task) {
            task.run();
        }

        @Override
        public void schedule(long delayMs, Runnable task) {
            throw new UnsupportedOperationException();
        }

        @Override
        public long nanoTime() {
            return elapsedMicros * 1000;
        }

        @Override
        public long wallMicros() {
            return trueMicros() + machineErrorMicros;
        }
    };

    @ParameterizedTest
    @ValueSource(longs = {-365 * 24, 365 * 24})
    void thisMachinesJumpMovesNothingAndIsBlamedOnIt(long hours) {
        var clock = new DatabaseClock(START, machine);
        clock.onReading(trueMicros());

        machineErrorMicros = hours * HOUR;
        clock.onReading(trueMicros());

        assertThat(clock.nowMicros()).isEqualTo(trueMicros());
        assertThat(clock.disagreement()).isEqualTo(new DatabaseClock.Disagreement(-hours * HOUR, false));
    }

    @Test
    void aDatabaseThatIsBehindFromTheStartIsTheOneBlamed() {
        var clock = new DatabaseClock(START, machine);

        clock.onReading(trueMicros() - 24 * HOUR);

        assertThat(clock.disagreement()).isEqualTo(new DatabaseClock.Disagreement(-24 * HOUR, true));
    }

    @Test
    void aClockThatTheDatabaseSharesIsDoubtedForTrimmingFromTheStartAndBelievedWithinHours() {
        machineErrorMicros = 25 * HOUR;
        var clock = new DatabaseClock(START, machine);

        for (; elapsedMicros <= HOUR; elapsedMicros += HOUR / 60) {
            clock.onReading(machine.wallMicros());
            assertThat(clock.range().earliestMicros()).isEqualTo(trueMicros());
        }
        for (; elapsedMicros <= 3 * HOUR; elapsedMicros += HOUR / 60) {
            clock.onReading(machine.wallMicros());
        }

        assertThat(clock.range()).isEqualTo(TimeRange.at(machine.wallMicros()));
    }

    private long trueMicros() {
        return START + elapsedMicros;
    }
}
