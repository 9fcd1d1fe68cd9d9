package dev.tao.system.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.tao.client.Tao;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The {@code tao} command running a node in a process of its own. */
public final class NodeProcess implements AutoCloseable {
    private static final Pattern READY = Pattern.compile("is ready: (\\S+) \\(HTTP\\), (\\S+) \\(binary\\)");

    private final List<String> jvmOptions;
    private final List<String> lineWithoutPorts;
    private final Process process;
    private final Path output;

    private NodeProcess(Path folder, List<String> jvmOptions, List<String> lineWithoutPorts, int port, int httpPort)
            throws IOException {
        this.jvmOptions = jvmOptions;
        this.lineWithoutPorts = lineWithoutPorts;
        this.output = Files.createTempFile(folder, "node", ".log");
        List<String> line = new ArrayList<>(lineWithoutPorts);
        line.addAll(List.of("--port=" + port, "--http-port=" + httpPort));
        this.process = CliProcess.of(jvmOptions, line)
                .directory(folder.toFile())
                .redirectErrorStream(true)
                .redirectOutput(output.toFile())
                .start();
    }

    /** Starts a command on free ports in a 128 MB heap, and returns without waiting for it. */
    public static NodeProcess start(Path folder, List<String> mysqlUrls, String... command) throws IOException {
        return start(folder, List.of(), mysqlUrls, command);
    }

    public static NodeProcess start(Path folder, List<String> jvmOptions, List<String> mysqlUrls, String... command)
            throws IOException {
        List<String> options = new ArrayList<>(List.of("-XX:+ExitOnOutOfMemoryError"));
        // Otherwise a full collection leaves a megabyte or two of garbage in place, which liveHeapBytes would count.
        options.add("-XX:MarkSweepDeadRatio=0");
        if (jvmOptions.isEmpty()) {
            // Most nodes are gone before the optimising compiler would pay.
            options.add("-XX:TieredStopAtLevel=1");
        }
        options.addAll(jvmOptions);
        List<String> line = new ArrayList<>(List.of(command));
        if (!line.contains("--cache-size")) {
            line.addAll(List.of("--cache-size", "32m"));
        }
        mysqlUrls.forEach(url -> line.addAll(List.of("--mysql", url)));
        return new NodeProcess(folder, options, line, 0, 0);
    }

    /** Starts the same command on the ports that this one had, and returns without waiting for it. */
    public NodeProcess startAgain() throws IOException {
        return new NodeProcess(
                output.getParent(),
                jvmOptions,
                lineWithoutPorts,
                port(),
                URI.create(httpUrl()).getPort());
    }

    public boolean isAlive() {
        return process.isAlive();
    }

    public int port() {
        return URI.create("tao://" + address()).getPort();
    }

    public String httpUrl() {
        return awaitReady().group(1);
    }

    public String address() {
        return awaitReady().group(2);
    }

    public Tao connect() {
        return Tao.connect(List.of(address()), Duration.ofSeconds(60));
    }

    public String output() {
        try {
            return Files.readString(output);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** The bytes of heap that survive a full collection. */
    public long liveHeapBytes() throws IOException {
        Process histogram = new ProcessBuilder(
                        CliProcess.jdkTool("jcmd"), Long.toString(process.pid()), "GC.class_histogram")
                .start();
        Matcher total = Pattern.compile("Total +\\d+ +(\\d+)")
                .matcher(new String(histogram.getInputStream().readAllBytes(), UTF_8));
        assertThat(total.find()).isTrue();
        return Long.parseLong(total.group(1));
    }

    /** SIGSTOP. */
    public void freeze() throws IOException {
        signal("STOP");
    }

    /** SIGCONT. */
    public void thaw() throws IOException {
        signal("CONT");
    }

    /** SIGTERM. */
    public void stop() {
        process.destroy();
        process.onExit().join();
    }

    /** kill -9. */
    @Override
    public void close() {
        process.destroyForcibly().onExit().join();
    }

    private void signal(String name) throws IOException {
        Process kill = new ProcessBuilder("sh", "-c", "kill -" + name + " " + process.pid()).start();
        assertThat(kill.onExit().join().exitValue()).as("kill -%s", name).isZero();
    }

    private Matcher awaitReady() {
        await().pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(20))
                .atMost(Duration.ofSeconds(90))
                .until(() -> !process.isAlive() || READY.matcher(output()).find());
        Matcher ready = READY.matcher(output());
        assertThat(ready.find()).as("the node's output: %s", output()).isTrue();
        return ready;
    }
}
