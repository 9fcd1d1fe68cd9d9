package dev.tao.examples.node;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.tao.client.GraphChange;
import dev.tao.client.Ticket;
import dev.tao.junit.EmbeddedTao;
import dev.tao.junit.TaoTest;
import dev.tao.schema.testing.Slow;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;

/** Runs examples/node on the schema that tao dev has by default. */
@TaoTest(schemaFile = "../../tao-cli/src/main/resources/dev/tao/cli/command/social.yaml")
@Slow
class NodeScriptTest {
    private static final Path FOLDER = Path.of("../node");

    private final List<Ticket> tickets = new CopyOnWriteArrayList<>();

    @Test
    void printsWhatTheReadmeShowsAndReadsWithATicketForEveryWrite(EmbeddedTao tao) throws Exception {
        // One node reads its own writes with no ticket, so the reads go through a relay that notes what they carry.
        HttpServer relay = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        relay.createContext("/", exchange -> forward(exchange, tao.httpUrl()));
        relay.start();
        try {
            Process node = new ProcessBuilder(
                            "node",
                            FOLDER.resolve("page.mjs").toString(),
                            tao.httpUrl(),
                            "http://127.0.0.1:" + relay.getAddress().getPort())
                    .redirectError(ProcessBuilder.Redirect.INHERIT)
                    .start();
            String printed = new String(node.getInputStream().readAllBytes(), UTF_8);

            assertThat(node.waitFor()).isZero();
            assertThat(Files.readString(FOLDER.resolve("README.md"))).contains("```text\n" + printed + "```");
        } finally {
            relay.stop(0);
        }
        List<GraphChange> written = new ArrayList<>();
        tao.client().changes(null).forEachRemaining(written::add);
        assertThat(written).isNotEmpty();
        assertThat(tickets)
                .hasSize(2)
                .allSatisfy(ticket -> assertThat(written)
                        .allSatisfy(change -> assertThat(
                                        ticket.stampOn(change.origin().shard()))
                                .isGreaterThanOrEqualTo(change.origin().stamp())));
    }

    private void forward(HttpExchange exchange, String gateway) throws IOException {
        String ticket = exchange.getRequestHeaders()
                .getOrDefault("Tao-Ticket", List.of(""))
                .get(0);
        tickets.add(Ticket.parse(ticket));
        HttpResponse<byte[]> reply = HttpClient.newHttpClient()
                .sendAsync(
                        HttpRequest.newBuilder(URI.create(gateway + exchange.getRequestURI()))
                                .header("Tao-Ticket", ticket)
                                .POST(HttpRequest.BodyPublishers.ofByteArray(
                                        exchange.getRequestBody().readAllBytes()))
                                .build(),
                        HttpResponse.BodyHandlers.ofByteArray())
                .join();
        exchange.sendResponseHeaders(reply.statusCode(), reply.body().length);
        exchange.getResponseBody().write(reply.body());
        exchange.close();
    }
}
