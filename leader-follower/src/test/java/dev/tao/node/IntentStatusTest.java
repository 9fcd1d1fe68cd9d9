package dev.tao.node;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tao.client.Op;
import dev.tao.node.harness.IndexStory;
import dev.tao.protocol.wire.ClusterStatus;
import dev.tao.protocol.wire.InspectCall;
import dev.tao.protocol.wire.Stat;
import dev.tao.protocol.write.Write;
import dev.tao.schema.Fields;
import dev.tao.schema.SystemTypes;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

class IntentStatusTest extends IndexStory {
    @Test
    void anIntentThatWaitsLongIsNamedWithItsRowsAndItsCoordinator() {
        String name = valueClaimedOn(3, "user", 0);
        var decision = leader.commits.holdNext(holding(Write.Transaction.class));
        var both = tao.submit(Op.transaction(List.of(Op.objPut("account", 2, Fields.NONE), rename(1, name))));
        cluster.runUntil(() -> intents() == 3);
        assertThat(second())
                .matches(database ->
                        database.intents() == 2 && database.overdueIntents().isEmpty());
        var parked = follower.client().submit(Op.objUpdate("user", 1, Fields.of("karma", 1)));

        cluster.runFor(Duration.ofSeconds(6));

        assertThat(second().overdueIntents())
                .allMatch(intent -> intent.coordinator() == 2
                        && intent.coordinatorDatabase().equals("db1"))
                .flatExtracting(ClusterStatus.OverdueIntent::rows)
                .containsExactlyInAnyOrder("user 1", "a value of the unique key user.name");
        decision.release();
        cluster.await(both);
        cluster.await(parked);
        assertThat(second().intents()).isZero();
        assertThat(leader.counters()).containsEntry(Stat.TWO_PHASE_COMMITS, 1L).containsEntry(Stat.PARKED_WRITES, 2L);
    }

    @Test
    void aDamagedIntentStopsNoLeader() {
        commitLeavingIntents(Op.objPut("account", 2, Fields.NONE), Op.objPut("account", 1, Fields.NONE));
        tables.execute(1, "UPDATE tao_assocs SET data = X'FF', size = 1 WHERE type = " + SystemTypes.INTENTS);

        restartLeader();

        tao.objPut("account", 3, Fields.of("balance", 1));
        assertThat(tao.objGet("account", 3)).isPresent();
        assertThat(second().intents()).isOne();
        cluster.runFor(Duration.ofSeconds(6));
        assertThat(second().oldestIntentMs()).isGreaterThan(ClusterStatus.OVERDUE_MS);
    }

    private ClusterStatus.Database second() {
        return cluster.await(follower.send(new InspectCall.GetStatus()))
                .databases()
                .get(1);
    }
}
