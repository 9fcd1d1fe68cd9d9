package dev.tao.loadtest.chaos;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.tao.loadtest.servers.ChildProcess;
import dev.tao.loadtest.servers.ProcessEnvironment;
import dev.tao.schema.testing.Slow;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Shell scripts play the nodes. */
@Slow
class SupervisedProcessTest {
    private static final String SERVE = "echo ready; exec sleep 300";

    private final ViolationLog violations = new ViolationLog();
    private final List<ChildProcess> started = new ArrayList<>();
    private ProcessEnvironment environment;

    @BeforeEach
    void openEnvironment() throws IOException {
        environment = new ProcessEnvironment(new PrintWriter(new StringWriter()), ProcessEnvironment.Purpose.CHAOS);
    }

    @AfterEach
    void closeEnvironment() throws IOException {
        environment.close();
    }

    @Test
    void killedProcessStaysDownUntilRevivedAndIsNoViolation() throws IOException {
        SupervisedProcess node = supervise(SERVE);

        node.kill();
        node.supervise();
        assertThat(started).hasSize(1).noneMatch(ChildProcess::isAlive);

        node.revive();
        awaitSecondStart(node);
        assertThat(violations.count()).isZero();
    }

    @ParameterizedTest
    @ValueSource(strings = {"echo ready; echo tao: bye; exit 1", "echo out of memory; exit 3"})
    void endThatNobodyAskedForIsAViolation(String script) throws IOException {
        awaitSecondStart(supervise(script));

        assertThat(violations.examples()).singleElement().asString().contains("node ended unasked");
    }

    @Test
    void nodeThatDeclinesToStartIsTriedAgain() throws IOException {
        awaitSecondStart(supervise("echo tao: cannot reach db1; exit 1"));

        assertThat(violations.count()).isZero();
    }

    @Test
    void errorsAndStackTracesAreViolationsButWarningsAreNot() throws IOException {
        SupervisedProcess node = supervise("""
                cat <<END
                2026-01-01T00:00:00.000Z WARN Health - db1 does not answer; trying again
                2026-01-01T00:00:01.000Z WARN BlockedThreadChecker - Thread has been blocked for 6000 ms
                io.vertx.core.VertxException: Thread blocked
                \tat a.B.c(B.java:1)
                Exception in thread "x" java.lang.IllegalStateException
                \tat a.B.c(B.java:1)
                2026-01-01T00:00:02.000Z ERROR Service - a call failed unexpectedly
                2026-01-01T00:00:03.000Z WARN Promise - a listener threw
                java.lang.NullPointerException
                \tat a.B.c(B.java:1)
                END
                """ + SERVE);
        await().atMost(Duration.ofMinutes(1)).until(node::isReady);

        node.kill();
        node.supervise();

        assertThat(violations.examples())
                .satisfiesExactly(
                        first -> assertThat(first).contains("IllegalStateException"),
                        second -> assertThat(second).contains("a call failed"),
                        third -> assertThat(third).contains("NullPointerException"));
    }

    @Test
    void closingTheEnvironmentEndsAFrozenProcessAndLeavesOnlyTheLogsThatWereKept() throws IOException {
        SupervisedProcess node = supervise(SERVE);
        await().atMost(Duration.ofMinutes(1)).until(node::isReady);
        node.setFrozen(true);
        Path kept = environment.keepLogs();

        environment.close();

        assertThat(started).noneMatch(ChildProcess::isAlive);
        assertThat(environment.folder()).doesNotExist();
        Path log = kept.resolve("node.0001.log");
        assertThat(log).hasContent("ready");
        Files.delete(log);
        Files.delete(kept);
    }

    /** Runs the script first, and a sound node after it. */
    private SupervisedProcess supervise(String script) throws IOException {
        return new SupervisedProcess(start(script), "ready", () -> start(SERVE), violations);
    }

    private ChildProcess start(String script) throws IOException {
        ChildProcess child = environment.start("node", new ProcessBuilder("sh", "-c", script));
        started.add(child);
        return child;
    }

    private void awaitSecondStart(SupervisedProcess node) {
        await().pollInSameThread().atMost(Duration.ofMinutes(1)).until(() -> {
            node.supervise();
            return started.size() == 2 && node.isReady();
        });
    }
}
