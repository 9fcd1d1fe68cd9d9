package dev.tao.loadtest.servers;

import dev.tao.client.Tao;
import dev.tao.client.internal.admin.Admin;
import dev.tao.protocol.wire.NodeStats;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;

/** A leader and a follower, each in a JVM started just as this one was, and their database. */
public final class TaoCluster implements AutoCloseable {
    /** Loading beside a cold JVM on a busy machine can keep a call waiting for longer than an application would. */
    private static final Duration DEADLINE = Duration.ofSeconds(60);

    /** The load uses the built-in load test types, but a schema must declare something. */
    private static final String SCHEMA = "objects:\n  user:\n    fields: {name: string}\n";

    private final ProcessEnvironment environment;
    private final ProcessEnvironment.Sizing sizing;
    private final TaoProgram program;
    private final MysqlServer database;
    private Node leader;
    private Node follower;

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

    /** Starts a cluster with the default settings, given the class of the {@code tao} command. */
    public TaoCluster(ProcessEnvironment environment, String mainClass, ProcessEnvironment.Sizing sizing)
            throws IOException, InterruptedException {
        this.environment = environment;
        this.sizing = sizing;
        this.program = new TaoProgram(mainClass, jvmOptions());
        database = MysqlServer.start(environment);
        Path schema = Files.writeString(environment.folder().resolve("schema.yaml"), SCHEMA);
        run("init", "--schema", schema.toString());
        leader = startNode("leader");
        follower = startNode("follower");
    }

    public static List<String> jvmOptions() {
        return ManagementFactory.getRuntimeMXBean().getInputArguments();
    }

    public MysqlServer database() {
        return database;
    }

    public Node leader() {
        return leader;
    }

    public Node follower() {
        return follower;
    }

    public List<ChildProcess> processes() {
        return List.of(follower.process(), leader.process(), database.process());
    }

    public Tao connect() {
        return Tao.connect(List.of(follower.address()), DEADLINE);
    }

    /** Replaces the follower with one whose cache is empty. */
    public void restartFollower() throws IOException, InterruptedException {
        follower.process().close();
        follower = startNode("follower");
    }

    /** Replaces both nodes with empty ones of a given {@code --cache-size}. */
    public void restart(long cacheBytes) throws IOException, InterruptedException {
        String size = String.format(Locale.ROOT, "%.3fk", cacheBytes / 1024.0);
        follower.process().close();
        leader.process().close();
        leader = startNode("leader", "--cache-size", size);
        follower = startNode("follower", "--cache-size", size);
    }

    /** Runs a {@code tao} command to its end, on every core. */
    public void run(String... arguments) throws IOException, InterruptedException {
        environment
                .start("tao-" + arguments[0], command(List.of(arguments)), ProcessEnvironment.Sizing.ALL_CORES)
                .awaitSuccess();
    }

    @Override
    public void close() {
        follower.process().close();
        leader.process().close();
        database.close();
    }

    private Node startNode(String role, String... flags) throws IOException, InterruptedException {
        List<String> arguments = new ArrayList<>(List.of(role, "--port", "0", "--http-port", "0"));
        arguments.addAll(List.of(flags));
        ChildProcess process = environment.start(role, command(arguments), sizing);
        Matcher ready = process.awaitOutput("is ready: \\S+:(\\d+)/? \\(HTTP\\), \\S+:(\\d+) \\(binary\\)");
        environment.say("started tao %s, process %d", role, process.pid());
        return new Node(process, Integer.parseInt(ready.group(1)), Integer.parseInt(ready.group(2)));
    }

    private ProcessBuilder command(List<String> arguments) {
        return program.command(List.of(database.url()), arguments);
    }
}
