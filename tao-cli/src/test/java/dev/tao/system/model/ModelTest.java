package dev.tao.system.model;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.tao.client.Assoc;
import dev.tao.client.Page;
import dev.tao.client.Range;
import dev.tao.client.Tao;
import dev.tao.client.internal.admin.Admin;
import dev.tao.protocol.wire.NodeStats;
import dev.tao.protocol.wire.Stat;
import dev.tao.schema.testing.Heavy;
import dev.tao.server.testing.TestCluster;
import dev.tao.sql.testing.Engine;
import dev.tao.system.testing.Cli;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiFunction;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@Heavy
class ModelTest {
    private static final int STEPS = Integer.getInteger("tao.model.steps", 1000);
    private static final long SEED_OFFSET = Long.getLong("tao.model.seed", 0);

    @ParameterizedTest(name = "{0}, {1} shards, caches of {2} bytes, seed {3}")
    @CsvSource({
        "SQLITE, 1, 300, 1",
        "SQLITE, 5, 6000, 2",
        "SQLITE, 3, 10000000, 3",
        "MYSQL, 7, 3000, 4",
        "MYSQL, 2, 30000, 5"
    })
    void everyAnswerAgreesWithAPlainModel(Engine engine, int shards, long cacheBytes, long seed) {
        try (var cluster = TestCluster.start(engine, RandomOps.SCHEMA, shards, cacheBytes);
                Admin admin = Admin.connect(cluster.address())) {
            var model = new Model(cluster.tao().schema());
            Tao bystander = cluster.connect(cluster.addFollower());
            wholeLists(bystander);
            var ops = new RandomOps(cluster.tao(), model, seed + SEED_OFFSET, () -> awaitInverses(cluster, admin));
            ops.growHubs();
            for (int step = 0; step < STEPS; step++) {
                try {
                    ops.step();
                } catch (AssertionError | RuntimeException e) {
                    throw new AssertionError("step " + step + " of seed " + (seed + SEED_OFFSET), e);
                }
            }

            List<List<Assoc>> expected = lists(model::newestFirst);
            await().atMost(Duration.ofSeconds(30))
                    .untilAsserted(() -> assertThat(wholeLists(bystander)).isEqualTo(expected));
            Cli check = Cli.run("check", "--server", cluster.address());
            assertThat(check.exit()).as(check.out()).isZero();
            NodeStats stats = admin.stats();
            assertThat(stats.get(Stat.CACHE_BYTES)).isLessThanOrEqualTo(cacheBytes);
            assertThat(stats.get(cacheBytes < 10_000 ? Stat.MISSES : Stat.HITS)).isGreaterThan(STEPS / 10);
        }
    }

    /** On a stalled machine a write may be answered with its inverse pending, which the model cannot express. */
    private static void awaitInverses(TestCluster cluster, Admin admin) {
        await().pollInterval(Duration.ofMillis(20))
                .atMost(Duration.ofSeconds(60))
                .until(() -> admin.status().databases().stream().allMatch(database -> database.pendingInverses() == 0));
        // A write to each shard brings the follower level with it.
        IntStream.range(0, admin.cluster().shardCount())
                .forEach(shard -> cluster.tao().objDelete("post", 1_000_000 + shard));
    }

    private static List<List<Assoc>> wholeLists(Tao tao) {
        return lists((id1, atype) -> {
            List<Assoc> all = new ArrayList<>();
            String next = null;
            do {
                Page<Assoc> page = tao.assocRange(id1, atype, Range.ALL.after(next));
                all.addAll(page.items());
                next = page.next();
            } while (next != null);
            return all;
        });
    }

    private static List<List<Assoc>> lists(BiFunction<Long, String, List<Assoc>> source) {
        return LongStream.range(0, 2 * RandomOps.HUBS)
                .boxed()
                .flatMap(id1 -> RandomOps.ATYPES.stream().map(atype -> source.apply(id1, atype)))
                .toList();
    }
}
