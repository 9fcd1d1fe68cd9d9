package dev.tao.cli.loadtest;

import static java.util.Objects.requireNonNull;

import dev.tao.loadtest.workload.Graph;
import dev.tao.loadtest.workload.ImportedGraph;
import dev.tao.loadtest.workload.Workload;
import dev.tao.schema.TaoException;
import java.util.Arrays;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;
import picocli.CommandLine.TypeConversionException;

/** The flags that choose the workload and its graph. */
@SuppressWarnings("NullAway.Init")
final class GraphOptions {
    private static final int DEFAULT_NODES = 100_000;
    private static final int DEFAULT_LIST_LENGTH = 20;

    @Spec(Spec.Target.MIXEE)
    private CommandSpec command;

    @Option(
            names = "--workload",
            paramLabel = "NAME",
            converter = WorkloadName.class,
            description =
                    "tao, linkbench, hot-list, range, range-count or add. By default tao, or with --atype range-count.")
    private @Nullable Workload workload;

    @Option(
            names = "--nodes",
            paramLabel = "N",
            description = "The synthetic graph's lists, or the hot list's followers; 100000 by default.")
    private @Nullable Integer nodes;

    @Option(
            names = "--list-length",
            paramLabel = "N",
            description = "Edges in each synthetic list of range and range-count; 20 by default.")
    private @Nullable Integer listLength;

    @Option(names = "--seed", paramLabel = "N", description = "Picks the synthetic graph and the requests.")
    private long seed = 1;

    @Option(
            names = "--atype",
            paramLabel = "ATYPE",
            description = "Use your own graph: the lists of this association type.")
    private @Nullable String atype;

    @Option(names = "--type", paramLabel = "TYPE", description = "With --atype: also the objects of this type.")
    private @Nullable String type;

    @Option(names = "--min-id", paramLabel = "ID", description = "With --atype: the least id; 0 by default.")
    private @Nullable Long minId;

    @Option(names = "--max-id", paramLabel = "ID", description = "With --atype: the greatest id.")
    private @Nullable Long maxId;

    @Option(
            names = "--allow-writes",
            description = "With --atype: send the workload's writes too. They leave made-up rows in your types.")
    private boolean allowWrites;

    static final class WorkloadName implements ITypeConverter<Workload> {
        @Override
        public Workload convert(String name) {
            return Arrays.stream(Workload.values())
                    .filter(workload -> workload.label().equals(name))
                    .findFirst()
                    .orElseThrow(() -> new TypeConversionException(TaoException.quote(name) + " is none of "
                            + Arrays.stream(Workload.values())
                                    .map(Workload::label)
                                    .collect(Collectors.joining(", "))));
        }
    }

    Workload workload() {
        return workload != null ? workload : atype == null ? Workload.TAO : Workload.RANGE_COUNT;
    }

    long seed() {
        return seed;
    }

    Graph graph() {
        if (atype == null) {
            require(
                    type == null && minId == null && maxId == null && !allowWrites,
                    "--type, --min-id, --max-id and --allow-writes need --atype");
            require(
                    (nodes == null || nodes > 0) && (listLength == null || listLength >= 0),
                    "--nodes must be at least 1, and --list-length at least 0");
            require(
                    listLength == null || workload() == Workload.RANGE || workload() == Workload.RANGE_COUNT,
                    "--list-length needs --workload range or range-count");
            return workload()
                    .graph(
                            nodes == null ? DEFAULT_NODES : nodes,
                            listLength == null ? DEFAULT_LIST_LENGTH : listLength,
                            seed);
        }
        require(
                nodes == null && listLength == null,
                "--nodes and --list-length size a synthetic graph, so they do not go with --atype");
        long least = minId == null ? 0 : minId;
        require(
                maxId != null && least >= 0 && maxId >= least,
                "--atype needs a --max-id no less than --min-id, which is 0 or more");
        require(
                workload() != Workload.ADD || allowWrites,
                "--workload add only writes, so with --atype it needs --allow-writes");
        return new ImportedGraph(atype, type, least, requireNonNull(maxId), allowWrites);
    }

    private void require(boolean holds, String otherwise) {
        if (!holds) {
            throw new ParameterException(command.commandLine(), otherwise);
        }
    }
}
