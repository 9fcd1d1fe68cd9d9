package dev.tao.cli.importer;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.tao.client.Op;
import dev.tao.client.Range;
import dev.tao.client.Tao;
import dev.tao.schema.Fields;
import dev.tao.schema.testing.Light;
import dev.tao.schema.testing.Slow;
import dev.tao.system.testing.Cli;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Imports into types that have unique keys, sums, lists and expiry, on one real cluster. Each test keeps to its own values. */
class IndexedImportTest {
    private static final String SCHEMA = """
            objects:
              user: {fields: {name: {type: string, unique: ignore_case}, email: {type: string, unique: true}, bio: string}}
              story: {fields: {author: {type: id, ref: user}, created: time}}
              session: {expires: until, fields: {until: time}}
              event: {fields: {at: time}}
            associations:
              voted: {from: user, to: story, inverse: voted_by, fields: {vote: int}, sum: [vote]}
            lists:
              submitted: {of: story, per: author, by: created}
              top: {of: story, by: voted_by.vote}
            """;

    @AutoClose
    private static ImportRig rig;

    private static Tao tao;

    @BeforeAll
    static void start(@TempDir Path folder) {
        rig = ImportRig.start(SCHEMA, folder);
        tao = rig.cluster().tao();
    }

    @Test
    void aClashIsABadRowInEveryRunAndInAVerification() throws IOException {
        tao.objPut("user", 1, Fields.of("email", "live@example.org"));
        String file = "id,name,email\n2,Ada,\n3,ADA,\n4,Bob,live@example.org\n5,Bob,\n";

        Cli first = rig.load("objects user", file);
        Cli again = rig.load("objects user", file);
        Cli verified = rig.load("objects user --verify", file);

        assertThat(List.of(first.exit(), again.exit(), verified.exit())).containsOnly(1);
        assertThat(first.out()).isEqualTo("user: 4 read, 2 written, 0 unchanged, 0 superseded, 2 bad\n");
        assertThat(again.out()).isEqualTo("user: 4 read, 0 written, 2 unchanged, 0 superseded, 2 bad\n");
        assertThat(verified.out()).isEqualTo("user: 4 read, 0 missing, 0 different, 2 bad\n");
        assertThat(first.err())
                .contains(
                        "line 3: user 3 cannot have the name \"ADA\", which another user has",
                        "line 4: user 4 cannot have the email \"live@example.org\", which another user has");
        assertThat(verified.err()).contains("line 3: user 3 cannot have the name \"ADA\", which user 2 has");
        assertThat(LongStream.rangeClosed(2, 5).mapToObj(id -> rig.object("user", id)))
                .containsExactly("{name=Ada}", "none", "none", "{name=Bob}");
    }

    @Test
    @Slow
    @Light
    void theEarliestRowGetsAValueHoweverManyWantIt() throws IOException {
        String file = IntStream.range(0, 3_000)
                .mapToObj(i -> (13_000 - i) + ",wanted" + i % 30 + "\n")
                .collect(Collectors.joining("", "id,name\n", ""));

        Cli run = rig.load("objects user", file);

        assertThat(run.out()).contains("3000 read, 30 written, 0 unchanged, 0 superseded, 2970 bad");
        assertThat(run.err().lines().filter(line -> line.startsWith("line "))).hasSize(ImportCounts.LISTED_MAX);
        for (int i = 0; i < 30; i++) {
            assertThat(rig.object("user", 13_000 - i)).isEqualTo("{name=wanted" + i + "}");
        }
    }

    @ParameterizedTest
    @Slow
    @Light
    @CsvSource({"100, objects user", "200, objects user --merge", "300, objects user --overwrite"})
    void aValueThatARowGivesUpIsFreeForTheRowsAfterItOnly(int first, String command) throws IOException {
        rig.load("objects user", chain(first, 0, IntStream.range(0, 8)));

        Cli tooEarly = rig.load(command, chain(first, 1, IntStream.range(0, 8)));
        Cli inOrder = rig.load(command, chain(first, 1, IntStream.range(0, 7).map(i -> 6 - i)));

        assertThat(tooEarly.out()).contains("1 written", "7 bad");
        assertThat(inOrder.out()).contains("7 written", "0 bad");
    }

    @Test
    void aRowThatClashesDoesNotDisplaceAnEarlierOneForItsObject() throws IOException {
        Cli run = rig.load("objects user", "id,name\n21,Cy\n22,Di\n21,Di\n");

        assertThat(run.err()).contains("line 4: user 21");
        assertThat(rig.object("user", 21)).isEqualTo("{name=Cy}");
        assertThat(rig.object("user", 22)).isEqualTo("{name=Di}");
    }

    @Test
    void aValueThatARepeatedObjectGivesUpIsFreeForTheRowsAfterIt() throws IOException {
        String file = IntStream.range(0, 10)
                .mapToObj(i -> "4#1,x#\n4#1,y#\n4#2,x#\n4#1,x#\n4#1,z#\n4#3,y#\n".replace("#", "" + i))
                .collect(Collectors.joining("", "id,name\n", ""));

        Cli run = rig.load("objects user", file);

        assertThat(run.out()).as("only taking x back is refused").contains("50 written", "10 bad");
        assertThat(LongStream.rangeClosed(491, 493).mapToObj(id -> rig.object("user", id)))
                .containsExactly("{name=z9}", "{name=x9}", "{name=y9}");
    }

    @Test
    void feedsSumsAndListsWhichAreExportedButNeverImported() throws IOException {
        rig.load("assocs voted", "id1,id2,vote\n1,10,1\n2,10,1\n1,11,-1\n");
        rig.load("objects story", "id,author,created\n10,7,2024-01-01\n11,7,2024-01-02\n12,8,\n");
        rig.load("assocs voted", "id1,id2,vote\n3,10,1\n3,12,5\n");
        rig.load("assocs voted --merge", "id1,id2,vote\n1,11,4\n");

        assertThat(tao.call(Op.assocRange(0, "top", Range.ALL).latest()).items())
                .extracting(entry -> entry.id2() + "=" + entry.time())
                .containsExactly("12=5", "11=4", "10=3");
        assertThat(rig.run("export assocs submitted --format csv").out().lines())
                .containsExactly("\"id1\",\"id2\",\"time\"", "7,10,1704067200000", "7,11,1704153600000");
        assertThat(rig.run("export assocs voted").out()).hasLineCount(5);
        for (String flags : List.of("", " --merge", " --verify")) {
            assertThat(rig.load("assocs top" + flags, "0,10\n"))
                    .isEqualTo(
                            new Cli(
                                    1,
                                    "",
                                    "tao: top is a list that tao keeps by itself, so it cannot be imported; import the objects of story instead\n"));
        }
    }

    @Test
    void aRowThatIsPastItsTimeExpiresAndIsNotMissing() throws IOException {
        String file = "id,until\n1,2001-01-01\n2,2999-01-01\n3,\n";

        Cli run = rig.load("objects session", file);

        assertThat(run.out()).contains("3 written");
        assertThat(run.err()).contains("1 are past their expiry time");
        await().until(() -> rig.object("session", 1).equals("none"));
        assertThat(rig.load("objects session --verify --extra", file))
                .returns(0, Cli::exit)
                .returns("session: 3 read, 0 missing, 0 different, 0 extra, 1 expired, 0 bad\n", Cli::out);
        assertThat(rig.load("objects session --verify", "id,until\n1,2999-01-01\n")
                        .out())
                .contains("1 missing");
    }

    @Test
    void timesAreExportedAsTheyAreReadBack() throws IOException {
        long[] times = {Long.MIN_VALUE, -1, 0, 1_700_000_000, 1_700_000_000_123L, Long.MAX_VALUE};
        IntStream.range(0, times.length)
                .forEach(id -> tao.objPut("event", id, Fields.of("at", Instant.ofEpochMilli(times[id]))));
        String json = rig.run("export objects event").out();
        String csv = rig.run("export objects event --format csv").out();

        assertThat(json).contains("{\"at\":1700000000123}");
        assertThat(csv).contains("4,\"2023-11-14T22:13:20.123Z\"", "5,9223372036854775807");
        assertThat(rig.load("objects event --overwrite", json).out()).contains("6 unchanged");
        assertThat(rig.load("objects event --overwrite --time-unit=ms", csv).out())
                .contains("6 unchanged");
        assertThat(rig.load("objects event --verify", "id,at\n2,2024-01-31\n").out())
                .contains("at is 1970-01-01T00:00:00Z, not 2024-01-31T00:00:00Z");
    }

    /** Gives each object the name that the one {@code shift} places after it starts with. */
    private static String chain(int first, int shift, IntStream places) {
        return places.mapToObj(i -> (first + i) + ",chain" + (first + i + shift) + "\n")
                .collect(Collectors.joining("", "id,name\n", ""));
    }
}
