package dev.tao.cli.loadtest;

import static java.util.Objects.requireNonNull;

import dev.tao.cli.flags.ClientSubcommand;
import dev.tao.client.Tao;
import dev.tao.loadtest.run.BinaryDriver;
import dev.tao.loadtest.run.Driver;
import dev.tao.loadtest.run.HtmlReport;
import dev.tao.loadtest.run.HttpDriver;
import dev.tao.loadtest.run.LoadReport;
import dev.tao.loadtest.run.LoadResult;
import dev.tao.loadtest.run.LoadRunner;
import dev.tao.loadtest.run.OutcomeRecorder;
import dev.tao.loadtest.run.ProgressLine;
import dev.tao.loadtest.run.ServerMeter;
import dev.tao.loadtest.workload.Graph;
import dev.tao.loadtest.workload.GraphLoader;
import dev.tao.loadtest.workload.ImportedGraph;
import dev.tao.loadtest.workload.SyntheticGraph;
import dev.tao.schema.TaoException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code tao loadtest run}. */
@Command(
        name = "run",
        showDefaultValues = true,
        sortOptions = false,
        description =
                "Drive a running cluster with a workload. Without --allow-writes it writes only to the loadtest_ types.")
@SuppressWarnings("NullAway.Init")
public final class RunCommand extends ClientSubcommand implements Callable<Integer> {
    private static final int CONNECTIONS_MAX = 256;
    private static final int IN_FLIGHT_MAX = 4096;
    private static final int BACKLOG_MAX = 1_000_000;
    private static final int RATE_MAX = 100_000_000;

    @Option(
            names = "--http",
            paramLabel = "URL",
            description = "Send the load to this gateway of the same cluster, such as http://127.0.0.1:7070.")
    private @Nullable String http;

    @Mixin
    private GraphOptions graphOptions;

    @Option(names = "--connections", paramLabel = "N", description = "By default 4, or 32 with --http.")
    private @Nullable Integer connections;

    @Option(
            names = "--in-flight",
            paramLabel = "N",
            description = "Requests in flight on each connection of a closed loop. By default 32, or 1 with --http.")
    private @Nullable Integer inFlight;

    @Option(
            names = "--rate",
            paramLabel = "N",
            split = ",",
            description = "Open loop: send this many requests a second. Several rates are measured in turn.")
    private @Nullable List<Integer> rates;

    @Option(
            names = "--backlog",
            paramLabel = "N",
            description = "Open loop: the most unanswered requests. Those due beyond it count as not sent.")
    private int backlog = 10_000;

    @Option(names = "--warm-up", paramLabel = "SECONDS", description = "How long to run before measuring.")
    private int warmUp = 5;

    @Option(names = "--seconds", paramLabel = "SECONDS", description = "How long to measure, at each rate.")
    private int seconds = 10;

    @Option(names = "--json", description = "Print JSON.")
    private boolean json;

    @Option(names = "--report", paramLabel = "FILE", description = "Also write an HTML page with plots.")
    private @Nullable Path reportFile;

    @Override
    public Integer call() throws InterruptedException {
        Graph graph = graphOptions.graph();
        checkFlags();
        LoadReport report;
        try (Driver driver = http == null
                ? new BinaryDriver(server.endpoint(), connections())
                : new HttpDriver(http, server.endpoint().access(), connections(), inFlight())) {
            prepare(graph);
            var seeds = new SplittableRandom(graphOptions.seed());
            List<LoadReport.Run> runs = measure(
                    new LoadRunner(driver, connection -> graphOptions.workload().requests(graph, seeds.nextLong())));
            report = new LoadReport(
                    graphOptions.workload().label(),
                    graph.describe(),
                    http == null ? "binary" : "http",
                    connections(),
                    inFlight(),
                    runs);
        }
        out().println(json ? report.toJson() : report.toText().stripTrailing());
        if (reportFile != null) {
            try {
                Files.writeString(reportFile, HtmlReport.render(report));
            } catch (IOException e) {
                throw TaoException.invalid("the report could not be written to "
                        + TaoException.quote(reportFile.toString()) + "; check its permissions and the disk");
            }
        }
        return report.runs().stream().allMatch(run -> run.measured().failed() == 0) ? 0 : 1;
    }

    private int connections() {
        return connections != null ? connections : http == null ? 4 : 32;
    }

    private int inFlight() {
        return inFlight != null ? inFlight : http == null ? 32 : 1;
    }

    private void checkFlags() {
        checkRange("--connections", connections(), 1, CONNECTIONS_MAX);
        checkRange("--in-flight", inFlight(), 1, IN_FLIGHT_MAX);
        checkRange("--backlog", backlog, 1, BACKLOG_MAX);
        checkRange("--warm-up", warmUp, 0, Integer.MAX_VALUE);
        checkRange("--seconds", seconds, 1, Integer.MAX_VALUE);
        if (rates != null) {
            rates.forEach(rate -> checkRange("--rate", rate, 1, RATE_MAX));
        }
        if (reportFile != null
                && (Files.isDirectory(reportFile)
                        || !Files.isDirectory(
                                requireNonNull(reportFile.toAbsolutePath().getParent())))) {
            throw usageError(
                    "--report needs a file in a folder that exists, not " + TaoException.quote(reportFile.toString()));
        }
    }

    private void checkRange(String flag, int value, int least, int most) {
        if (value < least || value > most) {
            throw usageError(
                    flag + " must be " + (value < least ? "at least " + least : "at most " + most) + ", not " + value);
        }
    }

    @SuppressWarnings("try") // The line is only opened and closed.
    private void prepare(Graph graph) {
        try (Tao tao = server.endpoint().client(Duration.ofMinutes(1))) {
            tao.schema().assocType(graph.atype());
            if (graph instanceof ImportedGraph imported && imported.type() != null) {
                tao.schema().objectType(imported.type());
            }
            if (graph instanceof SyntheticGraph synthetic) {
                var sent = new AtomicLong();
                String rows = LoadReport.count(synthetic.edgeCount() + synthetic.objectCount());
                try (var line = new ProgressLine(
                        err(),
                        "Preparing the graph",
                        nanos -> LoadReport.count(sent.get()) + " of " + rows + " rows")) {
                    GraphLoader.load(tao, synthetic, sent::set);
                }
            }
        }
    }

    private List<LoadReport.Run> measure(LoadRunner load) throws InterruptedException {
        List<Integer> steps = rates == null ? List.of(0) : rates;
        if (warmUp > 0) {
            drive(load, "Warming up", steps.get(0), warmUp);
        }
        List<LoadReport.Run> runs = new ArrayList<>();
        for (int rate : steps) {
            try (var meter = new ServerMeter(server.endpoint(), err()::println)) {
                LoadResult measured = drive(
                        load, rate == 0 ? "Measuring" : "Measuring " + LoadReport.count(rate) + "/s", rate, seconds);
                runs.add(new LoadReport.Run(measured, meter.finish()));
            }
        }
        return runs;
    }

    /** A rate of 0 is the closed loop. */
    @SuppressWarnings("try") // The line is only opened and closed.
    private LoadResult drive(LoadRunner load, String title, int rate, int forSeconds) throws InterruptedException {
        var recorder = new OutcomeRecorder(connections());
        Duration length = Duration.ofSeconds(forSeconds);
        try (var line = new ProgressLine(err(), title + " for " + forSeconds + " s", recorder::describe)) {
            return rate == 0
                    ? load.closedLoop(inFlight(), length, recorder)
                    : load.openLoop(rate, backlog, length, recorder);
        }
    }
}
