package dev.tao.node;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tao.client.Tao;
import dev.tao.node.harness.SqlStory;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class ColdStartTest extends SqlStory {
    @Test
    void missesOfColdFollowersShareAFewStatements() {
        List<Tao> clients = List.of(tao, cluster.addFollower().client());
        var queries = leader.queries.holdAll();

        var reads = clients.stream()
                .flatMap(client -> LongStream.range(0, 600).mapToObj(id -> client.objGetAsync("user", id)))
                .toList();

        assertThat(leader.databaseCalls("readTogether"))
                .as("the first of each database, and two full ones")
                .isLessThanOrEqualTo(2 * 3);
        queries.release();
        assertThat(reads).allSatisfy(read -> assertThat(cluster.await(read)).isEmpty());
        assertThat(leader.queries.seen()).as("one read for each key").hasSize(600);
        assertThat(leader.databaseCalls("readTogether")).isLessThan(30);
        assertThat(leader.databaseCalls("read") + follower.databaseCalls("readTogether"))
                .isZero();
    }

    @Test
    void aMissDoesNotWaitForASlowStatement() {
        nameAt(follower, 0);
        var slow = leader.queries.holdNext();
        var first = tao.objGetAsync("user", 4);

        assertThat(msTaken(tao, user(8))).isLessThan(5);

        assertThat(first).isNotDone();
        slow.release();
        assertThat(cluster.await(first)).isEmpty();
    }
}
