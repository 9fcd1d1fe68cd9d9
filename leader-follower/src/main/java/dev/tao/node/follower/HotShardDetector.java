package dev.tao.node.follower;

import java.util.Map;
import java.util.TreeMap;
import java.util.function.IntToLongFunction;
import java.util.stream.DoubleStream;
import org.jspecify.annotations.Nullable;

/**
 * Finds the shards that get more reads than all of this follower's ordinary shards together, and computes over how
 * many followers each should be spread to bring it down to that. Clients learn the result from their pings.
 */
final class HotShardDetector {
    /** A shard with at most this many reads a second is never hot. */
    private static final double HARMLESS_RATE = 100;

    /** Nor is one with at most this share of the follower's reads. */
    private static final double HARMLESS_SHARE = 0.125;

    /**
     * A shard is narrowed only if it would still fit with this many times its reads, for several measurements in a row.
     */
    private static final double HEADROOM = 1.5;

    private static final int COOL_ROUNDS = 3;

    private record Spread(int width, int coolRounds) {}

    private final long[] counted;
    private final Map<Integer, Spread> spreads = new TreeMap<>();
    private long measuredNanos;
    private volatile Map<Integer, Integer> widths = Map.of();

    HotShardDetector(int shardCount, long nowNanos) {
        this.measuredNanos = nowNanos;
        this.counted = new long[shardCount];
    }

    /** Safe on any thread. */
    Map<Integer, Integer> widths() {
        return widths;
    }

    /** Updates the widths. {@code readsOf} returns a shard's total of reads so far. */
    void measure(IntToLongFunction readsOf, long nowNanos, int tierSize) {
        double seconds = (nowNanos - measuredNanos) / 1e9;
        measuredNanos = nowNanos;
        double[] rates = new double[counted.length];
        for (int shard = 0; shard < counted.length; shard++) {
            long reads = readsOf.applyAsLong(shard);
            rates[shard] = (reads - counted[shard]) / seconds;
            counted[shard] = reads;
        }
        double total = DoubleStream.of(rates).sum();
        // The ordinary load comes from the median of this follower's own shards, so that two hot ones do not hide each
        // other.
        int own = Math.max(1, rates.length / Math.max(1, tierSize));
        double ordinary = Math.max(
                own * DoubleStream.of(rates).sorted().toArray()[rates.length - 1 - own / 2], total * HARMLESS_SHARE);
        for (int shard = 0; shard < rates.length; shard++) {
            if (rates[shard] > HARMLESS_RATE || (!spreads.isEmpty() && spreads.containsKey(shard))) {
                double fairShares = rates[shard] / Math.max(HARMLESS_RATE, Math.min(ordinary, total - rates[shard]));
                spreads.compute(
                        shard,
                        (same, spread) -> next(spread == null ? new Spread(1, 0) : spread, fairShares, tierSize));
            }
        }
        Map<Integer, Integer> now = new TreeMap<>();
        spreads.forEach((shard, spread) -> now.put(shard, spread.width()));
        widths = now;
    }

    /**
     * Returns a shard's new spread, or null if it needs none. A follower sees only its own part of a spread shard's
     * reads.
     */
    private static @Nullable Spread next(Spread spread, double fairSharesHere, int tierSize) {
        double fairShares = fairSharesHere * spread.width();
        int width = spread.width();
        int coolRounds = 0;
        if (fairShares > width) {
            width = (int) Math.ceil(fairShares);
        } else if (Math.ceil(HEADROOM * fairShares) < width) {
            coolRounds = (spread.coolRounds() + 1) % COOL_ROUNDS;
            width = coolRounds == 0 ? (int) Math.ceil(HEADROOM * fairShares) : width;
        }
        return Math.min(width, tierSize) > 1 ? new Spread(Math.min(width, tierSize), coolRounds) : null;
    }
}
