package dev.tao.sql;

/** Bounds on the present time, from clocks that may disagree. */
public record TimeRange(long earliestMicros, long latestMicros) {
    public static TimeRange at(long micros) {
        return new TimeRange(micros, micros);
    }

    public TimeRange including(long micros) {
        return new TimeRange(Math.min(earliestMicros, micros), Math.max(latestMicros, micros));
    }

    public TimeRange including(TimeRange other) {
        return including(other.earliestMicros).including(other.latestMicros);
    }

    public TimeRange plus(long micros) {
        return new TimeRange(earliestMicros + micros, latestMicros + micros);
    }
}
