package dev.tao.system.process;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.tao.schema.testing.Slow;
import dev.tao.server.testing.Http;
import dev.tao.server.testing.Tool;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import java.util.zip.ZipFile;
import javax.xml.parsers.DocumentBuilderFactory;
import javax.xml.xpath.XPathFactory;
import javax.xml.xpath.XPathNodes;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What the build has packaged, unpacked somewhere else. It runs after the package phase. */
@Slow
class PackageIT {
    private static final Path CHECKOUT = Path.of(System.getProperty("tao.checkout"));
    private static final String VERSION = System.getProperty("tao.version");

    @TempDir
    private static Path folder;

    private static Path home;
    private static String tao;

    @BeforeAll
    static void unpack() throws Exception {
        Path spaced = Files.createDirectory(folder.resolve("my programs"));
        Tool.run(
                        spaced,
                        "tar",
                        "-xzf",
                        CHECKOUT.resolve("tao-cli/target/tao-" + VERSION + ".tar.gz")
                                .toString())
                .succeeded();
        home = spaced.resolve("tao-" + VERSION);
        tao = Files.createSymbolicLink(folder.resolve("tao"), home.resolve("bin/tao"))
                .toString();
    }

    @Test
    void itServesFromAnyFolderAndToAClientOfThreeJars() throws Exception {
        Path log = folder.resolve("dev.log");
        Process node = new ProcessBuilder(tao, "dev", "--port", "0", "--http-port", "0", "--cache-size", "16m")
                .directory(folder.toFile())
                .redirectErrorStream(true)
                .redirectOutput(log.toFile())
                .start();
        try {
            await().atMost(Duration.ofMinutes(1))
                    .until(() -> !node.isAlive() || Files.readString(log).contains("(binary)"));
            Matcher url = Pattern.compile("is ready: (\\S+) \\(HTTP\\), (\\S+)").matcher(Files.readString(log));
            assertThat(url.find()).as(Files.readString(log)).isTrue();
            var http = new Http(url.group(1));
            http.send("PUT", "/v1/assocs/1/follows/2", "").expect(201);
            assertThat(List.of("/", "/metrics", "/openapi.json"))
                    .allMatch(path -> http.get(path).status() == 200);
            assertThat(folder.resolve("tao-data")).isNotEmptyDirectory();
            assertThat(runApplication(url.group(2))).contains("dev.tao.client counts 1");
        } finally {
            node.destroy();
            node.waitFor();
        }
    }

    @Test
    void itKnowsItsVersionAndCompletesItsCommands() throws Exception {
        assertThat(Tool.run(folder, tao, "--version").succeeded()).isEqualTo("tao " + VERSION + "\n");
        String tab =
                "source <(\"$0\" completion); COMP_WORDS=(tao shard reb); COMP_CWORD=2; COMP_LINE='tao shard reb'; _complete_tao; echo \"${COMPREPLY[@]}\"";
        assertThat(Tool.run(folder, "bash", "-c", tab, tao).succeeded()).isEqualTo("rebalance\n");
    }

    @Test
    void everyLibraryIsInTheNotices() throws IOException {
        String notices = Files.readString(home.resolve("licenses/THIRD-PARTY.txt"));
        try (Stream<Path> jars = Files.list(home.resolve("lib"))) {
            assertThat(jars.map(jar -> jar.getFileName().toString().replaceFirst("-\\d.*", ""))
                            .filter(name -> !name.startsWith("tao-")))
                    .hasSizeGreaterThan(20)
                    .noneMatch(name -> name.contains("junit"))
                    .allMatch(name -> notices.contains(":" + name + ":"));
        }
        assertThat(home.resolve("licenses/mysql-connector-j/LICENSE")).isNotEmptyFile();
    }

    @Test
    void theClientHasItsSourcesAndJavadoc() throws IOException {
        for (var kind : Map.of("sources", "dev/tao/client/Tao.java", "javadoc", "dev/tao/client/Tao.html")
                .entrySet()) {
            try (var jar = new ZipFile(
                    CHECKOUT.resolve("tao-client/target/tao-client-%s-%s.jar".formatted(VERSION, kind.getKey()))
                            .toFile())) {
                assertThat(jar.getEntry(kind.getValue())).isNotNull();
                assertThat(jar.stream().anyMatch(entry -> entry.getName().contains("/internal/")))
                        .as("internals in the %s", kind.getKey())
                        .isEqualTo(kind.getKey().equals("sources"));
            }
        }
    }

    @Test
    void theClientWeighsUnderAMegabyteAndBringsOnlyAnnotations() throws Exception {
        String inherited =
                "//dependency[not(ancestor::dependencyManagement or ancestor::plugin or scope='test' or optional='true')]/artifactId";
        List<String> dependencies = new ArrayList<>();
        for (String module : List.of(".", "schema", "tao-protocol", "tao-client")) {
            var pom = DocumentBuilderFactory.newInstance()
                    .newDocumentBuilder()
                    .parse(CHECKOUT.resolve(module).resolve("pom.xml").toFile());
            XPathFactory.newInstance()
                    .newXPath()
                    .evaluateExpression(inherited, pom, XPathNodes.class)
                    .forEach(name -> dependencies.add(name.getTextContent()));
        }

        assertThat(dependencies).containsExactlyInAnyOrder("jspecify", "tao-schema", "tao-protocol");
        assertThat(clientJars().mapToLong(jar -> jar.toFile().length()).sum()).isBetween(100_000L, 1_000_000L);
    }

    /** Runs a program whose module path has the client's own jars and no library. */
    private static String runApplication(String follower) throws Exception {
        Path source = Files.writeString(folder.resolve("App.java"), """
            import dev.tao.client.Tao;

            class App {
                public static void main(String[] followers) {
                    try (Tao tao = Tao.connect(followers)) {
                        System.out.println(Tao.class.getModule().getName() + " counts " + tao.assocCount(1, "follows"));
                    }
                }
            }
            """);
        return Tool.run(
                        folder,
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "--module-path",
                        clientJars().map(Path::toString).collect(Collectors.joining(File.pathSeparator)),
                        "--add-modules",
                        "dev.tao.client,dev.tao.protocol,dev.tao.schema",
                        source.toString(),
                        follower)
                .succeeded();
    }

    private static Stream<Path> clientJars() {
        return Stream.of("schema", "protocol", "client")
                .map(name -> home.resolve("lib/tao-%s-%s.jar".formatted(name, VERSION)));
    }
}
