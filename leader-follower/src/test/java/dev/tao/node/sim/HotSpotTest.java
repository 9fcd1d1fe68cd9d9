package dev.tao.node.sim;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tao.client.Op;
import dev.tao.node.harness.Story;
import dev.tao.protocol.wire.AdminCall;
import dev.tao.protocol.wire.Stat;
import dev.tao.schema.SchemaFile;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Load that is not spread evenly, over shards or over types. */
class HotSpotTest extends Story<SimCluster> {
    private static final int SHARDS = 61;
    private static final int HOT = 7;
    private static final List<String> TIER = List.of("f1", "f2", "f3");

    @Test
    void aHotShardIsSpreadWithWritesStillReadAndReturnsToOneFollowerWhenItCools() {
        cluster = SimCluster.withShortDelays(SCHEMA, SHARDS, 1);
        cluster.startLeader("leader", CACHE_BYTES);
        TIER.forEach(follower -> cluster.startFollower(follower, "a", CACHE_BYTES, false));
        cluster.awaitReady();
        tao = cluster.clientOf("f1");
        assertThat(Collections.max(sharesOfReads(0, 3))).as("evenly loaded").isLessThan(0.5);
        assertThat(hotShards()).isZero();

        sharesOfReads(90, 3);
        for (int second = 0; second < 8; second++) {
            assertThat(sharesOfReads(90, 1)).allMatch(share -> share < 0.45);
        }
        cluster.network.slow("leader", "f2", 200, 2000);
        for (int i = 0; i < 20; i++) {
            run(tao, rename(HOT, "name " + i));
            assertThat(name(run(tao, user(HOT)))).isEqualTo("name " + i);
        }

        sharesOfReads(0, 8);
        assertThat(hotShards()).isZero();
        List<Long> before = reads();
        IntStream.range(0, 30).forEach(i -> run(tao, user(HOT)));
        assertThat(IntStream.range(0, TIER.size()).filter(i -> reads().get(i) > before.get(i)))
                .hasSize(1);
    }

    @ParameterizedTest
    @CsvSource({"'', '', false", "'arena: 50%,', '', true", "'', 'arena: 10%', true"})
    void anArenaKeepsAScanOfOneTypeFromEvictingAnother(String forUsers, String forPosts, boolean kept) {
        String plain = "objects: {user: {%s fields: {name: string}}, post: {%s}}";
        cluster = SimCluster.withShortDelays(plain.formatted("", ""), 4, 1);
        cluster.startLeader("leader", CACHE_BYTES);
        cluster.startFollower("f1", "a", 200_000, false);
        cluster.awaitReady();
        tao = cluster.clientOf("f1");
        run(tao, Op.objGet("post", 0));
        cluster.await(cluster.node("f1")
                .send(new AdminCall.AlterSchema(1, SchemaFile.parse(plain.formatted(forUsers, forPosts)), Set.of())));
        LongStream.range(0, 400).forEach(id -> run(tao, user(id)));

        // Each is read again later, as by a second worker, so that eviction by frequency cannot single out the scan.
        for (long id = 0; id < 6000; id++) {
            for (long behind = 0; behind <= Math.min(id, 300); behind += 100) {
                run(tao, Op.objGet("post", id - behind));
            }
        }
        long misses = counter("f1", Stat.MISSES);
        LongStream.range(0, 400).forEach(id -> run(tao, user(id)));

        assertThat(counter("f1", Stat.MISSES) - misses).matches(lost -> kept ? lost == 0 : lost > 200);
        assertThat(counter("f1", Stat.CACHE_BYTES)).isBetween(40_000L, 200_000L);
    }

    /** Reads a thousand times a second, some percent of that on the hot shard. */
    private List<Double> sharesOfReads(int hotPercent, int seconds) {
        List<Long> before = reads();
        for (int ms = 0; ms < seconds * 1000; ms++) {
            var unused =
                    tao.submit(user(cluster.random.nextInt(100) < hotPercent ? HOT : cluster.random.nextInt(SHARDS)));
            cluster.scheduler.runFor(1);
        }
        return IntStream.range(0, TIER.size())
                .mapToObj(i -> (reads().get(i) - before.get(i)) / (seconds * 1000.0))
                .toList();
    }

    private List<Long> reads() {
        return TIER.stream()
                .map(follower -> counter(follower, Stat.HITS) + counter(follower, Stat.MISSES))
                .toList();
    }

    private long hotShards() {
        return TIER.stream()
                .mapToLong(follower -> counter(follower, Stat.HOT_SHARDS))
                .sum();
    }
}
