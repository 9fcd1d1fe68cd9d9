package dev.tao.server.gateway;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tao.client.Ticket;
import dev.tao.server.testing.Http;
import dev.tao.server.testing.TestCluster;
import dev.tao.sql.testing.Engine;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Tickets and staleness over HTTP. */
class FreshnessRoutesTest {
    private static final String TICKET = "Tao-Ticket";
    private static final String SCHEMA = "objects: {user: {fields: {name: string}}}";

    private static final String NAME_QUERY = "{ user(id: 1) { name } }";

    private static TestCluster cluster;
    private static Http http;
    private static Http elsewhere;

    @BeforeAll
    static void start() {
        cluster = TestCluster.start(Engine.MYSQL, SCHEMA, 4, 64 << 20);
        http = new Http(cluster.httpUrl());
        elsewhere = new Http(cluster.addFollower().httpUrl());
    }

    @AfterAll
    static void stop() {
        cluster.close();
    }

    @Test
    void ticketShowsAWriteOnAnotherTierAndReadsAnswerWithNone() {
        for (int i = 0; i < 20; i++) {
            String ticket = put(1, "n" + i).headers().get("tao-ticket");

            Http.Response read = elsewhere.send("GET", "/v1/objects/user/1", "", TICKET, ticket);

            assertThat(read.expect(200).at("/fields/name").textValue()).isEqualTo("n" + i);
            assertThat(read.headers()).doesNotContainKey("tao-ticket");
        }
    }

    @Test
    void ticketAndLatestReachTheReadsOfAGraphQlQuery() {
        for (int i = 0; i < 20; i++) {
            String ticket = put(1, "q" + i).headers().get("tao-ticket");

            Http.Response read = i % 2 == 0
                    ? elsewhere.graphQl(NAME_QUERY, Map.of(), TICKET, ticket)
                    : elsewhere.graphQlAt("/graphql?consistency=latest", NAME_QUERY, Map.of());

            assertThat(read.expect(200).at("/data/user/name").textValue()).isEqualTo("q" + i);
        }
    }

    @Test
    void writesTicketIncludesThoseItCarriedAndNobodyElses() {
        Ticket first = ticketOf(put(1, "a"));
        Ticket second = ticketOf(put(2, "b"));

        Ticket all = ticketOf(put(3, "c", TICKET, first.toString(), TICKET, second.toString()));

        assertThat(all.and(first).and(second)).isEqualTo(all).isNotEqualTo(first.and(second));
        assertThat(second.and(first)).isNotEqualTo(second);
    }

    @Test
    void refusedWriteGivesBackTheTicketItCarried() {
        Ticket carried = ticketOf(put(1, "a"));

        Http.Response refused =
                http.send("PUT", "/v1/objects/user/1", "{'if_exists': false}", TICKET, carried.toString());

        refused.expect(409);
        assertThat(ticketOf(refused)).isEqualTo(carried);
    }

    @Test
    void batchAnswersWithOneTicketForAllItsWrites() {
        Ticket carried = ticketOf(put(1, "a"));

        Http.Response batch = http.batch(
                List.of(putOp(2, "b2"), getOp(1), putOp(3, "b3")),
                "Idempotency-Key",
                "both",
                TICKET,
                carried.toString());

        Ticket own = ticketOf(http.batch(List.of(putOp(2, "b2")), "Idempotency-Key", "both"));
        Ticket other = ticketOf(http.batch(List.of(getOp(1), getOp(1), putOp(3, "b3")), "Idempotency-Key", "both"));
        assertThat(ticketOf(batch)).isEqualTo(carried.and(own).and(other));
        assertThat(http.batch(List.of(getOp(1))).headers()).doesNotContainKey("tao-ticket");
    }

    @Test
    void streamedBatchHoldsItsHeadersForItsLastWrite() {
        Http.Response batch = longBatchEndingInAWrite(3);

        Ticket replayed = ticketOf(http.batch(
                Stream.concat(Collections.nCopies(3, getOp(0)).stream(), Stream.of(putOp(5, "last")))
                        .toList(),
                "Idempotency-Key",
                "after-3"));
        assertThat(batch.headers()).containsEntry("transfer-encoding", "chunked");
        assertThat(ticketOf(batch)).isEqualTo(replayed);
    }

    @Test
    void batchTooLongToHoldAnswersWithATicketForEveryShard() {
        Ticket earlier = ticketOf(put(2, "untouched by the batch"));

        Ticket ticket = ticketOf(longBatchEndingInAWrite(40));

        assertThat(ticket.and(earlier)).isEqualTo(ticket);
        assertThat(elsewhere
                        .send("GET", "/v1/objects/user/5", "", TICKET, ticket.toString())
                        .expect(200)
                        .at("/fields/name")
                        .textValue())
                .isEqualTo("last");
    }

    @ParameterizedTest
    @ValueSource(strings = {"consistency=latest", "max_staleness=0"})
    void readThatAllowsNoLagSeesEveryEarlierWrite(String query) {
        for (int i = 0; i < 10; i++) {
            put(6, query + i);

            assertThat(elsewhere
                            .get("/v1/objects/user/6?" + query)
                            .expect(200)
                            .at("/fields/name")
                            .textValue())
                    .isEqualTo(query + i);
        }
    }

    @Test
    void badTicketsAndBoundsAreRefusedByName() {
        String future =
                Ticket.everythingAt(Instant.now().plus(Duration.ofHours(1))).toString();

        put(99, "a", TICKET, "hello").expectProblem(400, "invalid_request", "not a ticket");
        put(99, "a", TICKET, future).expectProblem(400, "invalid_request", "future");
        http.batch(List.of(putOp(99, "a")), TICKET, "hello").expectProblem(400, "invalid_request", "not a ticket");
        http.send("GET", "/v1/objects/user/99", "", TICKET, future).expectProblem(400, "invalid_request", "future");
        http.get("/v1/objects/user/99?consistency=strong").expectProblem(400, "invalid_request", "latest");
        http.get("/v1/objects/user/99?max_staleness=-1").expectProblem(400, "invalid_request", "max_staleness");
        http.get("/v1/objects/user/99?max_staleness=1s").expectProblem(400, "invalid_request", "max_staleness");
        http.send("PUT", "/v1/objects/user/99?consistency=latest", "")
                .expectProblem(400, "invalid_request", "consistency");
        http.get("/v1/objects/user/99?max_staleness=" + Long.MAX_VALUE).expect(404);
    }

    @Test
    void readsSayHowStaleTheyAreWhileTheDatabaseFails() {
        try (TestCluster failing = TestCluster.start(Engine.MYSQL, SCHEMA, 1, 16 << 20)) {
            var gateway = new Http(failing.httpUrl());
            gateway.get("/v1/objects/user/1").expect(404);

            failing.databases().execute(0, "RENAME TABLE tao_shards TO away");
            await().atMost(Duration.ofSeconds(60))
                    .until(() -> gateway.get("/v1/objects/user/1").headers().containsKey("tao-stale-ms"));

            assertThat(Long.parseLong(
                            gateway.get("/v1/objects/user/1").headers().get("tao-stale-ms")))
                    .isGreaterThan(1000);
            gateway.get("/v1/objects/user/1?max_staleness=1000").expectProblem(503, "too_stale", "max_staleness");
            String patient = "{'op': 'obj_get', 'type': 'user', 'id': 1, 'max_staleness': 300000}";
            var results = gateway.send(
                            "POST", "/v1/batch?max_staleness=1000", "{'ops': [" + getOp(1) + "," + patient + "]}")
                    .expect(200)
                    .get("results");
            assertThat(results.at("/0/body/code").textValue()).isEqualTo("too_stale");
            assertThat(results.at("/1/stale_ms").longValue()).isGreaterThan(1000);

            Http.Response stale = gateway.graphQl(NAME_QUERY, Map.of());
            assertThat(stale.expect(200).at("/extensions/stale_ms").asText())
                    .isEqualTo(stale.headers().get("tao-stale-ms"));
            assertThat(stale.json().has("errors")).isFalse();
            JsonNode failed = gateway.graphQlAt("/graphql?max_staleness=1000", NAME_QUERY, Map.of())
                    .expect(200);
            assertThat(failed.at("/errors/0/extensions/code").textValue()).isEqualTo("too_stale");
            assertThat(failed.at("/errors/0/path")).isEqualTo(Http.json("['user']"));
        }
    }

    /** Each read before the write gives about a megabyte. */
    private static Http.Response longBatchEndingInAWrite(int reads) {
        put(8, "x".repeat(1_000_000));
        List<String> ops = new ArrayList<>(Collections.nCopies(reads, getOp(8)));
        ops.add(putOp(5, "last"));
        return http.batch(ops, "Idempotency-Key", "after-" + reads);
    }

    private static Http.Response put(long id, String name, String... headers) {
        return http.send("PUT", "/v1/objects/user/" + id, "{'fields': {'name': '" + name + "'}}", headers);
    }

    private static String putOp(long id, String name) {
        return "{'op': 'obj_put', 'type': 'user', 'id': %d, 'fields': {'name': '%s'}}".formatted(id, name);
    }

    private static String getOp(long id) {
        return "{'op': 'obj_get', 'type': 'user', 'id': %d}".formatted(id);
    }

    private static Ticket ticketOf(Http.Response response) {
        assertThat(response.headers()).containsKey("tao-ticket");
        return Ticket.parse(response.headers().get("tao-ticket"));
    }
}
