package dev.tao.node;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tao.client.Batch;
import dev.tao.client.ChangeFeed;
import dev.tao.client.GraphChange;
import dev.tao.client.Op;
import dev.tao.client.internal.ImportOps;
import dev.tao.node.harness.Backup;
import dev.tao.node.harness.SqlStory;
import dev.tao.schema.ErrorCode;
import dev.tao.schema.Fields;
import dev.tao.schema.write.Inverse;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** What a consumer of the change feed sees of stalled commits, crashes, trimmed logs and restores. */
class ChangeLogTest extends SqlStory {
    @Test
    void writeThatCommitsLateIsNotMissed() {
        ChangeFeed feed = tao.changes(ChangeFeed.NOW);
        var stalled = leader.commits.holdNext();
        var first = tao.submit(Op.objPut("user", 0, named("A")));
        var second = tao.submit(Op.objPut("user", 4, named("B")));
        tao.objPut("user", 1, named("elsewhere"));
        assertThat(names(feed)).containsExactly("elsewhere");
        String saved = feed.cursor();

        stalled.release();
        cluster.await(CompletableFuture.allOf(first, second));

        assertThat(names(tao.changes(saved))).containsExactly("A", "B");
    }

    @Test
    void aTrimOfAShardThatAFirstPageDidNotReachIsNoticed() {
        tao.objPut("user", 0, named("first"));
        tao.objPut("user", 1, named("second"));
        tao.objPut("user", 2, named("third"));
        String saved = tao.call(Op.changes(null, 1, Duration.ZERO)).next();
        assertThat(names(tao.changes(saved))).hasSize(2);

        tables.execute(1, "DELETE FROM tao_log");

        assertFails(ErrorCode.CURSOR_EXPIRED, () -> names(tao.changes(saved)));
    }

    @Test
    void aRetriedImportDoesNotSendPartOfALaterTransaction() {
        var row = ImportOps.importAssoc(0, "likes", 1, 5, Fields.NONE).requestId("row");
        tao.call(row);
        leader.commits.holdNext(batch -> batch.expected().containsKey(1));
        tao.transaction(Op.assocAdd(0, "likes", 1, Fields.NONE), Op.assocAdd(4, "likes", 1, Fields.NONE));

        var retry = tao.submit(row);

        assertThat(retry).as("it waits for no inverse").isCompleted();
        assertThat(cluster.pendingMessages()).isEqualTo(2);
    }

    @Test
    void writeThatRollsBackLateDoesNotHoldItUp() {
        var stalled = leader.commits.holdNext();
        var first = follower.clientWithoutRetries().submit(Op.objPut("user", 0, named("A")));
        var second = tao.submit(Op.objPut("user", 4, named("B")));
        String saved = tao.changes(ChangeFeed.NOW).cursor();

        leader.rollBackNextCommit();
        stalled.release();
        cluster.await(second);

        assertThat(first).isCompletedExceptionally();
        assertThat(names(tao.changes(saved))).containsExactly("B");
    }

    @Test
    void commitWhoseLeaderDiesBeforeReplyingAppearsOnce() {
        ChangeFeed feed = tao.changes(null);
        tao.objPut("user", 0, named("before"));
        assertThat(names(feed)).containsExactly("before");
        leader.commitReplies.holdNext();
        var unanswered = tao.submit(Op.objPut("user", 0, named("during")));

        restartLeader();
        cluster.await(unanswered);
        tao.objPut("user", 0, named("after"));

        assertThat(names(feed)).containsExactly("during", "after");
    }

    @Test
    void inversesOfATransactionArriveAtOneStampEvenFromTheOutbox() {
        var delivery = leader.commits.holdNext(batch -> batch.expected().containsKey(1));
        var like = Op.assocAdd(0, "likes", 1, Fields.NONE);
        Batch results = tao.transaction(
                like, Op.assocAdd(4, "likes", 1, Fields.NONE), Op.assocAdd(4, "follows", 5, Fields.NONE));
        assertThat(results.result(like).inverse()).isEqualTo(Inverse.PENDING);
        String saved = tao.changes(ChangeFeed.NOW).cursor();

        leader.crash();
        delivery.drop();
        restartLeader();
        cluster.runUntil(() -> cluster.pendingMessages() == 0);

        List<GraphChange> page = tao.call(Op.changes(saved, 1, Duration.ZERO)).changes();
        assertThat(page)
                .hasSize(3)
                .map(GraphChange::origin)
                .containsOnly(page.get(0).origin());
    }

    @Test
    void trimExpiresOnlyTheCursorsThatItPasses() {
        String behind = tao.changes(ChangeFeed.NOW).cursor();
        tao.objPut("user", 0, named("trimmed"));
        String caughtUp = tao.changes(ChangeFeed.NOW).cursor();

        trimAll();

        assertFails(ErrorCode.CURSOR_EXPIRED, () -> tao.changes(behind));
        assertThat(names(tao.changes(caughtUp))).isEmpty();
        assertThat(names(tao.changes(null))).isEmpty();
        restartLeader();
        tao.objPut("user", 0, named("kept"));
        assertFails(ErrorCode.CURSOR_EXPIRED, () -> tao.changes(behind));
        assertThat(names(tao.changes(caughtUp))).containsExactly("kept");
        assertThat(names(tao.changes(null))).containsExactly("kept");
    }

    @Test
    void restoreExpiresOnlyTheCursorsThatSawWhatWasLost() {
        tao.objPut("user", 0, named("backed up"));
        String before = tao.changes(ChangeFeed.NOW).cursor();
        Backup backup = backUp();
        tao.objPut("user", 0, named("lost"));
        String after = tao.changes(ChangeFeed.NOW).cursor();

        backup.restore();

        assertFails(ErrorCode.CURSOR_EXPIRED, () -> tao.changes(after));
        follower.client().objPut("user", 0, named("anew"));
        assertFails(ErrorCode.CURSOR_EXPIRED, () -> tao.changes(after));
        assertThat(names(tao.changes(before))).containsExactly("anew");
    }

    @Test
    void lostCommitThatItsLeaderNeverHeardOfExpiresTheCursorThatSawIt() {
        tao.objPut("user", 0, named("backed up"));
        Backup backup = backUp();
        var reply = leader.commitReplies.holdNext();
        var lost = follower.clientWithoutRetries().submit(Op.objPut("user", 0, named("lost")));
        leader.freeze();
        String after = tao.changes(ChangeFeed.NOW).cursor();
        long epoch = cluster.head(0).epoch();

        backup.restore();
        leader.thaw();
        reply.fail(ErrorCode.OUTCOME_UNKNOWN);
        tao.objPut("user", 0, named("anew"));

        assertThat(lost).isCompletedExceptionally();
        assertThat(cluster.head(0).epoch()).isEqualTo(epoch);
        assertFails(ErrorCode.CURSOR_EXPIRED, () -> tao.changes(after));
    }

    private void trimAll() {
        IntStream.range(0, 2).forEach(database -> tables.execute(database, "DELETE FROM tao_log"));
    }

    private static List<String> names(ChangeFeed feed) {
        List<String> names = new ArrayList<>();
        feed.forEachRemaining(change -> names.add(name(((GraphChange.ObjPut) change).object())));
        return names;
    }
}
