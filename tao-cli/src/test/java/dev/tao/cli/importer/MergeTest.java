package dev.tao.cli.importer;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tao.cli.bulk.StoredRows;
import dev.tao.client.Op;
import dev.tao.client.Tao;
import dev.tao.client.access.Access;
import dev.tao.client.internal.admin.Endpoint;
import dev.tao.schema.FieldCodec;
import dev.tao.schema.Fields;
import dev.tao.schema.bytes.Blob;
import dev.tao.schema.testing.Light;
import dev.tao.schema.testing.Slow;
import dev.tao.system.testing.Cli;
import java.io.IOException;
import java.nio.file.Path;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** {@code --merge} and {@code --if-version} on one real cluster. Each test keeps to its own ids. */
class MergeTest {
    private static final String SCHEMA = """
            objects:
              user: {fields: {name: string, bio: string, karma: {type: int, default: 0}}}
              page: {fields: {text: string, version: int}}
              counter: {fields: {hits: int, label: string}}
            associations:
              rated: {from: user, to: page, inverse: rated_by, fields: {stars: int, note: string}}
              friend: {from: user, to: user, inverse: friend, fields: {note: string}}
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
    void setsOnlyTheNamedColumnsOfRowsThatExistAndResumes() throws IOException {
        rig.load("objects user", "id,name,bio\n1,Ada,old\n");
        tao.objPut("user", 2, Fields.of("name", "Bob", "bio", "old", "karma", 4));
        tao.objDelete("user", 3);
        String file = "id,bio\n1,new\n2,\n3,deleted\n4,never stored\n";
        assertThat(rig.load("objects user --merge --verify", file))
                .returns(1, Cli::exit)
                .extracting(Cli::out)
                .asString()
                .contains("line 3: bio is \"old\", not unset", "4 read, 0 missing, 2 different, 2 absent, 0 bad");

        Cli merged = rig.load("objects user --merge", file);

        assertThat(merged.exit()).isZero();
        assertThat(merged.out()).isEqualTo("user: 4 read, 2 written, 0 unchanged, 0 superseded, 2 absent, 0 bad\n");
        assertThat(LongStream.rangeClosed(1, 4).mapToObj(id -> rig.object("user", id)))
                .containsExactly("{name=Ada, bio=new, karma=0}", "{name=Bob, karma=4}", "none", "none");
        assertThat(rig.load("objects user --merge", file).out()).contains("0 written, 2 unchanged");
        assertThat(rig.load("objects user --merge --verify", file).exit()).isZero();
    }

    @Test
    void aKeyThatJsonLeavesOutKeepsItsValueAndRepeatsApplyInOrder() throws IOException {
        tao.objPut("user", 11, Fields.of("name", "Ada", "bio", "old", "karma", 1));
        String file = """
                {"id": 11, "fields": {"karma": 2, "bio": "new"}}
                {"id": 11, "fields": {"bio": null}}
                """;

        assertThat(rig.load("objects user --merge", file).out()).contains("2 read, 2 written");

        assertThat(rig.object("user", 11)).isEqualTo("{name=Ada, karma=2}");
        assertThat(rig.load("objects user --merge --verify", file).exit()).isZero();
        tao.objUpdate("user", 11, Fields.of("karma", 3, "bio", "again", "name", "Eve"));
        assertThat(rig.load("objects user --merge --verify", file).out())
                .contains("line 2: bio is \"again\", not unset, karma is 3, not 2;");
    }

    @Test
    void anEdgeKeepsItsTimeUnlessItsRowHasOneAndItsInverseFollows() throws IOException {
        tao.assocAdd(21, "rated", 1, 5, Fields.of("stars", 1, "note", "kept"));
        tao.assocAdd(21, "rated", 2, 6, Fields.of("stars", 1));
        String file = "id1,id2,time,stars\n21,1,,4\n21,2,1700000000,5\n21,3,1700000000,5\n";

        assertThat(rig.load("assocs rated --merge", file).out()).contains("2 written", "1 absent");

        assertThat(LongStream.rangeClosed(1, 3).mapToObj(page -> rig.edge(page, "rated_by", 21)))
                .containsExactly("5 {stars=4, note=kept}", "1700000000000 {stars=5}", "none");
        assertThat(rig.load("assocs rated --merge --verify", file).exit()).isZero();
    }

    @Test
    void losesNoWriteThatIsMadeMeanwhile() throws IOException {
        LongStream.range(0, 20).forEach(id -> tao.objPut("counter", id, Fields.of("hits", 0)));
        String file =
                LongStream.range(0, 20).mapToObj(id -> id + ",x\n").collect(Collectors.joining("", "id,label\n", ""));
        var merging = new AtomicBoolean(true);
        CompletableFuture<Integer> rounds = CompletableFuture.supplyAsync(() -> {
            int round = 0;
            do {
                Fields hits = Fields.of("hits", ++round);
                LongStream.range(0, 20)
                        .mapToObj(id -> tao.submit(Op.objUpdate("counter", id, hits)))
                        .toList()
                        .forEach(CompletableFuture::join);
            } while (merging.get());
            return round;
        });

        Cli merged = rig.load("objects counter --merge --rate=200", file);
        merging.set(false);

        assertThat(merged.out()).contains("20 written");
        String expected = "{hits=" + rounds.join() + ", label=x}";
        assertThat(LongStream.range(0, 20).mapToObj(id -> rig.object("counter", id)))
                .containsOnly(expected);
    }

    @ParameterizedTest
    @CsvSource({"jsonl, --merge", "csv, --merge", "jsonl, --overwrite"})
    void skipsTheRowsThatChangedSinceTheirExport(String format, String mode) throws IOException {
        LongStream.rangeClosed(1, 3).forEach(id -> tao.objPut("page", id, Fields.of("text", "old", "version", 7)));
        String file = rig.run("export objects page --with-version --format " + format)
                .out()
                .replace("old", "new");
        tao.objUpdate("page", 2, Fields.of("text", "edited"));
        tao.objDelete("page", 3);

        Cli first = rig.load("objects page --if-version " + mode, file);
        Cli again = rig.load("objects page --if-version " + mode, file);

        assertThat(first.exit()).as(first.err()).isZero();
        assertThat(first.out()).contains("3 read, 1 written, 0 unchanged, 0 superseded, 1 absent, 1 changed, 0 bad");
        assertThat(again.out()).contains("3 read, 0 written, 1 unchanged, 0 superseded, 1 absent, 1 changed, 0 bad");
        assertThat(LongStream.rangeClosed(1, 3).mapToObj(id -> rig.object("page", id)))
                .containsExactly("{text=new, version=7}", "{text=edited, version=7}", "none");
    }

    @Test
    void aWriteThatComesAfterTheLookUpStillWins() throws InterruptedException {
        long version = tao.objPut("user", 31, Fields.of("bio", "old")).version();
        var target = new ImportTarget(tao.schema(), tao.schema().objectType("user"), ImportTarget.Mode.MERGE, true);
        var counts = new ImportCounts("line", message -> {});
        var window = new WriteWindow(tao, target, 0, new RateLimiter(Double.POSITIVE_INFINITY), counts);
        Blob patch = FieldCodec.encodePatch(target.type(), Fields.of("bio", "new"));
        tao.objUpdate("user", 31, Fields.of("bio", "edited"));

        window.send(
                new ImportRecord(
                        1,
                        new ImportRecord.Ends(31, 0),
                        0,
                        Fields.of("bio", "new"),
                        patch,
                        true,
                        OptionalLong.of(version)),
                null);
        window.send(
                new ImportRecord(
                        2, new ImportRecord.Ends(32, 0), 0, Fields.of("bio", "new"), patch, true, OptionalLong.empty()),
                null);
        try (var stored = new StoredRows(new Endpoint(rig.cluster().address(), Access.NONE))) {
            new Resumer(stored, target, window, counts).finish();
        }

        assertThat(counts.summary()).contains("2 read, 0 written", "1 absent, 1 changed");
        assertThat(rig.object("user", 31)).contains("edited");
        assertThat(rig.object("user", 32)).isEqualTo("none");
    }

    @Test
    @Slow
    @Light
    void theSecondHalfOfASymmetricEdgeIsNotTakenForAChange() throws IOException {
        // So many that the halves of some are too far apart to be merged in memory.
        rig.load(
                "assocs friend",
                IntStream.range(0, 1_100)
                        .mapToObj(i -> 700 + "," + (701 + 7 * i) + ",old\n")
                        .collect(Collectors.joining("", "id1,id2,note\n", "")));
        String file = rig.run("export assocs friend").out().replace("old", "new");

        assertThat(rig.load("assocs friend --merge --if-version", file).out())
                .isEqualTo("friend: 2200 read, 1100 written, 1100 unchanged, 0 superseded, 0 bad\n");
    }

    @Test
    void aRowThatWouldGrowTooLargeIsBad() throws IOException {
        String half = "x".repeat(600_000);
        tao.objPut("user", 41, Fields.of("name", half));
        tao.objPut("user", 42, Fields.NONE);

        Cli run = rig.load("objects user --merge", "id,bio\n41," + half + "\n42,short\n");

        assertThat(run.out()).contains("1 written", "1 bad");
        assertThat(run.err()).contains("line 2: the fields of");
    }

    @Test
    void refusesASourceThatLacksWhatTheFlagsNeed() throws IOException {
        assertThat(rig.load("objects user --merge", "id\n1\n").err()).contains("--merge has nothing to set");
        assertThat(rig.load("objects user --merge --if-version", "id,bio\n1,x\n")
                        .err())
                .contains("needs a column named version");
        assertThat(rig.load("objects user --merge --if-version", "51,1700000000000000,x\n")
                        .err())
                .contains("--columns=id,version,name");
        assertThat(rig.load("objects user --merge --if-version", "id,version,bio\n51,1,x\n52,,x\n")
                        .err())
                .contains("line 3: it has no version");
        assertThat(rig.load("objects user --merge --verify", "id,version,bio\n51,1,x\n")
                        .exit())
                .isZero();
    }
}
