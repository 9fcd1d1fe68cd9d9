package dev.tao.node.leader;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tao.protocol.shard.Position;
import dev.tao.sql.Node;
import dev.tao.sql.ShardRow;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class ShardAssignmentTest {
    @Test
    void leadersThatClaimInAnyOrderEndEvenHavingMovedNoMoreThanTheyMust() {
        for (int seed = 0; seed < 500; seed++) {
            var random = new Random(seed);
            List<Long> leaders =
                    LongStream.rangeClosed(1, 1 + random.nextInt(6)).boxed().collect(Collectors.toList());
            int formerOwners = 1 + random.nextInt(8);
            List<ShardRow> rows = IntStream.range(0, 1 + random.nextInt(60))
                    .mapToObj(shard -> row(shard, random.nextInt(formerOwners)))
                    .collect(Collectors.toList());
            int needed = movesNeeded(leaders, rows);

            int moves = 0;
            for (int round = 0; round < 10; round++) {
                Collections.shuffle(leaders, random);
                for (long leader : leaders) {
                    for (ShardRow wanted : ShardAssignment.of(leader, leaders, List.copyOf(rows))) {
                        // In the first rounds some rows are locked, and so skipped.
                        if (wanted.owner() != leader && (round > 2 || random.nextBoolean())) {
                            rows.set(wanted.shard(), row(wanted.shard(), leader));
                            moves++;
                        }
                    }
                }
            }

            assertThat(movesNeeded(leaders, rows))
                    .as("seed %d: moves left", seed)
                    .isZero();
            assertThat(moves).as("seed %d", seed).isEqualTo(needed);
            assertThat(leaders.stream().flatMap(leader -> ShardAssignment.of(leader, leaders, rows).stream()))
                    .containsExactlyInAnyOrderElementsOf(rows);
        }
    }

    @Test
    void standInCountsOnlyWithNoLeaderAndThenOnlyOne() {
        var follower = new Node(1, Node.Role.FOLLOWER, "a:1", "", 0, "", 1);
        var standIn = new Node(2, Node.Role.STAND_IN, "a:1", "", 0, "", 1);
        var another = new Node(3, Node.Role.STAND_IN, "a:0", "", 0, "", 1);
        var leader = new Node(4, Node.Role.LEADER, "a:3", "", 0, "", 1);

        assertThat(ShardAssignment.candidates(List.of(follower))).isEmpty();
        assertThat(ShardAssignment.candidates(List.of(another, follower, standIn)))
                .containsExactly(2L);
        assertThat(ShardAssignment.candidates(List.of(standIn, leader))).containsExactly(4L);
        assertThat(ShardAssignment.of(2, List.of(4L), List.of(row(0, 2)))).isEmpty();
    }

    @Test
    void restartedLeaderDoesNotWaitForItsFormerLease() {
        var former = new Node(1, Node.Role.LEADER, "a:1", "", 10, "", 1);
        var restarted = new Node(2, Node.Role.LEADER, "a:1", "", 20, "", 1);

        assertThat(ShardAssignment.candidates(List.of(former, restarted))).containsExactly(2L);
        assertThat(ShardAssignment.candidates(List.of(restarted, former))).containsExactly(2L);
    }

    /** Each leader can keep an even share, and as many as there are odd shards can keep one more. */
    private static int movesNeeded(List<Long> leaders, List<ShardRow> rows) {
        int even = rows.size() / leaders.size();
        int kept = 0;
        int over = 0;
        for (long leader : leaders) {
            int owned = (int) rows.stream().filter(row -> row.owner() == leader).count();
            kept += Math.min(owned, even);
            over += owned > even ? 1 : 0;
        }
        return rows.size() - kept - Math.min(over, rows.size() % leaders.size());
    }

    private static ShardRow row(int shard, long owner) {
        return new ShardRow(shard, owner, Position.START, 0);
    }
}
