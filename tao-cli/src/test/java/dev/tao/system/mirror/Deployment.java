package dev.tao.system.mirror;

import static dev.tao.system.mirror.Patience.awaiting;
import static java.util.Objects.requireNonNull;

import dev.tao.loadtest.servers.ChildProcess;
import dev.tao.loadtest.servers.ProcessEnvironment;
import dev.tao.schema.SchemaFile;
import dev.tao.sql.jdbc.JdbcDatabases;
import dev.tao.sql.testing.Engine;
import dev.tao.sql.testing.TestDatabases;
import dev.tao.system.testing.CliProcess;
import java.io.IOException;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.OptionalInt;
import java.util.stream.Stream;

/** A leader, a follower and the mirrors, each a process. There are two databases, so that derived rows go through outboxes. */
final class Deployment implements AutoCloseable {
    private static final int SHARDS = 6;

    enum Role {
        LEADER,
        FOLLOWER
    }

    private final ProcessEnvironment environment;
    private final TestDatabases databases = TestDatabases.create(Engine.MYSQL, 2);
    private final Map<Role, Integer> ports = new EnumMap<>(Role.class);
    private final Map<Role, ChildProcess> nodes = new EnumMap<>(Role.class);

    /** Oldest first. */
    private final List<ChildProcess> mirrors = new ArrayList<>();

    private final List<ChildProcess> everyMirror = new ArrayList<>();

    /** Starts the nodes, and does not wait for them. */
    Deployment(ProcessEnvironment environment) throws IOException {
        this.environment = environment;
        JdbcDatabases.init(databases.urls(), SchemaFile.parse(Forum.SCHEMA), OptionalInt.of(SHARDS));
        for (Role role : Role.values()) {
            ports.put(role, environment.freePort());
            start(role);
        }
    }

    String address() {
        return ProcessEnvironment.HOST + ":" + ports.get(Role.FOLLOWER);
    }

    void awaitNodes() {
        nodes.values().forEach(node -> awaitOutput(node, "is ready"));
    }

    void killAndRestart(Role role) throws IOException {
        requireNonNull(nodes.get(role)).kill();
        start(role);
        awaitNodes();
    }

    List<ChildProcess> mirrors() {
        return List.copyOf(mirrors);
    }

    ChildProcess startMirror(Source source) throws IOException {
        ChildProcess mirror = environment.start(
                "mirror", CliProcess.of("mirror", "--server", address(), "--jdbc", source.readerUrl()));
        mirrors.add(mirror);
        everyMirror.add(mirror);
        return mirror;
    }

    void kill(ChildProcess mirror) {
        mirrors.remove(mirror);
        mirror.kill();
    }

    /** Returns how many lines with some text the mirrors have logged, the dead ones too. */
    long mirrorsSaid(String text) throws IOException {
        long lines = 0;
        for (ChildProcess mirror : everyMirror) {
            lines += mirror.output().lines().filter(line -> line.contains(text)).count();
        }
        return lines;
    }

    void assertAlive() throws IOException {
        for (ChildProcess process :
                Stream.concat(nodes.values().stream(), mirrors.stream()).toList()) {
            requireAlive(process);
        }
    }

    static void awaitOutput(ChildProcess process, String text) {
        awaiting("the " + process.name() + " to say: " + text).until(() -> {
            requireAlive(process);
            return process.output().contains(text);
        });
    }

    @Override
    public void close() {
        mirrors.forEach(ChildProcess::kill);
        nodes.values().forEach(ChildProcess::kill);
        databases.close();
    }

    private static void requireAlive(ChildProcess process) throws IOException {
        if (!process.isAlive()) {
            throw new IllegalStateException("the " + process.name() + " has ended by itself:\n" + process.lastOutput());
        }
    }

    private void start(Role role) throws IOException {
        String name = role.name().toLowerCase(Locale.ROOT);
        List<String> line =
                new ArrayList<>(List.of(name, "--port=" + ports.get(role), "--http-port=0", "--cache-size=32m"));
        databases.urls().forEach(url -> line.add("--mysql=" + url));
        nodes.put(role, environment.start(name, CliProcess.of(line.toArray(String[]::new))));
    }
}
