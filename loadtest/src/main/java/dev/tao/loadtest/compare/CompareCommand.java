package dev.tao.loadtest.compare;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tao.loadtest.compare.check.WrongReply;
import dev.tao.loadtest.servers.ProcessEnvironment;
import dev.tao.schema.ErrorCode;
import dev.tao.schema.TaoException;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** {@code tao loadtest compare}. */
@Command(
        name = "compare",
        description = {
            "Measure tao beside Redis, memcached, look-aside Redis over MySQL, and MySQL alone.",
            "It starts every server itself, on loopback and in a temporary folder. On Debian and Ubuntu, one that is not"
                    + " installed is unpacked into ~/.cache/tao. Tao's nodes get the JVM options of this command."
        })
@SuppressWarnings("NullAway.Init")
public final class CompareCommand implements Callable<Integer> {
    private static final int RUNS_MIN = 3;
    private static final int SCALE_MAX = 4;

    @Spec
    private CommandSpec command;

    @Option(
            names = "--only",
            paramLabel = "NAME",
            split = ",",
            completionCandidates = Names.class,
            description =
                    "Measure only these; by default, the eleven ratios (those with _vs_) and wrong_entries, which is counted after each mix that runs. Any of: ${COMPLETION-CANDIDATES}.")
    private List<String> only = new ArrayList<>();

    @Option(
            names = "--quick",
            description = "Take about 2 minutes: smaller graphs, shorter runs, and the JVMs' compilers left out.")
    private boolean quick;

    @Option(
            names = "--scale",
            paramLabel = "FACTOR",
            description =
                    "Multiply sizes by this and durations by its square root, as in 0.1 for a trial (default: ${DEFAULT-VALUE}).")
    private double scale = 1;

    @Option(
            names = "--runs",
            paramLabel = "N",
            description = "Take the median of this many runs (default: ${DEFAULT-VALUE}).")
    private int runs = RUNS_MIN;

    @Option(names = "--json", description = "Print JSON, with every run's figure and each process's CPU time.")
    private boolean json;

    @Option(names = "--plot", paramLabel = "FILE", description = "Write an SVG of the ratios against their targets.")
    private @Nullable Path plot;

    /** What {@code --only} takes. */
    static final class Names implements Iterable<String> {
        @Override
        public Iterator<String> iterator() {
            return all().iterator();
        }

        static List<String> all() {
            List<String> all = new ArrayList<>(ratios());
            all.add(WrongEntries.NAME);
            Stream.of(ExtraScenario.values()).map(ExtraScenario::label).forEach(all::add);
            return all;
        }

        static List<String> ratios() {
            return Stream.of(Ratio.values()).map(Ratio::label).toList();
        }
    }

    @Override
    public Integer call() throws InterruptedException {
        checkFlags();
        try (var environment =
                new ProcessEnvironment(command.commandLine().getErr(), ProcessEnvironment.Purpose.COMPARE)) {
            var context = new ScenarioContext(
                    environment,
                    Scale.of(scale, runs, quick),
                    command.root().userObject().getClass().getName(),
                    wanted(),
                    new Results());
            try {
                measure(context);
            } catch (IOException | SQLException | RuntimeException e) {
                if (environment.hasEnded()) {
                    return 1;
                }
                throw e;
            }
            environment.unpin();
            report(context);
            return 0;
        } catch (IOException | SQLException | WrongReply e) {
            throw new TaoException(ErrorCode.UNAVAILABLE, "the comparison failed: " + e.getMessage(), e);
        }
    }

    private Set<String> wanted() {
        Set<String> wanted = new HashSet<>(only.isEmpty() ? Names.ratios() : only);
        if (only.isEmpty() && !quick) {
            wanted.add(WrongEntries.NAME);
        }
        if (wanted.contains(WrongEntries.NAME) && wanted.stream().noneMatch(name -> name.endsWith("_vs_lookaside"))) {
            wanted.addAll(List.of(Ratio.MIX_VS_LOOKASIDE.label(), Ratio.LINKBENCH_VS_LOOKASIDE.label()));
        }
        return wanted;
    }

    private static void measure(ScenarioContext context) throws IOException, SQLException, InterruptedException {
        RatioScenarios.run(context);
        for (ExtraScenario extra : ExtraScenario.values()) {
            if (context.wants(extra.label())) {
                extra.run(context);
            }
        }
    }

    private void report(ScenarioContext context) throws IOException {
        PrintWriter out = command.commandLine().getOut();
        ObjectNode setting = RunEnvironment.describe(context.environment(), context.scale());
        if (json) {
            out.println(context.results().toJson().<ObjectNode>setAll(setting).toPrettyString());
        } else {
            ResultsTable.print(context.results(), out);
            out.println();
            ResultsTable.printTree(setting, "", out);
        }
        if (plot != null) {
            Files.writeString(plot, RatioPlot.svg(context.results().rows()));
        }
    }

    private void checkFlags() {
        for (String name : only) {
            if (!Names.all().contains(name)) {
                throw mistake("--only takes " + String.join(", ", Names.all()) + ", not " + TaoException.quote(name));
            }
        }
        if (!(scale > 0 && scale <= SCALE_MAX)) {
            throw mistake("--scale must be above 0 and at most " + SCALE_MAX + ", not " + scale);
        }
        if (runs < RUNS_MIN) {
            throw mistake("--runs must be at least " + RUNS_MIN + ", not " + runs);
        }
        if (plot != null
                && (Files.isDirectory(plot)
                        || !Files.isWritable(
                                Files.exists(plot)
                                        ? plot
                                        : plot.toAbsolutePath().resolveSibling(".")))) {
            throw mistake("--plot " + TaoException.quote(plot.toString())
                    + " cannot be written; name a file in a folder that exists");
        }
    }

    private ParameterException mistake(String message) {
        return new ParameterException(command.commandLine(), message);
    }
}
