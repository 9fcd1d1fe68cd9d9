package dev.tao.cli.importer;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.tao.cli.bulk.StoredRows;
import dev.tao.client.Assoc;
import dev.tao.client.Op;
import dev.tao.client.Result;
import dev.tao.client.Tao;
import dev.tao.client.access.Access;
import dev.tao.client.internal.admin.Admin;
import dev.tao.client.internal.admin.Endpoint;
import dev.tao.protocol.Limits;
import dev.tao.protocol.wire.Stat;
import dev.tao.schema.Fields;
import dev.tao.schema.bytes.Blob;
import dev.tao.schema.testing.Light;
import dev.tao.schema.testing.Slow;
import dev.tao.schema.write.Inverse;
import dev.tao.server.testing.TestCluster;
import dev.tao.sql.testing.Engine;
import dev.tao.system.testing.Cli;
import dev.tao.system.testing.CliProcess;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.lang.reflect.Proxy;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Imports into one real cluster. Each test keeps to its own ids. */
class ImportCommandTest {
    @AutoClose
    private static TestCluster cluster;

    private static Tao tao;

    @TempDir
    Path folder;

    @BeforeAll
    static void start() {
        cluster = TestCluster.start(Engine.SQLITE, Reading.SCHEMA_YAML);
        tao = cluster.tao();
    }

    @Test
    @Slow
    @Light
    void anImportThatIsKilledLeavesNoTemporaryFileAndResumes(@TempDir Path temporary) throws Exception {
        List<String> lines = IntStream.range(0, 10_000)
                .mapToObj(i -> (1_000 + i / 100) + " " + (2_000 + i % 100) + "\n")
                .collect(Collectors.toCollection(ArrayList::new));
        String good = String.join("", lines);
        lines.set(6_999, "1069 oops\n");

        Process doomed = CliProcess.of(
                        List.of("-XX:TieredStopAtLevel=1", "-Djava.io.tmpdir=" + temporary),
                        List.of("import", "assocs", "follows", "-", "--server", cluster.address()))
                .start();
        try {
            // It holds the last thousand or two back, and waits for more.
            stream(lines.subList(0, 6_900)).transferTo(doomed.getOutputStream());
            doomed.getOutputStream().flush();
            await().atMost(Duration.ofMinutes(2))
                    .until(() -> IntStream.range(1_000, 1_050).allMatch(id -> tao.assocCount(id, "follows") == 100));
        } finally {
            doomed.destroyForcibly().waitFor();
        }
        assertThat(temporary).isEmptyDirectory();

        Cli rerun = load("assocs", "follows", String.join("", lines));
        assertThat(rerun.exit()).isEqualTo(1);
        assertThat(rerun.err()).contains("line 7000: id2 must be a whole number");
        assertThat(rerun.err()).contains("resumed: 5000 rows");
        assertThat(rerun.out()).contains("follows: 10000 read, 4999 written, 5000 unchanged, 0 superseded, 1 bad");

        long decided = writesDecided();
        Cli fixed = load("assocs", "follows", good);
        assertThat(writesDecided() - decided)
                .as("the row, its inverse, and any repairs")
                .isBetween(1L, 1_000L);
        assertThat(fixed.exit()).isZero();
        assertThat(fixed.out())
                .isEqualToIgnoringNewLines("follows: 10000 read, 1 written, 9999 unchanged, 0 superseded, 0 bad");
        for (int i = 0; i < 100; i++) {
            assertThat(tao.assocCount(1_000 + i, "follows")).isEqualTo(100);
            assertThat(tao.assocCount(2_000 + i, "followed_by")).isEqualTo(100);
            assertThat(tao.assocRange(2_000 + i, "followed_by", 0, 200).items()).hasSize(100);
        }
    }

    @Test
    void saysSoWhenTheClusterFailsPartWay() throws IOException {
        Tao gone = Tao.connect(cluster.address());
        gone.close();
        var out = new StringWriter();
        var importer = new Importer(
                new Endpoint(cluster.address(), Access.NONE),
                new TextInput(stream(List.of("51 52\n"))),
                new ReadOptions(),
                new WriteOptions(),
                new PrintWriter(out),
                new PrintWriter(new StringWriter()));

        try (var stored = new StoredRows(new Endpoint(cluster.address(), Access.NONE))) {
            assertThatThrownBy(() -> importer.write(gone, stored, target("follows", ImportTarget.Mode.IMPORT), false))
                    .hasMessageContaining("safe to run the import again");
        }
        assertThat(out.toString()).contains("1 unconfirmed");
    }

    @Test
    void resumingLosesNoRowOfAFileThatWasEditedAndReorderedOrOfADatabaseThatWasRestored() throws IOException {
        List<String> lines = IntStream.range(50_000, 53_000)
                .mapToObj(id -> id + ",old\n")
                .collect(Collectors.toCollection(ArrayList::new));
        load("objects", "movie", "id,title\n" + String.join("", lines));
        lines.set(5, "50005,new\n");
        lines.add(9, "53000,added\n");
        Collections.shuffle(lines, new Random(3));
        for (int database = 0; database < 2; database++) {
            cluster.databases().execute(database, "DELETE FROM tao_objects WHERE id BETWEEN 52000 AND 52009");
        }

        String edited = "id,title\n" + String.join("", lines);
        assertThat(load("objects", "movie", edited).out()).contains("3001 read, 12 written, 2989 unchanged");
        assertThat(load("objects", "movie", edited, "--verify").out()).contains("3001 read, 0 missing, 0 different");
    }

    @Test
    void resumingSendsARowThatIsStoredIfAnEarlierOneIsAboutToReplaceIt() throws IOException {
        String between =
                IntStream.range(60_001, 61_500).mapToObj(id -> id + ",x\n").collect(Collectors.joining());
        for (int run = 0; run < 2; run++) {
            load("objects", "movie", "id,title\n60000,first\n" + between + "60000,last\n");

            assertThat(tao.objGet("movie", 60_000).orElseThrow().fields().getString("title"))
                    .isEqualTo("last");
        }
    }

    @Test
    void overwriteReplacesAndRevivesAsOrdinaryWritesDo() throws IOException {
        tao.assocAdd(61, "rated", 1, 9_000, Fields.of("rating", 1.0));
        tao.assocDelete(61, "rated", 2);
        String file = "id1,id2,time,rating\n61,1,5,4.5\n61,2,7,2\n61,2,6,3\n";

        assertThat(load("assocs", "rated", file, "--overwrite", "--time-unit=ms")
                        .out())
                .contains("3 read, 2 written, 0 unchanged, 1 superseded");
        assertThat(tao.assocRange(61, "rated", 0, 9).items())
                .extracting(edge -> edge.time() + " " + edge.fields())
                .containsExactly("6 {rating=3.0}", "5 {rating=4.5}");
        assertThat(tao.assocCount(2, "rated_by")).isEqualTo(1);

        assertThat(load("assocs", "rated", file, "--overwrite", "--time-unit=ms")
                        .out())
                .contains("0 written, 2 unchanged");
        assertThat(load("assocs", "rated", file, "--verify", "--allow-repeats", "--time-unit=ms")
                        .exit())
                .isZero();
        assertThat(load("assocs", "rated", "id1,id2,time\n61,1,1700000000\n").out())
                .contains("1 superseded");
    }

    @Test
    void theWindowWidensOnPromptRepliesAndNarrowsWhenInversesAreLeftPending() throws InterruptedException {
        var pending = new AtomicBoolean();
        var congested = (Tao) Proxy.newProxyInstance(
                getClass().getClassLoader(),
                new Class<?>[] {Tao.class},
                (proxy, method, args) -> tao.submit((Op<?>) args[0])
                        .thenApply(result -> pending.get() ? withPendingInverse(result) : result));
        var counts = new ImportCounts("line", message -> {});
        var window = new WriteWindow(congested, target("tagged", ImportTarget.Mode.OVERWRITE), 0, unlimited(), counts);
        int rows = 0;
        while (rows < 2_500) {
            window.send(new ImportRecord(1, new ImportRecord.Ends(91, rows++), 0, Fields.NONE, Blob.EMPTY), null);
        }
        window.drain();
        assertThat(window.rowsAllowed())
                .as("no more ordinary writes than the client retries when they are shed")
                .isLessThanOrEqualTo(Limits.BATCH_OPS)
                .isGreaterThan(64);
        int wide = window.rowsAllowed();

        pending.set(true);
        window.send(new ImportRecord(1, new ImportRecord.Ends(91, rows++), 0, Fields.NONE, Blob.EMPTY), null);
        window.drain();

        assertThat(window.rowsAllowed()).isEqualTo(Math.max(64, wide / 2));
        assertThat(counts.summary()).isEqualTo(rows + " read, " + rows + " written, 0 unchanged, 0 superseded, 0 bad");
        assertThat(tao.assocCount(91, "tagged")).isEqualTo(rows);
    }

    @Test
    void aCorrectionYieldsToAWriteThatCameAfterItsLookUp() throws Exception {
        load("assocs", "tagged", "92 1 1700000000\n");
        long imported = tao.assocGet(92, "tagged", 1).orElseThrow().version();
        tao.assocDelete(92, "tagged", 1);
        var counts = new ImportCounts("line", message -> {});
        var window = new WriteWindow(tao, target("tagged", ImportTarget.Mode.IMPORT), 0, unlimited(), counts);
        window.replace(new ImportRecord(1, new ImportRecord.Ends(92, 1), 5, Fields.NONE, Blob.EMPTY), imported);
        window.drain();

        assertThat(counts.summary()).isEqualTo("1 read, 0 written, 0 unchanged, 1 superseded, 0 bad");
        assertThat(tao.assocCount(92, "tagged")).isZero();
    }

    @Test
    void keepsToTheRate() throws IOException {
        String file = IntStream.range(0, 120).mapToObj(id -> "71 " + id + "\n").collect(Collectors.joining());
        long start = System.nanoTime();

        assertThat(load("assocs", "tagged", file, "--rate", "100").out()).contains("120 written");
        assertThat(Duration.ofNanos(System.nanoTime() - start)).isGreaterThan(Duration.ofSeconds(1));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                "--jdbc=jdbc:sqlite:x",
                "rows --jdbc=jdbc:sqlite:x --query=x",
                "rows --verify --overwrite",
                "rows --extra",
                "rows --replace-imported --overwrite",
                "rows --merge --overwrite",
                "rows --merge --replace-imported",
                "rows --if-version",
                "rows --merge --if-version --verify",
                "rows --blobs=raw",
                "rows --encoding=Klingon",
                "rows --rate=0",
                "rows --rate=NaN",
                "rows --verify --settle=-1",
                "rows --time-zone=Mars"
            })
    void refusesFlagsThatMakeNoSense(String flags) {
        Cli run = Cli.run(("import assocs rated --server " + cluster.address() + " " + flags).split(" "));

        assertThat(run.exit()).isEqualTo(2);
        assertThat(run.err()).startsWith("tao: ").contains("--");
    }

    @Test
    void aRepeatedPairKeepsItsLatestTimeAndThenItsLastRow() throws IOException {
        // More pairs than are merged in memory, so that some repeats meet only at the leader.
        var random = new Random(7);
        var file = new StringBuilder("id1,id2,time,note\n");
        Map<List<Long>, String> expected = new HashMap<>();
        for (int row = 0; row < 6_000; row++) {
            long a = 100L + random.nextInt(60);
            long b = 100L + random.nextInt(60);
            int time = random.nextInt(3);
            file.append("%d,%d,%d,row%d\n".formatted(a, b, time, row));
            for (List<Long> half : List.of(List.of(a, b), List.of(b, a))) {
                expected.merge(half, time + " row" + row, (old, now) -> old.charAt(0) > now.charAt(0) ? old : now);
            }
        }
        for (int run = 0; run < 2; run++) {
            assertThat(load("assocs", "friend", file.toString(), "--time-unit", "ms")
                            .out())
                    .contains("6000 read", " 0 bad");
            Map<List<Long>, String> stored = new HashMap<>();
            for (long id = 100; id < 160; id++) {
                for (Assoc edge : tao.assocRange(id, "friend", 0, 100)) {
                    stored.put(
                            List.of(id, edge.id2()),
                            edge.time() + " " + edge.fields().getString("note"));
                }
            }
            assertThat(stored).isEqualTo(expected);
        }
    }

    @Test
    void onePairRepeatedThroughoutIsWrittenOnce() throws IOException {
        String file = IntStream.range(0, 20_000)
                .mapToObj(i -> "7 8 " + (1_700_000_000 + i / 2) + "\n")
                .collect(Collectors.joining());
        assertThat(load("assocs", "follows", file).out())
                .contains("20000 read, 1 written, 10000 unchanged, 9999 superseded");
        assertThat(tao.assocGet(8, "followed_by", 7).orElseThrow().time()).isEqualTo(1_700_009_999_000L);
    }

    @Test
    void yieldsToOrdinaryWrites() throws IOException {
        tao.objPut("movie", 11, Fields.of("title", "Edited"));
        tao.objDelete("movie", 12);
        Cli run = load("objects", "movie", "movieId,title\r\n11,Old\r\n12,Deleted\r\n13,\" Misérables, Les\"\r\n");
        assertThat(run.out()).contains("movie: 3 read, 1 written, 0 unchanged, 2 superseded, 0 bad");
        assertThat(tao.objGet("movie", 11).orElseThrow().fields().getString("title"))
                .isEqualTo("Edited");
        assertThat(tao.objGet("movie", 12)).isEmpty();
        assertThat(tao.objGet("movie", 13).orElseThrow().fields().getString("title"))
                .isEqualTo(" Misérables, Les");
    }

    @Test
    void anAmbiguousFileWritesNothing() throws IOException {
        Cli run = load("assocs", "rated", "id1,id2,time\n21,1,1700000000\n21,2,01/02/2024\n");
        assertThat(run.exit()).isEqualTo(1);
        assertThat(run.err()).contains("line 3", "--date-order");
        assertThat(run.out()).isEmpty();
        assertThat(tao.assocCount(21, "rated")).isZero();
    }

    @Test
    void listsOnlyTheFirstBadRowsAndCountsThemAll() throws IOException {
        Cli run = load("assocs", "follows", "31 32\n31 33\nx 1\n".repeat(150));
        assertThat(run.out()).contains("450 read, 2 written, 298 unchanged, 0 superseded, 150 bad");
        assertThat(run.err().lines().filter(line -> line.startsWith("line "))).hasSize(ImportCounts.LISTED_MAX);
    }

    @Test
    void aTruncatedGzipImportsItsWholeRowsAndFails() throws IOException {
        byte[] whole = LayoutTest.gzip(IntStream.range(100_000, 106_000)
                .mapToObj(id -> "41 " + id + "\n")
                .collect(Collectors.joining()));
        Path file = Files.write(folder.resolve("cut.gz"), Arrays.copyOf(whole, whole.length / 2));
        Cli run = Cli.run("import", "assocs", "tagged", file.toString(), "--server", cluster.address());
        assertThat(run.exit()).isEqualTo(1);
        assertThat(run.err()).contains("cut short");
        List<Assoc> stored = tao.assocRange(41, "tagged", 0, 6_000).items();
        assertThat(stored).isNotEmpty().allMatch(edge -> edge.id2() >= 100_000);
        assertThat(run.out()).contains(stored.size() + " read, " + stored.size() + " written");
    }

    @Test
    void namesAMissingFileAnUnknownTypeAndAWrongFlag() throws IOException {
        assertThat(Cli.run(
                                "import",
                                "assocs",
                                "rated",
                                folder.resolve("absent").toString(),
                                "--server",
                                cluster.address())
                        .err())
                .contains("no such file");
        assertThat(load("assocs", "likes", "1 2\n").err()).contains("no association type \"likes\"");
        assertThat(load("assocs", "rated", "1 2\n", "--time-unit", "days").exit())
                .isEqualTo(2);
    }

    private static ImportTarget target(String atype, ImportTarget.Mode mode) {
        return new ImportTarget(tao.schema(), tao.schema().assocType(atype), mode, false);
    }

    private static RateLimiter unlimited() {
        return new RateLimiter(Double.POSITIVE_INFINITY);
    }

    private static <T> Result<T> withPendingInverse(Result<T> result) {
        return new Result<>(result.value(), result.stamp(), 0, result.created(), Inverse.PENDING, result.ticket());
    }

    private static long writesDecided() {
        try (Admin leader = Admin.connect(cluster.leader().address())) {
            return leader.stats().get(Stat.WRITES);
        }
    }

    @Test
    void aUrlInPlaceOfTheFileIsNotEchoed() {
        Cli run = Cli.run(
                "import",
                "assocs",
                "follows",
                "jdbc:mysql://127.0.0.1/app?user=r&password=S3cret",
                "--server",
                cluster.address());
        assertThat(run.exit()).isEqualTo(2);
        assertThat(run.err()).contains("--jdbc").doesNotContain("S3cret");
    }

    private Cli load(String kind, String type, String text, String... flags) throws IOException {
        Path file = Files.writeString(folder.resolve("rows"), text);
        return Cli.run(Stream.concat(
                        Stream.of("import", kind, type, file.toString(), "--server", cluster.address()),
                        Stream.of(flags))
                .toArray(String[]::new));
    }

    private static InputStream stream(List<String> lines) {
        return new ByteArrayInputStream(String.join("", lines).getBytes(UTF_8));
    }
}
