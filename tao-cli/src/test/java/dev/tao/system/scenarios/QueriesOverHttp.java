package dev.tao.system.scenarios;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tao.client.Assoc;
import dev.tao.client.Expanded;
import dev.tao.client.GraphChange;
import dev.tao.client.Page;
import dev.tao.client.TaoObject;
import dev.tao.protocol.Limits;
import dev.tao.schema.ErrorCode;
import dev.tao.schema.Fields;
import dev.tao.schema.TaoException;
import dev.tao.server.testing.Http;
import java.util.Locale;
import java.util.function.Function;

/** Reads the gateway's replies back into the Java client's values, and its problems into exceptions. */
record QueriesOverHttp(Http http) implements Queries {
    @Override
    public Page<Assoc> feed(long id, String via, String atype, int limit, long low, String after) {
        String path = "/v1/feed/%d/%s/%s?limit=%d&low=%d".formatted(id, via, atype, limit, low);
        return page(path, after, "assocs", QueriesOverHttp::assoc);
    }

    @Override
    public Page<Expanded> expandedFeed(long id, String via, String atype, int limit, String after) {
        String path = "/v1/feed/%d/%s/%s?limit=%d&expand=true".formatted(id, via, atype, limit);
        return page(path, after, "assocs", QueriesOverHttp::expanded);
    }

    @Override
    public Page<Expanded> expand(long id1, String atype, int limit, boolean ascending, String after) {
        String path = "/v1/assocs/%d/%s?limit=%d&order=%s&expand=true"
                .formatted(id1, atype, limit, ascending ? "asc" : "desc");
        return page(path, after, "assocs", QueriesOverHttp::expanded);
    }

    @Override
    public Page<Long> intersect(long id, String atype, long otherId, String otherAtype, int limit, String after) {
        String path = "/v1/intersect?list=%d/%s&list=%d/%s&limit=%d".formatted(id, atype, otherId, otherAtype, limit);
        return page(path, after, "ids", QueriesOverHttp::quoted);
    }

    @Override
    public Page<GraphChange> changes(String after, int limit, long waitMs) {
        return page("/v1/changes?limit=" + limit + "&wait=" + waitMs, after, "changes", QueriesOverHttp::change);
    }

    @Override
    public String toString() {
        return "HTTP";
    }

    private <T> Page<T> page(String path, String after, String array, Function<JsonNode, T> item) {
        Http.Response response = http.get(after == null ? path : path + "&after=" + after);
        JsonNode body = response.expect(response.status());
        if (response.status() != 200) {
            var code = ErrorCode.valueOf(body.get("code").textValue().toUpperCase(Locale.ROOT));
            throw new TaoException(code, body.get("detail").textValue());
        }
        assertThat(response.text().length()).isLessThanOrEqualTo(Limits.PAGE_BYTES);
        return new Page<>(
                body.get(array).valueStream().map(item).toList(),
                body.get("next").textValue());
    }

    private static GraphChange change(JsonNode json) {
        var origin = new GraphChange.Origin(json.get("shard").intValue(), quoted(json.get("stamp")));
        long version = quoted(json.get("version"));
        return switch (json.get("op").textValue()) {
            case "obj_put" -> new GraphChange.ObjPut(origin, object(json));
            case "assoc_add" -> new GraphChange.AssocAdd(origin, assoc(json));
            case "obj_delete" ->
                new GraphChange.ObjDelete(origin, json.get("type").textValue(), quoted(json.get("id")), version);
            case "assoc_delete" ->
                new GraphChange.AssocDelete(
                        origin,
                        quoted(json.get("id1")),
                        json.get("atype").textValue(),
                        quoted(json.get("id2")),
                        version);
            default -> throw new AssertionError(json);
        };
    }

    private static Expanded expanded(JsonNode json) {
        return new Expanded(assoc(json), json.get("object").isNull() ? null : object(json.get("object")));
    }

    private static Assoc assoc(JsonNode json) {
        return new Assoc(
                quoted(json.get("id1")),
                json.get("atype").textValue(),
                quoted(json.get("id2")),
                json.get("time").longValue(),
                quoted(json.get("version")),
                fields(json));
    }

    private static TaoObject object(JsonNode json) {
        return new TaoObject(
                quoted(json.get("id")), json.get("type").textValue(), quoted(json.get("version")), fields(json));
    }

    private static Fields fields(JsonNode json) {
        JsonNode fields = json.get("fields");
        return fields.isEmpty() ? Fields.NONE : Stage.named(fields.get("name").textValue());
    }

    private static long quoted(JsonNode number) {
        return Long.parseLong(number.textValue());
    }
}
