package dev.tao.examples.node;

import dev.tao.server.testing.Tool;
import java.io.IOException;
import java.nio.file.Path;
import java.util.stream.Stream;

/** Runs programs in examples/node, once its packages are installed. */
final class NodeExample {
    private static final Path FOLDER = Path.of("../node").toAbsolutePath().normalize();
    private static boolean isInstalled;

    private NodeExample() {}

    /** Returns what the command printed, and fails unless it succeeds. It may begin with variables, as for {@code env}. */
    static String run(Path scratch, String... line) throws IOException, InterruptedException {
        install(scratch);
        return inFolder(scratch, line);
    }

    private static synchronized void install(Path scratch) throws IOException, InterruptedException {
        if (!isInstalled) {
            inFolder(scratch, Tool.find("npm"), "ci", "--prefer-offline", "--no-audit", "--no-fund");
            isInstalled = true;
        }
    }

    /** A tool leaves its output in the folder that it starts in, so it starts in another. */
    private static String inFolder(Path scratch, String... line) throws IOException, InterruptedException {
        Stream<String> shell = Stream.of("sh", "-c", "cd \"$0\" && exec env \"$@\"", FOLDER.toString());
        return Tool.run(scratch, Stream.concat(shell, Stream.of(line)).toArray(String[]::new))
                .succeeded();
    }
}
