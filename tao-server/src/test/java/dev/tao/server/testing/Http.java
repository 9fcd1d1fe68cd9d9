package dev.tao.server.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** Calls a test's own gateway. JSON is written with single quotes. */
public final class Http {
    public static final ObjectMapper JSON = new ObjectMapper();
    private static final HttpClient CLIENT = HttpClient.newHttpClient();
    private static final Duration PATIENCE = Duration.ofSeconds(60);

    private final String url;

    public Http(String url) {
        this.url = url;
    }

    /** Header names are in lower case. */
    public record Response(int status, Map<String, String> headers, String text) {
        public JsonNode json() {
            return parse(text);
        }

        public JsonNode expect(int expected) {
            assertThat(status).as(() -> text).isEqualTo(expected);
            assertThat(headers)
                    .containsEntry("content-type", expected < 400 ? "application/json" : "application/problem+json");
            return json();
        }

        public void expectProblem(int expected, String code, String inDetail) {
            JsonNode problem = expect(expected);
            assertThat(problem.get("status").intValue()).isEqualTo(expected);
            assertThat(problem.get("code").textValue()).isEqualTo(code);
            assertThat(problem.get("title").textValue()).isNotBlank();
            assertThat(problem.get("detail").textValue()).contains(inDetail);
        }
    }

    public static JsonNode json(String singleQuoted) {
        return parse(singleQuoted.replace('\'', '"'));
    }

    public static JsonNode parse(String text) {
        try {
            return JSON.readTree(text);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public Response get(String path) {
        return send("GET", path, "");
    }

    public Response send(String method, String path, String body, String... headers) {
        return send(request(method, path, body, headers).build());
    }

    public Response send(HttpRequest request) {
        HttpResponse<String> response =
                CLIENT.sendAsync(request, HttpResponse.BodyHandlers.ofString()).join();
        Map<String, String> headers = new HashMap<>();
        response.headers().map().forEach((name, values) -> headers.put(name.toLowerCase(Locale.ROOT), values.get(0)));
        return new Response(response.statusCode(), headers, response.body());
    }

    public Response batch(List<String> ops, String... headers) {
        return send("POST", "/v1/batch", batchBody(ops), headers);
    }

    public Response graphQl(String query, Map<String, ?> variables, String... headers) {
        return graphQlAt("/graphql", query, variables, headers);
    }

    /** {@code path} may have parameters. */
    public Response graphQlAt(String path, String query, Map<String, ?> variables, String... headers) {
        String body =
                JSON.valueToTree(Map.of("query", query, "variables", variables)).toString();
        return send(request("POST", path, "", headers)
                .POST(HttpRequest.BodyPublishers.ofString(body))
                .build());
    }

    public InputStream streamBatch(List<String> ops) {
        return CLIENT.sendAsync(
                        request("POST", "/v1/batch", batchBody(ops)).build(), HttpResponse.BodyHandlers.ofInputStream())
                .join()
                .body();
    }

    /** With the form type that {@code curl -d} sends. */
    public HttpRequest.Builder request(String method, String path, String body, String... headers) {
        var request = HttpRequest.newBuilder(URI.create(url + path))
                .timeout(PATIENCE)
                .header("Content-Type", "application/x-www-form-urlencoded")
                .method(method, HttpRequest.BodyPublishers.ofString(body.replace('\'', '"')));
        return headers.length == 0 ? request : request.headers(headers);
    }

    /** Sends these lines as they are, for what a proper client would not send. */
    public Response raw(String... lines) throws IOException {
        try (Socket socket = open(lines)) {
            return read(socket);
        }
    }

    public Socket open(String... lines) throws IOException {
        var socket =
                new Socket(InetAddress.getLoopbackAddress(), URI.create(url).getPort());
        socket.setSoTimeout((int) PATIENCE.toMillis());
        socket.getOutputStream().write((String.join("\r\n", lines) + "\r\n\r\n").getBytes(UTF_8));
        return socket;
    }

    public static Response read(Socket socket) throws IOException {
        InputStream in = socket.getInputStream();
        int status = Integer.parseInt(line(in).split(" ", -1)[1]);
        Map<String, String> headers = new HashMap<>();
        for (String line = line(in); !line.isEmpty(); line = line(in)) {
            String[] header = line.split(": ", 2);
            headers.put(header[0].toLowerCase(Locale.ROOT), header[1]);
        }
        byte[] body = in.readNBytes(Integer.parseInt(headers.getOrDefault("content-length", "0")));
        return new Response(status, headers, new String(body, UTF_8));
    }

    private static String batchBody(List<String> ops) {
        return "{'ops': [" + String.join(",", ops) + "]}";
    }

    private static String line(InputStream in) throws IOException {
        var line = new StringBuilder();
        for (int c = in.read(); c != '\n'; c = in.read()) {
            assertThat(c).as("the next byte of the response").isNotNegative();
            line.append((char) c);
        }
        return line.toString().strip();
    }
}
