package dev.tao.server.metrics;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.tao.client.Op;
import dev.tao.client.Tao;
import dev.tao.schema.testing.Slow;
import dev.tao.server.testing.Http;
import dev.tao.server.testing.TestCluster;
import dev.tao.server.testing.Tool;
import dev.tao.sql.testing.Engine;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class MetricsTest {
    private static final Path CHECKOUT = Path.of(System.getProperty("tao.checkout"));
    private static final Path RULES = CHECKOUT.resolve("deploy/prometheus/alerts.yml");
    private static final Pattern NAME = Pattern.compile("\\b(tao|jvm|process)_[a-z_]+");

    @TempDir
    private static Path folder;

    private static String follower;
    private static String leader;
    private static JsonNode status;

    @BeforeAll
    static void scrapeAfterKnownTraffic() {
        try (TestCluster cluster = TestCluster.start(Engine.SQLITE, TestCluster.SMALL_SCHEMA, 8, 50_000)) {
            Tao tao = cluster.tao();
            var http = new Http(cluster.httpUrl());
            tao.assocAdd(1, "likes", 2);
            for (int id = 100; id < 1100; id++) {
                var unused = tao.objGet("user", id);
            }
            for (int id = 2000; id < 2020; id++) {
                http.get("/v1/objects/user/" + id).expect(404);
            }
            http.get("/v1/objects/nobody/5").expect(400);
            assertThat(tao.assocCount(1, "likes")).isOne();
            for (int round = 0; round < 5; round++) {
                tao.batch(Stream.generate(() -> Op.assocCount(1, "likes"))
                        .limit(1000)
                        .toList());
            }
            status = http.get("/v1/status").expect(200);
            follower = scrape(http);
            leader = scrape(new Http(cluster.leader().httpUrl()));
        }
    }

    @Test
    void figuresAreThoseOfTheTraffic() {
        assertThat(value(follower, "tao_reads_total{op=\"obj_get\",result=\"miss\",role=\"follower\",type=\"user\"}"))
                .isEqualTo(1020);
        assertThat(value(
                        follower,
                        "tao_reads_total{op=\"assoc_count\",result=\"hit\",role=\"follower\",type=\"likes\"}"))
                .isBetween(4000.0, 5000.0);
        assertThat(value(
                        follower,
                        "tao_requests_total{op=\"assoc_add\",outcome=\"ok\",port=\"binary\",role=\"follower\"}"))
                .isOne();
        assertThat(value(
                        follower,
                        "tao_requests_total{op=\"obj_get\",outcome=\"unknown_type\",port=\"http\",role=\"follower\"}"))
                .isOne();
        // A miss that is answered before the gateway's thread looks at it has not waited, so it may be left out.
        assertThat(value(follower, "tao_request_seconds_count{op=\"obj_get\",port=\"http\",role=\"follower\"}"))
                .isBetween(1.0, 20.0);
        assertThat(value(follower, "tao_hit_seconds_count{port=\"binary\",role=\"follower\"}"))
                .isBetween(10.0, 500.0);
        assertThat(value(follower, "tao_evictions_total{role=\"follower\"}")).isPositive();
        assertThat(value(follower, "tao_cache_limit_bytes{role=\"follower\"}")).isEqualTo(50_000);
        assertThat(value(follower, "tao_database_up{database=\"db2\"}")).isOne();
        assertThat(value(leader, "tao_commit_writes_sum{role=\"leader\"}")).isOne();
        assertThat(value(leader, "tao_pool_wait_seconds_count{database=\"db1\",pool=\"reader\"}"))
                .isGreaterThan(400);
        assertThat(follower).doesNotContain("nobody");
    }

    @Test
    void theStatusNamesTheHottestKeyAndItsShard() {
        assertThat(status.at("/hot_keys/0/id").asText() + "/"
                        + status.at("/hot_keys/0/type").asText())
                .isEqualTo("1/likes");
        assertThat(status.at("/shard_reads/1").asLong()).isGreaterThan(5000);
        assertThat(status.at("/shard_reads/2").asLong()).isBetween(100L, 200L);
    }

    @Test
    void theRulesTheDashboardAndTheManualNameRealMetrics() throws IOException {
        Set<String> served = namesIn(follower);
        assertThat(served)
                .containsAll(namesIn(Files.readString(RULES)))
                .containsAll(namesIn(Files.readString(CHECKOUT.resolve("deploy/grafana/tao.json"))));
        String manual = Files.readString(CHECKOUT.resolve("docs/operations.md"));
        assertThat(served.stream()
                        .filter(name -> name.startsWith("tao_"))
                        .map(name -> name.replaceFirst("_(bucket|count|sum|max)$", "")))
                .hasSizeGreaterThan(20)
                .allMatch(manual::contains);
        assertThat(Pattern.compile("alert: (\\w+)")
                        .matcher(Files.readString(RULES))
                        .results()
                        .map(alert -> alert.group(1)))
                .isNotEmpty()
                .allMatch(manual::contains);
    }

    @Test
    @Slow
    void promtoolAcceptsTheRulesAndTheDashboardsQueries() throws Exception {
        String promtool = Tool.find("promtool");
        Tool.run(folder, promtool, "check", "rules", RULES.toString()).succeeded();
        Tool.run(
                        folder,
                        promtool,
                        "test",
                        "rules",
                        RULES.resolveSibling("alerts.test.yml").toString())
                .succeeded();

        List<String> queries = new ObjectMapper()
                .readTree(CHECKOUT.resolve("deploy/grafana/tao.json").toFile())
                .findValuesAsText("expr");
        Path asRules = Files.writeString(
                folder.resolve("queries.json"),
                new ObjectMapper()
                        .writeValueAsString(Map.of(
                                "groups",
                                List.of(Map.of(
                                        "name",
                                        "dashboard",
                                        "rules",
                                        queries.stream()
                                                .map(query -> Map.of(
                                                        "record",
                                                        "query" + queries.indexOf(query),
                                                        "expr",
                                                        query.replace("$__rate_interval", "1m")))
                                                .toList())))));
        assertThat(Tool.run(folder, promtool, "check", "rules", asRules.toString())
                        .succeeded())
                .contains(queries.size() + " rules found");
    }

    /** On a busy machine a scrape may come before the figures that it asked for. */
    private static String scrape(Http http) {
        return await().pollDelay(Duration.ZERO)
                .atMost(Duration.ofMinutes(1))
                .until(
                        () -> http.get("/metrics").text(),
                        text -> text.lines().noneMatch(line -> line.matches("tao_.* NaN")));
    }

    private static Set<String> namesIn(String text) {
        return NAME.matcher(text).results().map(MatchResult::group).collect(Collectors.toSet());
    }

    private static double value(String scrape, String series) {
        return Double.parseDouble(scrape.lines()
                .filter(line -> line.startsWith(series + " "))
                .findFirst()
                .orElseThrow(() -> new AssertionError("no " + series + " in\n" + scrape))
                .substring(series.length()));
    }
}
