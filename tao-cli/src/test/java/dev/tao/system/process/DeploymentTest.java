package dev.tao.system.process;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.tao.server.testing.Tool;
import dev.tao.sql.testing.Engine;
import dev.tao.sql.testing.TestDatabases;
import dev.tao.system.testing.Cli;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.jar.Attributes;
import java.util.jar.JarOutputStream;
import java.util.jar.Manifest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.snakeyaml.engine.v2.api.Load;
import org.snakeyaml.engine.v2.api.LoadSettings;

/** What can be tried of the launcher and of the files in deploy/ without a container runtime. */
class DeploymentTest {
    private static final Path CHECKOUT = Path.of(System.getProperty("tao.checkout"));

    @TempDir
    Path folder;

    @ParameterizedTest
    @CsvSource({
        "TAO_JAVA_OPTS=, G1",
        "TAO_JAVA_OPTS=-XX:+UseParallelGC, Parallel",
        "JAVA_TOOL_OPTIONS=-XX:+UseSerialGC, Serial"
    })
    void onOneCoreTheCollectorIsG1UnlessAnotherIsNamed(String setting, String collector) throws Exception {
        // Java wants a jar even when it is asked only for its version.
        var manifest = new Manifest();
        manifest.getMainAttributes().put(Attributes.Name.MANIFEST_VERSION, "1.0");
        new JarOutputStream(Files.newOutputStream(folder.resolve("empty.jar")), manifest).close();
        Tool launch = Tool.run(
                folder,
                "env",
                "JAVA_HOME=" + System.getProperty("java.home"),
                "JDK_JAVA_OPTIONS=-XX:ActiveProcessorCount=1 -Xlog:gc",
                "JAVA_TOOL_OPTIONS=",
                "TAO_JAVA_OPTS=",
                "TAO_JAR=empty.jar",
                setting,
                "sh",
                "-c",
                "TAO_JAVA_OPTS=\"$TAO_JAVA_OPTS -version\" exec sh \"$0\"",
                CHECKOUT.resolve("scripts/launch").toString());

        assertThat(launch.succeeded()).contains("Using " + collector);
    }

    @Test
    void composesInitSucceedsAfterTheSchemaHasChanged() throws IOException {
        JsonNode compose = documents("compose.yaml").get(0);

        assertInitOutlivesAChange(compose.at("/services/init/command"), Map.of());
        assertThat(compose.at("/x-tao/environment/TAO_MYSQL").asText())
                .as("the image's certificate cannot be verified")
                .contains("sslMode=REQUIRED");
    }

    @Test
    void theJobSucceedsAfterTheSchemaHasChangedAndWaitsForMySql() throws IOException {
        JsonNode job = documents("kubernetes/init.yaml").get(0).get("spec");
        Map<String, String> settings = new HashMap<>();
        documents("kubernetes/settings.yaml")
                .get(0)
                .get("data")
                .properties()
                .forEach(entry -> settings.put(entry.getKey(), entry.getValue().asText()));

        assertInitOutlivesAChange(job.at("/template/spec/containers/0/args"), settings);
        assertThat(job.path("backoffLimit").asInt()).isEqualTo(Integer.MAX_VALUE);
        assertConfined(job);
    }

    @ParameterizedTest
    @ValueSource(strings = {"leaders", "followers"})
    void aPodResolvesEarlyIsPacedAndGivesCommandsANameFromTheCertificate(String role) throws IOException {
        List<JsonNode> documents = documents("kubernetes/" + role + ".yaml");
        JsonNode set = documents.get(1).get("spec");

        assertThat(documents.get(0).at("/spec/publishNotReadyAddresses").asBoolean())
                .isTrue();
        assertThat(set.path("minReadySeconds").asInt()).isPositive();
        assertThat(set.at("/template/spec/containers/0/env"))
                .filteredOn(variable -> variable.get("name").asText().equals("TAO_SERVER"))
                .map(variable -> variable.get("value").asText())
                .singleElement()
                .isIn("tao.$(NAMESPACE).svc:7071", "$(POD).tao-follower.$(NAMESPACE).svc:7071");
        assertConfined(set);
    }

    private static void assertConfined(JsonNode workload) {
        assertThat(workload.at("/template/spec/securityContext/seccompProfile/type")
                        .asText())
                .isEqualTo("RuntimeDefault");
    }

    private void assertInitOutlivesAChange(JsonNode arguments, Map<String, String> settings) throws IOException {
        Path schema = folder.resolve("schema.yaml");
        List<String> line = new ArrayList<>();
        arguments.forEach(argument ->
                line.add(argument.asText().replaceFirst("/etc/.*", "FILE").replace("FILE", schema.toString())));
        try (var databases = TestDatabases.create(Engine.SQLITE, 1)) {
            Map<String, String> environment = new HashMap<>(settings);
            environment.put("TAO_MYSQL", databases.urls().get(0));
            for (String type : List.of("user", "post")) {
                Files.writeString(schema, "objects: {" + type + ": {}}");
                Cli run = Cli.run(environment, line.toArray(String[]::new));
                assertThat(run.exit()).as(run.err()).isZero();
                assertThat(run.err().contains("differs")).isEqualTo(type.equals("post"));
            }
        }
    }

    private static List<JsonNode> documents(String file) throws IOException {
        List<JsonNode> documents = new ArrayList<>();
        new Load(LoadSettings.builder().build())
                .loadAllFromString(Files.readString(CHECKOUT.resolve("deploy/" + file)))
                .forEach(document -> documents.add(new ObjectMapper().valueToTree(document)));
        return documents;
    }
}
