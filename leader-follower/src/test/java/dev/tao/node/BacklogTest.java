package dev.tao.node;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tao.client.Tao;
import dev.tao.node.harness.SqlStory;
import dev.tao.schema.ErrorCode;
import java.time.Duration;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** A database that takes writes more slowly than they come. */
class BacklogTest extends SqlStory {
    @Test
    void wholeBatchThatHasWaitedASecondKeepsNewWritesOutUntilItIsCommitted() {
        Tao writer = leader.clientWithoutRetries();
        var slowCommit = leader.commits.holdNext();
        var first = writer.objPutAsync("user", 7, named("first"));
        cluster.runFor(Duration.ofMillis(10));
        var burst = IntStream.range(0, 4200)
                .mapToObj(i -> writer.objPutAsync("user", 7, named("burst")))
                .toList();
        cluster.runFor(Duration.ofMillis(1100));

        assertFails(ErrorCode.OVERLOADED, () -> writer.objPut("user", 7, named("shed")));

        slowCommit.release();
        cluster.await(first);
        burst.forEach(cluster::await);
        assertThat(nameAt(leader, 7)).isEqualTo("burst");
        assertThat(name(writer.objPut("user", 7, named("later")))).isEqualTo("later");
    }
}
