package dev.tao.loadtest.servers;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.File;
import java.io.IOException;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A process that a {@link ProcessEnvironment} started, and its use of CPU and memory. */
public final class ChildProcess implements AutoCloseable {
    private static final Duration START_MAX = Duration.ofMinutes(2);
    private static final long STOP_SECONDS_MAX = 15;
    private static final long POLL_MS = 20;
    private static final int LOG_LINES_SHOWN = 5;

    private final String name;
    private final Process process;
    private final Path log;
    private volatile boolean frozen;
    private double endedThreadsSeconds;

    ChildProcess(String name, Process process, Path log) {
        this.name = name;
        this.process = process;
        this.log = log;
    }

    public String name() {
        return name;
    }

    long pid() {
        return process.pid();
    }

    /**
     * User and system time of every thread, ended ones too. Linux counts a whole process only in ticks of 10 ms, but each
     * living thread in nanoseconds, so the ticks serve only for the threads that have ended.
     */
    public synchronized double cpuSeconds() throws IOException {
        Optional<Duration> ticks = process.info().totalCpuDuration();
        if (ticks.isEmpty()) {
            throw failure("has ended");
        }
        double living = threads().mapToDouble(ChildProcess::cpuSeconds).sum();
        endedThreadsSeconds = Math.max(endedThreadsSeconds, ticks.get().toNanos() / 1e9 - living);
        return living + endedThreadsSeconds;
    }

    /** The time of a JVM's living compiler threads; 0 for any other program, and off Linux. */
    public double compilerSeconds() {
        return threads()
                .filter(thread -> readOrEmpty(thread.resolve("comm")).contains("CompilerThre"))
                .mapToDouble(ChildProcess::cpuSeconds)
                .sum();
    }

    /** Its resident set size. */
    public long residentBytes() throws IOException {
        Matcher linux = Pattern.compile("VmRSS:\\s+(\\d+)").matcher(readOrEmpty(Path.of("/proc/" + pid() + "/status")));
        String kib = linux.find() ? linux.group(1) : Shell.run("ps", "-o", "rss=", "-p", Long.toString(pid()));
        return Long.parseLong(kib.strip()) << 10;
    }

    /** The bytes of a JVM's heap that survive a full collection. */
    public long retainedHeapBytes() throws IOException {
        String histogram = Shell.run(Shell.jdkTool("jcmd"), Long.toString(pid()), "GC.class_histogram");
        Matcher total = Pattern.compile("Total +\\d+ +(\\d+)").matcher(histogram);
        if (!total.find()) {
            throw failure("gave jcmd no class histogram");
        }
        return Long.parseLong(total.group(1));
    }

    /** Sends SIGSTOP, which leaves its sockets open, or SIGCONT. */
    public void setFrozen(boolean frozen) throws IOException {
        this.frozen = frozen;
        Shell.run("sh", "-c", "kill -" + (frozen ? "STOP " : "CONT ") + pid());
    }

    /** Sends SIGTERM before SIGKILL, so that a JVM can write its flight recording. */
    @Override
    public void close() {
        if (!frozen) {
            terminate();
            process.onExit()
                    .completeOnTimeout(process, STOP_SECONDS_MAX, TimeUnit.SECONDS)
                    .join();
        }
        kill();
    }

    /** Sends SIGTERM, and does not wait. */
    public void terminate() {
        process.destroy();
    }

    /** Sends SIGKILL to it and its descendants (MariaDB's installer has some), and waits. */
    public void kill() {
        if (process.isAlive()) {
            List<ProcessHandle> offspring = process.descendants().toList();
            process.destroyForcibly().onExit().join();
            offspring.forEach(ProcessHandle::destroyForcibly);
        }
    }

    public boolean isAlive() {
        return process.isAlive();
    }

    /** The process must have ended. */
    public int exitCode() {
        return process.exitValue();
    }

    /** Waits for a line of its output. */
    Matcher awaitOutput(String regex) throws IOException, InterruptedException {
        Pattern wanted = Pattern.compile(regex);
        long start = System.nanoTime();
        while (true) {
            boolean alive = process.isAlive();
            Matcher found = wanted.matcher(output());
            if (found.find()) {
                return found;
            }
            if (!alive || System.nanoTime() - start > START_MAX.toNanos()) {
                throw failure("did not start");
            }
            Thread.sleep(POLL_MS);
        }
    }

    /** Waits until it accepts connections. */
    void awaitPort(int port) throws IOException, InterruptedException {
        long start = System.nanoTime();
        while (true) {
            try (var socket = new Socket()) {
                socket.connect(ProcessEnvironment.address(port));
                return;
            } catch (IOException notYet) {
                if (!process.isAlive() || System.nanoTime() - start > START_MAX.toNanos()) {
                    throw failure("did not start");
                }
                Thread.sleep(POLL_MS);
            }
        }
    }

    public void awaitSuccess() throws IOException, InterruptedException {
        if (process.waitFor() != 0) {
            throw failure("failed");
        }
    }

    /** All that it has printed so far. */
    public String output() throws IOException {
        return new String(Files.readAllBytes(log), UTF_8);
    }

    public String lastOutput() throws IOException {
        List<String> lines = output().lines().toList();
        return String.join("\n", lines.subList(Math.max(0, lines.size() - LOG_LINES_SHOWN), lines.size()));
    }

    private IOException failure(String what) throws IOException {
        return new IOException(name + " " + what + "; its last output was:\n" + lastOutput());
    }

    /** Empty off Linux. */
    private Stream<Path> threads() {
        File[] threads = new File("/proc/" + pid() + "/task").listFiles();
        return threads == null ? Stream.empty() : Stream.of(threads).map(File::toPath);
    }

    private static double cpuSeconds(Path thread) {
        String figures = readOrEmpty(thread.resolve("schedstat"));
        return figures.isEmpty() ? 0 : Long.parseLong(figures.split(" ", -1)[0]) / 1e9;
    }

    /** A thread's files go when it ends. */
    private static String readOrEmpty(Path file) {
        try {
            return Files.readString(file);
        } catch (IOException gone) {
            return "";
        }
    }
}
