package dev.tao.system.process;

import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.abort;

import dev.tao.client.Op;
import dev.tao.client.Range;
import dev.tao.client.Tao;
import dev.tao.schema.testing.Slow;
import dev.tao.server.testing.TestCluster;
import dev.tao.sql.testing.Engine;
import dev.tao.sql.testing.TestDatabases;
import dev.tao.system.testing.Cli;
import dev.tao.system.testing.NodeProcess;
import java.io.IOException;
import java.io.Reader;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVPrinter;
import org.apache.commons.csv.QuoteMode;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Three public data sets, from their files to the figures that they are known to give. */
@Slow
class DataSetsTest {
    private static final Path CHECKOUT = Path.of(System.getProperty("tao.checkout"));
    private static final Path DATA = CHECKOUT.resolveSibling("shared/data");
    private static final Path SCHEMA = CHECKOUT.resolve("examples/schemas/datasets.yaml");

    private record Source(String kind, String type, String file, int rows) {}

    private static final List<Source> SOURCES = List.of(
            new Source("assocs", "friend", "facebook_combined.txt", 88_234),
            new Source("assocs", "messaged", "CollegeMsg.txt", 59_835),
            new Source("objects", "movie", "ml-latest-small/movies.csv", 9_742),
            new Source("assocs", "rated", "ml-latest-small/ratings.csv", 100_836),
            new Source("assocs", "tagged", "ml-latest-small/tags.csv", 3_683));

    /** With the movies, these cover each way of saving a file. */
    private static final List<String> RESAVED_LISTS = List.of("messaged", "tagged");

    @TempDir
    Path folder;

    @Test
    @Timeout(value = 8, unit = TimeUnit.MINUTES)
    void giveTheirFiguresWarmAfterAKillAndAsSpreadsheetsSaveThem() throws IOException {
        if (!Files.isDirectory(DATA)) {
            String message = "Not testing the public data sets: there is no " + DATA;
            System.err.println(message);
            abort(message);
        }
        List<Long> movieIds = Files.readAllLines(DATA.resolve("ml-latest-small/movies.csv")).stream()
                .skip(1)
                .map(line -> Long.valueOf(line.substring(0, line.indexOf(','))))
                .toList();
        List<Object> graph;
        try (var databases = TestDatabases.create(Engine.MYSQL, 2)) {
            List<String> urls = databases.urls();
            assertThat(Cli.run("init", "--mysql", urls.get(0), "--mysql", urls.get(1), "--schema", SCHEMA.toString())
                            .exit())
                    .isZero();
            try (var leader = NodeProcess.start(folder, urls, "leader");
                    var follower = NodeProcess.start(folder, urls, "follower");
                    Tao tao = follower.connect()) {
                // Cached before the import, so that these lists are built from its invalidations.
                assertThat(tao.assocCount(107, "friend")
                                + tao.assocCount(414, "rated")
                                + tao.assocCount(32, "messaged_by")
                                + tao.assocCount(0, "most_rated"))
                        .isZero();
                SOURCES.forEach(source -> load(source, DATA.resolve(source.file()), follower.address()));
                new Figures(new SampleGraph.ByClient(tao), movieIds).assertAll();
                assertMostRatedAreAsTheFileCounts(tao, movieIds);
                assertThat(Cli.run("check", "--server", follower.address()).out())
                        .contains(leader.address())
                        .endsWith("Nothing is wrong.\n");
            }
            try (var leader = NodeProcess.start(folder, urls, "leader");
                    var follower = NodeProcess.start(folder, urls, "follower");
                    Tao tao = follower.connect()) {
                new Figures(new SampleGraph.ByGateway(follower.httpUrl()), movieIds).assertAll();
                assertMostRatedAreAsTheFileCounts(tao, movieIds);
                graph = everything(tao, movieIds);
                assertThat(leader.output() + follower.output()).doesNotContain("ERROR");
            }
        }
        try (var cluster = TestCluster.start(Engine.SQLITE, Files.readString(SCHEMA))) {
            for (Source source : SOURCES) {
                if (source.type().equals("movie") || RESAVED_LISTS.contains(source.type())) {
                    load(source, resave(source), cluster.address());
                }
            }
            assertThat(everything(cluster.tao(), movieIds).equals(graph))
                    .as("the saved files give the same graph")
                    .isTrue();
        }
    }

    /** The whole list, from the most rated movie to those with no rating. Among equals, the greater id is first. */
    private static void assertMostRatedAreAsTheFileCounts(Tao tao, List<Long> movieIds) throws IOException {
        Map<Long, Long> ratings = Files.readAllLines(DATA.resolve("ml-latest-small/ratings.csv")).stream()
                .skip(1)
                .collect(Collectors.groupingBy(line -> Long.valueOf(line.split(",", -1)[1]), Collectors.counting()));
        List<String> counted = movieIds.stream()
                .sorted(Comparator.comparing((Long id) -> ratings.getOrDefault(id, 0L))
                        .thenComparing(id -> id)
                        .reversed())
                .map(id -> id + ": " + ratings.getOrDefault(id, 0L))
                .toList();

        assertThat(tao.stream(Op.assocRange(0, "most_rated", Range.ALL).latest())
                        .map(entry -> entry.id2() + ": " + entry.time())
                        .toList())
                .isEqualTo(counted);
    }

    private static void load(Source source, Path file, String server) {
        Cli run = Cli.run("import", source.kind(), source.type(), file.toString(), "--server", server);
        assertThat(run.exit()).as(run.err()).isZero();
        assertThat(run.out().replace(",", "")).contains(Integer.toString(source.rows()));
    }

    /** Each file in another of the ways that Excel, its European editions and Notepad save one. */
    private Path resave(Source source) throws IOException {
        boolean unicodeText = source.type().equals("movie");
        CSVFormat.Builder format = CSVFormat.EXCEL
                .builder()
                .setDelimiter(unicodeText ? '\t' : source.type().equals("messaged") ? ',' : ';');
        format.setQuoteMode(source.type().equals("tagged") ? QuoteMode.ALL : QuoteMode.MINIMAL);
        Path saved = folder.resolve(source.type() + " (copy).CSV");
        try (Reader in = Files.newBufferedReader(DATA.resolve(source.file()));
                Writer out = Files.newBufferedWriter(saved, unicodeText ? UTF_16LE : UTF_8)) {
            out.write('\uFEFF');
            var printer = new CSVPrinter(out, format.get());
            for (var row : CSVFormat.DEFAULT
                    .builder()
                    .setDelimiter(source.file().endsWith(".txt") ? ' ' : ',')
                    .get()
                    .parse(in)) {
                printer.printRecord(row);
            }
        }
        return saved;
    }

    private static List<Object> everything(Tao tao, List<Long> movieIds) {
        var graph = new SampleGraph.ByClient(tao);
        List<Object> all = new ArrayList<>(List.of(graph.movies(movieIds)));
        for (String atype : RESAVED_LISTS) {
            graph.counts(Figures.upTo(4100), atype)
                    .forEach((id, count) -> all.add(count == 0 ? List.of() : graph.list(id, atype)));
        }
        return all;
    }
}
