package dev.tao.server.gateway;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.security.auth.module.UnixSystem;
import dev.tao.client.Op;
import dev.tao.schema.Fields;
import dev.tao.schema.testing.Slow;
import dev.tao.server.testing.Http;
import dev.tao.server.testing.TestCluster;
import dev.tao.server.testing.Tool;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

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

    @TempDir
    private static Path folder;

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
    void theClusterShowsItsNodesShardsAndPlots() throws Exception {
        String page = render("");
        assertThat(page)
                .contains(cluster.address(), cluster.leader().address(), "tier-1", "db2", "Hottest keys")
                .containsPattern("class=\"curve first\" d=\"M[^\"]*L");
        assertThat(Pattern.compile("title=\"Shard \\d").matcher(page).results()).hasSize(8);
    }

    @Test
    @Slow
    void theClusterShowsTheMirror() throws Exception {
        try (TestCluster mirrored = TestCluster.withTokens("objects: {account: {table: '<b>accounts'}}")) {
            assertThat(render(mirrored, ""))
                    .contains(
                            "no mirror is running",
                            "<td>&lt;b&gt;accounts</td>",
                            "not readable yet",
                            "<td>stopped</td>");
        }
    }

    @Test
    @Slow
    void theSchemaIsDrawn() throws Exception {
        assertThat(render("#schema"))
                .contains(
                        ">follows / followed_by</text>",
                        ">likes</text>",
                        ">karma: int</text>",
                        "name: string (unique)",
                        "href=\"#explore//0/hottest\"");
    }

    @Test
    @Slow
    void theExplorerShowsStoredTextAsTextAndPages() throws Exception {
        String page = render("#explore/user/7");
        assertThat(page)
                .contains(
                        MARKUP.replace("<", "&lt;").replace(">", "&gt;"),
                        "&lt;b&gt;Grace&lt;/b&gt;</text>",
                        "9223372036854775806",
                        "follows 25",
                        ">106</a>")
                .doesNotContain("<img src=\"x\"", "<b>Grace", ">105</a>");

        Matcher older = Pattern.compile("href=\"([^\"]+)\" rel=\"next\"").matcher(page);
        assertThat(older.find()).isTrue();
        assertThat(render(older.group(1))).contains(">105</a>", ">101</a>").doesNotContain(">106</a>", "Older");
    }

    @Test
    @Slow
    void declaredListsOpenAndTimesAndSumsAreReadable() throws Exception {
        assertThat(render("#explore//0/hottest"))
                .contains("hottest 1", "<th>hotness</th>", "<td>-2.5</td>", "#explore/story/30");
        assertThat(render("#explore/user/125/submitted"))
                .contains("submitted 1", "2030-01-31 12:00:00 UTC")
                .doesNotContain("hottest 0");
        assertThat(render("#explore/story/30"))
                .contains("2030-01-31 12:00:00 UTC", "Sum of vote: 3", "href=\"#explore/user/125\"");
    }

    @Test
    @Slow
    void aRefusalIsShownAsText() throws Exception {
        assertThat(render("#explore/%3Ci%3Enobody/7")).containsPattern("role=\"alert\">[^<]*&lt;i&gt;nobody");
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

    /** The page after a few seconds of its own time. No script may have failed, and nothing may have been blocked. */
    private static String render(String place) throws Exception {
        return render(cluster, place);
    }

    private static String render(TestCluster shown, String place) throws Exception {
        List<String> line = new ArrayList<>(List.of(
                Tool.find("chromium-headless-shell", "chromium", "google-chrome"),
                "--headless",
                "--disable-gpu",
                "--no-first-run",
                "--disable-background-networking",
                "--disable-component-update",
                "--enable-logging=stderr",
                "--user-data-dir=" + Files.createTempDirectory(folder, "profile"),
                "--virtual-time-budget=3500",
                "--dump-dom",
                shown.httpUrl().replace("//", "//any:" + TestCluster.TOKEN + "@") + "/" + place));
        if (new UnixSystem().getUid() == 0) {
            // Chromium does not start as root otherwise.
            line.add("--no-sandbox");
        }
        Tool browser = Tool.run(folder, line.toArray(String[]::new));
        assertThat(browser.err()).doesNotContain(":CONSOLE");
        return browser.succeeded();
    }
}
