package dev.tao.server.gateway;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadFeature;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.json.JsonMapper;
import dev.tao.schema.ErrorCode;
import dev.tao.server.testing.BareGateway;
import dev.tao.system.fuzz.Parsing;
import dev.tao.system.fuzz.TextTarget;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URLEncoder;
import java.util.List;
import java.util.OptionalInt;
import java.util.Set;
import java.util.StringJoiner;

/**
 * The body of a POST to {@code /graphql}, or after a question mark the parameters of a GET. A body of the wrong shape must be
 * refused, and one of the right shape must be answered as the same request in a URL is.
 */
public final class GraphQlRequestsTarget implements TextTarget {
    private static final Set<String> KEYS = Set.of("query", "operationName", "variables", "extensions");
    private static final JsonMapper JSON = JsonMapper.builder()
            .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
            .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
            .build();

    private final LoopbackGateway gateway = new LoopbackGateway(BareGateway.keyring());

    @Override
    public List<String> texts() {
        return List.of(
                """
                {"query": "query A($id: ID!, $no: Boolean!) {thing(id: $id) {id name @skip(if: $no)}} query B {__typename}",
                 "operationName": "A", "variables": {"id": 7, "no": true}, "extensions": {"trace": [1.5]}}""",
                """
                {"query": "{shop(name: \\"\\u00e9 &+%\\") {id}}", "operationName": null, "variables": null}""",
                "?query=query+A($id:ID!)%7Bthing(id:$id)%7Bid%7D%7D&operationName=A&variables=%7B%22id%22:%227%22%7D"
                        + "&extensions=%7B%7D&consistency=latest&max_staleness=5");
    }

    @Override
    public int everydayInputs() {
        return 30;
    }

    @Override
    public boolean check(String text) {
        if (text.startsWith("?")) {
            // White space would end the URL.
            return text.chars().allMatch(c -> c > ' ' && c != 127) && ran(get(text));
        }
        LoopbackGateway.Response posted = send("POST /graphql", text);
        // The gateway also takes JSON in UTF-16, or with a byte order mark.
        if (text.contains("\0") || text.startsWith("\ufeff")) {
            return ran(posted);
        }
        if (!isRequest(text)) {
            Parsing.require(posted.status() == 400 || posted.status() == 413, "it took the body: %s", posted);
        } else if (posted.status() != 413) {
            Parsing.same(200, posted.status());
            requireSameInUrl(text, posted);
        }
        return ran(posted);
    }

    @Override
    public OptionalInt port() {
        return OptionalInt.of(gateway.port());
    }

    @Override
    public void close() {
        gateway.close();
    }

    private static boolean isRequest(String text) {
        try {
            JsonNode body = JSON.readTree(text);
            return body.path("query").isTextual()
                    && body.propertyStream().allMatch(member -> KEYS.contains(member.getKey()))
                    && (!body.hasNonNull("operationName")
                            || body.get("operationName").isTextual())
                    && (!body.hasNonNull("variables") || body.get("variables").isObject());
        } catch (JsonProcessingException notJson) {
            return false;
        }
    }

    private void requireSameInUrl(String body, LoopbackGateway.Response posted) {
        var url = new StringJoiner("&", "?", "");
        try (JsonParser in = JSON.createParser(body)) {
            in.nextToken();
            for (String key = in.nextFieldName(); key != null; key = in.nextFieldName()) {
                if (in.nextToken() != JsonToken.VALUE_NULL) {
                    String value = in.currentToken().isStructStart() ? verbatim(in, body) : in.getText();
                    if (!UTF_8.newEncoder().canEncode(value)) {
                        // No URL can hold half of a surrogate pair.
                        return;
                    }
                    url.add(key + "=" + URLEncoder.encode(value, UTF_8));
                }
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        Parsing.same(posted, get(url.toString()));
    }

    /** Printing a parsed value would change its numbers. */
    private static String verbatim(JsonParser in, String body) throws IOException {
        int start = (int) in.currentTokenLocation().getCharOffset();
        in.skipChildren();
        return body.substring(start, (int) in.currentTokenLocation().getCharOffset() + 1);
    }

    private LoopbackGateway.Response get(String parameters) {
        return send("GET /graphql" + parameters, "");
    }

    private LoopbackGateway.Response send(String start, String content) {
        String request = start + " HTTP/1.1\r\nHost: localhost\r\nContent-Length: " + content.getBytes(UTF_8).length
                + "\r\n\r\n" + content;
        LoopbackGateway.Response response = gateway.send(new String(request.getBytes(UTF_8), ISO_8859_1));
        JsonNode body = response.body();
        // The router refuses a malformed URL with a problem document.
        boolean saysWhy = !body.path("errors").isEmpty() || body.has("detail");
        Parsing.require(
                !body.path("errors").findValuesAsText("code").contains(ErrorCode.INTERNAL.code())
                        && (ran(response)
                                ? response.status() == 200
                                : saysWhy && response.calls().isEmpty()),
                "the reply is %s",
                response);
        return response;
    }

    private static boolean ran(LoopbackGateway.Response response) {
        return response.body().has("data");
    }
}
