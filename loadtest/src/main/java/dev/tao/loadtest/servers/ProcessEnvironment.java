package dev.tao.loadtest.servers;

import java.io.IOException;
import java.io.PrintWriter;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashSet;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A temporary folder and the processes started in it. Closing it, or a signal to this JVM, ends those processes and no
 * others, and removes the folder.
 */
public final class ProcessEnvironment implements AutoCloseable {
    public static final String HOST = "127.0.0.1";

    /** Below the range from which systems give ports to outgoing connections. */
    private static final int PORT_MIN = 20_000;

    private static final int PORT_END = 32_768;
    private static final int PORT_TRIES = 100;

    private final PrintWriter progress;
    private final Purpose purpose;
    private final long startNanos = System.nanoTime();
    private final @Nullable Cores cores;
    private final Path folder;
    private final Thread onSignal = new Thread(this::end, "end servers");
    private final Deque<ChildProcess> newestFirst = new ArrayDeque<>();
    private final Map<String, String> versions = new ConcurrentSkipListMap<>();
    private final Set<Integer> portsGiven = new HashSet<>();
    private int started;
    private volatile boolean ended;

    /** What the servers are for. */
    public enum Purpose {
        /** They are pinned to a core, and asked to stop. */
        COMPARE,
        /** They run on any core, and are killed, since one that waits for a frozen peer is slow to stop. */
        CHAOS
    }

    public ProcessEnvironment(PrintWriter progress, Purpose purpose) throws IOException {
        this.progress = progress;
        this.purpose = purpose;
        this.cores = purpose == Purpose.COMPARE ? Cores.ofThisProcess().orElse(null) : null;
        this.folder = Files.createTempDirectory("tao-" + purpose.name().toLowerCase(Locale.ROOT));
        Runtime.getRuntime().addShutdownHook(onSignal);
        if (purpose == Purpose.COMPARE && !canPin()) {
            say("warning: pinning takes taskset and two cores, so the servers and the driver will disturb each other");
        }
    }

    public void say(String format, Object... arguments) {
        long seconds = Math.round(elapsedSeconds());
        progress.printf(
                Locale.ROOT,
                "%2d:%02d %s%n",
                seconds / 60,
                seconds % 60,
                String.format(Locale.ROOT, format, arguments));
    }

    public double elapsedSeconds() {
        return (System.nanoTime() - startNanos) / 1e9;
    }

    public Path folder() {
        return folder;
    }

    public boolean canPin() {
        return cores != null;
    }

    /** True once a signal has begun to end the servers, after which their clients' failures mean nothing. */
    public boolean hasEnded() {
        return ended;
    }

    /** As lscpu gives it, since Linux itself has no name for an Arm core. */
    public static Optional<String> cpuModel() throws IOException {
        if (Program.installed("lscpu").isEmpty()) {
            return Optional.empty();
        }
        return Shell.run("env", "LC_ALL=C", "lscpu")
                .lines()
                .filter(line -> line.startsWith("Model name:"))
                .map(line -> line.substring(line.indexOf(':') + 1).strip())
                .findFirst();
    }

    /** Returns the versions of the programs that were started, by name. */
    public Map<String, String> versions() {
        return versions;
    }

    /** For measuring: every server on one core, and this process on the others. */
    public void pin() throws IOException {
        if (cores != null) {
            place(cores.server(), cores.driver());
        }
    }

    /** For loading, which is not measured and goes faster on every core. */
    public void unpin() throws IOException {
        if (cores != null) {
            place(cores.all(), cores.all());
        }
    }

    @Override
    public void close() throws IOException {
        if (!ended) {
            end();
            Runtime.getRuntime().removeShutdownHook(onSignal);
            unpin();
        }
    }

    /** Copies every process's output to a new folder, which is kept after this environment is closed. */
    public synchronized Path keepLogs() throws IOException {
        Path kept = Files.createTempDirectory("tao-logs");
        try (var logs = Files.newDirectoryStream(folder, "*.log")) {
            for (Path log : logs) {
                Files.copy(log, kept.resolve(log.getFileName()));
            }
        }
        return kept;
    }

    /** It runs on any core until the next {@link #pin}. */
    public synchronized ChildProcess start(String name, ProcessBuilder command) throws IOException {
        if (ended) {
            throw new IOException("the run was stopped");
        }
        if (cores != null) {
            command.command(Stream.concat(Stream.of("taskset", "--cpu-list", cores.all()), command.command().stream())
                    .toList());
        }
        Path log = folder.resolve(String.format(Locale.ROOT, "%s.%04d.log", name, ++started));
        var child = new ChildProcess(
                name,
                command.redirectErrorStream(true).redirectOutput(log.toFile()).start(),
                log);
        newestFirst.removeIf(old -> !old.isAlive());
        newestFirst.push(child);
        return child;
    }

    @SuppressWarnings("AddressSelection") // The servers listen on this one address.
    public static InetSocketAddress address(int port) {
        return new InetSocketAddress(HOST, port);
    }

    /** A free port that no outgoing connection will take while its server is down. */
    public synchronized int freePort() throws IOException {
        for (int tries = 0; tries < PORT_TRIES; tries++) {
            int port = ThreadLocalRandom.current().nextInt(PORT_MIN, PORT_END);
            if (portsGiven.add(port) && isFree(port)) {
                return port;
            }
        }
        throw new IOException("found no free port from " + PORT_MIN + " to " + (PORT_END - 1));
    }

    static boolean isRoot() {
        return System.getProperty("user.name").equals("root");
    }

    private static boolean isFree(int port) {
        try (var socket = new ServerSocket(port, 1, address(port).getAddress())) {
            return socket.isBound();
        } catch (IOException taken) {
            return false;
        }
    }

    private synchronized void place(String servers, String driver) throws IOException {
        for (ChildProcess child : newestFirst) {
            // The id of a child that ended long ago may be another process's by now.
            if (child.isAlive()) {
                Cores.pin(child.pid(), servers);
            }
        }
        Cores.pin(ProcessHandle.current().pid(), driver);
    }

    private synchronized void end() {
        ended = true;
        newestFirst.forEach(purpose == Purpose.COMPARE ? ChildProcess::close : ChildProcess::kill);
        try (Stream<Path> files = Files.walk(folder)) {
            for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
                Files.delete(file);
            }
        } catch (IOException e) {
            say("warning: %s could not be removed: %s", folder, e);
        }
    }
}
