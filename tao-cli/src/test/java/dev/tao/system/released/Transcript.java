package dev.tao.system.released;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tao.server.testing.Curl;
import dev.tao.server.testing.Http;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/** Lines of {@code $ curl}, each followed by the status and the body that the release answered with. */
record Transcript(String text) {
    private static final ObjectMapper JSON = new ObjectMapper();
    private static final Pattern EXCHANGE =
            Pattern.compile("^\\$ curl (.*)\n([0-9]{3}) ((?:[^$].*\n)+)", Pattern.MULTILINE);

    static Transcript read(String resource) {
        return new Transcript(resource(resource));
    }

    static String resource(String name) {
        try (InputStream in = Transcript.class.getResourceAsStream(name)) {
            return new String(in.readAllBytes(), UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Sends each request in turn. Its reply may have more keys than the release's had, but no fewer. */
    void assertHolds(Http http) {
        assertHolds(http, UnaryOperator.identity());
    }

    /** The same, where {@code mask} hides what must differ from run to run. */
    void assertHolds(Http http, UnaryOperator<String> mask) {
        List<MatchResult> exchanges = EXCHANGE.matcher(text).results().toList();
        assertThat(exchanges).isNotEmpty().hasSize((int)
                text.lines().filter(line -> line.startsWith("$")).count());
        for (MatchResult exchange : exchanges) {
            Http.Response reply = Curl.send(http, exchange.group(1));
            JsonNode expected = comparable(mask.apply(exchange.group(3)));
            JsonNode actual = comparable(mask.apply(reply.text()));
            dropNewKeys(actual, expected);
            assertThat(actual)
                    .as("%s answered %s", exchange.group(1), reply.text())
                    .isEqualTo(expected);
            assertThat(reply.status()).as(exchange.group(1)).isEqualTo(Integer.parseInt(exchange.group(2)));
        }
    }

    /** Whether an inverse beats the reply depends on the machine's load, and an error's detail is only for people. */
    private static JsonNode comparable(String body) {
        try {
            JsonNode reply = JSON.readTree(body.replace("\"inverse\":\"pending\"", "\"inverse\":\"done\""));
            reply.findParents("detail").forEach(problem -> ((ObjectNode) problem).put("detail", ""));
            return reply;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static void dropNewKeys(JsonNode actual, JsonNode expected) {
        if (actual instanceof ObjectNode object) {
            object.retain(expected.properties().stream().map(Map.Entry::getKey).toList());
            // A key too many among a row's fields is wrong data.
            object.properties().stream()
                    .filter(key -> !key.getKey().equals("fields"))
                    .forEach(key -> dropNewKeys(key.getValue(), expected.get(key.getKey())));
        } else {
            for (int i = 0; i < actual.size(); i++) {
                dropNewKeys(actual.get(i), expected.path(i));
            }
        }
    }
}
