package dev.tao.system.docs;

import static dev.tao.system.docs.MarkdownPage.CHECKOUT;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** In the pages for contributors, each {@code Type}, {@code Type.Nested} or {@code Type.method} in backticks exists in the source. */
class ClassNamesTest {
    private static final Pattern NAME = Pattern.compile("([A-Z][a-z]\\w*)(?:\\.(\\w+))?(?:<\\w+>)?");
    private static final Map<String, List<Path>> SOURCES = Stream.of(CHECKOUT, CHECKOUT.resolve("examples"))
            .flatMap(folder -> Stream.of(folder.toFile().listFiles(File::isDirectory)))
            .flatMap(module -> filesUnder(new File(module, "src")))
            .collect(Collectors.groupingBy(file -> file.getFileName().toString()));

    @Test
    void contributorsPagesNameOnlyWhatExists() throws IOException {
        for (String page : List.of("CONTRIBUTING.md", "docs/architecture.md", "docs/testing.md")) {
            assertThat(unknownNames(CHECKOUT.resolve(page))).as(page).isEmpty();
        }
    }

    @Test
    void missingTypesAndMembersAreFound(@TempDir Path folder) throws IOException {
        Path page = Files.writeString(
                folder.resolve("page.md"), "`Write`, `Write.Put`, `COMMIT`, `Gone`, `Write.Gone`, `GraphCache.gone`");

        assertThat(unknownNames(page)).containsExactly("Gone", "Write.Gone", "GraphCache.gone");
    }

    private static List<String> unknownNames(Path page) throws IOException {
        List<String> unknown = new ArrayList<>();
        for (String span : MarkdownPage.read(page).codeSpans().toList()) {
            Matcher name = NAME.matcher(span);
            if (name.matches() && !span.endsWith(".txt") && !exists(name.group(1), name.group(2))) {
                unknown.add(span);
            }
        }
        return unknown;
    }

    private static boolean exists(String type, String member) throws IOException {
        for (Path source : SOURCES.getOrDefault(type + ".java", List.of())) {
            if (member == null
                    || Pattern.compile("(class|interface|enum|record) %1$s\\b|[\\w>] %1$s\\(".formatted(member))
                            .matcher(Files.readString(source))
                            .find()) {
                return true;
            }
        }
        return false;
    }

    private static Stream<Path> filesUnder(File file) {
        return file.isDirectory()
                ? Stream.of(file.listFiles()).flatMap(ClassNamesTest::filesUnder)
                : Stream.of(file.toPath());
    }
}
