package dev.tao.node;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tao.client.Op;
import dev.tao.node.harness.IndexStory;
import dev.tao.protocol.wire.AdminCall;
import dev.tao.protocol.wire.CheckFindings;
import dev.tao.protocol.wire.CheckPart;
import dev.tao.protocol.wire.InspectCall;
import dev.tao.protocol.write.CleanUp;
import dev.tao.protocol.write.TwoPhase;
import dev.tao.protocol.write.Write;
import dev.tao.schema.ErrorCode;
import dev.tao.schema.Fields;
import dev.tao.schema.SystemTypes;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

/** {@code tao check} on indexes: after edits to the tables, and beside writes that are under way. Odd ids are in the second database. */
class CheckStoryTest extends IndexStory {
    private static final Instant FAR = Instant.parse("2999-01-01T00:00:00Z");

    @Test
    void entriesThatAreMissingMisplacedOrLeftOverAreRepaired() {
        tao.objPut("story", 1, Fields.of("hotness", 1, "author", 2, "created", FAR));
        tao.objPut("story", 3, Fields.of("hotness", 3));
        tao.objPut("story", 5, Fields.of("hotness", 5));
        tao.assocAdd(1, "tagged", 4);
        tao.assocAdd(1, "tagged", 6);
        tao.assocAdd(2, "voted", 1, Fields.of("vote", 7));
        assertSettledAndClean();
        tables.execute(0, "DELETE FROM tao_assocs WHERE id = 2 AND id2 = 1 AND type <> " + number("voted"));
        tables.execute(
                0,
                "UPDATE tao_assocs SET time = 9, version = version + 60000000 WHERE id2 = 1 AND type IN (%d, %d, %d)"
                        .formatted(number("tag_hottest"), number("top"), number("most_voted")));
        tables.execute(1, "DELETE FROM tao_objects WHERE id = 5");
        restartLeader();
        run(CheckPart.COUNTS, true);

        assertThat(run(CheckPart.LISTS, true).examples())
                .containsExactlyInAnyOrder(
                        "story 1 is missing from (2, submitted)",
                        "story 1 is missing from (2, the on_erase of story.author)",
                        "story 1 is out of place in (0, top)",
                        "story 1 is out of place in (0, most_voted)",
                        "story 1 is out of place in (6, tag_hottest), and wrong in 1 more of those lists",
                        "story 5 is in (0, hottest), but does not exist",
                        "story 5 is in (0, top), but does not exist",
                        "story 5 is in (0, most_voted), but does not exist");

        assertSettledAndClean();
        assertThat(entries(0, "top")).containsExactly(List.of(1L, 7L), List.of(3L, 0L));
    }

    @Test
    void entriesThatLeadToLargeObjectsAreComparedAFewAtATime() {
        for (int id = 0; id < 18; id++) {
            tao.objPut("story", 4 * id + 1, Fields.of("title", "x".repeat(1_000_000)));
        }

        assertThat(cluster.await(follower.send(new InspectCall.Check(CheckPart.LISTS, 0))))
                .isEqualTo(new CheckFindings(36, 0, 0, 0, List.of()));
    }

    @Test
    void totalsThatAreWrongOrMissingAreAddedUpAgain() {
        tao.objPut("story", 1, Fields.NONE);
        for (long first : List.of(0, 550)) {
            tao.batch(LongStream.range(first, first + 550)
                    .mapToObj(voter -> Op.assocAdd(1, "voted_by", 4 * voter + 3, Fields.of("vote", 2)))
                    .toList());
        }
        tables.execute(1, "DELETE FROM tao_assocs WHERE id = 1 AND type = " + SystemTypes.SUMS);
        tables.execute(1, "UPDATE tao_assocs SET time = 5 WHERE id = 3 AND type = " + SystemTypes.SUMS);
        restartLeader();
        run(CheckPart.COUNTS, true);

        assertThat(run(CheckPart.SUMS, false).examples())
                .containsExactly(
                        "the sum of vote in (1, voted_by) is missing",
                        "the sum of vote in (3, voted) is 5 over 1 edges, but its 1 edges add up to 2");
        assertThat(run(CheckPart.SUMS, true).repaired()).isEqualTo(2);

        assertThat(run(CheckPart.SUMS, false).wrong()).isZero();
        assertThat(tao.assocTotals(1, "voted_by").sum("vote")).isEqualTo(2200);
        assertThat(entries(0, "top")).containsExactly(List.of(1L, 2200L));
    }

    @Test
    void claimsFollowTheObjectsAndADuplicateIsNamedByIdAlone() {
        String lost = valueClaimedOn(0, "user", 0);
        tao.objPut("user", 1, named(lost));
        tables.execute(0, "DELETE FROM tao_assocs");
        tao.objPut("user", 3, named("Ada"));
        tao.objPut("user", 5, named("Grace"));
        tables.execute(1, "DELETE FROM tao_objects WHERE id = 3");
        tables.execute(1, "UPDATE tao_objects SET id = 9 WHERE id = 5");
        restartLeader();
        run(CheckPart.COUNTS, true);
        tao.objPut("user", 2, named(lost));

        assertThat(run(CheckPart.UNIQUE_KEYS, false).examples())
                .containsExactlyInAnyOrder(
                        "user 1 has the same name as user 2, which a look-up finds",
                        "user 9 is missing from the unique key user.name",
                        "the unique key user.name keeps a value taken for user 3, which does not exist",
                        "the unique key user.name keeps a value taken for user 5, which does not exist");
        run(CheckPart.UNIQUE_KEYS, true);
        assertThat(run(CheckPart.UNIQUE_KEYS, false)).matches(found -> found.wrong() == 1 && found.duplicates() == 1);

        tao.objDelete("user", 2);
        run(CheckPart.UNIQUE_KEYS, true);
        assertSettledAndClean();
        assertThat(tao.objFind("user", "name", lost).orElseThrow().id()).isOne();
        assertThat(tao.objFind("user", "name", "grace").orElseThrow().id()).isEqualTo(9);
        tao.objPut("user", 7, named("Ada"));
    }

    @Test
    void dueTimesFollowTheRows() {
        LongStream.of(1, 3, 5).forEach(id -> tao.objPut("session", id, Fields.of("until", FAR)));
        tao.assocAdd(0, "mutes", 1, Fields.of("until", FAR));
        tables.execute(0, "DELETE FROM tao_assocs WHERE type <> " + number("mutes"));
        tables.execute(1, "UPDATE tao_assocs SET time = time + 1 WHERE id2 = 3");
        tables.execute(1, "DELETE FROM tao_objects WHERE id = 5");
        restartLeader();
        run(CheckPart.COUNTS, true);

        assertThat(run(CheckPart.DUE_TIMES, true).examples())
                .containsExactly(
                        "(0, mutes, 1) has a time, but is not due to expire",
                        "session 5 is due to expire, but does not exist",
                        "session 3 is due to expire at another time than its own");

        assertSettledAndClean();
    }

    @Test
    void aRowThatCannotBeDecodedFailsTheCheckAndNotTheNode() {
        tao.objPut("session", 1, Fields.of("until", FAR));
        tables.execute(1, "UPDATE tao_objects SET data = X'FF'");

        assertFails(ErrorCode.INTERNAL, () -> run(CheckPart.DUE_TIMES, false))
                .hasMessageContaining("cannot be decoded");
        assertThat(run(CheckPart.COUNTS, false).wrong()).isZero();
    }

    @Test
    void anEntryInTheOutboxIsOnItsWay() {
        var entries = leader.commits.holdNext(holding(Write.Deliver.class));
        tao.objPut("story", 1, Fields.of("hotness", 1));

        assertThat(check()).matches(found -> found.wrong() == 0 && found.pending() == 3);

        entries.release();
        assertSettledAndClean();
    }

    @Test
    void aClaimThatAnIntentHoldsIsOnItsWay() {
        var claim = leader.commits.holdNext(commit -> commit.writes().stream()
                .anyMatch(write -> write.change() instanceof TwoPhase.Resolve && write.shard() == 0));
        var signUp = tao.submit(rename(1, valueClaimedOn(0, "user", 0)));
        cluster.runUntil(() -> rowsIn("tao_objects") == 1);

        assertThat(check()).matches(found -> found.wrong() == 0 && found.pending() == 1);

        claim.release();
        cluster.await(signUp);
    }

    @Test
    void theInverseOfAPreparedEdgeWaitsInItsOwnShardsOutbox() {
        var inverse = leader.commits.holdNext(holding(Write.Deliver.class));
        run(
                tao,
                Op.transaction(List.of(Op.objPut("account", 0, Fields.NONE), Op.assocAdd(1, "mutes", 2, Fields.NONE))));
        assertThat(cluster.stored(1, "mutes", 2).origin()).isZero();

        assertThat(check()).matches(found -> found.wrong() == 0 && found.pending() == 1);

        inverse.release();
    }

    @Test
    void aHalfThatOutlivesTheOtherAndItsTombstoneIsNoFault() {
        var oddHalf =
                leader.commits.holdNext(commit -> holding(CleanUp.Expire.class).test(commit)
                        && commit.writes().get(0).shard() == 1);
        tao.assocAdd(0, "mutes", 1, Fields.of("until", Instant.EPOCH));
        cluster.runFor(Duration.ofSeconds(1));
        assertThat(cluster.stored(1, "muted_by", 0).deleted()).isFalse();

        assertThat(run(CheckPart.INVERSES, false).wrong()).isZero();
        tables.execute(0, "DELETE FROM tao_tombstones");
        assertThat(run(CheckPart.INVERSES, false).wrong()).isZero();

        oddHalf.release();
    }

    @Test
    void anIndexThatIsBeingFilledIsLeftForTheNextCheck() {
        tao.objPut("account", 1, Fields.of("balance", 5));
        leader.crash();
        apply(INDEXED_SCHEMA.replace("balance: int", "balance: {type: int, unique: true}")
                + "  richest: {of: account, by: balance}\n");

        assertThat(check().examples()).isEmpty();
    }

    private CheckFindings run(CheckPart part, boolean repair) {
        return IntStream.range(0, SHARDS)
                .mapToObj(shard -> cluster.await(
                        follower.send(repair ? new AdminCall.Repair(part, shard) : new InspectCall.Check(part, shard))))
                .reduce(CheckFindings.NONE, CheckFindings::plus);
    }

    private int number(String type) {
        return cluster.schema().assocType(type).number();
    }
}
