package dev.tao.system.docs;

import static dev.tao.system.docs.MarkdownPage.CHECKOUT;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tao.schema.testing.Light;
import dev.tao.schema.testing.Slow;
import dev.tao.server.testing.Tool;
import dev.tao.system.testing.CliProcess;
import dev.tao.system.testing.NodeProcess;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.commonmark.node.FencedCodeBlock;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Follows docs/tutorial.md with bash, curl and a real {@code tao dev}. Each {@code sh} block is run as written, and must
 * print the block after it, or nothing if that is another {@code sh} block.
 */
@Slow
@Light
class TutorialTest {
    /** @param output where {@code …} stands for any one value */
    private record Step(String commands, String output) {}

    @TempDir
    Path folder;

    @Test
    void everyCommandPrintsWhatThePageShows() throws Exception {
        List<Step> steps = steps();
        Step start = steps.stream()
                .filter(step -> step.commands().startsWith("./tao dev "))
                .findFirst()
                .orElseThrow();
        List<Step> secondTerminal = steps.subList(steps.indexOf(start) + 1, steps.size());
        assertThat(secondTerminal).anyMatch(step -> step.commands().contains("/v1/batch"));

        runInOneShell("", steps.subList(0, steps.indexOf(start)));
        String[] arguments =
                start.commands().strip().substring("./tao ".length()).split(" ");
        // An ephemeral store goes in the JVM's temporary folder, and a killed node leaves it there.
        List<String> jvmOptions = List.of("-XX:TieredStopAtLevel=1", "-Djava.io.tmpdir=" + folder);
        try (var dev = NodeProcess.start(folder, jvmOptions, List.of(), arguments)) {
            String readyLine = start.output()
                    .replace("http://127.0.0.1:7070", dev.httpUrl())
                    .replace("127.0.0.1:7071", dev.address());
            assertThat(dev.output()).contains(readyLine);
            runInOneShell(redirectTo(dev), secondTerminal);
        }
    }

    private static List<Step> steps() {
        List<Step> steps = new ArrayList<>();
        for (FencedCodeBlock block :
                MarkdownPage.read(CHECKOUT.resolve("docs/tutorial.md")).codeBlocks()) {
            if (block.getInfo().equals("sh")) {
                steps.add(new Step(block.getLiteral(), ""));
            } else {
                Step last = steps.remove(steps.size() - 1);
                // The page wraps long lines of JSON, and indents what continues a line.
                steps.add(new Step(
                        last.commands(), last.output() + block.getLiteral().replaceAll("\n +", "")));
            }
        }
        return steps;
    }

    /** Returns shell code after which {@code curl} and {@code ./tao} reach this node, not the default ports. */
    private static String redirectTo(NodeProcess dev) {
        String tao = CliProcess.of().command().stream()
                .map(word -> "'" + word.replace("'", "'\\''") + "'")
                .collect(joining(" "));
        return """
                unset ${!TAO_@}
                function curl { command curl -q --silent --show-error --noproxy '*' --connect-to ::%s "$@"; }
                function ./tao { TAO_SERVER=%s %s "$@"; }
                """.formatted(URI.create(dev.httpUrl()).getAuthority(), dev.address(), tao);
    }

    /** One shell, because a later step uses a variable that an earlier one set. */
    private void runInOneShell(String setUp, List<Step> steps) throws IOException, InterruptedException {
        var script = new StringBuilder(setUp + "set -e -o pipefail\nexec 2>&1\n");
        steps.forEach(step -> script.append(step.commands()).append("printf '\\0'\n"));
        Path file = Files.writeString(folder.resolve("steps.sh"), script);

        String[] printed = Tool.run(folder, "bash", file.toString()).succeeded().split("\0", -1);

        assertThat(printed).hasSize(steps.size() + 1);
        for (int i = 0; i < steps.size(); i++) {
            assertThat(printed[i].strip())
                    .as(steps.get(i).commands())
                    .matches(pattern(steps.get(i).output()));
        }
    }

    private static String pattern(String output) {
        return Stream.of(output.strip().split("…", -1)).map(Pattern::quote).collect(joining("[\\w-]+"));
    }
}
