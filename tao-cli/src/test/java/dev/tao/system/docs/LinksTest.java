package dev.tao.system.docs;

import static dev.tao.system.docs.MarkdownPage.CHECKOUT;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Relative links in Markdown lead to a file that exists, and to one of its headings if they name an anchor. */
class LinksTest {
    @Test
    void everyRelativeLinkInTheProjectResolves() {
        List<Path> pages = markdownUnder(CHECKOUT.toFile()).toList();

        assertThat(pages).contains(CHECKOUT.resolve("README.md"), CHECKOUT.resolve("examples/social/README.md"));
        assertThat(pages.stream()
                        .flatMap(page -> brokenLinks(page).map(link -> CHECKOUT.relativize(page) + " -> " + link)))
                .isEmpty();
    }

    @Test
    void missingFilesAndAnchorsAreFound(@TempDir Path folder) throws IOException {
        Files.writeString(folder.resolve("other.md"), "# MySQL's own `--flag`\n");
        Path page = Files.writeString(folder.resolve("page.md"), """
                # Top

                | Good | Broken |
                |---|---|
                | [a](#top), [b](other.md#mysqls-own---flag) | [c](#bottom), [d](other.md#top) |
                | [e](https://example.org/gone.md), `[f](gone.md)` | [g](gone.md), ![h](gone.png) |
                """);

        assertThat(brokenLinks(page)).containsExactly("#bottom", "other.md#top", "gone.md", "gone.png");
    }

    private static Stream<String> brokenLinks(Path page) {
        return MarkdownPage.read(page).links().filter(link -> isBroken(page, URI.create(link)));
    }

    private static boolean isBroken(Path page, URI link) {
        if (link.isAbsolute()) {
            return false;
        }
        Path target = link.getPath().isEmpty() ? page : page.resolveSibling(link.getPath());
        return link.getFragment() == null
                ? !Files.exists(target)
                : !Files.isRegularFile(target)
                        || !MarkdownPage.read(target).anchors().contains(link.getFragment());
    }

    /** Stays out of build output and installed packages, which other tests change meanwhile. */
    private static Stream<Path> markdownUnder(File folder) {
        return Stream.of(folder.listFiles())
                .filter(file -> !List.of("target", "node_modules").contains(file.getName()) && !file.isHidden())
                .flatMap(file -> file.isDirectory() ? markdownUnder(file) : Stream.of(file.toPath()))
                .filter(file -> file.toString().endsWith(".md"));
    }
}
