package dev.tao.system.mirror;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tao.client.Tao;
import dev.tao.loadtest.servers.ProcessEnvironment;
import dev.tao.schema.testing.Light;
import dev.tao.schema.testing.Slow;
import dev.tao.system.testing.Cli;
import java.io.PrintWriter;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.awaitility.core.ConditionTimeoutException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** An application writes with SQL alone, while the mirror, the nodes and the source are killed. */
@Slow
@Light
class MirrorChaosTest {
    /** It fixes the order of the steps and of the faults, but not how they interleave. */
    private static final long SEED = Long.getLong("tao.mirror.seed", 2);

    private static final int ROUNDS = Integer.getInteger("tao.mirror.rounds", 1);
    private static final Duration READ_DEADLINE = Duration.ofSeconds(10);

    @Test
    @Timeout(value = 1, unit = TimeUnit.DAYS) // The rounds can be many, and each wait has its own limit.
    void noReadIsStalerThanItSaysAndEveryRowConverges() throws Exception {
        var progress = new PrintWriter(System.out, true, UTF_8);
        try (var environment = new ProcessEnvironment(progress, ProcessEnvironment.Purpose.CHAOS);
                var deployment = new Deployment(environment);
                var source = new Source(environment)) {
            try {
                run(environment, deployment, source);
            } catch (Exception | AssertionError e) {
                throw new AssertionError(
                        "seed %d failed, and its logs are in %s".formatted(SEED, environment.keepLogs()), e);
            }
        }
    }

    private static void run(ProcessEnvironment environment, Deployment deployment, Source source) throws Exception {
        var history = new History();
        deployment.awaitNodes();
        try (Tao tao = Tao.connect(List.of(deployment.address()), READ_DEADLINE)) {
            Faults faults;
            try (var workload = new Workload(source::url, tao, history, SEED);
                    var readers = new Readers(tao, history, SEED)) {
                faults = new Faults(source, deployment, workload, readers, tao);
                deployment.startMirror(source);
                faults.awaitMirror();
                for (Faults.Fault fault : Faults.schedule(ROUNDS, new Random(SEED))) {
                    environment.say("%s", fault);
                    faults.inject(fault);
                }
                awaitCoverage(faults);
                environment.say("%s%nreads: %s", workload, readers);
            }
            try (var session = new Session(source.url())) {
                new Application(session, new Random(SEED)).writeEveryLiteral();
                faults.awaitMirror();
                String query = "SELECT id, " + SampleColumn.namesOf(SampleColumn.ALL) + " FROM samples";
                succeed(deployment, source, "import", "objects", "imported_sample", "--query", query);
                succeed(deployment, source, "mirror", "--verify");
                succeed(deployment, source, "check");
                var end = new FinalState(session, tao);
                end.assertSamples();
                environment.say("%d rows and entries equal their queries", end.assertViews());
            }
        }
    }

    /** Goes on until every kind of step has had an effect, and enough reads of every kind have been checked. */
    private static void awaitCoverage(Faults faults) {
        Supplier<List<?>> gaps =
                () -> Stream.concat(faults.workload().gaps().stream(), faults.readers().gaps().stream())
                        .toList();
        try {
            faults.await("every kind of step and read", () -> gaps.get().isEmpty());
        } catch (ConditionTimeoutException e) {
            throw new AssertionError("the run had too few of " + gaps.get(), e);
        }
    }

    private static void succeed(Deployment deployment, Source source, String... command) {
        Cli run = Cli.run(Map.of("TAO_SERVER", deployment.address(), "TAO_JDBC", source.readerUrl()), command);
        assertThat(run.exit()).as("%s", run).isZero();
    }
}
