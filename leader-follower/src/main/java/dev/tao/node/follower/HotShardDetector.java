package dev.tao.node.follower;

import java.util.Map;
import java.util.TreeMap;
import java.util.function.IntToLongFunction;
import java.util.stream.DoubleStream;
import org.jspecify.annotations.Nullable;

/**
 * Finds the shards that get more reads than all of this follower's ordinary ones together, and says over how many
 * followers each should be spread to bring it down to that. Clients hear of it in their pings.
 */
final class HotShardDetector {
    /** A shard with no more reads a second than this troubles nobody. */
    private static final double HARMLESS_RATE = 100;

    /** Nor does one with no more than this part of the follower's. */
    private static final double HARMLESS_SHARE = 0.125;

    /** A shard is narrowed only if it would still fit with this many times its reads, for several measurements in a row. */
    private static final double HEADROOM = 1.5;

    private static final int COOL_ROUNDS = 3;

    private record Spread(int width, int coolRounds) {}

    private final long[] counted;
    private final Map<Integer, Spread> spreads = new TreeMap<>();
    private volatile Map<Integer, Integer> widths = Map.of();

    HotShardDetector(int shardCount) {
        this.counted = new long[shardCount];
    }

    /** Safe on any thread. */
    Map<Integer, Integer> widths() {
        return widths;
    }

    /** Takes in each shard's reads so far, some seconds after the last time. */
    void measure(IntToLongFunction readsOf, double seconds, int tierSize) {
        double[] rates = new double[counted.length];
        for (int shard = 0; shard < counted.length; shard++) {
            long reads = readsOf.applyAsLong(shard);
            rates[shard] = (reads - counted[shard]) / seconds;
            counted[shard] = reads;
        }
        double total = DoubleStream.of(rates).sum();
        // By the median of as many shards as fall to one follower, so that two hot ones do not hide each other.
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

    /** This follower sees only its own part of a shard that is spread. Null once it is not. */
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
