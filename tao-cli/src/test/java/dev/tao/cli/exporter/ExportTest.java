package dev.tao.cli.exporter;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tao.cli.bulk.RowStream;
import dev.tao.cli.bulk.StoredRows;
import dev.tao.client.Op;
import dev.tao.client.Tao;
import dev.tao.client.access.Access;
import dev.tao.client.internal.ImportOps;
import dev.tao.client.internal.admin.Endpoint;
import dev.tao.loadtest.servers.TcpProxy;
import dev.tao.node.placement.Databases;
import dev.tao.protocol.Address;
import dev.tao.protocol.read.ScanPage;
import dev.tao.protocol.shard.KeyedRow;
import dev.tao.protocol.shard.ScanCursor;
import dev.tao.schema.Fields;
import dev.tao.schema.Schema;
import dev.tao.schema.Type;
import dev.tao.schema.testing.LaterRelease;
import dev.tao.schema.testing.Light;
import dev.tao.schema.testing.Slow;
import dev.tao.server.testing.Http;
import dev.tao.server.testing.TestCluster;
import dev.tao.sql.jdbc.JdbcDatabases;
import dev.tao.sql.testing.Engine;
import dev.tao.system.testing.CacheCounters;
import dev.tao.system.testing.Cli;
import dev.tao.system.testing.CliProcess;
import java.io.File;
import java.io.IOException;
import java.io.StringReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.csv.CSVFormat;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Exports from one real cluster of two shards. Each test keeps to its own types. */
class ExportTest {
    private static final String SCHEMA = """
            objects:
              thing:
                fields: {type: string, version: int, id: id, score: float, on_sale: bool, photo: bytes, rank: {type: int, default: 3}}
              note:
                fields: {text: string, count: int, photo: bytes}
            associations:
              link: {from: thing, to: thing, inverse: link, fields: {time: string, atype: int}}
              many: {from: thing, to: thing, fields: {text: string}}
              other: {from: thing, to: thing}
            """;

    /** Enough for several pages. All are on shard 0. */
    private static final int MANY = 12_000;

    @AutoClose
    private static TestCluster cluster;

    private static Tao tao;

    @TempDir
    Path folder;

    @BeforeAll
    static void start() {
        cluster = TestCluster.start(Engine.SQLITE, SCHEMA, 2, 16 << 20);
        tao = cluster.tao();
        IntStream.range(0, MANY)
                .mapToObj(i -> tao.submit(ImportOps.importAssoc(i / 100 * 2L, "many", i % 100, i, Fields.NONE)))
                .toList()
                .forEach(CompletableFuture::join);
    }

    @Test
    void aTypeWithAnUnknownRequiredAttributeIsRefusedAndTheOthersAreExported() {
        try (TestCluster own = TestCluster.start(Engine.SQLITE, SCHEMA, 1, 1 << 20);
                Databases stored =
                        Databases.of(JdbcDatabases.open(own.databases().urls()))) {
            own.tao().objPut("thing", 1, Fields.NONE);
            own.tao().objPut("note", 1, Fields.of("text", "kept"));
            Schema schema = own.tao().schema();
            Schema later = LaterRelease.withTypeAttribute(
                    schema, schema.objectType("thing").number(), true);
            assertThat(stored.catalog().replaceSchema(schema.version(), later).join())
                    .isTrue();

            Cli refused = Cli.run("export", "objects", "thing", "--server", own.address());

            assertThat(refused.exit()).isNotZero();
            assertThat(refused.err()).contains("thing uses features of a newer tao");
            assertThat(refused.out()).isEmpty();
            assertThat(export(own, "objects", "note").out()).contains("kept");
        }
    }

    @Test
    void jsonLinesAreWhatHttpGivesAndReadBackUnchanged() throws Exception {
        tao.objPut("thing", 0, Fields.NONE);
        tao.objPut(
                "thing",
                Long.MAX_VALUE,
                Fields.of("type", " =\"a\"\\\n\0\u2028😀 ", "version", Long.MIN_VALUE, "id", Long.MAX_VALUE)
                        .with("score", -1.5e-300)
                        .with("on_sale", false)
                        .with("photo", new byte[] {-5, 0}));
        tao.objPut("thing", 2, Fields.of("type", "", "photo", new byte[0], "score", 1.5e22));
        tao.objPut("thing", 4, Fields.of("type", "NULL", "score", -0.0));
        tao.objPut("thing", 5, Fields.NONE);
        tao.objDelete("thing", 5);
        tao.assocAdd(1, "link", 2, Long.MIN_VALUE, Fields.of("time", "noon", "atype", 1));
        tao.assocAdd(3, "link", 3, 1_700_000_000, Fields.NONE);

        String things = export(cluster, "objects", "thing").out();
        String links = export(cluster, "assocs", "link").out();

        assertThat(things)
                .hasLineCount(4)
                .startsWith(get("/v1/objects/thing/0"))
                .contains(get("/v1/objects/thing/2"));
        assertThat(links).hasLineCount(3).startsWith(get("/v1/assocs/2/link/1"));
        assertThat(load(cluster, "objects", "thing", things, "--verify").exit()).isZero();
        try (TestCluster copy = TestCluster.start(Engine.SQLITE, SCHEMA, 2, 16 << 20)) {
            assertThat(load(copy, "objects", "thing", things).out()).contains("4 written");
            assertThat(load(copy, "assocs", "link", links).out()).contains("2 written", "0 bad");
            assertThat(unversioned(export(copy, "objects", "thing").out())).isEqualTo(unversioned(things));
            assertThat(unversioned(export(copy, "assocs", "link").out())).isEqualTo(unversioned(links));
        }
    }

    @Test
    void csvHoldsNoFormula() throws IOException {
        List<String> texts =
                List.of("=1+1", "+1", "-1", "@SUM(A1)", "\t=1", "\r=1", " \u00a0=1", "\uff1d1", "a,\"b\"\n=1");
        for (int i = 0; i < texts.size(); i++) {
            tao.objPut("note", 2L * i, Fields.of("text", texts.get(i), "count", -i));
        }
        tao.objPut("note", 1, Fields.of("photo", new byte[] {-5, 0, 0}));

        String csv = export(cluster, "objects", "note", "--format", "csv").out();

        List<List<String>> rows = CSVFormat.RFC4180.parse(new StringReader(csv)).stream()
                .map(row -> row.toList())
                .toList();
        assertThat(rows.get(0)).containsExactly("id", "text", "count", "photo");
        for (int i = 0; i < texts.size(); i++) {
            assertThat(rows.get(i + 1))
                    .containsExactly("" + 2 * i, (i < texts.size() - 1 ? "'" : "") + texts.get(i), "" + -i, "");
        }
        assertThat(rows).last().isEqualTo(List.of("1", "", "", "'+wAA"));
    }

    @Test
    void exportsOneShardAndTouchesNoCache() {
        List<Long> caches = CacheCounters.of(cluster);

        assertThat(export(cluster, "assocs", "many", "--shard", "0").out()).hasLineCount(MANY);
        assertThat(export(cluster, "assocs", "many", "--shard", "1").out()).isEmpty();
        assertThat(CacheCounters.of(cluster)).isEqualTo(caches);
    }

    @Test
    void namesAWrongShardFormatOrType() {
        assertThat(export(cluster, "assocs", "many", "--shard", "2").err()).contains("from 0 to 1");
        assertThat(export(cluster, "assocs", "many", "--format", "xml").exit()).isEqualTo(2);
        assertThat(export(cluster, "objects", "many").err()).contains("no object type");
    }

    @Test
    void aReadOfStoredRowsOutlastsALostConnection() {
        Type type = tao.schema().assocType("many");
        try (TcpProxy proxy = TcpProxy.to(Address.parse(cluster.address()).port());
                var stored = new StoredRows(new Endpoint("127.0.0.1:" + proxy.port(), Access.NONE))) {
            ScanPage before = stored.page(0, type, ScanCursor.START);

            proxy.cut();

            assertThat(stored.page(0, type, ScanCursor.START).rows())
                    .isNotEmpty()
                    .isEqualTo(before.rows());
        }
    }

    @Test
    void aShardIsAtItsLastPagesStampThoughWritesLandBetweenPages() throws IOException {
        Type type = tao.schema().assocType("many");
        try (var stored = new StoredRows(new Endpoint(cluster.address(), Access.NONE))) {
            var pages = new AtomicInteger();
            List<KeyedRow> expected = new ArrayList<>();
            Function<ScanCursor, ScanPage> pageThenWrite = after -> {
                ScanPage page = stored.page(0, type, after);
                if (page.next() == null) {
                    for (RowStream rows = stored.scan(0, type); rows.hasNext(); ) {
                        expected.add(rows.next());
                    }
                }
                // Behind the scan and ahead of it. The count stays as the other tests expect it.
                int n = pages.incrementAndGet();
                for (long id : List.of(0L, (MANY - 1L) / 100 * 2)) {
                    tao.assocDelete(id, "many", n);
                    tao.assocAdd(id, "many", 1_000 + n, n, Fields.NONE);
                    tao.assocAdd(id, "many", 99, n, Fields.of("text", "page " + n));
                    tao.assocAdd(id, "other", n, n, Fields.NONE);
                }
                return page;
            };

            List<KeyedRow> copied = new ArrayList<>();
            new ShardSnapshot(0, type, pageThenWrite, stamp -> stored.log(0, stamp)).copyTo(copied::add);

            assertThat(pages).hasValueGreaterThan(1);
            assertThat(copied).hasSize(MANY).isEqualTo(expected);
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {1, Integer.MAX_VALUE})
    void aShardStartsAgainWhenItsLogDoesNotContinueAndInTheEndGivesUp(int trims) throws IOException {
        Type type = tao.schema().assocType("many");
        try (var stored = new StoredRows(new Endpoint(cluster.address(), Access.NONE))) {
            var starts = new AtomicInteger();
            Function<ScanCursor, ScanPage> pageThenTrim = after -> {
                ScanPage page = stored.page(0, type, after);
                if (after.equals(ScanCursor.START) && starts.incrementAndGet() <= trims) {
                    long stamp = tao.submit(Op.assocAdd(0, "other", 0, Fields.NONE))
                            .join()
                            .stamp();
                    tao.assocAdd(0, "other", 0, 0, Fields.NONE);
                    IntStream.range(0, 2)
                            .forEach(db -> cluster.databases()
                                    .execute(db, "DELETE FROM tao_log WHERE shard = 0 AND stamp <= " + stamp));
                }
                return page;
            };
            List<KeyedRow> copied = new ArrayList<>();
            var copy = new ShardSnapshot(0, type, pageThenTrim, stamp -> stored.log(0, stamp));

            if (trims == 1) {
                copy.copyTo(copied::add);
                assertThat(starts).hasValue(2);
                assertThat(copied).hasSize(MANY);
            } else {
                assertThatThrownBy(() -> copy.copyTo(copied::add)).hasMessageContaining("log broke off");
                assertThat(copied).isEmpty();
            }
        }
    }

    @Test
    @Slow
    @Light
    void endsQuietlyWhenItsReaderHasHadEnough() throws Exception {
        Process export = CliProcess.of("export", "assocs", "many", "--server", cluster.address())
                .start();
        try (var out = export.inputReader(UTF_8)) {
            assertThat(out.readLine()).contains("\"many\"");
        }

        assertThat(export.getErrorStream()).isEmpty();
        assertThat(export.waitFor()).isZero();
    }

    @Test
    @EnabledOnOs(OS.LINUX)
    @Slow
    @Light
    void failsWhenTheDiskIsFull() throws Exception {
        Process export = CliProcess.of("export", "assocs", "other", "--format=csv", "--server", cluster.address())
                .redirectOutput(new File("/dev/full"))
                .start();

        assertThat(export.errorReader(UTF_8).lines()).singleElement().asString().contains("the export is incomplete");
        assertThat(export.waitFor()).isEqualTo(1);
    }

    private static Cli export(TestCluster from, String... args) {
        return Cli.run(
                Map.of("TAO_SERVER", from.address()),
                Stream.concat(Stream.of("export"), Stream.of(args)).toArray(String[]::new));
    }

    private Cli load(TestCluster into, String kind, String type, String text, String... flags) throws IOException {
        Path file = Files.writeString(folder.resolve("rows"), text);
        return Cli.run(Stream.concat(
                        Stream.of("import", kind, type, file.toString(), "--server", into.address()), Stream.of(flags))
                .toArray(String[]::new));
    }

    private static String unversioned(String lines) {
        return lines.replaceAll("\"version\":\"\\d+\"", "");
    }

    private static String get(String path) {
        return new Http(cluster.httpUrl()).get(path).text();
    }
}
