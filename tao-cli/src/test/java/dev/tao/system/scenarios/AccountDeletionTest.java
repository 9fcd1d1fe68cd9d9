package dev.tao.system.scenarios;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tao.client.Assoc;
import dev.tao.client.Job;
import dev.tao.client.Op;
import dev.tao.client.Tao;
import dev.tao.client.WriteOp;
import dev.tao.protocol.Limits;
import dev.tao.schema.Fields;
import dev.tao.schema.testing.Heavy;
import dev.tao.server.testing.TestCluster;
import dev.tao.sql.testing.Engine;
import dev.tao.system.testing.Cli;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

@Heavy
class AccountDeletionTest {
    private static final int POSTS = 5_000;

    @Test
    void erasingABusyAccountLocksNobodyOutAndOutlivesItsLeader() {
        try (var cluster = Stage.cluster(Engine.MYSQL)) {
            Tao tao = cluster.tao();
            for (long first = 0; first < POSTS; first += Limits.BATCH_OPS) {
                List<WriteOp<Assoc>> likes = LongStream.range(first, first + Limits.BATCH_OPS)
                        .mapToObj(post -> Op.assocAdd(1, "likes", post, Fields.NONE))
                        .toList();
                likes.forEach(tao.batch(likes)::get);
            }
            Job job = tao.erase("user", 1);
            long others = 0;
            boolean replaced = false;
            // Any of these writes that misses the default deadline fails the test.
            try (Tao other = Tao.connect(cluster.address())) {
                for (; !tao.job(job.id()).orElseThrow().done(); others++) {
                    other.assocAdd(2 + others, "likes", others * 7 % POSTS);
                    if (!replaced && tao.assocCount(1, "likes") < POSTS / 2) {
                        cluster.leader().close();
                        cluster.addLeader();
                        replaced = true;
                    }
                }
            }

            assertThat(replaced).isTrue();
            assertThat(tao.call(Op.assocCount(1, "likes").latest())).isZero();
            Cli check = Cli.run("check", "--server", cluster.address());
            assertThat(check.exit()).as(check.out()).isZero();
            assertThat(sum(cluster, "SELECT COUNT(*) FROM tao_assocs WHERE type = 4 AND id2 = 1"))
                    .isZero();
            assertThat(sum(cluster, "SELECT SUM(total) FROM tao_counts WHERE type = 4"))
                    .isEqualTo(others);
        }
    }

    private static long sum(TestCluster cluster, String query) {
        return cluster.databases().queryLong(0, query) + cluster.databases().queryLong(1, query);
    }
}
