package dev.tao.cli.command;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.tao.client.Assoc;
import dev.tao.client.Op;
import dev.tao.client.Range;
import dev.tao.client.Tao;
import dev.tao.schema.Fields;
import dev.tao.schema.testing.Slow;
import dev.tao.server.testing.TestCluster;
import dev.tao.sql.testing.Engine;
import dev.tao.system.testing.Cli;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class CheckCommandTest {
    private static final String SCHEMA = """
            objects:
              user: {fields: {name: string}}
            associations:
              follows: {from: user, to: user, inverse: followed_by}
            """;
    private static final String INDEXED_SCHEMA = """
            objects:
              user: {fields: {name: {type: string, unique: true}}}
            associations:
              follows: {from: user, to: user, inverse: followed_by, fields: {weight: int, until: time}, sum: [weight], expires: until}
            lists:
              heaviest: {of: user, per: follows, by: followed_by.weight}
              popular: {of: user, by: followed_by}
            """;
    private static final int FOLLOWED_BY = 3;

    @ParameterizedTest
    @EnumSource(Engine.class)
    void findsAndRepairsWhatWasChangedBehindItsBack(Engine engine) {
        try (var cluster = TestCluster.start(engine, SCHEMA, 4, 1 << 20)) {
            Tao tao = cluster.tao();
            tao.objPut("user", 1, Fields.of("name", "Ada"));
            LongStream.rangeClosed(2, 9).forEach(id -> tao.assocAdd(1, "follows", id, id, Fields.NONE));
            LongStream.rangeClosed(2, 9)
                    .forEach(id ->
                            assertThat(tao.assocRange(id, "followed_by", 0, 5)).hasSize(1));
            assertThat(tao.objGet("user", 1)).isPresent();
            awaitEmptyOutbox(cluster);
            assertThat(check(cluster).out())
                    .contains("inverses: 16 checked, 0 wrong")
                    .endsWith("Nothing is wrong.\n");

            for (int database = 0; database < 2; database++) {
                cluster.databases().execute(database, "UPDATE tao_counts SET total = 5 WHERE id = 2");
                cluster.databases().execute(database, "DELETE FROM tao_assocs WHERE id = 3 AND type = " + FOLLOWED_BY);
                cluster.databases()
                        .execute(database, "UPDATE tao_assocs SET time = 77, version = version - 1 WHERE id = 4");
                cluster.databases().execute(database, "DELETE FROM tao_counts WHERE id = 5");
                cluster.databases().execute(database, "DELETE FROM tao_objects");
            }
            Cli found = check(cluster);
            assertThat(found.exit()).isEqualTo(1);
            assertThat(found.out())
                    .contains(
                            "the count of (2, followed_by) is 5, but it has 1 edges",
                            "the count of (3, followed_by) is 1, but it has 0 edges",
                            "the count of (5, followed_by) is 0, but it has 1 edges",
                            "(1, follows, 3) exists, but its inverse (3, followed_by, 1) is missing",
                            "(1, follows, 4) exists, but its inverse (4, followed_by, 1) differs",
                            "the cached user 1 differs from the database");

            Cli repaired = check(cluster, "--repair");
            assertThat(repaired.exit()).as(repaired.out()).isZero();
            assertThat(check(cluster).exit()).isZero();
            assertThat(tao.objGet("user", 1)).isEmpty();
            for (long id = 2; id <= 9; id++) {
                assertThat(tao.assocCount(id, "followed_by")).isOne();
                assertThat(tao.assocGet(id, "followed_by", 1).map(Assoc::time)).contains(id);
            }
        }
    }

    @ParameterizedTest
    @EnumSource(Engine.class)
    void raisesNoAlarmBesideRacingWrites(Engine engine) {
        try (var cluster = TestCluster.start(engine, SCHEMA, 4, 1 << 20)) {
            var rounds = new AtomicInteger();
            var stop = new AtomicBoolean();
            CompletableFuture<Void> writer = CompletableFuture.runAsync(
                    () -> {
                        for (var random = new Random(1); !stop.get(); rounds.incrementAndGet()) {
                            List<Op<?>> ops = Stream.<Op<?>>generate(() -> randomOp(random))
                                    .limit(60)
                                    .toList();
                            ops.forEach(cluster.tao().batch(ops)::get);
                        }
                    },
                    task -> new Thread(task).start());
            try {
                for (int checks = 0; checks < 5 || (rounds.get() < 50 && !writer.isDone()); checks++) {
                    Cli check = check(cluster);
                    assertThat(check.exit()).as(check.out() + check.err()).isZero();
                }
            } finally {
                stop.set(true);
                writer.join();
            }
            awaitEmptyOutbox(cluster);
            assertThat(check(cluster).out())
                    .doesNotContain("on their way", "inverses: 0")
                    .endsWith("Nothing is wrong.\n");
        }
    }

    @Test
    @Slow
    void checksEachKindOfIndexBesideRacingWritesAndNamesDuplicates() {
        try (var cluster = TestCluster.start(Engine.SQLITE, INDEXED_SCHEMA, 4, 1 << 20)) {
            var random = new Random(1);
            for (int round = 0; round < 5; round++) {
                CompletableFuture<?> writes = CompletableFuture.allOf(
                        Stream.generate(() -> cluster.tao().submit(randomIndexedOp(random)))
                                .limit(100)
                                .toArray(CompletableFuture<?>[]::new));
                do {
                    Cli check = check(cluster);
                    assertThat(check.exit()).as(check.out() + check.err()).isZero();
                } while (!writes.isDone());
                writes.join();
            }
            cluster.tao().objPut("user", 100, Fields.of("name", "secret"));
            for (int database = 0; database < 2; database++) {
                cluster.databases()
                        .execute(
                                database,
                                "INSERT INTO tao_objects (shard, id, type, imported, version, origin, size, data)"
                                        + " SELECT shard, 104, type, imported, version, origin, size, data FROM tao_objects WHERE id = 100");
            }

            Cli check = check(cluster, "--repair");

            assertThat(check.exit()).isOne();
            assertThat(check.out())
                    .contains(
                            "sums: ",
                            "lists: ",
                            "due times: ",
                            "user 104 has the same name as user 100",
                            "Found 1 with the unique value of another object")
                    .doesNotContain("secret", "run it again");
        }
    }

    private static Op<?> randomIndexedOp(Random random) {
        long id = random.nextInt(6);
        Fields fields =
                Fields.of("weight", random.nextInt(3), "until", Instant.now().plusMillis(random.nextInt(500)));
        return switch (random.nextInt(5)) {
            case 0 -> Op.objDelete("user", id);
            case 1 -> Op.objPut("user", id, Fields.of("name", id + " " + random.nextInt(2)));
            case 2 -> Op.assocDelete(id, "followed_by", random.nextInt(6));
            case 3 -> Op.assocAdd(id, "follows", random.nextInt(6), fields);
            default ->
                Op.transaction(List.of(
                        Op.objPut("user", id + 1, Fields.NONE), Op.assocAdd(id, "follows", random.nextInt(6), fields)));
        };
    }

    private static Op<?> randomOp(Random random) {
        String atype = random.nextBoolean() ? "follows" : "followed_by";
        return switch (random.nextInt(4)) {
            case 0 -> Op.assocDelete(random.nextInt(6), atype, random.nextInt(6));
            case 1 -> Op.assocRange(random.nextInt(6), atype, Range.ALL);
            default -> Op.assocAdd(random.nextInt(6), atype, random.nextInt(6), random.nextInt(100), Fields.NONE);
        };
    }

    private static void awaitEmptyOutbox(TestCluster cluster) {
        await().atMost(Duration.ofSeconds(30))
                .until(() -> IntStream.range(0, 2)
                        .allMatch(i -> cluster.databases().queryLong(i, "SELECT COUNT(*) FROM tao_outbox") == 0));
    }

    private static Cli check(TestCluster cluster, String... flags) {
        return Cli.run(Stream.concat(Stream.of("check", "--server", cluster.address()), Stream.of(flags))
                .toArray(String[]::new));
    }
}
