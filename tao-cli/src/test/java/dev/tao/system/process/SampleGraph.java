package dev.tao.system.process;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.tao.client.Assoc;
import dev.tao.client.Op;
import dev.tao.client.Page;
import dev.tao.client.Range;
import dev.tao.client.Tao;
import dev.tao.protocol.Limits;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;

/** The reads that the data sets' figures need, through either of the two ways in. */
interface SampleGraph {
    /** An edge's other end, its time, and its one field if it has one. */
    record Link(long id, long time, String value) {}

    List<Link> list(long id1, String atype);

    Map<Long, Long> counts(List<Long> ids, String atype);

    Map<Long, Map<String, String>> movies(List<Long> ids);

    List<Long> among(long id1, String atype, List<Long> id2s);

    boolean hasUser(long id);

    static <T> Map<Long, T> inBatches(List<Long> ids, Function<List<Long>, List<T>> batch) {
        Map<Long, T> all = new TreeMap<>();
        for (int from = 0; from < ids.size(); from += Limits.BATCH_OPS) {
            List<Long> part = ids.subList(from, Math.min(ids.size(), from + Limits.BATCH_OPS));
            Iterator<T> answers = batch.apply(part).iterator();
            part.forEach(id -> all.put(id, answers.next()));
        }
        return all;
    }

    record ByClient(Tao tao) implements SampleGraph {
        @Override
        public List<Link> list(long id1, String atype) {
            List<Link> links = new ArrayList<>();
            String next = null;
            do {
                Page<Assoc> page = tao.assocRange(id1, atype, Range.newest(1000).after(next));
                page.forEach(edge -> links.add(new Link(
                        edge.id2(),
                        edge.time(),
                        edge.fields().names().stream()
                                .map(name -> "" + edge.fields().get(name))
                                .collect(Collectors.joining()))));
                next = page.next();
            } while (next != null);
            return links;
        }

        @Override
        public Map<Long, Long> counts(List<Long> ids, String atype) {
            return each(ids, id -> Op.assocCount(id, atype), count -> count);
        }

        @Override
        public Map<Long, Map<String, String>> movies(List<Long> ids) {
            return each(
                    ids,
                    id -> Op.objGet("movie", id),
                    movie -> Map.of(
                            "title",
                            movie.orElseThrow().fields().getString("title"),
                            "genres",
                            movie.orElseThrow().fields().getString("genres")));
        }

        @Override
        public List<Long> among(long id1, String atype, List<Long> id2s) {
            return tao.assocGet(id1, atype, id2s).items().stream()
                    .map(Assoc::id2)
                    .toList();
        }

        @Override
        public boolean hasUser(long id) {
            return tao.objGet("user", id).isPresent();
        }

        private <R, T> Map<Long, T> each(List<Long> ids, Function<Long, Op<R>> read, Function<R, T> convert) {
            return inBatches(ids, part -> {
                List<Op<R>> ops = part.stream().map(read).toList();
                return ops.stream().map(tao.batch(ops)::get).map(convert).toList();
            });
        }
    }

    record ByGateway(String url) implements SampleGraph {
        private static final ObjectMapper JSON = new ObjectMapper();
        private static final HttpClient HTTP =
                HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

        @Override
        public List<Link> list(long id1, String atype) {
            List<Link> links = new ArrayList<>();
            for (String after = ""; after != null; ) {
                JsonNode page = send("/v1/assocs/" + id1 + "/" + atype + "?limit=1000" + after, null);
                page.required("assocs")
                        .forEach(edge -> links.add(new Link(
                                Long.parseLong(edge.get("id2").textValue()),
                                edge.get("time").longValue(),
                                edge.get("fields")
                                        .valueStream()
                                        .map(JsonNode::asText)
                                        .collect(Collectors.joining()))));
                after = page.get("next").isNull()
                        ? null
                        : "&after=" + page.get("next").textValue();
            }
            return links;
        }

        @Override
        public Map<Long, Long> counts(List<Long> ids, String atype) {
            return each(
                    ids,
                    id -> Map.of("op", "assoc_count", "id1", id, "atype", atype),
                    body -> body.required("count").longValue());
        }

        @Override
        public Map<Long, Map<String, String>> movies(List<Long> ids) {
            return each(
                    ids,
                    id -> Map.of("op", "obj_get", "type", "movie", "id", id),
                    body -> Map.of(
                            "title",
                            body.at("/fields/title").textValue(),
                            "genres",
                            body.at("/fields/genres").textValue()));
        }

        @Override
        public List<Long> among(long id1, String atype, List<Long> id2s) {
            String ids = id2s.stream().map(String::valueOf).collect(Collectors.joining(","));
            return send("/v1/assocs/" + id1 + "/" + atype + "?id2=" + ids, null)
                    .required("assocs")
                    .findValuesAsText("id2")
                    .stream()
                    .map(Long::valueOf)
                    .toList();
        }

        @Override
        public boolean hasUser(long id) {
            return !send("/v1/objects/user/" + id, null).path("code").asText().equals("not_found");
        }

        private <T> Map<Long, T> each(
                List<Long> ids, Function<Long, Map<String, Object>> op, Function<JsonNode, T> convert) {
            return inBatches(
                    ids,
                    part -> send(
                                    "/v1/batch",
                                    JSON.valueToTree(
                                            Map.of("ops", part.stream().map(op).toList())))
                            .required("results")
                            .valueStream()
                            .map(result -> convert.apply(result.get("body")))
                            .toList());
        }

        private JsonNode send(String path, JsonNode body) {
            var request = HttpRequest.newBuilder(URI.create(url + path));
            if (body != null) {
                request.POST(HttpRequest.BodyPublishers.ofString(body.toString()));
            }
            try {
                return JSON.readTree(HTTP.sendAsync(request.build(), HttpResponse.BodyHandlers.ofString())
                        .join()
                        .body());
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    }
}
