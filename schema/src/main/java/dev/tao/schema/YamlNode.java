package dev.tao.schema;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.snakeyaml.engine.v2.api.LoadSettings;
import org.snakeyaml.engine.v2.api.lowlevel.Compose;
import org.snakeyaml.engine.v2.api.lowlevel.Parse;
import org.snakeyaml.engine.v2.common.Anchor;
import org.snakeyaml.engine.v2.events.AliasEvent;
import org.snakeyaml.engine.v2.events.CollectionEndEvent;
import org.snakeyaml.engine.v2.events.CollectionStartEvent;
import org.snakeyaml.engine.v2.events.Event;
import org.snakeyaml.engine.v2.exceptions.Mark;
import org.snakeyaml.engine.v2.exceptions.MarkedYamlEngineException;
import org.snakeyaml.engine.v2.exceptions.YamlEngineException;
import org.snakeyaml.engine.v2.nodes.MappingNode;
import org.snakeyaml.engine.v2.nodes.Node;
import org.snakeyaml.engine.v2.nodes.NodeTuple;
import org.snakeyaml.engine.v2.nodes.ScalarNode;
import org.snakeyaml.engine.v2.nodes.SequenceNode;
import org.snakeyaml.engine.v2.nodes.Tag;
import org.snakeyaml.engine.v2.schema.CoreSchema;

/** A value in a YAML file with its key and line, so that every error can name both. */
public final class YamlNode {
    private static final int DEPTH_MAX = 50;

    private final String source;
    private final String key;
    private final int line;
    private final Node node;

    private YamlNode(String source, String key, int line, Node node) {
        this.source = source;
        this.key = key;
        this.line = line;
        this.node = node;
    }

    public static YamlNode read(Path file) {
        try {
            return parse(file.toString(), Files.readAllBytes(file));
        } catch (NoSuchFileException e) {
            throw TaoException.invalid("there is no file " + file);
        } catch (IOException e) {
            throw TaoException.invalid("cannot read " + file + ": " + e.getMessage());
        }
    }

    static YamlNode parse(String source, byte[] content) {
        LoadSettings settings =
                LoadSettings.builder().setSchema(new CoreSchema()).build();
        try {
            checkNesting(source, new Parse(settings).parseInputStream(new ByteArrayInputStream(content)));
            Node root = new Compose(settings)
                    .composeInputStream(new ByteArrayInputStream(content))
                    .orElseThrow(() -> TaoException.invalid(source + " is empty"));
            return new YamlNode(source, "the file", lineOf(root.getStartMark()), root);
        } catch (MarkedYamlEngineException e) {
            throw error(source, lineOf(e.getProblemMark()), "this is not valid YAML: " + e.getProblem());
        } catch (YamlEngineException e) {
            throw TaoException.invalid(source + " cannot be read as YAML in UTF-8: " + e.getMessage());
        } catch (NumberFormatException e) {
            // The scanner lets this through, and with it loses the line.
            throw TaoException.invalid(
                    source + " is not valid YAML: an escape in double quotes is cut short, or past the end of Unicode");
        }
    }

    /** The composer recurses with no limit, and never ends on a map that is merged into itself. */
    private static void checkNesting(String source, Iterable<Event> events) {
        Deque<Optional<Anchor>> open = new ArrayDeque<>();
        for (Event event : events) {
            if (event instanceof CollectionStartEvent start) {
                open.push(start.getAnchor());
            } else if (event instanceof CollectionEndEvent) {
                open.pop();
            }
            if (open.size() > DEPTH_MAX) {
                throw error(source, lineOf(event.getStartMark()), "this is nested more than " + DEPTH_MAX + " deep");
            }
            if (event instanceof AliasEvent alias && open.contains(alias.getAnchor())) {
                throw error(source, lineOf(event.getStartMark()), "an alias cannot be inside the value that it names");
            }
        }
    }

    public String key() {
        return key;
    }

    boolean isMap() {
        return node instanceof MappingNode;
    }

    public boolean isNull() {
        return node.getTag().equals(Tag.NULL);
    }

    public String text() {
        if (node instanceof ScalarNode scalar && !isNull()) {
            return scalar.getValue();
        }
        throw error(key + " needs a single value");
    }

    /** The values of a list, or the one value of anything else. */
    public List<String> texts() {
        return node instanceof SequenceNode list
                ? list.getValue().stream()
                        .map(item -> new YamlNode(source, key, line, item).text())
                        .toList()
                : List.of(text());
    }

    /** The entries of a map, in order. No value at all counts as an empty map. */
    public Map<String, YamlNode> entries() {
        Map<String, YamlNode> entries = new LinkedHashMap<>();
        if (node instanceof MappingNode map) {
            for (NodeTuple entry : map.getValue()) {
                int entryLine = lineOf(entry.getKeyNode().getStartMark());
                String name = new YamlNode(source, "a key", entryLine, entry.getKeyNode()).text();
                var value = new YamlNode(source, name, entryLine, entry.getValueNode());
                if (entries.put(name, value) != null) {
                    throw value.error(TaoException.quote(name) + " is given twice");
                }
            }
        } else if (!isNull()) {
            throw error(key + " must hold \"name: value\" entries");
        }
        return entries;
    }

    /** The entries of a map that may have only the given keys. */
    public Map<String, YamlNode> entries(Collection<String> allowed) {
        Map<String, YamlNode> entries = entries();
        entries.forEach((name, value) -> {
            if (!allowed.contains(name)) {
                throw value.error("unknown key " + TaoException.quote(name) + " in " + key + "; expected "
                        + String.join(", ", allowed));
            }
        });
        return entries;
    }

    public TaoException error(String message) {
        return error(source, line, message);
    }

    private static TaoException error(String source, int line, String message) {
        return TaoException.invalid(source + ", line " + line + ": " + message);
    }

    private static int lineOf(Optional<Mark> mark) {
        return mark.map(Mark::getLine).orElse(0) + 1;
    }
}
