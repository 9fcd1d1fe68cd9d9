package dev.tao.sql.jdbc;

import static dev.tao.sql.jdbc.SetupTest.SCHEMA;
import static dev.tao.sql.jdbc.SetupTest.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tao.protocol.shard.Position;
import dev.tao.schema.testing.Heavy;
import dev.tao.sql.OpenedStores;
import dev.tao.sql.testing.Engine;
import dev.tao.sql.testing.TestCommit;
import dev.tao.sql.testing.TestDatabases;
import java.sql.SQLException;
import java.util.List;
import java.util.OptionalInt;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Databases 0 and 1 are the real cluster's, and 2 and 3 their copies. */
@ParameterizedClass
@EnumSource(Engine.class)
@Heavy
class ClusterCopyTest {
    private static final String NODE = "INSERT INTO tao_nodes VALUES (1, x'', x'', x'', x'', 2, 1, 1)";
    private static final String BEACON = "INSERT INTO tao_beacons VALUES (1, 1, x'00')";

    @Parameter
    Engine engine;

    private TestDatabases databases;
    private long realId;
    private String realSecret;
    private Position written;

    @BeforeEach
    void restore() throws SQLException {
        databases = TestDatabases.create(engine, 4);
        JdbcDatabases.init(urls(0, 1), SCHEMA, OptionalInt.of(8));
        try (OpenedStores real = JdbcDatabases.open(urls(0, 1))) {
            realId = real.cluster().id();
            realSecret = real.secret();
            written = new TestCommit().commit(real.stores().get(1), 7);
        }
        databases.copy(0, 2);
        databases.copy(1, 3);
    }

    @AfterEach
    void drop() {
        databases.close();
    }

    @Test
    void theCopyKeepsItsRowsAndMixesWithTheOriginalNoLonger() {
        databases.execute(3, NODE);
        databases.execute(3, BEACON);

        JdbcDatabases.initAsCopy(urls(3, 2), null);

        assertSeparate();
        assertThat(databases.queryLong(3, "SELECT COUNT(*) FROM tao_nodes")).isZero();
        assertThat(databases.queryLong(3, "SELECT COUNT(*) FROM tao_beacons")).isZero();
        assertRefused(() -> JdbcDatabases.open(urls(0, 3)), "another cluster");
        assertRefused(() -> JdbcDatabases.open(urls(2, 1)), "another cluster");
        assertRefused(() -> JdbcDatabases.initAsCopy(urls(2, 1), null), "another cluster");
        assertRefused(() -> JdbcDatabases.initAsCopy(urls(2), null), "db2 is missing");
    }

    @ParameterizedTest
    @ValueSource(strings = {"tao_nodes", "tao_beacons"})
    void oneDatabaseWithAdvancingHeartbeatsOrBeaconsStopsItAll(String table) {
        databases.execute(1, table.equals("tao_nodes") ? NODE : BEACON);

        var run = CompletableFuture.runAsync(
                () -> assertRefused(
                        () -> JdbcDatabases.initAsCopy(urls(2, 1), null),
                        DatabaseUrl.parseAll(urls(1), null).get(0) + " is in use by live nodes"),
                task -> new Thread(task).start());
        while (!run.isDone()) {
            databases.execute(1, "UPDATE " + table + " SET seen = seen + 1");
        }
        run.join();

        for (int index : new int[] {1, 2}) {
            assertThat(databases.queryLong(index, "SELECT cluster_id FROM tao_identity"))
                    .isEqualTo(realId);
            assertThat(databases.queryLong(index, "SELECT cluster_id FROM tao_catalog"))
                    .isEqualTo(realId);
        }
    }

    @Test
    void aRunThatStoppedAtEitherDatabaseLetsNoNodeInAndIsFinishedByTheNext() {
        for (int index : new int[] {3, 2}) {
            databases.execute(index, "ALTER TABLE tao_beacons RENAME TO hidden");
            assertRefused(() -> JdbcDatabases.initAsCopy(urls(2, 3), null), "tao_beacons");
            databases.execute(index, "ALTER TABLE hidden RENAME TO tao_beacons");

            assertRefused(() -> JdbcDatabases.open(urls(2, 3)), "--as-copy did not finish");
        }

        JdbcDatabases.initAsCopy(urls(2, 3), null);

        assertSeparate();
    }

    private void assertSeparate() {
        try (OpenedStores copy = JdbcDatabases.open(urls(2, 3));
                OpenedStores real = JdbcDatabases.open(urls(0, 1))) {
            assertThat(real.cluster().id())
                    .isEqualTo(realId)
                    .isNotEqualTo(copy.cluster().id());
            assertThat(real.secret()).isEqualTo(realSecret).isNotEqualTo(copy.secret());
            assertThat(copy.stores().get(1).readLog(7, 0).join().head()).isEqualTo(written);
            assertThat(databases.queryLong(
                            3,
                            "SELECT cluster_id FROM tao_catalog WHERE CAST(secret AS CHAR) = '" + copy.secret() + "'"))
                    .isEqualTo(copy.cluster().id());
        }
    }

    private List<String> urls(int... indexes) {
        return IntStream.of(indexes).mapToObj(databases.urls()::get).toList();
    }
}
