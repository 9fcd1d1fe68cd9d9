package dev.tao.system.testing;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tao.loadtest.servers.TaoProgram;
import dev.tao.sql.testing.Engine;
import dev.tao.sql.testing.TestDatabases;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A class data sharing archive of what a node loads from the JDK and the jars. It takes a third off the start of each
 * process, and is kept until a jar changes.
 */
public final class ClassArchive {
    private static final Path FOLDER = Path.of("target", "class-archive").toAbsolutePath();
    private static final Path ARCHIVE = FOLDER.resolve("tao.jsa");

    private ClassArchive() {}

    /** Has every {@link TaoProgram} and {@link CliProcess} that this JVM starts from now on use it. */
    public static synchronized void use() {
        if (System.getProperty(TaoProgram.ARGUMENT_FILE) != null) {
            return;
        }
        // Only jars can be archived, and they must open the class path.
        List<String> classPath = Stream.of(System.getProperty("java.class.path").split(File.pathSeparator))
                .sorted(Comparator.comparing(entry -> !entry.endsWith(".jar")))
                .toList();
        try {
            Path arguments = Files.createTempFile(Files.createDirectories(FOLDER), "java", ".args");
            arguments.toFile().deleteOnExit();
            Files.write(
                    arguments,
                    List.of(
                            quoted("-XX:SharedArchiveFile=" + ARCHIVE),
                            // A JVM whose options do not suit the archive starts without it, and must not print that.
                            "-Xlog:disable",
                            "-cp",
                            quoted(String.join(File.pathSeparator, classPath))));
            // Before the archive is made, since that starts a node too.
            System.setProperty(TaoProgram.ARGUMENT_FILE, arguments.toString());
            makeUnlessCurrent(
                    classPath.stream().filter(entry -> entry.endsWith(".jar")).toList());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static void makeUnlessCurrent(List<String> jars) throws IOException {
        Path madeFrom = FOLDER.resolve("sources.txt");
        String sources = Stream.concat(Stream.of(CliProcess.jdkTool("java")), jars.stream())
                .map(file -> file + " " + new File(file).lastModified())
                .collect(Collectors.joining("\n"));
        try (FileChannel otherJvms = FileChannel.open(FOLDER.resolve("lock"), CREATE, WRITE)) {
            otherJvms.lock();
            if (!Files.exists(madeFrom) || !Files.readString(madeFrom).equals(sources)) {
                Files.deleteIfExists(madeFrom);
                Files.deleteIfExists(ARCHIVE);
                dump(listClassesOfANode(), jars);
                Files.writeString(madeFrom, sources);
            }
        }
    }

    private static Path listClassesOfANode() throws IOException {
        Path list = FOLDER.resolve("classes.txt");
        List<String> options = List.of("-XX:TieredStopAtLevel=1", "-XX:DumpLoadedClassList=" + list);
        try (var databases = TestDatabases.create(Engine.MYSQL, 1);
                var node = NodeProcess.start(FOLDER, options, databases.urls(), "dev")) {
            assertThat(Cli.run("status", "--server", node.address()).out()).contains(node.address());
            node.stop();
        }
        return list;
    }

    private static void dump(Path classes, List<String> jars) throws IOException {
        Path log = FOLDER.resolve("dump.log");
        Process java = new ProcessBuilder(
                        CliProcess.jdkTool("java"),
                        "-Xshare:dump",
                        "--enable-native-access=ALL-UNNAMED",
                        "-XX:SharedClassListFile=" + classes,
                        "-XX:SharedArchiveFile=" + ARCHIVE,
                        "-cp",
                        String.join(File.pathSeparator, jars))
                .redirectErrorStream(true)
                .redirectOutput(log.toFile())
                .start();
        assertThat(java.onExit().join().exitValue())
                .as("the exit code of the dump; see %s", log)
                .isZero();
    }

    private static String quoted(String argument) {
        return '"' + argument.replace("\\", "\\\\").replace("\"", "\\\"") + '"';
    }
}
