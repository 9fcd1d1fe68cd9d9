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

    ChildProcess(String name, Process process, Path log) {
        this.name = name;
        this.process = process;
        this.log = log;
    }

    public String name() {
        return name;
    }

    public long pid() {
        return process.pid();
    }

    /** User and system time of every thread, ended ones too. Linux reports it to 10 ms. */
    public double cpuSeconds() throws IOException {
        Optional<Duration> used = process.info().totalCpuDuration();
        if (used.isEmpty()) {
            throw failure("has ended");
        }
        return used.get().toNanos() / 1e9;
    }

    /** The time of a JVM's living compiler threads; 0 for any other program, and off Linux. */
    public double compilerSeconds() {
        File[] threads = new File("/proc/" + pid() + "/task").listFiles();
        return threads == null
                ? 0
                : Stream.of(threads)
                        .mapToDouble(thread -> compilerSeconds(thread.toPath()))
                        .sum();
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

    private static double compilerSeconds(Path thread) {
        try {
            if (!Files.readString(thread.resolve("comm")).contains("CompilerThre")) {
                return 0;
            }
            return Long.parseLong(Files.readString(thread.resolve("schedstat")).split(" ", -1)[0]) / 1e9;
        } catch (IOException ended) {
            return 0;
        }
    }
}
