package dev.tao.cli.importer;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tao.client.Tao;
import dev.tao.schema.Fields;
import dev.tao.schema.testing.Heavy;
import dev.tao.server.testing.TestCluster;
import dev.tao.sql.testing.Engine;
import dev.tao.sql.testing.TestDatabases;
import dev.tao.system.testing.Cli;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Pastes the commands that an import suggests into a shell, against one real cluster. Each test has its own ids. */
@Heavy
class CommandSuggesterTest {
    @AutoClose
    private static TestCluster cluster;

    private static Tao tao;
    private static long nextId = 100;

    @TempDir
    Path folder;

    private Map<String, String> environment = Map.of("TAO_SERVER", cluster.address());

    @BeforeAll
    static void start() {
        cluster = TestCluster.start(Engine.SQLITE, Reading.SCHEMA_YAML);
        tao = cluster.tao();
    }

    /** In each file, ~ ends a line and @ is the id that the row must be stored under. An edge must go to 7. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            follows | a,b~@,7                                  | 0 | 0 {}
            follows | a,b~7,@                                  | 1 | 0 {}
            follows | user_id,follower_id~7,@                  | 0 | 0 {}
            follows | id,user_id,friend_id,since~9,@,7,1970-01-02 | 0 | 86400000 {}
            follows | follow_id,user_id,friend_id~9,@,7        | 4 | 0 {}
            follows | Unnamed: 0,node_1,node_2~0,@,7           | 0 | 0 {}
            follows | # user_id follower_id~7 @                | 0 | 0 {}
            follows | @,7,0000-00-00~8,9,1970-01-02            | 0 | 0 {}
            friend  | friendship_id,user_id,friend_id~9,@,7    | 2 | 0 {note=9}
            rated   | rating_id,user_id,item_id,stars~9,@,7,4  | 1 | 0 {rating=4.0}
            rated   | # item user~7 @                          | 0 | 0 {}
            follows | Monthly report~@ 7 964982703             | 0 | 964982703000 {}
            follows | {"b": 7, "a": @}                         | 1 | 0 {}
            rated   | userId,movieId,stars~@,7,4.5             | 0 | 0 {rating=4.5}
            rated   | seen,stars,item,user~964982703,4.5,7,@   | 0 | 964982703000 {rating=4.5}
            rated   | user,year,film_id~@,1999,7               | 0 | 0 {rating=1999.0}
            rated   | ,user,movie,stars~0,@,7,2                | 0 | 0 {rating=2.0}
            rated   | @,7,4.5,964982703                        | 0 | 964982703000 {rating=4.5}
            rated   | @::7::964982703::3                       | 0 | 964982703000 {rating=3.0}
            rated   | a;b;stars;on~@;7;1,250;01/02/1970        | 1 | 86400000 {rating=1250.0}
            rated   | user,movie,time~@,7,12                   | 0 | 12 {}
            tagged  | user,movie,source~@,7,web                | 0 | 0 {tag=web}
            tagged  | @,7,"it's",1970-01-02                    | 0 | 86400000 {tag=it's}
            user    | uid,full_name,points~@,Ada,3             | 0 | {name=Ada, karma=3}
            user    | who,nick~@,Ada                           | 0 | {name=Ada}
            user    | @,"Ada"~8,\\N                            | 0 | {name=Ada}
            movie   | @,"a \\"b\\"",\\N                        | 0 | {title=a "b"}
            movie   | id,title,genres~@,Up,\\N                 | 1 | {title=Up}
            movie   | id,title,genres~@,"NULL",NULL            | 0 | {title=NULL}
            movie   | "id","title","genres"~@,"NA",NA          | 0 | {title=NA}
            """)
    void aRefusalWritesNothingAndEachOfItsCommandsWorks(String type, String lines, int meant, String stored)
            throws Exception {
        long id = nextId++;
        Cli refused = load(type, lines.replace('~', '\n').replace("@", Long.toString(id)) + "\n");

        assertThat(refused.exit()).isEqualTo(1);
        assertThat(refused.err()).startsWith("tao: nothing was written: ").doesNotContain("add a field");
        assertThat(stored(type, id)).isEqualTo("nothing");
        List<String> commands = suggestions(refused);
        assertThat(paste(commands.get(meant)).exit()).as(refused.err()).isZero();
        assertThat(stored(type, id)).as(refused.err()).isEqualTo(stored);
        for (String command : commands) {
            assertThat(paste(command + " --verify").out()).as(command).contains(" 0 bad");
        }
    }

    @Test
    void saysHowToKeepAColumnThatHasNoField() throws Exception {
        Cli refused = load("follows", "from,to,weight\n11,7,0.5\n");

        assertThat(refused.err())
                .contains("To keep \"weight\", first add a field to follows", "If \"weight\" is to be left out");
        assertThat(paste(suggestions(refused).get(0)).out()).contains("1 written");
    }

    @Test
    void aRangeBesideTwoIdsIsNotTakenForTheEnds() throws Exception {
        Cli refused = load("follows", "user_id,friend_id,from_year,to_year\n13,7,2020,2021\n");

        assertThat(paste(suggestions(refused).get(0)).exit()).isZero();
        assertThat(stored("follows", 13)).isEqualTo("0 {}");
    }

    @Test
    void advisesOnAQueryWithoutShowingItsUrl() throws Exception {
        try (TestDatabases old = TestDatabases.create(Engine.SQLITE, 1)) {
            String url = old.urls().get(0);
            old.execute(0, "CREATE TABLE ratings AS SELECT 7 AS film_id, 12 AS user_id, 2.5 AS stars");
            String query = "SELECT * FROM ratings WHERE 'it''s' <> \"$HOME\"";

            Cli typed = Cli.run(environment, "import", "assocs", "rated", "--jdbc", url, "--query", query);
            assertThat(typed.err()).doesNotContain("jdbc:").contains("run it again with:");
            assertThat(suggestions(typed)).containsExactly("--columns=id2,id1,rating");

            environment = Map.of("TAO_SERVER", cluster.address(), "TAO_JDBC", url);
            paste(suggestions(Cli.run(environment, "import", "assocs", "rated", "--query", query))
                    .get(0));
            assertThat(stored("rated", 12)).isEqualTo("0 {rating=2.5}");
        }
    }

    @Test
    void aCorrectionThatAnEarlierImportOutranksFailsAndSaysHowToApplyIt() throws Exception {
        String file = IntStream.range(1_000, 3_500)
                .mapToObj(id -> id + ",7,2024-07-01 12:00:00,2\n")
                .collect(Collectors.joining("", "id1,id2,time,rating\n", ""));
        assertThat(load("rated", file).exit()).isZero();
        tao.assocDelete(1_000, "rated", 7);
        tao.assocAdd(1_001, "rated", 7, 5, Fields.NONE);

        Cli ignored = load("rated", file, "--time-zone", "Europe/Berlin");
        assertThat(ignored.exit()).isEqualTo(1);
        assertThat(ignored.err()).contains("2498 of the edges were not written", "2 differ from the source");
        assertThat(paste(suggestions(ignored).get(1)))
                .returns(0, Cli::exit)
                .returns("rated: 2500 read, 0 written, 0 unchanged, 2500 superseded, 0 bad\n", Cli::out);
        assertThat(paste(suggestions(ignored).get(0)))
                .returns(0, Cli::exit)
                .returns("rated: 2500 read, 2498 written, 0 unchanged, 2 superseded, 0 bad\n", Cli::out);

        long corrected = Instant.parse("2024-07-01T10:00:00Z").toEpochMilli();
        assertThat(Stream.of(1_000, 1_001, 1_002).map(id -> stored("rated", id)))
                .containsExactly("nothing", "5 {}", corrected + " {rating=2.0}");
        assertThat(tao.assocGet(7, "rated_by", 3_499).orElseThrow().time()).isEqualTo(corrected);
        assertThat(load("rated", file, "--time-zone", "Europe/Berlin", "--verify")
                        .out())
                .contains("2500 read, 1 missing, 1 different, 0 bad");
    }

    @Test
    void aRowThatLosesToOneOfItsOwnSourceIsNoCorrection() throws IOException {
        String between =
                IntStream.range(5_000, 6_500).mapToObj(id -> id + " 8 5\n").collect(Collectors.joining());
        for (int run = 0; run < 2; run++) {
            Cli done = load("tagged", "21 7 9\n22 7 3\n" + between + "21 7 3\n22 7 9\n", "--time-unit=ms");

            assertThat(done.exit()).as(done.err()).isZero();
            assertThat(done.out()).contains(" " + (run + 1) + " superseded");
        }
    }

    private Cli load(String type, String text, String... flags) throws IOException {
        Path file = Files.writeString(folder.resolve("Ada's $rows (1).csv"), text);
        return Cli.run(
                environment,
                Stream.concat(
                                Stream.of("import", isObject(type) ? "objects" : "assocs", type, file.toString()),
                                Stream.of(flags))
                        .toArray(String[]::new));
    }

    private static List<String> suggestions(Cli refused) {
        return refused.err()
                .lines()
                .filter(line -> line.startsWith("  "))
                .map(String::strip)
                .toList();
    }

    /** A real shell splits the line into arguments. */
    private Cli paste(String command) throws IOException, InterruptedException {
        Process shell = new ProcessBuilder("sh", "-c", "tao() { printf '%s\\0' \"$@\"; }\n" + command).start();
        var arguments = new String(shell.getInputStream().readAllBytes(), UTF_8);
        assertThat(shell.waitFor()).as(command).isZero();
        return Cli.run(environment, arguments.split("\0"));
    }

    private static String stored(String type, long id) {
        return (isObject(type)
                        ? tao.objGet(type, id).map(object -> object.fields().toString())
                        : tao.assocGet(id, type, 7).map(edge -> edge.time() + " " + edge.fields()))
                .orElse("nothing");
    }

    private static boolean isObject(String type) {
        return type.equals("user") || type.equals("movie");
    }
}
