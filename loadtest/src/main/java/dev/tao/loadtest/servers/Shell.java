package dev.tao.loadtest.servers;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Path;

/** Runs short commands. */
final class Shell {
    private Shell() {}

    /** Returns what the command printed, or fails with its last line. */
    static String run(ProcessBuilder command) throws IOException {
        Process process = command.redirectErrorStream(true).start();
        process.getOutputStream().close();
        String output = new String(process.getInputStream().readAllBytes(), UTF_8).strip();
        if (process.onExit().join().exitValue() != 0) {
            throw new IOException(output.substring(output.lastIndexOf('\n') + 1));
        }
        return output;
    }

    static String run(String... command) throws IOException {
        return run(new ProcessBuilder(command));
    }

    static String jdkTool(String name) {
        return Path.of(System.getProperty("java.home"), "bin", name).toString();
    }
}
