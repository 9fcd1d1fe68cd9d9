package dev.tao.server.gateway;

import static com.microsoft.playwright.assertions.PlaywrightAssertions.assertThat;
import static dev.tao.server.gateway.ConsoleBrowser.PHONE;
import static dev.tao.server.gateway.ConsoleBrowser.WIDE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.microsoft.playwright.Locator;
import com.microsoft.playwright.Page;
import dev.tao.client.Op;
import dev.tao.loadtest.servers.TcpProxy;
import dev.tao.schema.Fields;
import dev.tao.schema.testing.Slow;
import dev.tao.server.testing.Http;
import dev.tao.server.testing.TestCluster;
import java.net.URI;
import java.time.Instant;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The console in headless Chromium, behind a token. */
class ConsoleTest {
    private static final String MARKUP = "<img src=x onerror=alert(1)></span><script>alert(2)</script>";

    private static final String SCHEMA = """
            objects:
              user: {fields: {name: {type: string, unique: true}, karma: int}}
              story: {fields: {author: {type: id, ref: user}, created: time, hotness: float}}
            associations:
              follows: {from: user, to: user, inverse: followed_by}
              likes: {from: user, to: user}
              voted: {from: user, to: story, inverse: voted_by, fields: {vote: int}, sum: [vote]}
            lists:
              submitted: {of: story, per: author, by: created}
              hottest: {of: story, by: hotness}
            """;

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
    void theClusterUpdatesInPlace() {
        Page page = open("", PHONE);
        Locator nodes = BROWSER.card("Nodes");
        assertThat(nodes).containsText(cluster.leader().address());
        assertThat(page.locator(".shard")).hasCount(8);
        nodes.getByText(cluster.address()).selectText();
        nodes.evaluate("card => card.scrollLeft = 40");
        Locator curve = page.locator(".curve").first();
        assertThat(curve).hasAttribute("d", Pattern.compile("L"));
        assertThat(curve).not().hasAttribute("d", curve.getAttribute("d"));
        assertThat(nodes.evaluate("card => `${card.scrollLeft} ${getSelection()}`"))
                .isEqualTo("40 " + cluster.address());
    }

    @Test
    @Slow
    void aNewClusterSaysWhatToTryAndShowsItsMirror() {
        try (TestCluster mirrored = TestCluster.withTokens("objects: {account: {table: '<b>accounts'}}")) {
            Page page = BROWSER.open(mirrored.httpUrl(), WIDE);
            assertThat(BROWSER.main()).containsText("no mirror is running");
            assertThat(BROWSER.card("Mirror").locator("td"))
                    .hasText(new String[] {"account", "<b>accounts", "not readable yet", "stopped"});
            page.navigate(mirrored.httpUrl() + "/#explore");
            assertThat(BROWSER.main()).containsText("curl " + mirrored.httpUrl() + "/v1/objects/account");
        }
    }

    @Test
    @Slow
    void aFrozenOrAbsentNodeIsNeverWellAndEveryPageRecovers() {
        try (TcpProxy proxy = TcpProxy.to(URI.create(cluster.httpUrl()).getPort())) {
            String url = "http://127.0.0.1:" + proxy.port();
            Page page = BROWSER.open(url, WIDE);
            assertThat(BROWSER.main()).containsText("All is well.");
            proxy.stall();
            assertThat(BROWSER.main()).containsText("There is no answer yet");
            assertThat(BROWSER.main()).not().containsText("All is well.");
            assertThat(BROWSER.card("Nodes")).hasCSS("opacity", "0.45");

            proxy.refuse();
            page.navigate(url + "/#explore/user/125");
            assertThat(BROWSER.main()).containsText("cannot be reached");
            proxy.resume();
            assertThat(BROWSER.card("user 125")).containsText("Grace");
        }
    }

    @Test
    @Slow
    void failedEmptyAndStaleLookDifferent() {
        try (TestCluster failing = TestCluster.withTokens(SCHEMA)) {
            failing.tao().objPut("user", 1, Fields.of("name", "Ada"));
            failing.tao().assocAdd(2, "likes", 1);
            BROWSER.open(failing.httpUrl() + "/#explore/user/1", WIDE);
            assertThat(BROWSER.card("Lists")).containsText("All of its lists are empty.");

            renameTables(failing, "tao_", "away_");
            BROWSER.search("user", "2");
            assertThat(BROWSER.card("Lists")).containsText("could not be read");
            assertThat(BROWSER.main()).not().containsText(Pattern.compile("empty|No object"));
            var http = new Http(failing.httpUrl());
            await().until(() -> http.send(
                            "GET", "/v1/objects/user/1", "", "Authorization", "Bearer " + TestCluster.TOKEN)
                    .headers()
                    .containsKey("tao-stale-ms"));
            BROWSER.search("user", "1");
            assertThat(BROWSER.card("user 1")).containsText(Pattern.compile("Ada.*may be \\d+ s out of date"));

            BROWSER.search("user", "2");
            assertThat(BROWSER.card("Lists")).containsText("could not be read");
            renameTables(failing, "away_", "tao_");
            assertThat(BROWSER.card("likes")).containsText("Ada");
        }
    }

    @Test
    @Slow
    void aLargeSchemaIsLegibleOnAPhone() {
        var schema = new StringBuilder("objects:\n");
        IntStream.range(0, 15).forEach(i -> schema.append("  type_%d: {fields: {name: string}}\n".formatted(i)));
        schema.append("associations:\n");
        IntStream.range(0, 30)
                .forEach(i -> schema.append("  link_%d: {from: type_%d, to: type_%d, inverse: linked_by_%d}\n"
                        .formatted(i, i % 15, i * i / 3 % 15, i)));
        try (TestCluster large = TestCluster.withTokens(schema.toString())) {
            Page page = BROWSER.open(large.httpUrl() + "/#schema", PHONE);
            Locator labels = page.locator("svg .label, svg .name");
            assertThat(labels).hasCount(75);
            assertThat(labels.evaluateAll("""
                    all => all.map(label => label.getBoundingClientRect()).filter((a, i, boxes) => a.height < 11
                      || boxes.some((b, j) => j < i && a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom)).length""")).isEqualTo(0);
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

        BROWSER.button("Older").press("Enter");
        assertThat(list).containsText("21 to 25 of 25");
        assertThat(list.locator("a")).hasText(new String[] {"105", "104", "103", "102", "101"});
        assertThat(BROWSER.button("Older")).isFocused();
        BROWSER.button("Newer").press("Enter");
        assertThat(list).containsText("1 to 20 of 25");
        assertThat(page).hasTitle("user 7 follows · Explore · tao");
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
        BROWSER.search("", "30");
        assertThat(BROWSER.card("Id 30").locator("a")).containsText(new String[] {"an object", "1 in likes"});
        page.getByText("1 in likes").click();
        assertThat(BROWSER.card("user 30")).containsText("No object has this id");
    }

    @Test
    @Slow
    void aUniqueValueFindsItsObjectAndOpenReadsItAgain() {
        String name = "\u05e9\u05dc\u05d5\u05dd / 100%";
        open("#explore", PHONE);
        BROWSER.search("user/name", name);
        assertThat(BROWSER.main()).containsText("No user has this name.");
        cluster.tao().objPut("user", 200, Fields.of("name", name, "karma", 1));
        BROWSER.button("Open").click();
        assertThat(BROWSER.card("user 200").locator(".value").first()).hasCSS("direction", "rtl");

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

        page.getByLabel("A query").fill("query ($id: ID!) { user(id: $id) { name } }");
        page.getByLabel("Its variables").fill("{\"id\": 125}");
        BROWSER.button("Run").click();
        assertThat(BROWSER.card("Result")).containsText("\"name\": \"<b>Grace</b>\"");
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

    /** To the nodes, that is a database which answers nothing. */
    private static void renameTables(TestCluster of, String from, String to) {
        for (int database = 0; database < of.databases().urls().size(); database++) {
            for (String table : List.of("shards", "log", "objects", "assocs", "counts")) {
                of.databases().execute(database, "ALTER TABLE " + from + table + " RENAME TO " + to + table);
            }
        }
    }
}
