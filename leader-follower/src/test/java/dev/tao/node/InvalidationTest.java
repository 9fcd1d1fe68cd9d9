package dev.tao.node;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tao.client.Op;
import dev.tao.node.harness.Backup;
import dev.tao.node.harness.SqlStory;
import dev.tao.node.harness.Story;
import dev.tao.protocol.read.Answer;
import dev.tao.protocol.read.Edge;
import dev.tao.protocol.read.Read;
import dev.tao.protocol.read.Window;
import dev.tao.protocol.shard.Change;
import dev.tao.protocol.shard.EdgeKey;
import dev.tao.protocol.shard.ListKey;
import dev.tao.protocol.shard.LogEntry;
import dev.tao.protocol.shard.Position;
import dev.tao.protocol.wire.FreshnessBound;
import dev.tao.protocol.wire.ReadResponse;
import dev.tao.schema.ErrorCode;
import dev.tao.schema.Fields;
import dev.tao.schema.LoadTestTypes;
import dev.tao.schema.bytes.ByteWriter;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;

/** How a cache keeps up with its shard's log. */
class InvalidationTest extends SqlStory {
    @Test
    void cacheIsNotStaleAfterAReconnect() {
        tao.objPut("user", 7, named("a"));
        assertThat(nameAt(follower, 7)).isEqualTo("a");
        follower.cutOff();
        cluster.addFollower().client().objPut("user", 7, named("b"));
        assertThat(nameAt(follower, 7)).as("hits go on meanwhile").isEqualTo("a");

        follower.reconnect();
        cluster.runFor(A_WHILE);

        assertThat(nameAt(follower, 7)).isEqualTo("b");
        leader.client().objPut("user", 7, named("c"));
        assertThat(nameAt(follower, 7)).as("subscribed again").isEqualTo("c");
        assertThat(follower.fillReplies.seen()).as("still warm").hasSize(1);
    }

    @Test
    void gapIsReplayedFromTheLog() {
        assertThat(nameAt(follower, 3)).isNull();
        assertThat(nameAt(follower, 7)).isNull();
        var lost = follower.pushes.holdNext();
        leader.client().objPut("user", 3, named("missed"));
        lost.drop();

        leader.client().objPut("user", 7, named("heard"));

        assertThat(nameAt(follower, 3)).isEqualTo("missed");
        assertThat(nameAt(follower, 7)).isEqualTo("heard");
        assertThat(follower.fillReplies.seen()).hasSize(2);
    }

    @Test
    void gapThatTheLogNoLongerCoversDropsOnlyThatShard() {
        assertThat(nameAt(follower, 3)).isNull();
        assertThat(nameAt(follower, 5)).isNull();
        var lost = follower.pushes.holdNext();
        leader.client().objPut("user", 3, named("missed"));
        lost.drop();
        tables.execute(1, "DELETE FROM tao_log");

        leader.client().objPut("user", 7, named("heard"));

        assertThat(nameAt(follower, 5)).isNull();
        assertThat(follower.fillReplies.seen()).hasSize(2);
        assertThat(nameAt(follower, 3)).isEqualTo("missed");
    }

    @Test
    void lastPushThatIsLostIsNoticedWithNoFurtherWrite() {
        assertThat(nameAt(follower, 7)).isNull();
        var lost = follower.pushes.holdNext();
        leader.client().objPut("user", 7, named("missed"));
        lost.drop();
        follower.cutOff();
        follower.reconnect();

        cluster.runFor(Duration.ofSeconds(1));

        assertThat(nameAt(follower, 7)).isEqualTo("missed");
    }

    @Test
    void pushThatArrivesAfterItsReplayChangesNothing() {
        assertThat(nameAt(follower, 7)).isNull();
        var late = follower.pushes.holdNext();
        leader.client().objPut("user", 7, named("old"));
        leader.client().objPut("user", 7, named("new"));

        late.release();

        assertThat(nameAt(follower, 7)).isEqualTo("new");
    }

    @Test
    void writesDuringAReplayAreNotLost() {
        var replay = follower.logReplies.holdNext();
        var read = tao.objGetAsync("user", 7);
        leader.client().objPut("user", 7, named("meanwhile"));

        replay.release();

        assertThat(cluster.await(read).map(Story::name)).contains("meanwhile");
        assertThat(follower.cacheOf(3).position(3)).isEqualTo(cluster.head(3));
    }

    @Test
    void followerRepliesToAWriteOnlyOnceItsCacheHasTheInverseToo() {
        assertThat(tao.assocCount(2, "followed_by")).isZero();
        var inverse = follower.pushes.holdNext(entry -> entry.shard() == 2);

        var write = tao.assocAddAsync(1, "follows", 2);
        assertThat(write).isNotDone();
        cluster.await(write);

        assertThat(follower.client().assocCount(2, "followed_by")).isEqualTo(1);
        inverse.drop();
    }

    @Test
    void cacheStaysWarmAcrossALeaderRestart() {
        tao.objPut("user", 7, named("a"));
        assertThat(nameAt(follower, 7)).isEqualTo("a");

        restartLeader();
        tao.objPut("user", 7, named("b"));

        assertThat(nameAt(follower, 7)).isEqualTo("b");
        assertThat(follower.fillReplies.seen()).hasSize(1);
    }

    @Test
    void answerForAnIdWithoutATypeFollowsCreationsAndDeletions() {
        assertThat(tao.objGet(7)).isEmpty();
        tao.objPut("user", 7, named("Ada"));
        assertThat(tao.objGet(7).map(Story::name)).contains("Ada");
        tao.objPut("post", 7, named("Notes"));
        assertFails(ErrorCode.AMBIGUOUS_ID, () -> tao.objGet(7));
        tao.objDelete("user", 7);
        assertThat(tao.objGet(7).map(Story::name)).contains("Notes");
        tao.objDelete("post", 7);
        assertThat(tao.objGet(7)).isEmpty();
    }

    @Test
    void aLoadTestsObjectDoesNotMakeAnIdAmbiguous() {
        tao.objPut("user", 7, named("Ada"));
        assertThat(tao.objGet(7)).isPresent();
        tao.objPut(LoadTestTypes.NODE, 7, Fields.NONE);
        tao.objPut(LoadTestTypes.NODE, 8, Fields.NONE);

        assertThat(tao.objGet(7).map(Story::name)).contains("Ada");
        assertThat(tao.objGet(8)).isEmpty();
        assertThat(tao.objGet(LoadTestTypes.NODE, 8)).isPresent();
    }

    @Test
    void restoreUnderRunningNodesDropsTheShardAndDrawsANewEpoch() {
        tao.objPut("user", 7, named("kept"));
        Backup backup = backUp();
        tao.objPut("user", 7, named("lost"));
        assertThat(nameAt(follower, 7)).isEqualTo("lost");
        Position lost = cluster.head(3);

        backup.restore();
        cluster.runFor(A_WHILE);

        assertThat(nameAt(leader, 7)).isEqualTo("kept");
        assertThat(nameAt(follower, 7)).isEqualTo("kept");
        assertThat(cluster.head(3).epoch()).isNotEqualTo(lost.epoch());
        assertThat(cluster.head(3).stamp()).isGreaterThan(lost.stamp());
    }

    @Test
    void hitBesideChangesNamesAStampAtWhichItWasTrue() {
        ListKey list = cluster.edge(1, "viewed", 0).list();
        var read = new Read.Range(list, Window.newest(100));
        assertThat(tao.assocCount(1, "viewed")).isZero();
        long start = cluster.head(1).stamp();
        Set<ReadResponse> hits = ConcurrentHashMap.newKeySet();
        long nowNanos = follower.nanoTime();
        var writing = new AtomicBoolean(true);
        var reader = CompletableFuture.runAsync(
                () -> {
                    do {
                        var out = new ByteWriter();
                        assertThat(follower.roles
                                        .of(read.key().id())
                                        .role()
                                        .cache()
                                        .tryAnswer(read, 0, FreshnessBound.UNLIMITED_MS, null, nowNanos, out))
                                .isTrue();
                        hits.add(ReadResponse.read(out.reader()));
                    } while (writing.get());
                },
                task -> new Thread(task).start());

        var random = new Random(1);
        try {
            for (int i = 0; i < 100; i++) {
                tao.batch(random.longs(5, 0, 30)
                        .mapToObj(id2 -> random.nextBoolean()
                                ? Op.assocAdd(1, "viewed", id2, random.nextInt(9), Fields.NONE)
                                : Op.assocDelete(1, "viewed", id2))
                        .toList());
            }
        } finally {
            writing.set(false);
        }
        reader.join();

        Map<Long, Edge> live = new HashMap<>();
        NavigableMap<Long, List<Edge>> history = new TreeMap<>(Map.of(start, List.of()));
        for (LogEntry entry : cluster.log(1, start).entries()) {
            for (Change.OfRow change : entry.rowChanges()) {
                live.compute(
                        ((EdgeKey) change.key()).id2(),
                        (id2, old) -> change.row().deleted() ? null : Edge.of(id2, change.row()));
                history.put(
                        change.stamp(),
                        live.values().stream().sorted(Edge.NEWEST_FIRST).toList());
            }
        }
        assertThat(hits).isNotEmpty().allSatisfy(hit -> {
            List<Edge> edges = history.floorEntry(hit.stamp()).getValue();
            assertThat(hit.answer()).isEqualTo(new Answer.Edges(edges.size(), edges, false));
        });
    }
}
