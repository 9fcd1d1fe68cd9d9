package dev.tao.protocol;

import dev.tao.schema.bytes.Blob;
import dev.tao.schema.bytes.ByteReader;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Rendezvous hashing: a shard goes to the member with the highest score for it. So a member that joins or leaves moves
 * only its own share, and every client agrees with no talk between them.
 */
public final class Rendezvous {
    private Rendezvous() {}

    /** For each shard, the index of its member. Members are known by address, which outlives a restart. */
    public static int[] assign(List<String> addresses, int shardCount) {
        long[] seeds = seedsOf(addresses);
        int[] chosen = new int[shardCount];
        for (int shard = 0; shard < shardCount; shard++) {
            for (int member = 1; member < seeds.length; member++) {
                if (score(seeds[member], shard) > score(seeds[chosen[shard]], shard)) {
                    chosen[shard] = member;
                }
            }
        }
        return chosen;
    }

    /** The indexes of all the members, from the one that a shard is assigned to down. */
    public static List<Integer> rank(List<String> addresses, int shard) {
        long[] seeds = seedsOf(addresses);
        return IntStream.range(0, seeds.length)
                .boxed()
                .sorted(Comparator.comparingLong((Integer member) -> score(seeds[member], shard))
                        .reversed())
                .toList();
    }

    private static long[] seedsOf(List<String> addresses) {
        return addresses.stream()
                .mapToLong(address -> new ByteReader(Blob.utf8(address).sha256()).i64())
                .toArray();
    }

    private static long score(long seed, int shard) {
        long mixed = (seed + shard) * 0x9E3779B97F4A7C15L;
        mixed = (mixed ^ (mixed >>> 32)) * 0xD6E8FEB86659FD93L;
        return mixed ^ (mixed >>> 32);
    }
}
