package dev.tao.node;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tao.client.Tao;
import dev.tao.client.internal.ImportOps;
import dev.tao.node.commit.ParsedWrite;
import dev.tao.node.harness.SqlStory;
import dev.tao.protocol.write.Write;
import dev.tao.schema.ErrorCode;
import dev.tao.schema.Fields;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Imports and ordinary writes that wait for one database. Every id is even, so all are in the first. */
class ImportPriorityTest extends SqlStory {
    private static final int SHARE = 256;

    private record Commit(int ordinary, int imports) {}

    @Test
    void ordinaryWritesOvertakeImportsWhichStillGetAShareOfEveryCommit() {
        var slowCommit = leader.commits.holdNext();
        var imports = importUsers(1 + 2 * SHARE + 10);
        var put = tao.objPutAsync("user", 2, named("live"));
        cluster.runFor(Duration.ofMillis(10));

        slowCommit.release();
        cluster.await(put);
        imports.forEach(cluster::await);

        assertThat(commits())
                .containsExactly(new Commit(0, 1), new Commit(1, SHARE), new Commit(0, SHARE), new Commit(0, 10));
    }

    @Test
    void importsFillWholeCommitsOnceTheApplicationHasStoppedWriting() {
        tao.objPut("user", 2, named("live"));
        cluster.runFor(A_WHILE);
        var slowCommit = leader.commits.holdNext();
        var imports = importUsers(1 + 2 * SHARE);

        slowCommit.release();
        imports.forEach(cluster::await);

        assertThat(commits()).containsExactly(new Commit(1, 0), new Commit(0, 1), new Commit(0, 2 * SHARE));
    }

    @Test
    void aBacklogOfImportsShedsImportsButNoOrdinaryWrite() {
        Tao writer = leader.clientWithoutRetries();
        var slowCommit = leader.commits.holdNext();
        var imports = importUsers(4200);
        cluster.runFor(Duration.ofMillis(1100));

        assertFails(ErrorCode.OVERLOADED, () -> writer.call(ImportOps.importObject("user", 6, named("shed"))));
        var put = writer.objPutAsync("user", 2, named("live"));

        slowCommit.release();
        assertThat(name(cluster.await(put))).isEqualTo("live");
        imports.forEach(cluster::await);
    }

    /** Sends one import, whose commit the test holds, and then the rest, which queue behind it. */
    private List<? extends CompletableFuture<?>> importUsers(int count) {
        Tao importer = leader.clientWithoutRetries();
        return IntStream.range(0, count)
                .mapToObj(i -> {
                    var reply = importer.submit(ImportOps.importObject("user", 4, Fields.of("karma", i)));
                    if (i == 0 || i == count - 1) {
                        cluster.runFor(Duration.ofMillis(10));
                    }
                    return reply;
                })
                .toList();
    }

    private List<Commit> commits() {
        return leader.commits.seen().stream()
                .map(commit -> {
                    int imports = (int) commit.writes().stream()
                            .map(ParsedWrite::change)
                            .filter(Write.Import.class::isInstance)
                            .count();
                    return new Commit(commit.writes().size() - imports, imports);
                })
                .toList();
    }
}
