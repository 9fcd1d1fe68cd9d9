package dev.tao.node;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tao.client.Tao;
import dev.tao.node.harness.SqlStory;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class ColdStartTest extends SqlStory {
    @Test
    void missesOfColdFollowersReachEachDatabaseSixteenAtATime() {
        List<Tao> clients = List.of(tao, cluster.addFollower().client());
        var queries = leader.queries.holdAll();

        var reads = clients.stream()
                .flatMap(client -> LongStream.range(0, 200).mapToObj(id -> client.objGetAsync("user", id)))
                .toList();

        assertThat(leader.queries.seen()).hasSize(2 * 16);
        queries.release();
        assertThat(reads).allSatisfy(read -> assertThat(cluster.await(read)).isEmpty());
        assertThat(leader.queries.seen()).as("one query for each key").hasSize(200);
        assertThat(follower.databaseCalls("read")).isZero();
    }
}
