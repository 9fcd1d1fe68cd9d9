package dev.tao.loadtest.chaos;

import dev.tao.loadtest.servers.ProcessEnvironment;
import dev.tao.schema.ErrorCode;
import dev.tao.schema.TaoException;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.UncheckedIOException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ThreadLocalRandom;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** {@code tao loadtest chaos}. */
@Command(
        name = "chaos",
        description = {
            "Kill, freeze, cut off and delay a cluster under load, and check every reply. Exit 1 on any violation.",
            "It starts its own databases and nodes, on loopback and in a temporary folder, and touches no others."
        })
@SuppressWarnings("NullAway.Init")
public final class ChaosCommand implements Callable<Integer> {
    @Spec
    private CommandSpec command;

    @Option(
            names = "--seconds",
            paramLabel = "N",
            description = "How long the load and the faults go on (default: ${DEFAULT-VALUE}).")
    private int seconds = 120;

    @Option(
            names = "--seed",
            paramLabel = "N",
            description = "Fixes the faults and their times (default: a random one).")
    private long seed = ThreadLocalRandom.current().nextInt(Integer.MAX_VALUE);

    @Option(
            names = "--read-rate",
            paramLabel = "N",
            description = "Reads of every kind to start in a second (default: ${DEFAULT-VALUE}).")
    private int readRate = 12_000;

    @Option(
            names = "--simple-read-rate",
            paramLabel = "N",
            description =
                    "Further reads to start in a second, of objects and short lists from large caches (default: ${DEFAULT-VALUE}).")
    private int simpleReadRate = 10_000;

    @Option(
            names = "--write-rate",
            paramLabel = "N",
            description = "Writes to start in a second (default: ${DEFAULT-VALUE}).")
    private int writeRate = 120;

    @Option(
            names = "--faults",
            paramLabel = "KIND",
            split = ",",
            description = "Only these kinds of fault, such as kill_leader,stray_node (default: all).")
    private List<String> only = new ArrayList<>();

    @Option(
            names = "--fault-gap",
            paramLabel = "MS",
            description = "The average time from one fault to the next (default: ${DEFAULT-VALUE}).")
    private int gapMs = 5000;

    @Option(names = "--json", description = "Print JSON.")
    private boolean json;

    @Override
    public Integer call() throws InterruptedException {
        requirePositive("--seconds", seconds);
        requirePositive("--read-rate", readRate);
        requirePositive("--simple-read-rate", simpleReadRate);
        requirePositive("--write-rate", writeRate);
        requirePositive("--fault-gap", gapMs);
        var violations = new ViolationLog();
        try (var environment =
                        new ProcessEnvironment(command.commandLine().getErr(), ProcessEnvironment.Purpose.CHAOS);
                var cluster = new ChaosCluster(
                        environment, command.root().userObject().getClass().getName(), violations)) {
            var run = new ChaosRun(environment, cluster, violations);
            var schedule = new FaultSchedule(chosen(run.kinds()), gapMs, seed);
            try {
                ChaosReport report =
                        run.run(schedule, seed, seconds, new CheckedLoad.Pace(readRate, simpleReadRate, writeRate));
                return environment.hasEnded() ? 1 : publish(report, environment);
            } catch (IOException | SQLException | RuntimeException e) {
                if (environment.hasEnded()) {
                    return 1;
                }
                environment.say("the logs are kept in %s", environment.keepLogs());
                throw e;
            }
        } catch (IOException | SQLException | UncheckedIOException e) {
            throw new TaoException(ErrorCode.UNAVAILABLE, "the chaos run failed: " + e.getMessage(), e);
        }
    }

    private List<Fault.Kind> chosen(List<Fault.Kind> kinds) {
        List<String> names = kinds.stream().map(Fault.Kind::name).distinct().toList();
        if (!names.containsAll(only)) {
            throw new ParameterException(command.commandLine(), "--faults takes any of " + String.join(", ", names));
        }
        return kinds.stream()
                .filter(kind -> only.isEmpty() || only.contains(kind.name()))
                .toList();
    }

    private int publish(ChaosReport report, ProcessEnvironment environment) throws IOException {
        PrintWriter out = command.commandLine().getOut();
        if (json) {
            out.println(report.toJson().toPrettyString());
        } else {
            report.print(out);
        }
        if (report.violations() == 0) {
            return 0;
        }
        environment.say("the logs are kept in %s", environment.keepLogs());
        return 1;
    }

    private void requirePositive(String flag, int value) {
        if (value < 1) {
            throw new ParameterException(command.commandLine(), flag + " must be at least 1, not " + value);
        }
    }
}
