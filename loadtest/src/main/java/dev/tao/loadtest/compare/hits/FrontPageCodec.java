package dev.tao.loadtest.compare.hits;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.tao.loadtest.compare.check.WrongReply;
import dev.tao.loadtest.servers.ProcessEnvironment;
import dev.tao.loadtest.workload.Aggregator;
import dev.tao.schema.bytes.ByteWriter;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** Asks tao's gateway for users' front pages in GraphQL, by POST with variables. */
final class FrontPageCodec implements RequestCodec {
    private static final ObjectMapper JSON = new ObjectMapper();

    private static final String QUERY = """
            query Front($me: ID!) {
              hottest(first: %d, except: [{id: $me, list: "hid"}]) {
                nodes { id title author { username } voted_by { count has(id: $me) } }
              }
            }""".formatted(Aggregator.PAGE_STORIES);

    private static final String BEFORE_ID =
            "{\"query\":" + JSON.getNodeFactory().textNode(QUERY) + ",\"variables\":{\"me\":\"";

    private final String beforeLength;

    FrontPageCodec(int port) {
        beforeLength = "POST /graphql HTTP/1.1\r\nHost: " + ProcessEnvironment.HOST + ":" + port
                + "\r\nContent-Type: application/json\r\nContent-Length: ";
    }

    /** The limit is part of the query's text. */
    @Override
    public void request(long[] users, int count, int limit, ByteWriter out) {
        for (int i = 0; i < count; i++) {
            byte[] body = (BEFORE_ID + users[i] + "\"}}").getBytes(UTF_8);
            out.raw((beforeLength + body.length + "\r\n\r\n").getBytes(UTF_8)).raw(body);
        }
    }

    @Override
    public boolean next(ReceiveBuffer in, int index, int count) {
        return HttpCodec.nextBody(in, index);
    }

    static List<Aggregator.Row> decode(String body) throws IOException {
        JsonNode reply = JSON.readTree(body);
        if (reply.has("errors")) {
            throw new WrongReply("tao's GraphQL said " + reply.get("errors"));
        }
        List<Aggregator.Row> rows = new ArrayList<>();
        for (JsonNode story : reply.at("/data/hottest/nodes")) {
            JsonNode count = story.at("/voted_by/count");
            JsonNode voted = story.at("/voted_by/has");
            // Or a missing value would pass for 0 or false.
            if (!count.isIntegralNumber() || !voted.isBoolean()) {
                throw new WrongReply("a story lacks its votes: " + story);
            }
            rows.add(new Aggregator.Row(
                    story.path("id").asLong(),
                    story.path("title").asText(),
                    story.at("/author/username").asText(),
                    count.asLong(),
                    voted.asBoolean()));
        }
        return rows;
    }
}
