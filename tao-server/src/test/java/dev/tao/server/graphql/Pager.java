package dev.tao.server.graphql;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tao.client.Assoc;
import dev.tao.client.Feed;
import dev.tao.client.Op;
import dev.tao.client.Page;
import dev.tao.client.Range;
import dev.tao.client.ReadOp;
import dev.tao.client.Tao;
import dev.tao.client.Ticket;
import dev.tao.server.graphql.GraphModel.Filter;
import dev.tao.server.graphql.GraphModel.ListName;
import dev.tao.server.testing.Http;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** The three ways to read a page of a {@link Filter}. */
enum Pager {
    JAVA {
        @Override
        Page<Found> read(Node node, Filter filter, int limit, String after, Ticket ticket) {
            Range range = (filter.ascending() ? Range.oldest(limit) : Range.newest(limit)).after(after);
            range = filter.high() == null ? range : range.high(filter.high());
            range = filter.low() == null ? range : range.low(filter.low());
            for (ListName other : filter.except()) {
                range = range.except(other.id(), other.atype());
            }
            ReadOp<Page<Assoc>> op = filter.isFeed()
                    ? Op.feed(feedOf(filter), range)
                    : Op.assocRange(filter.list().id(), filter.list().atype(), range);
            Page<Assoc> page = node.tao().call(op.ticket(ticket));
            return new Page<>(
                    page.items().stream()
                            .map(edge -> new Found(
                                    edge.id1() + "/" + edge.atype() + "/" + edge.id2() + "@" + edge.time(),
                                    op.cursorAfter(edge)))
                            .toList(),
                    page.next());
        }

        private Feed feedOf(Filter filter) {
            Feed feed = Feed.of(
                    filter.list().id(), filter.list().atype(), filter.merged().toArray(String[]::new));
            for (ListName other : filter.exceptVia()) {
                feed = feed.exceptVia(other.id(), other.atype());
            }
            return filter.self() ? feed.withSelf() : feed;
        }
    },
    HTTP {
        @Override
        Page<Found> read(Node node, Filter filter, int limit, String after, Ticket ticket) {
            String list = filter.list().id() + "/" + filter.list().atype();
            var url = new StringBuilder(
                    filter.isFeed()
                            ? "/v1/feed/" + list + "/" + String.join(",", filter.merged()) + "?self=" + filter.self()
                            : "/v1/assocs/" + list + "?order=" + (filter.ascending() ? "asc" : "desc"));
            url.append("&cursors=true&limit=" + limit + (after == null ? "" : "&after=" + after));
            url.append((filter.high() == null ? "" : "&high=" + filter.high())
                    + (filter.low() == null ? "" : "&low=" + filter.low()));
            filter.except().forEach(other -> url.append("&except=" + other.id() + "/" + other.atype()));
            filter.exceptVia().forEach(other -> url.append("&except_via=" + other.id() + "/" + other.atype()));
            JsonNode page = node.http()
                    .send("GET", url.toString(), "", "Tao-Ticket", ticket.toString())
                    .expect(200);
            return new Page<>(foundIn(page.get("assocs")), page.get("next").textValue());
        }
    },
    GRAPHQL {
        @Override
        Page<Found> read(Node node, Filter filter, int limit, String after, Ticket ticket) {
            String page = argumentsOf(filter)
                    + " first: $first after: $after) { edges { id1 atype id2 time cursor } pageInfo { hasNextPage endCursor } }";
            String list = filter.list().atype()
                    + (filter.list().id() == 0 ? "(" : "(id: " + filter.list().id());
            Map<String, Object> variables =
                    after == null ? Map.of("first", limit) : Map.of("first", limit, "after", after);
            JsonNode reply = node.http()
                    .graphQl(
                            "query($first: Int, $after: String) { list: " + list
                                    + (filter.isFeed() ? ") { feed(" + page + " }" : page) + " }",
                            variables,
                            "Tao-Ticket",
                            ticket.toString())
                    .expect(200);
            assertThat(reply.get("errors")).isNull();
            JsonNode connection = reply.at(filter.isFeed() ? "/data/list/feed" : "/data/list");
            return new Page<>(
                    foundIn(connection.get("edges")),
                    connection.at("/pageInfo/hasNextPage").booleanValue()
                            ? connection.at("/pageInfo/endCursor").textValue()
                            : null);
        }
    };

    /** A follower, by both of its ports. */
    record Node(Tao tao, Http http) {}

    /** {@code edge} is as the model prints it. */
    record Found(String edge, String cursor) {}

    abstract Page<Found> read(Node node, Filter filter, int limit, String after, Ticket ticket);

    /** Returns GraphQL's arguments for all of a filter but its list. */
    static String argumentsOf(Filter filter) {
        Function<List<ListName>, String> names = lists -> lists.stream()
                .map(list -> "{id: %d, list: \"%s\"}".formatted(list.id(), list.atype()))
                .toList()
                .toString();
        return " high: " + filter.high() + " low: " + filter.low() + " except: " + names.apply(filter.except())
                + (filter.isFeed()
                        ? " of: [\"" + String.join("\", \"", filter.merged()) + "\"] self: " + filter.self()
                                + " except_via: " + names.apply(filter.exceptVia())
                        : " order: " + (filter.ascending() ? "ASC" : "DESC"));
    }

    private static List<Found> foundIn(JsonNode edges) {
        return edges.valueStream()
                .map(edge -> new Found(
                        edge.get("id1").textValue() + "/" + edge.get("atype").textValue() + "/"
                                + edge.get("id2").textValue() + "@" + edge.get("time"),
                        edge.get("cursor").textValue()))
                .toList();
    }
}
