package dev.tao.sql.jdbc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tao.protocol.Cluster;
import dev.tao.protocol.Limits;
import dev.tao.protocol.read.Read;
import dev.tao.protocol.shard.ObjectKey;
import dev.tao.protocol.shard.Position;
import dev.tao.schema.ErrorCode;
import dev.tao.schema.Schema;
import dev.tao.schema.SchemaFile;
import dev.tao.schema.TaoException;
import dev.tao.sql.OpenedStores;
import dev.tao.sql.testing.Engine;
import dev.tao.sql.testing.StoreContract;
import dev.tao.sql.testing.TestDatabases;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

@ParameterizedClass
@EnumSource(Engine.class)
class SetupTest {
    static final Schema SCHEMA =
            SchemaFile.parse("objects: {user: {fields: {name: {type: string, default: 'Zoë 🙂'}}}}");

    @Parameter
    Engine engine;

    private TestDatabases databases;

    @BeforeEach
    void create() {
        databases = TestDatabases.create(engine, 3);
    }

    @AfterEach
    void drop() {
        databases.close();
    }

    @Test
    void aNewClusterSpreadsItsShardsAndOpensInAnyOrder() {
        databases.execute(0, "CREATE TABLE users (id INT PRIMARY KEY)");
        databases.execute(0, "INSERT INTO users VALUES (42)");

        JdbcDatabases.Initialized first = init(0, 1);

        assertThat(first.created()).isTrue();
        assertThat(shardsByDatabase(1, 0)).containsExactly(Map.entry("db1", 126), Map.entry("db2", 125));
        assertThat(databases.queryLong(0, "SELECT number FROM tao_identity")).isEqualTo(1);
        assertThat(databases.queryLong(0, "SELECT id FROM users")).isEqualTo(42);
        try (OpenedStores open = JdbcDatabases.open(urls(1, 0))) {
            assertThat(open.cluster().id()).isEqualTo(first.cluster().id());
            assertThat(open.cluster().schema().declaresSameAs(SCHEMA)).isTrue();
            assertThat(open.stores()
                            .get(1)
                            .read(new Read.Get(new ObjectKey(3, 1)))
                            .join()
                            .position())
                    .isEqualTo(Position.START);
            StoreContract.assertFails(
                    open.stores().get(0).read(new Read.Get(new ObjectKey(3, 1))), ErrorCode.UNAVAILABLE, "db1");
        }
    }

    @Test
    void runningAgainKeepsTheClusterAndANewUrlJoinsEmpty() {
        Cluster cluster = JdbcDatabases.init(urls(0), SCHEMA, OptionalInt.of(5)).cluster();

        var again = JdbcDatabases.init(urls(1, 0), SchemaFile.parse("objects: {movie: }"), OptionalInt.empty());

        assertThat(again.created()).isFalse();
        assertThat(again.addedDatabases()).containsExactly("db2");
        assertThat(again.cluster().id()).isEqualTo(cluster.id());
        assertThat(again.cluster().schema().declaresSameAs(SCHEMA)).isTrue();
        assertThat(init(0, 1).addedDatabases()).isEmpty();
        assertThat(shardsByDatabase(0, 1)).containsExactly(Map.entry("db1", 5), Map.entry("db2", 0));
        assertRefused(() -> JdbcDatabases.init(urls(0, 1), SCHEMA, OptionalInt.of(6)), "has 5 shards");
    }

    @Test
    void aRunThatWasKilledHalfWayIsFinishedByTheNext() {
        init(0, 1);
        // db2 as it is between the two commits, and db3 in the middle of its first migration.
        databases.execute(1, "UPDATE tao_identity SET cluster_id = 0, number = 0");
        databases.execute(1, "DELETE FROM tao_shards");
        init(2);
        Stream.of(
                        "DELETE FROM tao_identity",
                        "DELETE FROM tao_shards",
                        "DROP TABLE tao_log",
                        "UPDATE tao_migrations SET success = 0")
                .forEach(sql -> databases.execute(2, sql));
        assertRefused(() -> JdbcDatabases.open(urls(0, 1)), "tao init");

        init(2, 1, 0);

        assertThat(shardsByDatabase(0, 1, 2))
                .containsExactly(Map.entry("db1", 126), Map.entry("db2", 125), Map.entry("db3", 0));
        assertThat(databases.queryLong(2, "SELECT COUNT(*) FROM tao_log")).isZero();
    }

    @Test
    void runsAtTheSameTimeMakeOneCluster() {
        List<CompletableFuture<JdbcDatabases.Initialized>> runs = Stream.of(
                        new int[] {0, 1}, new int[] {1, 0}, new int[] {0, 1})
                .map(order -> CompletableFuture.supplyAsync(() -> init(order), task -> new Thread(task).start()))
                .toList();

        var results = runs.stream().map(CompletableFuture::join).toList();

        assertThat(results).filteredOn(JdbcDatabases.Initialized::created).hasSize(1);
        assertThat(results)
                .extracting(result -> result.cluster().id())
                .containsOnly(results.get(0).cluster().id());
        assertThat(shardsByDatabase(0, 1)).containsExactly(Map.entry("db1", 126), Map.entry("db2", 125));
    }

    @Test
    void theShardCountHasBounds() {
        assertRefused(() -> JdbcDatabases.init(urls(0), SCHEMA, OptionalInt.of(0)), "from 1 to 16384");
        assertRefused(() -> JdbcDatabases.init(urls(0), SCHEMA, OptionalInt.of(Limits.SHARDS + 1)), "from 1 to 16384");
        assertRefused(() -> JdbcDatabases.init(urls(0, 1), SCHEMA, OptionalInt.of(1)), "at least 2");

        JdbcDatabases.init(urls(0), SCHEMA, OptionalInt.of(Limits.SHARDS));
        assertThat(shardsByDatabase(0)).containsEntry("db1", Limits.SHARDS);
    }

    @Test
    void theWrongSetOfDatabasesIsRefusedWithItsCause() {
        assertRefused(() -> JdbcDatabases.open(urls(0)), "not initialised; run tao init");
        init(0, 1);
        assertRefused(() -> JdbcDatabases.open(urls(0, 1, 2)), "not initialised; run tao init");
        assertRefused(() -> init(0, 2), "db2 is missing");
        init(2);

        for (Consumer<List<String>> use : List.<Consumer<List<String>>>of(
                JdbcDatabases::open, urls -> JdbcDatabases.init(urls, SCHEMA, OptionalInt.empty()))) {
            assertRefused(() -> use.accept(urls(0)), "db2 is missing");
            assertRefused(() -> use.accept(urls(1)), "db1 is missing");
            assertRefused(() -> use.accept(urls(0, 1, 0)), "the same database");
            assertRefused(() -> use.accept(urls(0, 1, 2)), "another cluster");
        }
    }

    @Test
    void aReplicaOfAnotherClusterOrAMissingOneIsRefusedByName() {
        init(0, 1);
        init(2);
        String foreign = DatabaseUrl.parseAll(urls(2), null).get(0).toString();

        assertRefused(() -> JdbcDatabases.open(urls(0, 1), urls(0, 2), null), foreign + " belongs to another cluster");
        assertRefused(() -> JdbcDatabases.open(urls(0, 1, 2)), foreign + " belongs to another cluster");
        assertRefused(() -> JdbcDatabases.open(urls(0, 1), urls(0), null), "has no replica");
        try (OpenedStores open = JdbcDatabases.open(urls(0, 1), urls(1, 0), null)) {
            assertThat(open.replicas().stores().get(1).name()).isEqualTo("the replica of db2");
        }
    }

    @Test
    void aCatalogThatWasRestoredToBeforeADatabaseJoinedTakesItBack() {
        init(0);
        init(0, 1, 2);
        databases.execute(0, "DELETE FROM tao_databases WHERE number > 1");

        assertRefused(() -> JdbcDatabases.open(urls(0, 2)), "db2 is missing");
        assertThat(shardsByDatabase(2, 1, 0)).containsOnlyKeys("db1", "db2", "db3");
        assertRefused(() -> JdbcDatabases.open(urls(0, 1)), "db3 is missing");
    }

    @Test
    void aNewerFormatIsRefused() {
        init(0, 1);
        databases.execute(1, "UPDATE tao_identity SET format = 99");
        assertRefused(() -> JdbcDatabases.open(urls(0, 1)), "upgrade tao");
        assertRefused(() -> init(0, 1), "upgrade tao");
    }

    @Test
    void anOlderFormatIsMigratedOnlyAsOneWholeClusterWhoseNodesHaveStopped() {
        init(0, 1);
        init(2);
        IntStream.range(0, 3).forEach(index -> Format1Rows.restore(databases, index));

        assertRefused(() -> init(0, 1, 2), "another cluster");
        assertRefused(() -> init(0), "db2 is missing");

        String clock = DatabaseUrl.parseAll(urls(1), null).get(0).dialect().clock();
        databases.execute(1, "INSERT INTO tao_nodes VALUES (1, x'', x'', x'', x'', 2, 1, " + clock + ")");
        var run = CompletableFuture.runAsync(
                () -> assertRefused(() -> init(0, 1), "stop every node"), task -> new Thread(task).start());
        while (!run.isDone()) {
            databases.execute(1, "UPDATE tao_nodes SET seen = seen + 1");
        }
        run.join();
        assertThat(formats()).containsExactly(1L, 1L, 1L);

        databases.execute(1, "UPDATE tao_nodes SET seen = 1");
        init(0, 1);
        assertThat(formats()).containsExactly(2L, 2L, 1L);
    }

    private List<Long> formats() {
        return IntStream.range(0, 3)
                .mapToObj(index -> databases.queryLong(index, "SELECT format FROM tao_identity"))
                .toList();
    }

    static void assertRefused(Runnable attempt, String words) {
        assertThatThrownBy(attempt::run).isInstanceOf(TaoException.class).hasMessageContaining(words);
    }

    private List<String> urls(int... indexes) {
        return IntStream.of(indexes).mapToObj(databases.urls()::get).toList();
    }

    private JdbcDatabases.Initialized init(int... indexes) {
        return JdbcDatabases.init(urls(indexes), SCHEMA, OptionalInt.empty());
    }

    private Map<String, Integer> shardsByDatabase(int... indexes) {
        try (OpenedStores open = JdbcDatabases.open(urls(indexes))) {
            Map<String, Integer> counts = new LinkedHashMap<>();
            open.stores()
                    .forEach(store -> counts.put(
                            store.name(), store.readState().join().shards().size()));
            return counts;
        }
    }
}
