package dev.tao.loadtest.compare;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tao.client.Op;
import dev.tao.client.Range;
import dev.tao.client.Tao;
import dev.tao.loadtest.compare.check.WrongReply;
import dev.tao.loadtest.compare.stores.RowCounts;
import dev.tao.loadtest.compare.stores.TaoStore;
import dev.tao.loadtest.servers.TaoCluster;
import dev.tao.protocol.Cluster;
import dev.tao.schema.Fields;
import dev.tao.schema.write.Inverse;
import java.io.IOException;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Likes by new users on one post that a list ranks by its likes, beside likes on one that no list has. Both posts are in
 * another database than the list, so an entry cannot share its like's commit.
 */
final class RankingScenario {
    private static final String SCHEMA = """
            objects:
              user: {}
              post: {}
              note: {}
            associations:
              likes_post: {from: user, to: post, inverse: post_likers}
              likes_note: {from: user, to: note, inverse: note_likers}
            lists:
              top: {of: post, by: post_likers}
            """;

    /** The list also has this many posts that get a few likes each. */
    private static final int OTHER_POSTS = 20;

    private static final Duration WARM_UP_MAX = Duration.ofSeconds(24);
    private static final Duration RUN = Duration.ofMillis(1500);
    private static final Duration SETTLING_MAX = Duration.ofSeconds(30);

    private RankingScenario() {}

    /** A post's place in the list. */
    private record Entry(long id, long likes) {}

    /** An object, and the likes that it has been sent. Only those of the type {@code post} are ranked. */
    private record Post(String type, long id, AtomicLong likes, AtomicLong pending) {
        static Post create(Tao tao, String type, long id) {
            tao.objPut(type, id, Fields.NONE);
            return new Post(type, id, new AtomicLong(), new AtomicLong());
        }

        CompletableFuture<?> like(Tao tao) {
            long user = likes.incrementAndGet();
            return tao.submit(Op.assocAdd(user, "likes_" + type, id, Fields.NONE))
                    .thenAccept(reply -> {
                        if (!reply.created()
                                || reply.value().id1() != user
                                || reply.value().id2() != id
                                || (reply.derived() != Inverse.NONE) != type.equals("post")) {
                            throw new WrongReply(
                                    "user " + user + "'s first like of " + type + " " + id + " gave " + reply);
                        }
                        if (reply.inverse() == Inverse.PENDING || reply.derived() == Inverse.PENDING) {
                            pending.incrementAndGet();
                        }
                    });
        }

        void checkCount(Tao tao) {
            WrongReply.check(
                    "the likes of " + type + " " + id,
                    likes.get(),
                    tao.call(Op.assocCount(id, type + "_likers").latest()));
        }
    }

    static void run(ScenarioContext context, ObjectNode json) throws IOException, SQLException, InterruptedException {
        try (TaoCluster cluster = context.startTao(SCHEMA, ScenarioContext.TWO_DATABASES);
                Tao tao = cluster.connect();
                TaoStore many = WriteScenario.connect(cluster);
                var few = new TaoStore(cluster, TransactionScenario.FEW_IN_FLIGHT, 1)) {
            // The list is that of id 0.
            List<Integer> farShards = cluster.shardsByDatabase().stream()
                    .filter(shards -> !shards.contains(0))
                    .findFirst()
                    .orElseThrow();
            Post ranked = Post.create(tao, "post", farShards.get(0));
            Post unranked = Post.create(tao, "note", farShards.get(1));
            List<Post> posts = new ArrayList<>(List.of(ranked));
            for (int i = 1; i <= OTHER_POSTS; i++) {
                Post other = Post.create(tao, "post", Cluster.DEFAULT_SHARDS + i);
                many.forEach(i, (client, like) -> other.like(client));
                posts.add(other);
            }
            List<TimedRuns> runs = context.rounds()
                    .measureTogether(
                            contenders(cluster, many, WriteScenario.IN_FLIGHT, unranked, ranked),
                            contenders(cluster, few, TransactionScenario.FEW_IN_FLIGHT, unranked, ranked),
                            WARM_UP_MAX,
                            RUN);
            context.environment().unpin();
            new RowCounts(cluster.database(), ScenarioContext.TWO_DATABASES).awaitEmpty(SETTLING_MAX, "tao_outbox");
            unranked.checkCount(tao);
            checkRanking(tao, posts);
            json.put("ranked_likes", ranked.likes.get())
                    .put("ranked_replies_pending", ranked.pending.get())
                    .put("unranked_likes", unranked.likes.get())
                    .put("unranked_replies_pending", unranked.pending.get());
            describe(runs.get(0), runs.get(1), json);
            describe(runs.get(2), runs.get(3), json);
        }
    }

    private static List<Contender> contenders(
            TaoCluster cluster, TaoStore store, int inFlight, Post unranked, Post ranked) {
        return List.of(
                Contender.repeating("unranked_" + inFlight, cluster, store, unranked::like),
                Contender.repeating("ranked_" + inFlight, cluster, store, ranked::like));
    }

    private static void checkRanking(Tao tao, List<Post> posts) {
        posts.forEach(post -> post.checkCount(tao));
        WrongReply.check(
                "the ranking",
                posts.stream()
                        .map(post -> new Entry(post.id, post.likes.get()))
                        .sorted(Comparator.comparingLong(Entry::likes)
                                .thenComparingLong(Entry::id)
                                .reversed())
                        .toList(),
                tao.call(Op.assocRange(0, "top", Range.ALL).latest()).items().stream()
                        .map(entry -> new Entry(entry.id2(), entry.time()))
                        .toList());
    }

    private static void describe(TimedRuns unranked, TimedRuns ranked, ObjectNode json) {
        json.set(unranked.name(), unranked.toJson());
        json.set(
                ranked.name(),
                ranked.toJson()
                        .put("rate_over_unranked", Results.round(ranked.perSecond() / unranked.perSecond()))
                        .put("cpu_over_unranked", ranked.cpuOver(unranked)));
    }
}
