package dev.tao.server.gateway;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tao.schema.testing.Slow;
import dev.tao.server.testing.Curl;
import dev.tao.server.testing.Http;
import dev.tao.server.testing.TestCluster;
import dev.tao.sql.testing.Engine;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

/** Runs a page's curl commands in order, each against the last schema above it. One that shows no reply must succeed. */
class ManualExamplesTest {
    /** A command goes on over several lines while a quote is open. */
    private static final Pattern EXAMPLE =
            Pattern.compile("^\\$ curl ((?:[^'\n]++|'[^']*')+)\n((?:[^$`].*\n)*)", Pattern.MULTILINE);

    private static final Pattern QUERY = Pattern.compile("```graphql\n([^`]*)```\\s*```json\n([^`]*)```");

    /** Versions, stamps and allocated ids come from the clock. */
    private static final Pattern FROM_THE_CLOCK = Pattern.compile("[0-9]{16}\"");

    @Test
    void theHttpPageGivesTheRepliesShown() throws IOException {
        follow("http.md");
    }

    @Test
    void theGraphQlPageGivesTheRepliesShown() throws IOException {
        assertThat(QUERY.matcher(Files.readString(Path.of("../docs/graphql.md")))
                        .results())
                .hasSize(3);
        follow("graphql.md");
    }

    @Test
    @Slow
    void theModellingPageGivesTheRepliesShown() throws IOException {
        follow("modelling.md");
    }

    private static void follow(String page) throws IOException {
        String manual = Files.readString(Path.of("../docs", page));
        assertThat(EXAMPLE.matcher(manual).results()).isNotEmpty().hasSize((int)
                manual.lines().filter(line -> line.startsWith("$")).count());

        List<String> parts = List.of(manual.split("```yaml\n"));
        // The examples that open a page come before its first schema, and use it.
        run(parts.get(1), parts.get(0) + parts.get(1));
        parts.stream().skip(2).forEach(part -> run(part, part));
    }

    private static void run(String fromSchema, String examples) {
        String schema = fromSchema.substring(0, fromSchema.indexOf("```"));
        try (TestCluster cluster = TestCluster.start(Engine.SQLITE, schema)) {
            var http = new Http(cluster.httpUrl());
            for (MatchResult example : EXAMPLE.matcher(examples).results().toList()) {
                Http.Response reply = Curl.send(http, example.group(1));
                if (example.group(2).isEmpty()) {
                    assertThat(reply.status())
                            .as("%s: %s", example.group(1), reply.text())
                            .isBetween(200, 299);
                } else {
                    assertThat(comparable(reply.text())).as(example.group(1)).isEqualTo(comparable(example.group(2)));
                }
            }
            for (MatchResult query : QUERY.matcher(examples).results().toList()) {
                assertThat(http.graphQl(query.group(1), Map.of("me", "2")).json())
                        .isEqualTo(Http.parse(query.group(2)));
            }
        }
    }

    /** Whether an inverse beats the reply depends on the machine's load. */
    private static JsonNode comparable(String reply) {
        return Http.parse(FROM_THE_CLOCK.matcher(reply).replaceAll("clock\"").replace("\"pending\"", "\"done\""));
    }
}
