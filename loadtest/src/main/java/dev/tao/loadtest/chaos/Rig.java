package dev.tao.loadtest.chaos;

import static java.util.Objects.requireNonNull;

import dev.tao.loadtest.servers.Child;
import dev.tao.loadtest.servers.Lab;
import dev.tao.loadtest.servers.MysqlServer;
import dev.tao.loadtest.servers.TaoProgram;
import dev.tao.loadtest.servers.TcpProxy;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Two databases, two leaders and three followers in two tiers. Each node has a proxy to each database, and advertises
 * a proxy that stands before it, so every byte between two processes passes a {@link Link}.
 */
final class Rig implements AutoCloseable {
    static final int SHARDS = 16;

    private static final String NODE_READY = " is ready: ";
    private static final String CACHE = "--cache-size=32m";

    /** Less than the load's keys take, so that entries are evicted and filled all the time. */
    private static final String TINY_CACHE = "--cache-size=48k";

    private static final List<String> DATABASE_SETTINGS = List.of(
            "--innodb-flush-log-at-trx-commit=1",
            "--innodb-buffer-pool-size=256M",
            "--innodb-log-file-size=32M",
            "--skip-log-bin",
            "--performance-schema=OFF",
            "--max-connections=1000",
            // Or a server would ban loopback for the handshakes that the proxies break.
            "--max-connect-errors=1000000000",
            "--skip-name-resolve");

    private final Lab lab;
    private final TaoProgram tao;
    private final Violations violations;
    private final List<Supervised> databases = new ArrayList<>();
    private final List<Supervised> leaders = new ArrayList<>();
    private final List<Supervised> followers = new ArrayList<>();
    private final List<MysqlServer> servers = new ArrayList<>();
    private final List<Link> links = new ArrayList<>();
    private final Map<Supervised, Wiring> wirings = new HashMap<>();

    private record Wiring(Link in, List<Link> toDatabases) {}

    Rig(Lab lab, String mainClass, Violations violations) {
        this.lab = lab;
        this.violations = violations;
        // Five JVMs that keep restarting would spend the machine on the optimising compiler. A killed one cannot
        // remove its temporary files, so it writes none outside the lab.
        this.tao = new TaoProgram(
                mainClass,
                List.of(
                        "-Xmx256m",
                        "-XX:+UseSerialGC",
                        "-XX:TieredStopAtLevel=1",
                        "-XX:+ExitOnOutOfMemoryError",
                        "-XX:-UsePerfData",
                        "-Djava.io.tmpdir=" + lab.folder(),
                        "--enable-native-access=ALL-UNNAMED"));
    }

    /** Sets up the databases and starts the nodes, without waiting for those. */
    void start(String schema) throws IOException, InterruptedException {
        for (String name : List.of("db1", "db2")) {
            MysqlServer server = MysqlServer.start(lab, name, DATABASE_SETTINGS);
            servers.add(server);
            databases.add(new Supervised(server.process(), MysqlServer.READY, server::startAgain, violations));
        }
        Path file = Files.writeString(lab.folder().resolve("schema.yaml"), schema);
        run("init", "--schema=" + file, "--shards=" + SHARDS).awaitSuccess();
        leaders.add(startNode("leader-1", "leader", CACHE));
        leaders.add(startNode("leader-2", "leader", TINY_CACHE));
        followers.add(startNode("east-1", "follower", "--tier=east", CACHE));
        followers.add(startNode("east-2", "follower", "--tier=east", TINY_CACHE));
        followers.add(startNode("west", "follower", "--tier=west", CACHE));
    }

    /** Starts a {@code tao} command, which reaches the databases with no proxy. */
    Child run(String... arguments) throws IOException {
        return lab.start(
                "tao-" + arguments[0],
                tao.command(servers.stream().map(MysqlServer::url).toList(), List.of(arguments)));
    }

    List<Supervised> databases() {
        return databases;
    }

    List<Supervised> leaders() {
        return leaders;
    }

    List<Supervised> followers() {
        return followers;
    }

    List<Supervised> nodes() {
        return Stream.concat(leaders.stream(), followers.stream()).toList();
    }

    List<Supervised> processes() {
        return Stream.concat(nodes().stream(), databases.stream()).toList();
    }

    /** From clients to a follower, or from the other nodes to a leader. */
    Link linkInto(Supervised node) {
        return requireNonNull(wirings.get(node)).in();
    }

    List<Link> linksToDatabases(Supervised node) {
        return requireNonNull(wirings.get(node)).toDatabases();
    }

    String anyFollower() {
        return linkInto(followers.get(0)).address();
    }

    void supervise() throws IOException {
        for (Supervised process : processes()) {
            process.supervise();
        }
    }

    /** Ends every process, and judges what it logged. */
    void stop() throws IOException {
        processes().forEach(Supervised::kill);
        supervise();
    }

    @Override
    public void close() {
        links.forEach(link -> link.proxy().close());
    }

    private Supervised startNode(String name, String... command) throws IOException {
        int port = lab.freePort();
        Link in = link("into " + name, port);
        List<Link> out = new ArrayList<>();
        List<String> urls = new ArrayList<>();
        for (MysqlServer server : servers) {
            Link link = link("from " + name + " to " + server.process().name(), server.port());
            out.add(link);
            urls.add(server.urlThrough(link.proxy().port()));
        }
        List<String> arguments = new ArrayList<>(List.of(command));
        arguments.addAll(List.of("--port=" + port, "--http-port=0", "--advertise=" + in.address()));
        Supervised.Starter starter = () -> lab.start(name, tao.command(urls, arguments));
        var node = new Supervised(starter.start(), NODE_READY, starter, violations);
        wirings.put(node, new Wiring(in, out));
        return node;
    }

    private Link link(String name, int port) {
        var link = new Link(name, TcpProxy.to(port));
        links.add(link);
        return link;
    }
}
