package dev.tao.node;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tao.client.Op;
import dev.tao.client.TaoObject;
import dev.tao.client.internal.admin.Admin;
import dev.tao.node.harness.Backup;
import dev.tao.node.harness.IndexStory;
import dev.tao.protocol.wire.AdminCall;
import dev.tao.protocol.write.TwoPhase;
import dev.tao.schema.Fields;
import dev.tao.schema.ListIndex;
import dev.tao.schema.Schema;
import dev.tao.schema.SchemaFile;
import dev.tao.schema.SystemTypes;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** One database of two goes back to an older backup, and the indexes follow with no operator. Even ids and the lists at id 0 are in the first. */
class IndexRestoreTest extends IndexStory {
    private static final Instant FAR = Instant.parse("2999-01-01T00:00:00Z");

    @Test
    void entriesThatOutrankTheirRestoredObjectsAreReplaced() {
        tao.objPut("story", 1, Fields.of("hotness", 1, "author", 2, "created", FAR));
        tao.objPut("story", 3, Fields.of("hotness", 3));
        Backup backup = settledBackup();
        leader.skewClock(now -> now + TimeUnit.MINUTES.toMicros(2));
        tao.objUpdate("story", 1, Fields.of("hotness", 9, "author", 4));
        tao.objDelete("story", 3);
        tao.objPut("story", 5, Fields.of("hotness", 5));
        leader.skewClock(now -> now);

        restore(backup, 1);

        assertSettledAndClean();
        assertThat(entries(0, "hottest"))
                .containsExactly(List.of(3L, ListIndex.orderOf(3)), List.of(1L, ListIndex.orderOf(1)));
        assertThat(list(2, "submitted")).containsExactly(1L);
        assertThat(list(4, "submitted")).isEmpty();
        assertThat(tao.objGet("story", 5)).isEmpty();
    }

    @Test
    void theRowsOfRemovedTypesThatComeBackAreClearedAgain() {
        tao.objPut("account", 1, Fields.NONE);
        tao.assocAdd(1, "voted", 3, Fields.of("vote", 4));
        tao.assocDelete(1, "voted", 5);
        Backup backup = settledBackup();
        Schema without = SchemaFile.parse(INDEXED_SCHEMA.replaceAll("  (account|voted|top|most_voted):.*\n", ""));
        cluster.await(follower.send(
                new AdminCall.AlterSchema(cluster.schema().version(), without, Set.of("account", "voted"))));
        leader.refreshSchema();
        cluster.runUntil(() -> cluster.schema().clearing().isEmpty());

        restore(backup, 1);

        assertThat(rowsOfType("tao_assocs", SystemTypes.SUMS)).isZero();
        assertThat(List.of("tao_objects", "tao_assocs", "tao_tombstones"))
                .allSatisfy(table -> assertThat(rowsIn(table + " WHERE type <= " + Schema.TYPES_MAX))
                        .isZero());
    }

    @Test
    void restoredEntriesCatchUpWithTheirObjects() {
        tao.objPut("story", 1, Fields.of("hotness", 1));
        tao.objPut("story", 3, Fields.of("hotness", 3));
        Backup backup = settledBackup();
        tao.objDelete("story", 3);
        tao.objPut("story", 5, Fields.of("hotness", 5));
        tao.assocAdd(2, "voted", 1, Fields.of("vote", 4));
        tao.assocAdd(5, "tagged", 6);

        restore(backup, 0);

        assertSettledAndClean();
        assertThat(entries(0, "top")).containsExactly(List.of(1L, 4L), List.of(5L, 0L));
        assertThat(list(6, "tag_hottest")).containsExactly(5L);
        assertThat(tao.assocTotals(2, "voted").sum("vote")).isEqualTo(4);
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1})
    void claimsAreRebuiltFromTheObjectsAndStaleOnesGoFirst(int restored) {
        List<String> names = IntStream.range(0, 3)
                .mapToObj(i -> valueClaimedOn(2, "user", i))
                .toList();
        tao.objPut("user", 1, named(names.get(0)));
        tao.objPut("user", 3, named(names.get(1)));
        Backup backup = settledBackup();
        tao.call(Op.transaction(List.of(rename(1, names.get(1)), rename(3, names.get(2)))));

        restore(backup, restored);

        assertSettledAndClean();
        assertThat(names.stream()
                        .map(name -> tao.objFind("user", "name", name)
                                .map(TaoObject::id)
                                .orElse(0L)))
                .isEqualTo(restored == 0 ? List.of(0L, 1L, 3L) : List.of(1L, 3L, 0L));
    }

    @Test
    void twoObjectsThatAreLeftWithOneValueAreNamed() {
        String name = valueClaimedOn(0, "user", 0);
        tao.objPut("user", 1, named(name));
        Backup backup = settledBackup();
        tao.objDelete("user", 1);
        tao.objPut("user", 2, named(name));

        restore(backup, 1);

        assertThat(check().examples()).containsExactly("user 1 has the same name as user 2, which a look-up finds");
    }

    @Test
    void anIntentThatComesBackIsWaitedOutBeforeItsClaimIsRebuilt() {
        String name = valueClaimedOn(0, "user", 0);
        var claim = leader.commits.holdNext(commit -> commit.writes().stream()
                .anyMatch(write -> write.change() instanceof TwoPhase.Resolve && write.shard() == 0));
        var signUp = tao.submit(rename(1, name));
        cluster.runUntil(() -> rowsIn("tao_objects") == 1);
        Backup backup = backUp();
        claim.release();
        cluster.await(signUp);

        restore(backup, 0);

        assertThat(intents()).isZero();
        assertSettledAndClean();
        assertThat(tao.objFind("user", "name", name)).isPresent();
    }

    @Test
    void aTombstoneThatWasReclaimedAtOneEndIsNotSentThereAgain() {
        tao.assocAdd(0, "mutes", 1, Fields.of("until", Instant.EPOCH));
        cluster.runUntil(() -> rowsIn("tao_tombstones") == 2);
        tables.execute(1, "DELETE FROM tao_tombstones");

        assertThat(finish(tao.call(Admin.resendInverses())).rows()).isZero();

        assertThat(cluster.stored(1, "muted_by", 0)).isNull();
    }

    @Test
    void aRestoredHalfLosesToTheTombstoneOfALaterOneThatExpired() {
        tao.assocAdd(0, "mutes", 1, Fields.of("until", FAR));
        Backup backup = settledBackup();
        tao.assocAdd(0, "mutes", 1, Fields.of("until", Instant.EPOCH));
        cluster.runUntil(() -> rowsIn("tao_tombstones") == 2);

        restore(backup, 1);

        assertSettledAndClean();
        assertThat(list(1, "muted_by")).isEmpty();
    }

    @Test
    void indexesThatAreNewerThanTheBackupAreFilledAgain() {
        String plain = INDEXED_SCHEMA
                .replace("  tag: {}", "  tag: {fields: {until: time}}")
                .replace("inverse: tags}", "inverse: tags, fields: {weight: int}}");
        apply(plain);
        tao = follower.client();
        tao.objPut("tag", 1, Fields.of("until", FAR));
        tao.assocAdd(3, "tagged", 1, Fields.of("weight", 4));
        Backup backup = settledBackup();
        apply(plain.replace("tag: {fields", "tag: {expires: until, fields")
                .replace("{weight: int}", "{weight: int}, sum: [weight]"));
        leader.refreshSchema();
        cluster.runUntil(() -> cluster.schema().filling().isEmpty());

        restore(backup, 1);

        assertSettledAndClean();
        assertThat(follower.client().assocTotals(1, "tags").sum("weight")).isEqualTo(4);
    }

    private Backup settledBackup() {
        assertSettledAndClean();
        return backUp();
    }

    private void restore(Backup backup, int database) {
        cluster.runUntil(() -> cluster.pendingMessages() == 0);
        backup.restore(database);
        cluster.runFor(A_WHILE);
        cluster.runUntil(this::noJobIsQueued);
    }
}
