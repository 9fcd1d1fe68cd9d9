package dev.tao.system.released;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.tao.server.testing.Http;
import dev.tao.server.testing.TestCluster;
import dev.tao.sql.testing.Engine;
import java.time.Duration;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** The HTTP examples in the docs of 6bc0cc1. {@code ManualExamplesTest} runs today's. */
class ReleasedHttpTest {
    private final TestCluster cluster = TestCluster.start(Engine.SQLITE, Transcript.resource("http.yaml"));
    private final Http http = new Http(cluster.httpUrl());

    @AfterEach
    void stop() {
        cluster.close();
    }

    @Test
    void thePageOnHttp() {
        assertHolds(Transcript.resource("http.txt"));

        Http.Response write = http.send("PUT", "/v1/objects/user/7", "");
        Http.Response read = http.send(
                "GET", "/v1/objects/user/7", "", "Tao-Ticket", write.headers().get("tao-ticket"));
        assertThat(read.headers().get("tao-stamp"))
                .isEqualTo(write.headers().get("tao-stamp"))
                .isEqualTo(read.expect(200).get("version").textValue());
    }

    @Test
    void thePagesOnChangesAndErasure() {
        String cursor =
                http.get("/v1/changes?after=now").expect(200).get("next").textValue();
        http.send("PUT", "/v1/assocs/7/follows/9", "{'time': 2000}").expect(201);
        awaitCount("9/followed_by", 1);
        String changes = """
            {"changes":[\
            {"op":"assoc_add","id1":"7","atype":"follows","id2":"9","time":2000,"version":"1798674304000001","fields":{},"shard":7,"stamp":"1798674304000001"},\
            {"op":"assoc_add","id1":"9","atype":"followed_by","id2":"7","time":2000,"version":"1798674304000001","fields":{},"shard":9,"stamp":"1798674304000002"}]}\
            """;
        assertHolds("""
            $ curl 'localhost:7070/v1/changes?after=now'
            200 {"changes":[]}
            $ curl 'localhost:7070/v1/changes?after=%1$s&wait=30000'
            200 %2$s
            $ curl localhost:7070/v1/batch -d '{"ops": [{"op": "changes", "after": "%1$s", "wait": 30000}]}'
            200 {"results":[{"status":200,"body":%2$s}]}
            """.formatted(cursor, changes));

        var started = http.send("POST", "/v1/objects/user/7/erase", "").expect(202);
        assertThat(started.fieldNames()).toIterable().contains("job", "done", "rows");
        String job = started.get("job").textValue();
        await().atMost(Duration.ofSeconds(60))
                .until(() -> http.get("/v1/jobs/" + job).expect(200).get("done").booleanValue());
        assertHolds("""
            $ curl localhost:7070/v1/jobs/%1$s
            200 {"job":"%1$s","done":true,"rows":1}
            """.formatted(job));
    }

    @Test
    void theReadme() {
        assertHolds("""
            $ curl localhost:7070/v1/objects/user -d '{"fields": {"name": "Ada"}}'
            201 {"type":"user","fields":{"name":"Ada","karma":0}}
            $ curl -X PUT localhost:7070/v1/assocs/7/follows/42
            201 {"id1":"7","atype":"follows","id2":"42"}
            """);
        awaitCount("42/followed_by", 1);
        assertHolds("""
            $ curl localhost:7070/v1/assocs/42/followed_by
            200 {"assocs":[{"id1":"42","atype":"followed_by","id2":"7"}],"next":null}
            """);
    }

    /** Versions, stamps and allocated ids come from the clock. */
    private void assertHolds(String transcript) {
        new Transcript(transcript).assertHolds(http, reply -> reply.replaceAll("[0-9]{16}\"", "clock\""));
    }

    private void awaitCount(String list, int count) {
        await().pollDelay(Duration.ZERO)
                .atMost(Duration.ofSeconds(60))
                .until(() -> http.get("/v1/assocs/" + list + "/count?consistency=latest")
                                .expect(200)
                                .get("count")
                                .intValue()
                        == count);
    }
}
