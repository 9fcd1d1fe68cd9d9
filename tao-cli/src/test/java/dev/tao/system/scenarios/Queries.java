package dev.tao.system.scenarios;

import dev.tao.client.Assoc;
import dev.tao.client.Batch;
import dev.tao.client.ChangePage;
import dev.tao.client.Expanded;
import dev.tao.client.GraphChange;
import dev.tao.client.Op;
import dev.tao.client.Page;
import dev.tao.client.Range;
import dev.tao.client.Tao;
import dev.tao.protocol.Limits;
import dev.tao.server.testing.Http;
import dev.tao.server.testing.TestCluster;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;

/** The queries that span shards, asked in Java or over HTTP, so that one test covers both. Its types' one field is name. */
interface Queries {
    String SCHEMA = """
            objects:
              user: {fields: {name: string}}
              post: {fields: {name: string}}
            associations:
              follows: {from: user, to: user, inverse: followed_by, fields: {name: string}}
              asks:    {from: user, to: user, inverse: asked_by, fields: {name: string}}
              blocks:  {from: user, to: user}
              pins:    {from: user, to: user, limit: 3}
              posted:  {from: user, to: post, fields: {name: string}}
              starred: {from: user, to: post, limit: 4}
              tagged:  {from: user, to: any}
            """;

    Page<Assoc> feed(long id, String via, String atype, int limit, long low, String after);

    Page<Expanded> expandedFeed(long id, String via, String atype, int limit, String after);

    Page<Expanded> expand(long id1, String atype, int limit, boolean ascending, String after);

    Page<Long> intersect(long id, String atype, long otherId, String otherAtype, int limit, String after);

    Page<GraphChange> changes(String after, int limit, long waitMs);

    static List<Queries> bothWays(TestCluster cluster) {
        return List.of(new InJava(cluster.tao()), new QueriesOverHttp(new Http(cluster.httpUrl())));
    }

    /** The items of each page, up to the one with no next. */
    static <T> List<List<T>> pages(Function<String, Page<T>> after) {
        List<List<T>> pages = new ArrayList<>();
        String next = null;
        do {
            Page<T> page = after.apply(next);
            pages.add(page.items());
            next = page.next();
        } while (next != null);
        return pages;
    }

    static <T> List<T> all(Function<String, Page<T>> after) {
        return pages(after).stream().flatMap(List::stream).toList();
    }

    /** Runs any number of operations, a batch at a time. */
    static <T> List<T> runAll(Tao tao, Stream<? extends Op<T>> ops) {
        List<T> values = new ArrayList<>();
        for (Iterator<? extends Op<T>> rest = ops.iterator(); rest.hasNext(); ) {
            List<Op<T>> part = new ArrayList<>();
            while (rest.hasNext() && part.size() < Limits.BATCH_OPS) {
                part.add(rest.next());
            }
            Batch batch = tao.batch(part);
            part.forEach(op -> values.add(batch.get(op)));
        }
        return values;
    }

    record InJava(Tao tao) implements Queries {
        @Override
        public Page<Assoc> feed(long id, String via, String atype, int limit, long low, String after) {
            return tao.feed(id, via, atype, Range.newest(limit).low(low).after(after));
        }

        @Override
        public Page<Expanded> expandedFeed(long id, String via, String atype, int limit, String after) {
            return tao.expand(Op.feed(id, via, atype, Range.newest(limit).after(after)));
        }

        @Override
        public Page<Expanded> expand(long id1, String atype, int limit, boolean ascending, String after) {
            return tao.expand(
                    Op.assocRange(id1, atype, (ascending ? Range.oldest(limit) : Range.newest(limit)).after(after)));
        }

        @Override
        public Page<Long> intersect(long id, String atype, long otherId, String otherAtype, int limit, String after) {
            return tao.intersect(id, atype, otherId, otherAtype, limit, after);
        }

        @Override
        public Page<GraphChange> changes(String after, int limit, long waitMs) {
            ChangePage page = tao.call(Op.changes(after, limit, Duration.ofMillis(waitMs)));
            return new Page<>(page.changes(), page.next());
        }

        @Override
        public String toString() {
            return "Java";
        }
    }
}
