package dev.tao.server.gateway;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tao.server.testing.Curl;
import dev.tao.server.testing.Http;
import dev.tao.server.testing.TestCluster;
import dev.tao.sql.testing.Engine;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

/** Runs the manual's curl lines in order, against the manual's schema. */
class ManualExamplesTest {
    private static final Pattern SCHEMA = Pattern.compile("```yaml\n(.*?)```", Pattern.DOTALL);
    private static final Pattern EXAMPLE = Pattern.compile("^\\$ curl (.*)\n((?:[^$`].*\n)+)", Pattern.MULTILINE);
    /** Versions, stamps and allocated ids come from the clock. */
    private static final Pattern FROM_THE_CLOCK = Pattern.compile("[0-9]{16}\"");

    @Test
    void everyExampleGivesTheReplyShown() throws IOException {
        String manual = Files.readString(Path.of("../docs/http.md"));
        String schema =
                SCHEMA.matcher(manual).results().findFirst().orElseThrow().group(1);
        List<MatchResult> examples = EXAMPLE.matcher(manual).results().toList();
        assertThat(examples).isNotEmpty().hasSize((int)
                manual.lines().filter(line -> line.startsWith("$")).count());
        try (TestCluster cluster = TestCluster.start(Engine.SQLITE, schema)) {
            var http = new Http(cluster.httpUrl());
            for (MatchResult example : examples) {
                assertThat(comparable(Curl.send(http, example.group(1)).text()))
                        .as(example.group(1))
                        .isEqualTo(comparable(example.group(2)));
            }
        }
    }

    /** Whether an inverse beats the reply depends on the machine's load. */
    private static JsonNode comparable(String reply) {
        return Http.parse(FROM_THE_CLOCK.matcher(reply).replaceAll("clock\"").replace("\"pending\"", "\"done\""));
    }
}
