package dev.tao.cli.importer;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tao.client.Tao;
import dev.tao.schema.Fields;
import dev.tao.server.testing.TestCluster;
import dev.tao.sql.testing.Engine;
import dev.tao.system.testing.CacheCounters;
import dev.tao.system.testing.Cli;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Verifies files against one real cluster. Each test keeps to its own type. */
class VerifyTest {
    @AutoClose
    private static TestCluster cluster;

    private static Tao tao;

    @TempDir
    Path folder;

    @BeforeAll
    static void start() {
        cluster = TestCluster.start(Engine.SQLITE, Reading.SCHEMA_YAML, 5, 16 << 20);
        tao = cluster.tao();
    }

    @Test
    void listsWhatDiffersWithoutWritingOrTouchingACache() throws IOException {
        String file = "id1,id2,time,tag\n1,1,1700000001,a\n1,2,1700000002,b\n1,3,1700000003,c\n2,1,1700000004,d\n";
        run("assocs", "tagged", file);
        assertThat(run("assocs", "tagged", file, "--verify", "--extra"))
                .returns(0, Cli::exit)
                .returns("tagged: 4 read, 0 missing, 0 different, 0 extra, 0 bad\n", Cli::out);

        tao.assocDelete(1, "tagged", 1);
        tao.assocAdd(1, "tagged", 2, 5, Fields.of("tag", "B\n"));
        tao.assocAdd(2, "tagged", 1, 1_700_000_004_000L, Fields.of("tag", "d"));
        tao.assocAdd(4, "tagged", 9, 0, Fields.NONE);
        List<Long> caches = CacheCounters.of(cluster);
        Cli plain = run("assocs", "tagged", file + "3,3,1700000005,e\n", "--verify");
        Cli extra = run("assocs", "tagged", file + "3,3,1700000005,e\n", "--verify", "--extra");

        assertThat(CacheCounters.of(cluster)).isEqualTo(caches);
        assertThat(List.of(plain.exit(), extra.exit())).containsOnly(1);
        assertThat(plain.out()).doesNotContain("extra").contains("5 read, 2 missing, 1 different, 0 bad");
        assertThat(extra.out().replaceAll(" at 2\\S+Z", "").lines())
                .containsExactly(
                        "missing (1, tagged, 1), line 2: deleted",
                        "different (1, tagged, 2), line 3: time is 5, not 1700000002000, tag is \"B\\u000a\", not \"b\"; written",
                        "missing (3, tagged, 3), line 6",
                        "extra (4, tagged, 9): written",
                        "tagged: 5 read, 2 missing, 1 different, 1 extra, 0 bad");
    }

    @Test
    void expectsOfRepeatsAndSymmetricPairsWhatAnImportKeeps() throws IOException {
        var random = new Random(9);
        var file = new StringBuilder("id1,id2,time,note\n");
        for (int row = 0; row < 4_000; row++) {
            file.append("%d,%d,%d,n%d\n".formatted(random.nextInt(60), random.nextInt(60), random.nextInt(3), row));
        }
        run("assocs", "friend", file.toString(), "--time-unit=ms");

        assertThat(run("assocs", "friend", file.toString(), "--time-unit=ms", "--verify", "--extra", "--allow-repeats")
                        .out())
                .isEqualTo("friend: 4000 read, 0 missing, 0 different, 0 extra, 0 bad\n");
        assertThat(run(
                                "assocs",
                                "friend",
                                file + "7,3,9,later\n3,7,0,stale\n",
                                "--time-unit=ms",
                                "--verify",
                                "--allow-repeats")
                        .out())
                .startsWith("different (3, friend, 7), line 4002: ")
                .contains("0 missing, 1 different");
    }

    @Test
    void comparesWithStoredRowsThatAreTooLargeForOneReply() throws IOException {
        for (int id = 0; id < 6; id++) {
            tao.objPut("movie", id, Fields.of("title", "x".repeat(1_000_000)));
        }
        String file = "id,title\n0,a\n1,a\n2,a\n3,a\n4,a\n5,a\n";

        assertThat(run("objects", "movie", file, "--verify").out())
                .hasSizeLessThan(2_000)
                .contains("0 missing, 6 different");
        assertThat(run("objects", "movie", file).out()).contains("6 superseded");
    }

    @Test
    void failsOnRowsThatCannotBothBeStoredUnlessRepeatsAreMeant() throws IOException {
        String file = "id1,id2,time,rating\n1,2,1700000001,4\n1,3,1700000001,1\n1,2,1700000002,5\n1,3,1700000002,1\n";
        Cli loaded = run("assocs", "rated", file);
        assertThat(loaded.exit()).isZero();
        assertThat(loaded.err()).contains("1 conflicting");

        Cli strict = run("assocs", "rated", file, "--verify");
        assertThat(strict.exit()).isEqualTo(1);
        assertThat(strict.out())
                .startsWith("conflicting (1, rated, 2), lines 2 and 4")
                .endsWith("4 read, 0 missing, 0 different, 1 conflicting, 0 bad\n");
        assertThat(strict.err()).contains("--allow-repeats");
        assertThat(run("assocs", "rated", file, "--verify", "--extra").out()).contains("1 conflicting");
        assertThat(run("assocs", "rated", file, "--verify", "--allow-repeats").exit())
                .isZero();
    }

    @Test
    void comparesOnlyTheColumnsThatTheSourceHas() throws IOException {
        tao.objPut("user", 1, Fields.of("name", "Ada", "karma", 3));
        tao.assocAdd(8, "rated", 9, 5, Fields.of("rating", 1.0));

        assertThat(verifyQuery("SELECT 8 AS id1, 9 AS id2").exit()).isZero();
        assertThat(verifyQuery("SELECT 8 AS id1, 9 AS id2, 2 AS rating").out())
                .startsWith("different (8, rated, 9), row 1: rating is 1.0, not 2.0;");
        assertThat(run("objects", "user", "id,name\n1,Ada\n", "--verify").exit())
                .isZero();
        assertThat(run("objects", "user", "id,name,karma\n1,Ada,\n", "--verify").out())
                .contains("karma is 3, not unset");
        assertThat(run("objects", "user", "{\"id\":1,\"fields\":{\"name\":\"Ada\"}}", "--verify")
                        .out())
                .as("the API's shape states the whole row")
                .contains("karma is 3, not unset");
    }

    @Test
    void failsOnABadRowThoughNothingDiffers() throws IOException {
        run("assocs", "follows", "1 2\n");
        Cli run = run("assocs", "follows", "1 2\n1 x\n", "--verify");

        assertThat(run.exit()).isEqualTo(1);
        assertThat(run.out()).contains("2 read, 0 missing, 0 different, 1 bad");
    }

    private static Cli verifyQuery(String query) {
        return Cli.run(
                Map.of(
                        "TAO_SERVER",
                        cluster.address(),
                        "TAO_JDBC",
                        cluster.databases().urls().get(0)),
                "import",
                "assocs",
                "rated",
                "--verify",
                "--settle=0",
                "--query",
                query);
    }

    private Cli run(String kind, String type, String text, String... flags) throws IOException {
        Path file = Files.writeString(folder.resolve("rows"), text);
        return Cli.run(
                Map.of("TAO_SERVER", cluster.address()),
                Stream.concat(Stream.of("import", kind, type, file.toString()), Stream.of(flags))
                        .toArray(String[]::new));
    }
}
