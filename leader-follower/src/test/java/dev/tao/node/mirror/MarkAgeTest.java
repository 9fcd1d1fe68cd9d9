package dev.tao.node.mirror;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tao.protocol.mirror.Mark;
import dev.tao.protocol.mirror.Moment;
import dev.tao.protocol.mirror.Progress;
import dev.tao.schema.bytes.Blob;
import java.util.List;
import java.util.OptionalLong;
import java.util.SplittableRandom;
import java.util.function.LongUnaryOperator;
import org.junit.jupiter.api.Test;

class MarkAgeTest {
    private static final long MS = 1_000_000;

    /** Marks and reads take random times, and the mirror's clock has any origin and a rate that is slightly off. */
    @Test
    void aMomentIsNeverTakenForLaterThanItWasAndSoonIsTakenClosely() {
        for (int seed = 0; seed < 200; seed++) {
            var random = new SplittableRandom(seed);
            long origin = random.nextLong(-1L << 50, 0);
            double rate = 1 + random.nextDouble(-0.0005, 0.0005);
            LongUnaryOperator theirs = nanos -> (long) ((nanos - origin) * rate);
            var clock = new MirrorClock();
            long now = 0;
            long error = Long.MAX_VALUE;
            Mark last = markOf(1, 0, 0);
            for (int sequence = 2; sequence < 300; sequence++) {
                long knownStored = now;
                long began = now + random.nextLong(100 * MS);
                long committed = began + random.nextLong(10 * MS);
                if (random.nextInt(5) == 0) {
                    clock.onLatest(last, random.nextLong(now, committed + 1));
                }
                last = markOf(sequence, theirs.applyAsLong(knownStored), theirs.applyAsLong(began));
                now = committed + random.nextLong(5 * MS);
                clock.onMark(last, now);
                OptionalLong estimate = clock.toOwn(last.progress().asOf());
                if (estimate.isPresent()) {
                    error = began - estimate.getAsLong();
                    assertThat(error).as("seed %d", seed).isNotNegative();
                }
            }
            assertThat(error).as("seed %d", seed).isLessThan(60 * MS);
        }
    }

    @Test
    void anotherMirrorsClockIsUnknownAndSoIsOneThatRanWhileOursStood() {
        var clock = new MirrorClock();
        clock.onLatest(markOf(7, 0, 0), 500 * MS);
        clock.onMark(markOf(8, 20 * MS, 0), 510 * MS);
        assertThat(clock.toOwn(new Moment(1, 120 * MS, 0))).isEmpty();
        clock.onMark(markOf(9, 120 * MS, 0), 620 * MS);
        assertThat(clock.toOwn(new Moment(1, 120 * MS, 0))).hasValue(500 * MS);
        assertThat(clock.toOwn(new Moment(2, 120 * MS, 0))).isEmpty();

        clock.onMark(markOf(99, 9000 * MS, 0), 640 * MS);
        assertThat(clock.toOwn(new Moment(1, 9000 * MS, 0))).isEmpty();
    }

    @Test
    void aShardThatIsBehindGoesByAMarkThatItHas() {
        MarkHistory history = MarkHistory.EMPTY.with(0, -3_600_000 * MS);
        for (long ms = 100; ms <= 600_000; ms += 100) {
            history = history.with(ms * MS, (ms - 50) * MS);
        }
        assertThat(history.within(-1)).isNull();
        assertThat(history.within(50 * MS).asOfNanos()).isEqualTo(-3_600_000 * MS);
        for (long behindMs : List.of(0L, 400L, 10_000L, 200_000L)) {
            long freshAsOf = (600_000 - behindMs) * MS;
            assertThat(history.within(freshAsOf).seenNanos()).isBetween(freshAsOf - behindMs * MS, freshAsOf);
        }
    }

    private static Mark markOf(long sequence, long previousStoredNanos, long asOfNanos) {
        return new Mark(
                1,
                sequence,
                previousStoredNanos,
                false,
                new Progress(1, new Moment(1, asOfNanos, 0), List.of(), List.of(), Blob.EMPTY));
    }
}
