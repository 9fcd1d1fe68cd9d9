package dev.tao.node;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tao.client.ChangeFeed;
import dev.tao.client.Job;
import dev.tao.client.Op;
import dev.tao.client.WriteOp;
import dev.tao.client.internal.ImportOps;
import dev.tao.node.harness.Backup;
import dev.tao.node.harness.IndexStory;
import dev.tao.node.harness.JobStory;
import dev.tao.protocol.write.CleanUp;
import dev.tao.protocol.write.Outcome;
import dev.tao.protocol.write.Write;
import dev.tao.schema.ErrorCode;
import dev.tao.schema.Fields;
import dev.tao.schema.Index;
import dev.tao.schema.ListIndex;
import dev.tao.schema.Schema;
import dev.tao.schema.SharedEdges;
import dev.tao.schema.SystemTypes;
import dev.tao.schema.testing.Slow;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.NullSource;

/** What an erasure does to the objects that refer to its own. Even ids are in one database, and odd ids in the other. */
class OnEraseStoryTest extends IndexStory {
    private static final Instant FAR_OFF = Instant.parse("2100-01-01T00:00:00Z");
    private static final String WITH_COMMENTS = INDEXED_SCHEMA
            .replace("  tag: {}\n", """
                      tag: {}
                      comment:
                        fields:
                          story: {type: id, ref: story, on_erase: erase}
                          parent: {type: id, ref: comment, on_erase: erase}
                          quotes: {type: id, ref: user}
                    """)
            .replace("lists:", "  hid: {from: user, to: story, fields: {why: string}}\nlists:");

    @BeforeEach
    void addComments() {
        change(WITH_COMMENTS);
    }

    @Test
    void anAccountGoesWithAllThatItOwnsAndNothingShowsItsValues() {
        String start = tao.changes(ChangeFeed.NOW).cursor();
        addAccount();

        Job job = finish(tao.erase("user", 2));

        assertAccountIsGone();
        assertThat(job.rows()).as("5 objects and 4 edges").isEqualTo(9);
        assertThat(tao.changes(start))
                .toIterable()
                .isNotEmpty()
                .noneMatch(change -> change.toString().contains("secret"));
        assertThat(tao.call(ImportOps.importObject("story", 3, Fields.NONE))).isEqualTo(Outcome.SUPERSEDED);
        assertThat(List.of(importEdge(6, "hid", 3), importEdge(3, "voted_by", 5)))
                .containsOnly(Outcome.SUPERSEDED);
    }

    @Slow
    @Tag("simulation")
    @Test
    void itCoversAllDescendantsThoughTheLeaderIsKilledAtEveryStep() {
        addAccount();
        Job job = tao.erase("user", 2);

        assertThat(killLeadersUntilDone(() -> {})).isGreaterThan(10);

        cluster.runFor(A_WHILE);
        assertThat(isDone(job)).isTrue();
        assertAccountIsGone();
    }

    @Test
    void aChildThatWasErasedJustBeforeACrashStillLosesItsEdgesAndItsOwnChildren() {
        tao.objPut("story", 3, Fields.of("author", 2));
        tao.objPut("comment", 5, Fields.of("story", 3));
        tao.assocAdd(3, "tagged", 9);
        Job job = tao.erase("user", 2);
        var unused = runUntilCommitted(CleanUp.OnErase.class::isInstance);

        restartLeader();
        finish(job);

        assertThat(rowsIn("tao_objects")).isZero();
        assertThat(list(9, "tags")).isEmpty();
    }

    @Test
    void rowsThatOlderIntentsWillWriteAreNotMissed() {
        commitLeavingIntents(
                Op.objPut("account", 1, Fields.NONE),
                Op.assocAdd(2, "voted", 9, Fields.NONE),
                Op.objPut("story", 6, Fields.of("author", 2)));

        finish(tao.erase("user", 2));

        assertThat(tao.objGet("story", 6)).isEmpty();
        assertThat(list(9, "voted_by")).isEmpty();
    }

    @Test
    void aChildWhoseEntryIsStillInTheOutboxIsFound() {
        loseFirstEntryTo(2, Op.objPut("story", 3, Fields.of("author", 2)));

        finish(tao.erase("user", 2));

        assertThat(tao.objGet("story", 3)).isEmpty();
    }

    @Test
    void aChildThatIsGivenAwayAtTheLastMomentStaysAndOneThatIsOnlyEditedGoes() {
        tao.batch(Stream.of(3, 5)
                .map(id -> Op.objPut("story", id, Fields.of("author", 2)))
                .toList());
        Job job = tao.erase("user", 2);
        var batchStored = runUntilCommitted(write -> write instanceof Write.JobSteps steps
                && steps.steps().stream().anyMatch(step -> step.row().type() == SystemTypes.SUSPENDED_JOBS));
        tao.objUpdate("story", 3, Fields.of("author", 7));
        tao.objUpdate("story", 5, Fields.of("title", "edited"));
        batchStored.release();

        finish(job);

        assertThat(tao.objGet("story", 3)).isPresent();
        assertThat(tao.objGet("story", 5)).isEmpty();
    }

    @Test
    void aChildThatIsWrittenAllTheTimeGoes() {
        tao.objPut("story", 3, Fields.of("author", 2));
        Job job = tao.erase("user", 2);

        for (int edits = 0; tao.objGet("story", 3).isPresent(); edits++) {
            assertThat(edits).isLessThan(5);
            var stored = runUntilCommitted(JobStory::savesJob);
            var edit = tao.submit(Op.objUpdate("story", 3, Fields.of("title", "edit " + edits)));
            cluster.runFor(Duration.ZERO);
            stored.release();
            cluster.await(edit.exceptionally(gone -> null));
        }

        assertThat(writesSeen(CleanUp.OnErase.class)).hasSize(2);
        finish(job);
    }

    @Test
    void whatIsWrittenAfterItSurvivesAStepThatIsRepeatedLaterAndAClockThatIsBehind() {
        tao.objPut("story", 3, Fields.of("author", 2, "editor", 2));
        tao.objPut("story", 7, Fields.of("editor", 2));
        Job job = tao.erase("user", 2);
        var erased = runUntilCommitted(
                write -> write instanceof Write.JobSteps steps && steps.steps().size() == 2);
        leader.skewClock(now -> now + TimeUnit.SECONDS.toMicros(4));
        var next = leader.commitReplies.holdNext(holding(CleanUp.OnErase.class));
        erased.release();
        cluster.runUntil(() -> !writesSeen(CleanUp.OnErase.class).isEmpty());
        leader.skewClock(now -> now);
        next.release();
        finish(job);

        tao.objPut("story", 3, Fields.of("author", 2));
        tao.objUpdate("story", 7, Fields.of("editor", 2));
        follower.client().assocAdd(1, "voted", 3);
        writesSeen(CleanUp.OnErase.class).forEach(this::sendToLeader);

        assertThat(tao.objGet("story", 3)).isPresent();
        assertThat(tao.objGet("story", 7).orElseThrow().fields().getLong("editor"))
                .isEqualTo(2);
        assertThat(list(3, "voted_by")).containsExactly(1L);
    }

    @Test
    void cyclesEndThoughTwoErasuresEnterOneFromBothSides() {
        for (long id = 1; id <= 6; id++) {
            tao.objPut("comment", id, Fields.of("parent", id % 6 + 1));
        }
        tao.objPut("comment", 9, Fields.of("parent", 9));

        List<Job> jobs = Stream.of(1, 5, 9).map(id -> tao.erase("comment", id)).toList();

        jobs.forEach(this::finish);
        assertThat(rowsIn("tao_objects") + rowsOfType("tao_assocs", SystemTypes.SUSPENDED_JOBS))
                .isZero();
    }

    @Test
    void itWaitsForAHiddenListWhoseBackfillIsBehindItAndManyOthersInOneQueue() {
        tao.objPut("comment", 3, Fields.of("quotes", 4));
        var firstRound = leader.queries.holdNext(read -> read.key().typeIndex() == SystemTypes.JOBS);
        List<Job> jobs = LongStream.rangeClosed(1, 20)
                .mapToObj(n -> tao.erase("user", 4 * n))
                .toList();
        change(WITH_COMMENTS.replace("ref: user}", "ref: user, on_erase: erase}"));

        cluster.runFor(Duration.ofMillis(200));
        firstRound.release();
        cluster.runUntil(() -> isDone(jobs.get(0)));

        assertThat(tao.objGet("comment", 3)).isEmpty();
        jobs.forEach(this::finish);
    }

    @Test
    void itWaitsForAnEntryThatARestoreLostThoughManyErasuresShareTheQueueOfTheRepair() {
        cluster.runUntil(() -> cluster.schema().filling().isEmpty() && noJobIsQueued());
        Backup backup = backUp();
        tao.objPut("story", 3, Fields.of("author", 4));
        assertSettledAndClean();
        backup.restore(0);
        cluster.runUntil(() -> !noJobIsQueued());

        List<Job> jobs = LongStream.rangeClosed(1, 20)
                .mapToObj(n -> tao.erase("user", 4 * n))
                .toList();
        jobs.forEach(this::finish);

        assertThat(tao.objGet("story", 3)).isEmpty();
    }

    @Test
    void oneScanAtTheEndServesEveryLevelAndTypeAndSurvivesACrash() {
        change(WITH_COMMENTS.replace("lists:", "  flagged: {from: user, to: comment}\nlists:"));
        tao.objPut("story", 3, Fields.of("author", 2));
        tao.assocAdd(7, "hid", 3);
        for (long id = 3; id <= 6; id++) {
            tao.objPut("comment", id, id == 3 ? Fields.of("story", 3) : Fields.of("parent", id - 1));
            tao.assocAdd(7, "flagged", id);
        }
        tao.assocAdd(7, "hid", 4);
        Job job = tao.erase("user", 2);

        cluster.runUntil(() -> rowsIn("tao_objects") == 0);
        assertThat(rowsOfType(
                        "tao_assocs", cluster.schema().assocType("flagged").number()))
                .as("no level has scanned")
                .isEqualTo(4);
        restartLeader();
        finish(job);

        assertThat(list(7, "flagged")).isEmpty();
        assertThat(list(7, "hid")).as("comment 4 was erased, not story 4").containsExactly(4L);
    }

    @Test
    void theEntriesOfObjectsThatStayAreNeitherDeletedNorStoppedByItsMarkers() {
        change(WITH_COMMENTS + "  quoting: {of: comment, per: quotes}\n");
        cluster.runUntil(() -> cluster.schema().filling().isEmpty());
        follower.refreshSchema();
        tao.objPut("comment", 3, Fields.of("quotes", 2));
        loseFirstEntryTo(2, Op.objPut("comment", 5, Fields.of("quotes", 2)));

        finish(tao.erase("user", 2));

        assertThat(list(2, "quoting")).containsExactly(5L, 3L);
    }

    @ParameterizedTest
    @NullSource
    @EnumSource(SharedEdges.class)
    void aChildWhoseIdAnotherObjectHasKeepsItsSharedEdgesUnlessTheRequestSaysToDeleteThem(SharedEdges shared) {
        change(WITH_COMMENTS.replace(
                "lists:", "  saved: {from: user, to: any}\n  links: {from: any, to: tag}\nlists:"));
        tao.objPut("tag", 3, Fields.NONE);
        for (long story : List.of(3L, 5L)) {
            tao.objPut("story", story, Fields.of("author", 2));
            tao.assocAdd(7, "saved", story);
            tao.assocAdd(story, "links", 9);
        }

        finish(shared == null ? tao.erase("user", 2) : tao.erase("user", 2, shared));

        assertThat(list(7, "saved")).isEqualTo(shared == SharedEdges.DELETE ? List.of() : List.of(3L));
        assertThat(list(3, "links")).hasSize(shared == SharedEdges.DELETE ? 0 : 1);
        assertThat(list(5, "links")).isEmpty();
        assertThat(rowsIn("tao_objects")).isOne();
    }

    @Slow
    @Tag("simulation")
    @Test
    void thousandsOfChildrenTakeFewStepsAndNoCommitHasManyOfTheirWrites() {
        int stories = 2500;
        for (int first = 0; first < stories; first += 250) {
            tao.batch(LongStream.range(first, first + 250)
                    .boxed()
                    .<Op<?>>flatMap(id -> Stream.of(
                            Op.objPut("story", id, Fields.of("author", 2)),
                            Op.objPut("comment", id, Fields.of("story", id)),
                            Op.assocAdd(id, "hid", id, Fields.NONE),
                            Op.assocAdd(id, "tagged", 1, Fields.NONE)))
                    .toList());
        }
        restartLeader();

        assertThat(finish(tao.erase("user", 2)).rows()).isEqualTo(4L * stories);

        assertThat(rowsIn("tao_objects") + rowsIn("tao_assocs WHERE type <= " + Schema.TYPES_MAX))
                .isZero();
        assertThat(rowsOfType("tao_assocs", SystemTypes.FINISHED_JOBS)).isOne();
        assertThat(writesSeen(Write.JobSteps.class))
                .filteredOn(request -> savesJob(request.change()))
                .hasSizeLessThan(100);
        assertThat(leader.commits.seen()).allMatch(batch -> batch.writes().size() <= 256);
    }

    private void addAccount() {
        tao.objPut("user", 2, Fields.of("name", "secret name", "email", "secret mail"));
        tao.objPut("session", 1, Fields.of("token", "secret token", "user", 2, "until", FAR_OFF));
        tao.objPut(
                "story",
                3,
                Fields.of("title", "secret title", "author", 2, "created", FAR_OFF)
                        .with("hotness", 1));
        tao.objPut("story", 4, Fields.of("title", "kept", "author", 7, "editor", 2));
        tao.objPut("comment", 5, Fields.of("story", 3));
        tao.objPut("comment", 6, Fields.of("parent", 5));
        tao.objPut("comment", 8, Fields.of("story", 4, "quotes", 2));
        tao.assocAdd(2, "voted", 4, Fields.of("vote", 77));
        tao.assocAdd(7, "voted", 3, Fields.of("vote", 1));
        tao.assocAdd(3, "tagged", 9);
        tao.assocAdd(6, "hid", 3, Fields.of("why", "secret reason"));
        tao.assocAdd(6, "hid", 4);
    }

    private void assertAccountIsGone() {
        assertThat(rowsIn("tao_objects")).isEqualTo(2);
        assertThat(tao.objGet("story", 4).orElseThrow().fields())
                .isEqualTo(Fields.of("title", "kept", "author", 7, "removed", false));
        assertThat(tao.objGet("comment", 8).orElseThrow().fields().getLong("quotes"))
                .isEqualTo(2);
        assertThat(entries(0, "top")).containsExactly(List.of(4L, 0L));
        assertThat(List.of(list(0, "hottest"), list(9, "tag_hottest"), list(2, "submitted"), list(7, "voted")))
                .allMatch(List::isEmpty);
        assertThat(list(6, "hid")).containsExactly(4L);
        assertThat(Stream.concat(
                        cluster.schema().indexes().all().stream()
                                .filter(index -> !(index instanceof ListIndex))
                                .map(Index::number),
                        Stream.of(SystemTypes.SUMS, SystemTypes.INTENTS, SystemTypes.SUSPENDED_JOBS)))
                .allMatch(type -> rowsOfType("tao_assocs", type) + rowsOfType("tao_tombstones", type) == 0);
        assertSettledAndClean();
    }

    private void loseFirstEntryTo(long owner, WriteOp<?> write) {
        var delivery = holdDeliveryTo(owner);
        var unused = tao.submit(write);
        delivery.fail(ErrorCode.UNAVAILABLE);
        assertThat(cluster.pendingMessages()).isPositive();
    }

    private void change(String file) {
        apply(file);
        leader.refreshSchema();
        tao = follower.client();
    }
}
