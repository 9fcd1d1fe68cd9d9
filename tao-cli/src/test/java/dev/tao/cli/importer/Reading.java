package dev.tao.cli.importer;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tao.schema.AssocType;
import dev.tao.schema.FieldCodec;
import dev.tao.schema.Fields;
import dev.tao.schema.Schema;
import dev.tao.schema.SchemaFile;
import dev.tao.schema.Type;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import picocli.CommandLine;

/**
 * What a file reads as, with no cluster.
 *
 * @param entries each as "id id2 time fields"
 * @param bad each as "line: fault"
 */
record Reading(List<String> entries, List<String> bad, List<String> notes) {
    static final String SCHEMA_YAML = """
            objects:
              user:
                fields: {name: string, karma: int, active: bool, photo: bytes, score: float, boss: id}
              movie:
                fields: {title: string, genres: string}
              session:
                fields: {until: time, seen: time, hits: int}
            associations:
              friend: {from: user, to: user, inverse: friend, fields: {note: string}}
              follows: {from: user, to: user, inverse: followed_by}
              rated: {from: user, to: movie, inverse: rated_by, fields: {rating: float}}
              tagged: {from: user, to: movie, fields: {tag: string}}
              mutes: {from: user, to: user, fields: {until: time}}
            """;
    private static final Schema SCHEMA = SchemaFile.parse(SCHEMA_YAML);

    static Reading of(String type, String text, String... flags) {
        return of(type, text.getBytes(UTF_8), flags);
    }

    static Reading of(String type, byte[] bytes, String... flags) {
        return of(type, new ByteArrayInputStream(bytes), flags);
    }

    static Reading of(String typeName, InputStream bytes, String... flags) {
        Type type = Set.of("user", "movie", "session").contains(typeName)
                ? SCHEMA.objectType(typeName)
                : SCHEMA.assocType(typeName);
        try (var input = new TextInput(bytes)) {
            var file = input.open(
                    new WriteOptions().targetOf(SCHEMA, type), CommandLine.populateCommand(new ReadOptions(), flags));
            List<String> entries = new ArrayList<>();
            List<String> bad = new ArrayList<>();
            for (ImportRecord entry; (entry = file.next((line, fault) -> bad.add(line + ": " + fault))) != null; ) {
                Fields stored = FieldCodec.decode(type, FieldCodec.encode(type, entry.fields()));
                String edge = type instanceof AssocType ? " " + entry.ends().id2() + " " + entry.time() : "";
                entries.add(entry.ends().id() + edge + (stored.names().isEmpty() ? "" : " " + stored));
            }
            return new Reading(entries, bad, file.notes());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** The entries of a file that has no bad row. */
    List<String> clean() {
        assertThat(bad).isEmpty();
        return entries;
    }
}
