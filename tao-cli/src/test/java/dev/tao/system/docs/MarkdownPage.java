package dev.tao.system.docs;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.commonmark.ext.heading.anchor.IdGenerator;
import org.commonmark.node.Code;
import org.commonmark.node.FencedCodeBlock;
import org.commonmark.node.Heading;
import org.commonmark.node.Image;
import org.commonmark.node.Link;
import org.commonmark.node.Node;
import org.commonmark.parser.Parser;
import org.commonmark.renderer.text.TextContentRenderer;

/** A parsed Markdown file. */
record MarkdownPage(Node document) {
    static final Path CHECKOUT = Path.of(System.getProperty("tao.checkout"));

    static MarkdownPage read(Path file) {
        try {
            return new MarkdownPage(Parser.builder().build().parse(Files.readString(file)));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    List<FencedCodeBlock> codeBlocks() {
        return nodes(FencedCodeBlock.class).toList();
    }

    Stream<String> codeSpans() {
        return nodes(Code.class).map(Code::getLiteral);
    }

    /** Returns the destinations of the links and images. */
    Stream<String> links() {
        return Stream.concat(
                nodes(Link.class).map(Link::getDestination), nodes(Image.class).map(Image::getDestination));
    }

    /** Returns the headings' anchors, as GitHub makes them. */
    List<String> anchors() {
        IdGenerator ids = IdGenerator.builder().build();
        TextContentRenderer text = TextContentRenderer.builder().build();
        return nodes(Heading.class)
                .map(heading -> ids.generateId(text.render(heading).strip()))
                .toList();
    }

    private <T extends Node> Stream<T> nodes(Class<T> type) {
        return withDescendants(document).filter(type::isInstance).map(type::cast);
    }

    private static Stream<Node> withDescendants(Node node) {
        return Stream.concat(
                Stream.of(node),
                Stream.iterate(node.getFirstChild(), Objects::nonNull, Node::getNext)
                        .flatMap(MarkdownPage::withDescendants));
    }
}
