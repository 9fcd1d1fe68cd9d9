package dev.tao.loadtest.servers;

import dev.tao.client.Tao;
import dev.tao.client.internal.admin.Admin;
import dev.tao.protocol.wire.ClusterStatus;
import dev.tao.protocol.wire.NodeStats;
import dev.tao.protocol.wire.Stat;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.stream.Stream;

/** A database, and a leader and its followers, each in a JVM started just as this one was. */
public final class TaoCluster implements AutoCloseable {
    public static final String ONE_CORE_OPTION = "-XX:ActiveProcessorCount=1";

    /** Loading beside a cold JVM on a busy machine can keep a call waiting for longer than an application would. */
    private static final Duration DEADLINE = Duration.ofSeconds(60);

    /** The load uses the built-in load test types, but a schema must declare something. */
    private static final String SCHEMA = "objects:\n  user:\n    fields: {name: string}\n";

    private final ProcessEnvironment environment;
    private final Sizing sizing;
    private final String mainClass;
    private final MysqlServer database;
    private final List<String> urls;

    /** The leader, then the followers. */
    private final List<Node> nodes = new ArrayList<>();

    private long earlierLeadersWrites;

    /** How many cores a node counts, by which it and its JVM pick their threads. */
    public enum Sizing {
        ONE_CORE,
        ALL_CORES
    }

    /** A running node. */
    public record Node(ChildProcess process, int httpPort, int port) {
        public String address() {
            return ProcessEnvironment.HOST + ":" + port;
        }

        public NodeStats stats() {
            try (Admin admin = Admin.connect(address())) {
                return admin.stats();
            }
        }
    }

    /** Makes the tables, given the class of the {@code tao} command. No node runs until {@link #start}. */
    public TaoCluster(ProcessEnvironment environment, String mainClass, Sizing sizing)
            throws IOException, InterruptedException {
        this(environment, mainClass, sizing, MysqlServer.start(environment), List.of(MysqlServer.DATABASE));
    }

    /** The same, on some empty databases of a server that it then owns. */
    public TaoCluster(
            ProcessEnvironment environment, String mainClass, Sizing sizing, MysqlServer database, List<String> names)
            throws IOException, InterruptedException {
        this(environment, mainClass, sizing, database, names, SCHEMA);
    }

    /** The same, with a schema in YAML. */
    public TaoCluster(
            ProcessEnvironment environment,
            String mainClass,
            Sizing sizing,
            MysqlServer database,
            List<String> names,
            String yaml)
            throws IOException, InterruptedException {
        this.environment = environment;
        this.sizing = sizing;
        this.mainClass = mainClass;
        this.database = database;
        urls = names.stream().map(database::urlOf).toList();
        Path schema = Files.writeString(Files.createTempFile(environment.folder(), "schema", ".yaml"), yaml);
        run("init", "--schema", schema.toString());
    }

    public static List<String> jvmOptions() {
        return ManagementFactory.getRuntimeMXBean().getInputArguments();
    }

    public MysqlServer database() {
        return database;
    }

    public Node leader() {
        return nodes.get(0);
    }

    /** The first follower. */
    public Node follower() {
        return nodes.get(1);
    }

    public List<Node> nodes() {
        return List.copyOf(nodes);
    }

    public List<ChildProcess> processes() {
        return Stream.concat(nodes.stream().map(Node::process), Stream.of(database.process()))
                .toList();
    }

    /** Of the nodes together. */
    public long residentBytes() throws IOException {
        long bytes = 0;
        for (Node node : nodes) {
            bytes += node.process().residentBytes();
        }
        return bytes;
    }

    /** How many writes its leaders have decided. */
    public long writes() {
        return earlierLeadersWrites + (nodes.isEmpty() ? 0 : leader().stats().get(Stat.WRITES));
    }

    /** Returns the shards that each database holds. */
    public List<List<Integer>> shardsByDatabase() {
        try (Admin admin = Admin.connect(follower().address())) {
            return admin.status().databases().stream()
                    .map(ClusterStatus.Database::holds)
                    .toList();
        }
    }

    public Tao connect() {
        return Tao.connect(List.of(follower().address()), DEADLINE);
    }

    /** Starts a leader and a follower with empty caches, in place of any nodes that run. */
    public void start(NodeFlags leader, NodeFlags follower) throws IOException, InterruptedException {
        earlierLeadersWrites = writes();
        stopNodes();
        startNode("leader", "leader", leader);
        startNode("follower", "follower", follower);
    }

    public void start(NodeFlags both) throws IOException, InterruptedException {
        start(both, both);
    }

    /** Kills the leader as {@code kill -9} does, and starts another. Its count of writes is lost, so it is given. */
    public void replaceLeader(long writesSoFar) throws IOException, InterruptedException {
        earlierLeadersWrites = writesSoFar;
        leader().process().kill();
        startNode("leader", "leader", NodeFlags.DEFAULT);
        nodes.set(0, nodes.remove(nodes.size() - 1));
    }

    /** Starts one more follower in the first one's tier. */
    public void addFollower() throws IOException, InterruptedException {
        startNode("follower" + nodes.size(), "follower", NodeFlags.DEFAULT);
    }

    /** Starts a {@code tao} command that reads another database and talks to the follower. */
    public ChildProcess startReading(MysqlServer source, List<String> jvmOptions, String... arguments)
            throws IOException {
        ProcessBuilder command = command(jvmOptions, List.of(arguments));
        command.environment().put("TAO_JDBC", source.url());
        command.environment().put("TAO_SERVER", follower().address());
        return environment.start("tao-" + arguments[0], command);
    }

    /** Runs a {@code tao} command to its end. */
    public void run(String... arguments) throws IOException, InterruptedException {
        environment
                .start("tao-" + arguments[0], command(List.of(), List.of(arguments)))
                .awaitSuccess();
    }

    @Override
    public void close() {
        stopNodes();
        database.close();
    }

    /** The leader goes last, or a follower would stand in for it. */
    private void stopNodes() {
        while (!nodes.isEmpty()) {
            nodes.remove(nodes.size() - 1).process().close();
        }
    }

    private void startNode(String name, String role, NodeFlags flags) throws IOException, InterruptedException {
        List<String> arguments = new ArrayList<>(List.of(role, "--port", "0", "--http-port", "0"));
        arguments.addAll(flags.flags());
        List<String> options = new ArrayList<>(flags.jvmOptions());
        if (sizing == Sizing.ONE_CORE) {
            options.add(ONE_CORE_OPTION);
        }
        ChildProcess process = environment.start(name, command(options, arguments));
        Matcher ready = process.awaitOutput("is ready: \\S+:(\\d+)/? \\(HTTP\\), \\S+:(\\d+) \\(binary\\)");
        environment.say("started tao %s, process %d", name, process.pid());
        nodes.add(new Node(process, Integer.parseInt(ready.group(1)), Integer.parseInt(ready.group(2))));
    }

    private ProcessBuilder command(List<String> moreJvmOptions, List<String> arguments) {
        List<String> options =
                Stream.concat(jvmOptions().stream(), moreJvmOptions.stream()).toList();
        return new TaoProgram(mainClass, options).command(urls, arguments);
    }
}
