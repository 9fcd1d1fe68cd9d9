package dev.tao.node;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tao.client.Assoc;
import dev.tao.client.Batch;
import dev.tao.client.ChangeFeed;
import dev.tao.client.ChangePage;
import dev.tao.client.GraphChange;
import dev.tao.client.Job;
import dev.tao.client.Op;
import dev.tao.client.TaoObject;
import dev.tao.client.WriteOp;
import dev.tao.client.internal.ImportOps;
import dev.tao.client.internal.admin.Admin;
import dev.tao.node.harness.JobStory;
import dev.tao.protocol.write.Outcome;
import dev.tao.schema.Fields;
import dev.tao.schema.SystemTypes;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** What the change feed and retried writes show of an erased object. */
class ErasedFieldsTest extends JobStory {
    private static final Duration PAST_A_MARKER_EXPIRY_ROUND = Duration.ofSeconds(11);
    private static final String MARKERS = "tao_tombstones WHERE type = " + SystemTypes.ERASED;

    private String start;

    @BeforeEach
    void addAOneWayTypeWithFields() {
        apply(SCHEMA + "  rated: {from: user, to: post, fields: {name: string}}\n");
        tao = follower.client();
        start = tao.changes(ChangeFeed.NOW).cursor();
    }

    @Test
    void theFeedLeavesOutEveryVersionOfItAndOfItsEdgesAndNothingElse() {
        tao.objPut("post", 42, named("secret"));
        tao.objUpdate("post", 42, named("secret 2"));
        tao.objPut("user", 42, named("namesake"));
        tao.objDelete("user", 42);
        for (long user : List.of(6L, 7L, 8L)) {
            tao.assocAdd(user, "likes", 42, named("secret"));
            tao.assocAdd(user, "likes", 42, named("secret 2"));
            tao.assocAdd(user, "rated", 42, named("secret"));
        }
        tao.assocDelete(7, "likes", 42);
        tao.assocChangeType(8, "rated", 42, "likes");
        tao.assocAdd(42, "rated", 9, named("by the namesake"));
        tao.assocDelete(42, "rated", 9);

        Job job = tao.erase("post", 42);
        tao.assocAdd(10, "rated", 42, named("secret, on its own shard while the job runs"));
        tao.assocAdd(11, "rated", 42, named("secret, elsewhere while the job runs"));
        finish(job);
        tao.call(ImportOps.importAssoc(9, "likes", 42, 5, named("secret import")));
        assertSettledAndClean();
        tao.objPut("post", 42, named("again"));
        tao.objPut("post", 42, named("and again"));

        assertThat(namesAfter(start)).containsExactlyInAnyOrder("namesake", "by the namesake", "again", "and again");
        assertThat(tao.changes(start))
                .toIterable()
                .filteredOn(GraphChange.AssocDelete.class::isInstance)
                .hasSizeGreaterThan(10);
    }

    @Test
    void anEdgeIsShownForAsLongAsItIsThere() {
        tao.assocAdd(7, "rated", 42, named("secret"));
        Job job = tao.erase("user", 7);

        assertThat(namesAfter(start)).containsExactly("secret");
        finish(job);
        assertThat(namesAfter(start)).isEmpty();
    }

    @Test
    void aCursorThatStandsOnAChangeThatIsLaterLeftOutGoesOn() {
        var held = leader.commits.holdNext();
        var unused = tao.objPutAsync("user", 2, named("other shard"));
        cluster.runFor(Duration.ZERO);
        var inOneCommit = Stream.of(4, 8)
                .map(id -> tao.objPutAsync("user", id, named("user " + id)))
                .toList();
        held.release();
        inOneCommit.forEach(cluster::await);
        ChangePage page = tao.call(Op.changes(start, 1, Duration.ZERO));
        while (!((GraphChange.ObjPut) page.changes().get(0)).object().fields().equals(named("user 4"))) {
            page = tao.call(Op.changes(page.next(), 1, Duration.ZERO));
        }

        finish(tao.erase("user", 4));

        assertThat(namesAfter(page.next())).contains("user 8");
    }

    @Test
    void aRetriedWriteLosesItsFieldsToAnErasureButNotToADelete() {
        tao.objPut("post", 42, named("secret"));
        tao.assocAdd(7, "rated", 42, named("secret"));
        WriteOp<TaoObject> add = Op.objAdd("post", named("secret")).requestId("add");
        WriteOp<TaoObject> patch = Op.objUpdate("post", 42, Fields.NONE).requestId("patch");
        WriteOp<Assoc> change = Op.assocChangeType(7, "rated", 42, "likes").requestId("change");
        WriteOp<Assoc> rate = Op.assocAdd(9, "rated", 42, named("secret"));
        WriteOp<TaoObject> bystander = Op.objPut("user", 9, named("public"));
        WriteOp<Batch> both = Op.transaction(List.of(rate, bystander)).requestId("both");
        TaoObject added = tao.call(add);
        long version = tao.call(patch).version();
        tao.call(change);
        tao.call(both);
        tao.objDelete("post", added.id());
        tao.objDelete("post", 42);
        tao.objDelete("user", 9);
        tao.assocDelete(7, "likes", 42);

        assertThat(List.of(
                        tao.call(add).fields(),
                        tao.call(patch).fields(),
                        tao.call(change).fields()))
                .containsOnly(named("secret"));

        finish(tao.erase("post", 42));
        finish(tao.erase("post", added.id()));
        tao.objPut("post", 42, named("again"));

        assertThat(List.of(
                        tao.call(add).fields(),
                        tao.call(patch).fields(),
                        tao.call(change).fields(),
                        tao.call(both).get(rate).fields()))
                .containsOnly(Fields.NONE);
        assertThat(tao.call(add).id()).isEqualTo(added.id());
        assertThat(tao.call(patch).version()).isEqualTo(version);
        assertThat(tao.call(both).get(bystander).fields()).isEqualTo(named("public"));
        assertSettledAndClean();
    }

    @Test
    void theyStayHiddenThroughAMoveAndAPurgeAndTheMarkersGoOnceNothingIsLeftToHide() {
        tao.objPut("post", 42, named("secret"));
        WriteOp<Assoc> like = Op.assocAdd(7, "likes", 42, named("secret")).requestId("like");
        tao.call(like);
        finish(tao.erase("post", 42));
        move(2, "db2");
        finish(tao.call(Admin.purgeTombstones()));

        assertThat(namesAfter(start)).isEmpty();
        assertThat(tao.call(like).fields()).isEqualTo(Fields.NONE);
        assertThat(importEdge(9, "likes", 42)).isEqualTo(Outcome.CREATED);
        assertSettledAndClean();
        assertThat(list(42, "liked_by")).containsExactly(9L);

        long markers = rowsIn(MARKERS);
        // An idempotency record alone keeps the markers, though a clock was years ahead when it was stored.
        tables.execute(1, "UPDATE tao_requests SET expires = expires + 100000000000000 WHERE by_caller = 1");
        tables.execute(1, "CREATE TABLE aside AS SELECT * FROM tao_log WHERE shard = 3");
        for (int database = 0; database < 2; database++) {
            tables.execute(database, "DELETE FROM tao_requests WHERE by_caller = 0");
            tables.execute(database, "DELETE FROM tao_log");
        }
        cluster.runFor(PAST_A_MARKER_EXPIRY_ROUND);
        // So does a log entry on another shard.
        tables.execute(1, "INSERT INTO tao_log SELECT * FROM aside");
        tables.execute(1, "DROP TABLE aside");
        tables.execute(1, "DELETE FROM tao_requests");
        cluster.runFor(PAST_A_MARKER_EXPIRY_ROUND);
        assertThat(rowsIn(MARKERS)).isPositive().isEqualTo(markers);

        tables.execute(1, "DELETE FROM tao_log");
        restartLeader();
        tao.call(Op.objPut("user", 1, named("a later key keeps no marker")).requestId("later"));
        cluster.runFor(PAST_A_MARKER_EXPIRY_ROUND);
        assertThat(rowsIn(MARKERS)).isZero();
        assertThat(rowsIn("tao_assocs WHERE type = " + SystemTypes.PURGES)).isZero();
    }

    private List<String> namesAfter(String cursor) {
        List<String> names = new ArrayList<>();
        tao.changes(cursor).forEachRemaining(change -> {
            if (change instanceof GraphChange.ObjPut put) {
                names.add(name(put.object()));
            } else if (change instanceof GraphChange.AssocAdd add) {
                names.add(add.assoc().fields().getString("name"));
            }
        });
        return names;
    }
}
