package dev.tao.cli.command;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tao.client.Assoc;
import dev.tao.client.Tao;
import dev.tao.schema.Fields;
import dev.tao.schema.Schema;
import dev.tao.schema.SchemaChange;
import dev.tao.schema.SchemaFile;
import dev.tao.schema.testing.Light;
import dev.tao.schema.testing.Slow;
import dev.tao.server.testing.TestCluster;
import dev.tao.sql.testing.Engine;
import dev.tao.system.testing.Cli;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Indexes and types that are added to and removed from one real cluster with rows in it. */
class SchemaApplyTest {
    private static final String PLAIN = """
            objects:
              user: {fields: {name: string, email: string, joined: {type: time, default: 2024-01-31}}}
              story: {fields: {author: id, until: time}}
              photo:
            associations:
              voted: {from: user, to: story, inverse: voted_by, fields: {vote: int}}
            """;

    private static final String INDEXED = """
            objects:
              user:
                fields: {name: {type: string, unique: ignore_case}, email: {type: string, unique: true}, joined: {type: time, default: 2024-01-31}}
              story: {expires: until, fields: {author: {type: id, ref: user, on_erase: erase}, until: time}}
            associations:
              voted: {from: user, to: story, inverse: voted_by, fields: {vote: int}, sum: [vote]}
            lists:
              top: {of: story, by: voted_by.vote}
            """;

    @TempDir
    Path folder;

    @Test
    void aMissingTypeIsDeletedOnlyIfTheCommandLineNamesIt() throws IOException {
        try (var cluster = start()) {
            String file = write(INDEXED);
            Cli unnamed =
                    Cli.run(Map.of("TAO_DELETE", "photo"), "schema", "apply", file, "--server", cluster.address());
            Cli init = Cli.run(
                    "init",
                    "--schema",
                    file,
                    "--mysql",
                    cluster.databases().urls().get(0),
                    "--mysql",
                    cluster.databases().urls().get(1));

            assertThat(unnamed.err()).contains("--delete photo");
            assertThat(init.err()).contains("differs from the cluster's schema");
            assertThat(apply(cluster, INDEXED, "--delete=photo", "--delete=user")
                            .err())
                    .contains("user is to be deleted, but");
            assertThat(apply(cluster, INDEXED, "--delete=photo", "--delete=top").err())
                    .contains("top is a list");
            assertThat(apply(cluster, INDEXED, "--delete=photo", "--delete=foto", "--dry-run"))
                    .satisfies(run -> assertThat(run.out()).contains("- object photo, and all of its rows"))
                    .satisfies(run -> assertThat(run.err()).contains("no type \"foto\""));
            assertThat(show(cluster)).startsWith("# Version 1\n");
        }
    }

    @Test
    void notesNameWhatIsFillingClearingOrCalledOff() {
        Schema schema = SchemaChange.between(SchemaFile.parse(PLAIN), SchemaFile.parse(INDEXED), Set.of("photo"))
                .result();
        int key = schema.indexes()
                .uniqueKeysOf(schema.objectType("user").number())
                .get(0)
                .number();

        assertThat(SchemaNotes.of(schema.callOff(key, "the reason")))
                .contains(
                        "top is still being filled, and cannot be used yet",
                        "photo was removed, and its rows are still being deleted",
                        "a unique key of user was removed, and its rows are still being deleted",
                        "the reason");
    }

    @Test
    @Slow
    @Light
    void waitsForFillingAndClearingAndNamesTheDuplicatesOfAKeyThatIsCalledOff() throws IOException {
        try (var cluster = start()) {
            Tao tao = cluster.tao();
            tao.objPut("user", 101, Fields.of("name", "Ada", "email", "a"));
            tao.objPut("user", 102, Fields.of("name", "ADA", "email", "b"));
            tao.objPut("story", 3, Fields.of("author", 101));
            tao.objPut("photo", 4, Fields.NONE);
            tao.assocAdd(101, "voted", 3, Fields.of("vote", 5));

            Cli calledOff = apply(cluster, INDEXED, "--delete", "photo");

            assertThat(calledOff.exit()).isOne();
            assertThat(calledOff.err())
                    .contains(
                            "Filling top.",
                            "Deleting the rows of photo.",
                            "tao: the unique key user.name was not added",
                            "101",
                            "102");
            assertThat(tao.assocRange(0, "top", 0, 9).items())
                    .extracting(Assoc::time)
                    .containsExactly(5L);
            assertThat(IntStream.range(0, 2)
                            .mapToLong(db ->
                                    cluster.databases().queryLong(db, "SELECT COUNT(*) FROM tao_objects WHERE id = 4"))
                            .sum())
                    .isZero();
            String shown = show(cluster);
            assertThat(shown)
                    .contains("# the unique key user.name was not added")
                    .doesNotContain("photo", "ignore_case");
            assertThat(apply(cluster, shown)).isEqualTo(new Cli(0, "The stored schema is already the same.\n", ""));

            tao.objUpdate("user", 102, Fields.of("name", "Bob"));
            Cli again = apply(cluster, INDEXED, "--delete", "photo");

            assertThat(again.exit()).as(again.err()).isZero();
            assertThat(SchemaFile.parse(show(cluster)).declaresSameAs(SchemaFile.parse(INDEXED)))
                    .isTrue();
        }
    }

    private static TestCluster start() {
        return TestCluster.start(Engine.SQLITE, PLAIN, 4, 16 << 20);
    }

    private static String show(TestCluster cluster) {
        return Cli.run("schema", "show", "--server", cluster.address()).out();
    }

    private Cli apply(TestCluster cluster, String schema, String... flags) throws IOException {
        return Cli.run(Stream.concat(
                        Stream.of("schema", "apply", write(schema), "--server", cluster.address()), Stream.of(flags))
                .toArray(String[]::new));
    }

    private String write(String schema) throws IOException {
        return Files.writeString(folder.resolve("schema.yaml"), schema).toString();
    }
}
