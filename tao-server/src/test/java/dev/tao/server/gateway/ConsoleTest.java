package dev.tao.server.gateway;

import static com.microsoft.playwright.assertions.PlaywrightAssertions.assertThat;
import static dev.tao.server.gateway.ConsoleBrowser.PHONE;
import static dev.tao.server.gateway.ConsoleBrowser.WIDE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.microsoft.playwright.Locator;
import com.microsoft.playwright.Page;
import com.microsoft.playwright.Route;
import com.microsoft.playwright.options.AriaRole;
import dev.tao.client.Op;
import dev.tao.client.Tao;
import dev.tao.client.access.Access;
import dev.tao.client.internal.admin.Admin;
import dev.tao.loadtest.run.HtmlReport;
import dev.tao.loadtest.run.LoadReport;
import dev.tao.loadtest.run.LoadResult;
import dev.tao.loadtest.servers.TcpProxy;
import dev.tao.loadtest.workload.Operation;
import dev.tao.node.placement.Databases;
import dev.tao.node.timing.Timings;
import dev.tao.protocol.Address;
import dev.tao.protocol.wire.FreshnessBound;
import dev.tao.schema.Fields;
import dev.tao.schema.LoadTestTypes;
import dev.tao.schema.SchemaFile;
import dev.tao.schema.SystemTypes;
import dev.tao.schema.testing.Slow;
import dev.tao.server.Server;
import dev.tao.server.ServerSettings;
import dev.tao.server.access.AccessSettings;
import dev.tao.server.testing.Http;
import dev.tao.server.testing.TestCluster;
import dev.tao.sql.Node;
import dev.tao.sql.jdbc.JdbcDatabases;
import dev.tao.sql.testing.Engine;
import dev.tao.sql.testing.Outages;
import dev.tao.sql.testing.TestDatabases;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalInt;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.HdrHistogram.Histogram;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** The console in headless Chromium, behind a token. */
class ConsoleTest {
    private static final String MARKUP = "<img src=x onerror=alert(1)></span><script>alert(2)</script>";

    private static final String HEBREW = "\u05e9\u05dc\u05d5\u05dd";

    private static final Pattern COUNTS = Pattern.compile("/count\\?");

    private static final String SCHEMA = """
            objects:
              user: {fields: {name: {type: string, unique: true}, karma: int}}
              story: {fields: {author: {type: id, ref: user}, created: time, hotness: float}}
            associations:
              follows: {from: user, to: user, inverse: followed_by}
              likes: {from: user, to: user, fields: {why: string}}
              saw: {from: user, to: any, limit: 2}
              voted: {from: user, to: story, inverse: voted_by, fields: {vote: int}, sum: [vote]}
            lists:
              submitted: {of: story, per: author, by: created}
              hottest: {of: story, by: hotness}
            """;

    /** Counts the elements that are too small to read, or that cover another. */
    private static final String ILLEGIBLE = """
            all => all.map(element => element.getBoundingClientRect()).filter((a, i, boxes) => a.height < 11
              || boxes.some((b, j) => j < i && a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom)).length""";

    @RegisterExtension
    private static final ConsoleBrowser BROWSER = new ConsoleBrowser();

    private static TestCluster cluster;

    @BeforeAll
    static void start() {
        cluster = TestCluster.withTokens(SCHEMA);
        cluster.tao()
                .objPut(
                        "story",
                        30,
                        Fields.of("author", 125, "created", Instant.parse("2030-01-31T12:00:00Z"), "hotness", -2.5));
        cluster.tao().assocAdd(125, "voted", 30, Fields.of("vote", 3));
        cluster.tao().objPut("user", 7, Fields.of("name", MARKUP, "karma", Long.MAX_VALUE - 1));
        cluster.tao().objPut("user", 125, Fields.of("name", "<b>Grace</b>"));
        cluster.tao().assocAdd(30, "likes", 7);
        cluster.tao()
                .batch(LongStream.rangeClosed(101, 125)
                        .mapToObj(id -> Op.assocAdd(7, "follows", id, id, Fields.NONE))
                        .toList());
    }

    @AfterAll
    static void stop() {
        cluster.close();
    }

    @Test
    @Slow
    void theClusterUpdatesInPlaceAndSaysWhyAPlotIsBlank() {
        Page page = open("#explore", PHONE);
        // One real status is repeated, so that no request of the cluster's own ends the hints.
        String status = status(cluster);
        page.route("**/v1/status", route -> route.fulfill(new Route.FulfillOptions().setBody(status)));
        page.clock().install();
        page.navigate(cluster.httpUrl());
        Locator nodes = BROWSER.card("Nodes");
        assertThat(nodes).containsText(cluster.leader().address());
        assertThat(page.locator(".shard")).hasCount(8);
        Locator link = BROWSER.card("Requests a second").locator("a");
        link.focus();
        nodes.getByText(cluster.address()).evaluate("cell => getSelection().selectAllChildren(cell)");
        nodes.evaluate("card => card.scrollLeft = 40");
        Locator curve = page.locator("path.curve").first();
        for (int poll = 0; poll < 2; poll++) {
            String before = curve.getAttribute("d");
            page.clock().fastForward(1000);
            page.waitForCondition(() -> !Objects.equals(before, curve.getAttribute("d")));
        }
        assertThat(nodes.evaluate("card => `${card.scrollLeft} ${getSelection()}`"))
                .isEqualTo("40 " + cluster.address());
        assertThat(link).isFocused();
        assertThat(BROWSER.card("Requests a second"))
                .containsText(Pattern.compile("No request was seen.*tao loadtest run"));
        assertThat(BROWSER.card("Hit rate")).containsText("none until something is read");
    }

    @Test
    @Slow
    void keysThatMoveKeepTheFocusAndALateOrPartialStatusMisleadsNobody() throws IOException {
        var status = (ObjectNode) new ObjectMapper().readTree(status(cluster));
        var follower = (ObjectNode) status.get("nodes").findParent("tier");
        Page page = open("#explore", WIDE);
        page.clock().install();
        Deque<Route> polls = new ArrayDeque<>();
        page.route("**/v1/status", polls::add);
        page.navigate(cluster.httpUrl() + "/#cluster");
        answer(page, polls, withHotKeys(status, 1, 2, 3));
        Locator keys = BROWSER.card("Hottest keys");
        keys.getByText("user 1").focus();
        answer(page, polls, withHotKeys(status, 2, 3, 1));
        assertThat(keys.locator("a")).hasText(new String[] {"user 2", "user 3", "user 1"});
        assertThat(keys.getByText("user 1")).isFocused();

        Route late = nextPoll(page, polls);
        String older = status.toString();
        page.navigate(cluster.httpUrl() + "/#nowhere");
        assertThat(BROWSER.main()).containsText("no such page");
        page.navigate(cluster.httpUrl() + "/#cluster");
        follower.put("hits", follower.get("hits").asLong() + 1000);
        answer(page, polls, status);
        assertThat(keys).containsText("user 1");
        late.fulfill(new Route.FulfillOptions().setBody(older));
        answer(page, polls, withHotKeys(status));
        assertThat(keys).containsText("No key is read");
        // After a long pause the rate is unknown.
        assertThat(page.locator(".figures b").first().textContent()).isIn("0", "\u2013");

        follower.remove("hits");
        answer(page, polls, status);
        assertThat(keys).containsText("followers that do not answer");
        assertThat(BROWSER.main()).not().containsText(Pattern.compile("No key|No request|none until"));
        assertThat(page.locator(".shard").first()).hasAttribute("title", Pattern.compile("\\? reads.*\\? ms stale"));
    }

    @Test
    @Slow
    void aNewClusterSaysWhatToTryAndShowsItsMirrorAndItsJobs() {
        String schema = "objects: {account: {table: '<b>accounts'}, user: {}}";
        try (TestCluster mirrored = TestCluster.withTokens(schema)) {
            Page page = BROWSER.open(mirrored.httpUrl(), WIDE);
            page.clock().install();
            assertThat(BROWSER.main()).containsText("no mirror is running");

            assertThat(BROWSER.card("Mirror").locator("td"))
                    .hasText(new String[] {"account", "<b>accounts", "not readable yet", "stopped"});
            assertThat(BROWSER.card("Jobs")).containsText("No erasure");
            // The erasure cannot store its end.
            mirrored.databases()
                    .execute(
                            0,
                            "CREATE TRIGGER refuse BEFORE INSERT ON tao_assocs WHEN NEW.type = "
                                    + SystemTypes.FINISHED_JOBS + " BEGIN SELECT RAISE(ABORT, 'refused'); END");
            mirrored.tao().erase("user", 7_654_320);
            page.clock().fastForward(1000);
            assertThat(BROWSER.card("Jobs").locator("td")).containsText(new String[] {"an erasure", "db1"});
            assertThat(status(mirrored)).contains("an erasure").doesNotContain("7654320");

            page.navigate(mirrored.httpUrl() + "/#explore");
            assertThat(BROWSER.main()).containsText("curl " + mirrored.httpUrl() + "/v1/objects/account");
        }
    }

    @Test
    @Slow
    void whatFailedInPartRecoversAndWhatIsOldIsMarked() {
        cluster.tao().objPut("user", 400, Fields.of("name", "Hedy"));
        Page page = open("#explore", WIDE);
        page.clock().install();
        page.route(COUNTS, Route::abort);
        BROWSER.search("", "400");
        assertThat(BROWSER.card("Id 400")).containsText("There may be more");
        page.unroute(COUNTS);
        page.clock().fastForward(2000);
        assertThat(BROWSER.card("Lists")).containsText("All of its lists are empty.");

        BROWSER.search("user", "400");
        // Until the page has changed, the same words are those of the last search.
        assertThat(page).hasTitle("user 400 · Explore · tao");
        assertThat(BROWSER.card("Lists")).containsText("All of its lists are empty.");
        page.route(COUNTS, unanswered -> {});
        BROWSER.button("Open").click();
        assertThat(BROWSER.card("Lists").locator(".old")).containsText("follows 0");
        assertThat(BROWSER.card("Lists")).not().containsText("empty");

        page.route(
                Pattern.compile("name=Hedy"),
                route -> route.fulfill(new Route.FulfillOptions()
                        .setHeaders(Map.of("Tao-Stale-Ms", "43000"))
                        .setBody("{\"id\": \"400\"}")));
        BROWSER.search("user/name", "Hedy");
        assertThat(BROWSER.card("user 400")).containsText("Hedy");
        assertThat(BROWSER.main()).containsText("43 s out of date");

        page.route(
                "**/voted/count",
                route -> route.fulfill(new Route.FulfillOptions()
                        .setHeaders(Map.of("Tao-Stale-Ms", "44000"))
                        .setBody("{\"count\": 1, \"sums\": {\"vote\": 3}}")));
        page.navigate(cluster.httpUrl() + "/#explore/user/125/voted");
        assertThat(BROWSER.card("voted")).containsText(Pattern.compile("Sum of vote: 3.*44 s out of date"));
    }

    @Test
    @Slow
    void aFrozenOrAbsentNodeIsNeverWellAndEveryPageRecovers() {
        try (TcpProxy proxy = TcpProxy.to(URI.create(cluster.httpUrl()).getPort())) {
            String url = "http://127.0.0.1:" + proxy.port();
            Page page = BROWSER.open(url, WIDE);
            page.clock().install();
            page.reload();
            assertThat(BROWSER.main()).containsText("All is well.");
            proxy.stall();
            page.clock().fastForward(5000);
            assertThat(BROWSER.main()).containsText("There is no answer yet");
            assertThat(BROWSER.main()).not().containsText("All is well.");
            assertThat(BROWSER.card("Nodes")).hasCSS("opacity", "0.45");

            proxy.refuse();
            page.navigate(url + "/#explore/user/125");
            assertThat(BROWSER.main()).containsText("cannot be reached");
            proxy.resume();
            page.clock().fastForward(1000);
            assertThat(BROWSER.card("user 125")).containsText("Grace");

            page.navigate(url + "/#schema");
            assertThat(BROWSER.card("Objects")).containsText("karma");
            page.route(
                    "**/v1/schema",
                    route -> route.fulfill(
                            new Route.FulfillOptions().setStatus(404).setBody("{\"message\": \"no upstream\"}")));
            page.clock().fastForward(1000);
            assertThat(BROWSER.main()).containsText("not tao's, and had the status 404");
            assertThat(BROWSER.card("Objects")).hasCSS("opacity", "0.45");
            page.unroute("**/v1/schema");
            page.clock().fastForward(1000);
            assertThat(BROWSER.card("Objects")).hasCSS("opacity", "1");
        }
    }

    @Test
    @Slow
    void withTheDatabaseStoppedFailedEmptyAndStaleLookDifferent() throws IOException {
        try (TestDatabases databases = TestDatabases.create(Engine.MYSQL, 1)) {
            var outages = new Outages(databases);
            JdbcDatabases.init(outages.urls(), SchemaFile.parse(SCHEMA), OptionalInt.of(2));
            try (Server node = startOn(outages.urls());
                    Tao tao = Tao.connect(node.address())) {
                tao.objPut("user", 1, Fields.of("name", "Ada"));
                tao.assocAdd(2, "likes", 1);
                Page overview = BROWSER.open(node.httpUrl(), WIDE);
                BROWSER.open(node.httpUrl() + "/#explore/user/1", WIDE);
                assertThat(BROWSER.card("Lists")).containsText("All of its lists are empty.");

                outages.begin(0);
                try {
                    BROWSER.search("user", "2");
                    assertThat(BROWSER.card("Lists")).containsText("could not be read");
                    assertThat(BROWSER.main()).not().containsText(Pattern.compile("empty|No object"));

                    assertThat(overview.getByLabel("Jobs").locator("p"))
                            .hasText(Pattern.compile("^The jobs of db1 are unknown"));
                    assertThat(overview.getByLabel("Databases").locator("td").nth(1))
                            .hasText("no");
                    assertThat(overview.locator("main")).not().containsText("All is well.");

                    var http = new Http(node.httpUrl());
                    await().until(() -> http.get("/v1/objects/user/1").headers().containsKey("tao-stale-ms"));
                    overview.navigate(node.httpUrl() + "/#explore/user/1");
                    assertThat(overview.getByLabel("user 1"))
                            .containsText(Pattern.compile("Ada.*may be \\d+ s out of date"));
                } finally {
                    outages.end(0);
                }
                assertThat(BROWSER.card("likes")).containsText("Ada");
            }
        }
    }

    @Test
    @Slow
    void aHotKeyOfALoadTestLeadsToItsRows() {
        cluster.tao().objPut(LoadTestTypes.NODE, 41, Fields.NONE);
        cluster.tao().assocAdd(41, LoadTestTypes.LINK, 42);
        open("", WIDE);
        Locator key = BROWSER.card("Hottest keys").getByText("41 / " + LoadTestTypes.LINK);
        // One script finds the link and clicks it, since the key is listed only while it is being read.
        await().pollInSameThread().atMost(Duration.ofSeconds(30)).until(() -> {
            cluster.tao().batch(Collections.nCopies(500, Op.assocCount(41, LoadTestTypes.LINK)));
            return key.evaluateAll("all => (all[0]?.click(), all.length)").equals(1);
        });
        assertThat(BROWSER.main()).containsText("made-up data of tao loadtest run");
        assertThat(BROWSER.card(LoadTestTypes.NODE + " 41")).containsText("Version");
        BROWSER.card(LoadTestTypes.LINK).locator("a").click();
        assertThat(BROWSER.card(LoadTestTypes.NODE + " 42")).containsText("No object has this id");
    }

    @Test
    @Slow
    void aLongFieldSqueezesNothingAndRightToLeftTextRunsThatWay() {
        cluster.tao().objPut("user", 300, Fields.of("name", HEBREW + "!"));
        cluster.tao().objPut("user", 301, Fields.of("name", "Ada Lovelace"));
        cluster.tao().assocAdd(300, "likes", 300, Fields.of("why", HEBREW + "!"));
        cluster.tao().assocAdd(300, "likes", 301, Fields.of("why", "w".repeat(5000)));
        Page page = open("#explore/user/300/likes", WIDE);
        assertThat(BROWSER.card("user 300").locator(".value")).hasCSS("direction", "rtl");
        Locator list = BROWSER.card("likes");
        assertThat(list.locator("bdi:dir(rtl)")).hasText(HEBREW + "!");
        assertThat(list.evaluate("card => card.scrollWidth - card.clientWidth")).isEqualTo(0);
        for (int width : List.of(WIDE, PHONE)) {
            page.setViewportSize(width, 800);
            assertThat(list.getByText("Ada Lovelace").boundingBox().height)
                    .as("one line")
                    .isLessThan(25);
            assertThat(list.locator("table").boundingBox().height).isLessThan(400);
            assertThat(page.evaluate("document.documentElement.scrollWidth")).isEqualTo(width);
        }
    }

    @Test
    @Slow
    void aLoadTestsReportFitsAPhoneAndDrawsNoTwoOperationsAlike(@TempDir Path folder) throws IOException {
        Map<Operation, Histogram> latencies = new EnumMap<>(Operation.class);
        for (Operation operation : Operation.values()) {
            var histogram = new Histogram(3);
            LongStream.rangeClosed(1, 20)
                    .forEach(step -> histogram.recordValueWithCount(
                            step * step * step * 20_000 * (1 + latencies.size()), 1 << (21 - step)));
            latencies.put(operation, histogram);
        }
        var measured = new LoadResult(0, 20_000_000_000L, latencies, Map.of(), 0, new Histogram(3));
        var report = new LoadReport("tao", "g".repeat(100), "http", 1, 1, List.of(new LoadReport.Run(measured, null)));
        Path file = Files.writeString(folder.resolve("report.html"), HtmlReport.render(report));

        Page page = BROWSER.open(file.toUri().toString(), PHONE);
        assertThat(page.evaluate("document.documentElement.scrollWidth")).isEqualTo(PHONE);
        Locator plot = page.locator("svg:visible").last();
        assertThat(plot.locator("text").evaluateAll(ILLEGIBLE)).isEqualTo(0);
        Locator legend = plot.locator(".legend");
        for (String look : List.of("line.stroke", "line.strokeDasharray + mark.replace(/^M[^m]*/, '')")) {
            assertThat(legend.evaluateAll("""
                    all => new Set(all.map(({children}) => [getComputedStyle(children[0]), children[1].getAttribute('d')])
                      .map(([line, mark]) => %s)).size""".formatted(look))).as(look).isEqualTo(Operation.values().length);
        }
    }

    @Test
    @Slow
    void aLargeSchemaIsLegibleOnAPhoneAndOpenPagesFollowItsChange() {
        var schema = new StringBuilder("objects:\n");
        IntStream.range(0, 15).forEach(i -> schema.append("  type_%d: {fields: {name: string}}\n".formatted(i)));
        schema.append("associations:\n");
        IntStream.range(0, 30)
                .forEach(i -> schema.append("  link_%d: {from: type_%d, to: type_%d, inverse: linked_by_%d}\n"
                        .formatted(i, i % 15, i * i / 3 % 15, i)));
        try (TestCluster large = TestCluster.withTokens(schema.toString())) {
            Page explorer = BROWSER.open(large.httpUrl() + "/#explore/type_0/2", WIDE);
            assertThat(BROWSER.card("Lists")).containsText("link_0 0");
            Page graphQl = BROWSER.open(large.httpUrl() + "/#graphql///type_0", WIDE);
            assertThat(BROWSER.card("The type type_0")).containsText("link_0");
            Page page = BROWSER.open(large.httpUrl() + "/#schema", PHONE);
            List<Page> pages = List.of(explorer, graphQl, page);
            pages.forEach(each -> each.clock().install());
            Locator labels = page.locator("svg .label, svg .box");
            assertThat(labels).hasCount(75);
            assertThat(labels.evaluateAll(ILLEGIBLE)).isEqualTo(0);
            double width = page.locator(".viewport svg").boundingBox().width;
            BROWSER.button("Zoom in").click();
            page.waitForCondition(() -> page.locator(".viewport svg").boundingBox().width > width);

            Locator viewport = page.locator(".viewport");
            viewport.evaluate("view => view.scrollTo(100, 100)");
            page.mouse().move(200, 400);
            page.mouse().down();
            page.mouse().move(170, 380);
            page.mouse().up();
            page.evaluate("scrollTo(0, 50)");
            String scroll = "view => `${view.scrollLeft} ${view.scrollTop} ${scrollY}`";
            assertThat(viewport.evaluate(scroll)).isEqualTo("130 120 50");

            try (Admin admin = Admin.connect(large.address(), Access.NONE.withToken(TestCluster.ADMIN_TOKEN))) {
                admin.alter(admin.schema().version(), SchemaFile.parse(schema + "  knows: {from: type_0, to: type_1}"));
            }
            await().until(() -> read(large, "/v1/schema").contains("knows"));
            pages.forEach(each -> each.clock().fastForward(1000));
            assertThat(BROWSER.card("Associations")).containsText("knows");
            assertThat(labels).hasCount(76);
            assertThat(viewport.evaluate(scroll)).isEqualTo("130 120 50");
            assertThat(viewport).isFocused();
            assertThat(explorer.getByLabel("Lists")).containsText("knows 0");
            assertThat(graphQl.getByLabel("The type type_0")).containsText("knows");

            BROWSER.button("Fit").click();
            page.waitForCondition(() -> page.locator(".viewport svg").boundingBox().width < PHONE);
            assertThat(page.evaluate("document.documentElement.scrollWidth")).isEqualTo(PHONE);
        }
    }

    @Test
    @Slow
    void theSchemaIsDrawnAndALeaderSaysWhereItIs() {
        BROWSER.open(cluster.leader().httpUrl() + "/#schema", WIDE);
        assertThat(BROWSER.main()).containsText("Open the console on a follower");
        Page page = open("#schema", WIDE);
        assertThat(page).hasTitle("Schema · tao");
        assertThat(page.locator("svg .label")).containsText(new String[] {"follows", "followed_by", "likes", "author"});
        assertThat(BROWSER.card("Objects")).containsText("name: string (unique)");
        assertThat(BROWSER.card("Lists").locator("a")).hasAttribute("href", "#explore//0/hottest");
    }

    @Test
    @Slow
    void storedTextStaysTextAndPagesTurnByKeyboard() {
        Page page = open("#explore/user/7", WIDE);
        assertThat(BROWSER.card("user 7").locator(".value")).hasText(new String[] {MARKUP, "9223372036854775806"});
        assertThat(BROWSER.card("Neighbours")).containsText("<b>Grace</b>");
        Locator list = BROWSER.card("follows");
        assertThat(list).containsText("1 to 20 of 25");

        List<Route> held = new ArrayList<>();
        page.route("**/v1/assocs/**", held::add, new Page.RouteOptions().setTimes(1));
        page.setViewportSize(WIDE, 500);
        page.evaluate("scrollTo(0, 100)");
        BROWSER.button("Older").press("Enter");
        assertThat(list).containsText("Loading");
        page.waitForCondition(() -> !held.isEmpty());
        held.get(0).resume();
        assertThat(list).containsText("21 to 25 of 25");
        assertThat(list.locator("a")).hasText(new String[] {"105", "104", "103", "102", "101"});
        assertThat(BROWSER.button("Older")).isFocused();
        assertThat(page.evaluate("scrollY")).isEqualTo(100);
        BROWSER.button("Newer").press("Enter");
        assertThat(list).containsText("1 to 20 of 25");
        assertThat(page).hasTitle("user 7 follows · Explore · tao");
    }

    @Test
    @Slow
    void thePositionIsTrueInAListThatHasShortPagesAndASharedIdAndGrows() {
        cluster.tao().objPut("user", 500, Fields.NONE);
        cluster.tao().objPut("story", 500, Fields.NONE);
        cluster.tao()
                .batch(LongStream.rangeClosed(500, 502)
                        .mapToObj(id -> Op.assocAdd(500, "saw", id, id, Fields.NONE))
                        .toList());
        open("#explore/user/500/saw", PHONE);
        Locator list = BROWSER.card("saw");
        assertThat(list.getByRole(AriaRole.STATUS).first()).hasText("1 to 2 of 3");
        cluster.tao().assocAdd(500, "saw", 499, 499, Fields.NONE);
        BROWSER.button("Older").click();
        assertThat(list.locator("a")).hasText(new String[] {"500", "499"});
        assertThat(list.getByRole(AriaRole.STATUS).first()).hasText("3 to 4");
        assertThat(list).containsText("two types share");
        BROWSER.button("Open").click();
        assertThat(list).containsText("1 to 2 of 4");
    }

    @Test
    @Slow
    void declaredListsOpenAndTimesAndSumsAreReadable() {
        Page page = open("#explore//0/hottest", WIDE);
        assertThat(BROWSER.card("hottest")).containsText("-2.5");
        BROWSER.card("hottest").locator("a").click();
        assertThat(BROWSER.card("story 30")).containsText("2030-01-31 12:00:00 UTC");
        assertThat(BROWSER.main()).containsText("Sum of vote: 3");
        BROWSER.card("story 30").locator("a").click();
        page.getByText("submitted 1").click();
        assertThat(BROWSER.card("submitted")).containsText("2030-01-31 12:00:00 UTC");
        assertThat(BROWSER.card("Lists")).not().containsText("hottest");
    }

    @Test
    @Slow
    void aSearchFindsEveryTypeAtAnIdOrGivesTheServersReason() {
        Page page = open("#explore/%3Ci%3Enobody/7", WIDE);
        assertThat(BROWSER.main().locator(".bad").first()).containsText("<i>nobody");
        BROWSER.search("", "abc");
        assertThat(BROWSER.card("Id abc")).containsText("\"abc\"");
        BROWSER.search("", "..");
        assertThat(BROWSER.card("Id ..")).containsText("neither an id nor a name");
        BROWSER.search("", "30");
        assertThat(BROWSER.card("Id 30").locator("a")).containsText(new String[] {"an object", "1 in likes"});
        page.getByText("1 in likes").click();
        assertThat(BROWSER.card("user 30")).containsText("No object has this id");
    }

    @Test
    @Slow
    void aUniqueValueFindsItsObjectAndOpenReadsItAgain() {
        String name = HEBREW + " / 100%";
        Page page = open("#find/user/name/Nobody", PHONE);
        assertThat(BROWSER.main()).containsText("No user has this name.");
        page.route(Pattern.compile("name=Ada"), Route::abort);
        BROWSER.search("user/name", "Ada");
        assertThat(BROWSER.main()).containsText("cannot be reached");
        assertThat(BROWSER.main()).not().containsText("No user");

        BROWSER.search("user/name", name);
        assertThat(BROWSER.main()).containsText("No user has this name.");
        cluster.tao().objPut("user", 200, Fields.of("name", name, "karma", 1));
        BROWSER.button("Open").click();
        assertThat(BROWSER.card("user 200")).containsText(name);

        BROWSER.search("user", "200");
        assertThat(BROWSER.card("Lists")).containsText("All of its lists are empty.");
        assertThat(BROWSER.card("user 200")).containsText("karma1");
        cluster.tao().objUpdate("user", 200, Fields.of("karma", 2));
        BROWSER.button("Open").click();
        assertThat(BROWSER.card("user 200")).containsText("karma2");
    }

    @Test
    @Slow
    void aGraphQlQueryRunsBesideTheTypes() {
        Page page = open("#graphql", WIDE);
        page.getByLabel("A query").fill("{ user(id: 125) { nmae } }");
        BROWSER.button("Run").click();
        assertThat(BROWSER.card("Result").locator(".bad")).containsText("nmae");
        BROWSER.card("The type Query").locator("a[href$='/user']").first().click();
        assertThat(BROWSER.card("The type user")).containsText("karma");

        page.getByLabel("A query").fill("query ($id: ID!) { user(id: $id) { name } ada: user(id: 7) { karma } }");
        page.getByLabel("Its variables").fill("{\"id\": 125}");
        BROWSER.button("Run").click();
        assertThat(BROWSER.card("Result")).containsText("\"name\": \"<b>Grace</b>\"");
        assertThat(BROWSER.card("Result")).containsText("\"karma\": " + (Long.MAX_VALUE - 1));
    }

    @Test
    void aCancelledLoginSaysWhatToDo() {
        Http.Response page = new Http(cluster.httpUrl()).send("GET", "/", "", "Accept", "text/html,*/*");
        assertThat(page.status()).isEqualTo(401);
        assertThat(page.headers().get("www-authenticate")).startsWith("Basic");
        assertThat(page.text()).startsWith("To log in");
    }

    @Test
    void onlyItsOwnFilesAreServedAndRun() {
        var http = new Http(cluster.httpUrl());
        String[] token = {"Authorization", "Bearer " + TestCluster.TOKEN};
        assertThat(http.send("GET", "/", "", token).headers().get("content-security-policy"))
                .startsWith("default-src 'none'")
                .doesNotContain("unsafe", "http");
        for (String name : List.of("absent.js", "..%2FRouter.class", "..%2Fconsole%2Fmain.js")) {
            http.send("GET", "/console/" + name, "", token).expectProblem(404, "not_found", "no file");
        }
    }

    private static Page open(String place, int width) {
        return BROWSER.open(cluster.httpUrl() + "/" + place, width);
    }

    private static String status(TestCluster of) {
        return read(of, "/v1/status");
    }

    private static String read(TestCluster of, String path) {
        return new Http(of.httpUrl())
                .send("GET", path, "", "Authorization", "Bearer " + TestCluster.READ_TOKEN)
                .text();
    }

    private static ObjectNode withHotKeys(ObjectNode status, int... users) {
        ArrayNode keys = status.putArray("hot_keys");
        for (int id : users) {
            keys.addObject().put("id", Integer.toString(id)).put("type", "user").put("reads_per_second", 100);
        }
        return status;
    }

    private static Route nextPoll(Page page, Deque<Route> polls) {
        page.clock().fastForward(1000);
        page.waitForCondition(() -> !polls.isEmpty());
        return polls.remove();
    }

    private static void answer(Page page, Deque<Route> polls, ObjectNode status) {
        nextPoll(page, polls).fulfill(new Route.FulfillOptions().setBody(status.toString()));
    }

    /** Starts a leader and a follower in one, which unlike a {@link TestCluster} can reach its database through a proxy. */
    private static Server startOn(List<String> urls) {
        var node = new Server(
                Databases.of(JdbcDatabases.open(urls)),
                new ServerSettings(
                        Set.of(Node.Role.LEADER, Node.Role.FOLLOWER),
                        "127.0.0.1",
                        0,
                        0,
                        new Address("127.0.0.1", 0),
                        "default",
                        "",
                        16 << 20,
                        FreshnessBound.UNLIMITED_MS,
                        1,
                        false,
                        AccessSettings.NONE,
                        Timings.DEFAULT));
        await().atMost(Duration.ofSeconds(60)).until(node::isReady);
        return node;
    }
}
