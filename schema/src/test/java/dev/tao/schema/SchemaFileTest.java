package dev.tao.schema;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tao.schema.bytes.ByteReader;
import dev.tao.schema.bytes.ByteWriter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SchemaFileTest {
    private static final String SOCIAL = """
            objects:
              user:
                fields:
                  name: string
                  karma: {type: int, default: 0}
              movie:
                fields: {title: string, poster: {type: bytes, default: AQI=}}
            associations:
              friend:  {from: user, to: user, inverse: friend}
              viewed:  {from: user, to: any, limit: 1000}
              rated:
                from: user
                to: movie
                inverse: rated_by
                fields: {rating: float}
            """;

    @Test
    void typesAreNumberedInOrderAndAnInverseMirrorsItsType() {
        Schema schema = SchemaFile.parse(SOCIAL);
        List<Field> rating = List.of(new Field(1, "rating", FieldType.FLOAT, null));

        assertThat(schema.objectType("user").fields())
                .containsExactly(
                        new Field(1, "name", FieldType.STRING, null), new Field(2, "karma", FieldType.INT, 0L));
        assertThat(schema.assocTypes())
                .containsExactly(
                        new AssocType(3, "friend", "user", "user", 3, 6_000, List.of()),
                        new AssocType(4, "viewed", "user", "any", AssocType.ONE_WAY, 1_000, List.of()),
                        new AssocType(5, "rated", "user", "movie", 6, 6_000, rating),
                        new AssocType(6, "rated_by", "movie", "user", 5, 6_000, rating));
    }

    @Test
    void aStoredSchemaReadsBackTheSame() {
        Schema schema = SchemaFile.parse(SOCIAL);

        Schema read = Schema.read(new ByteReader(ByteWriter.encode(schema::write)));

        assertThat(read).usingRecursiveComparison().isEqualTo(schema);
        assertThat(read.declaresSameAs(schema)).isTrue();
        assertThat(read.declaresSameAs(SchemaFile.parse(SOCIAL.replace("default: 0", "default: 1"))))
                .isFalse();
    }

    @Test
    void aFileSavedOnWindowsDeclaresTheSame(@TempDir Path folder) throws IOException {
        Path file = Files.writeString(folder.resolve("schema.yaml"), windows(SOCIAL));

        assertThat(SchemaFile.read(file).declaresSameAs(SchemaFile.parse(SOCIAL)))
                .isTrue();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            name: string       | name: text          | 4  | unknown field type "text"
            name: string       | name:               | 4  | field name needs a type
            name: string       | karma: int          | 5  | "karma" is given twice
            name: string       | 1st: string         | 4  | not a valid name
            default: 0         | default: lots       | 5  | must be a whole number
            default: 0         | defualt: 0          | 5  | unknown key "defualt"
            `  movie:`         | `  any:`            | 6  | cannot name one
            associations:      | assocs:             | 8  | unknown key "assocs"
            `to: user, `       | `to: movie, `       | 9  | its own inverse
            `to: any, `        | ``                  | 10 | needs "to"
            limit: 1000        | limit: 0            | 10 | limit must be from 1 to 100000
            to: movie          | to: film            | 13 | "film", which is not an object type
            to: movie          | to: [movie]         | 13 | needs a single value
            to: movie          | to: movie: x        | 13 | not valid YAML
            inverse: rated_by  | inverse: viewed     | 14 | already declared
            """)
    void aMistakeIsNamedWithItsLine(String right, String wrong, int line, String cause) {
        String broken = SOCIAL.replace(right, wrong);
        for (String text : List.of(broken, windows(broken))) {
            assertThatThrownBy(() -> SchemaFile.parse(text))
                    .isInstanceOf(TaoException.class)
                    .hasMessageContainingAll("line " + line + ":", cause);
        }
    }

    @Test
    void aFileThatIsMissingEmptyOrNotTextSaysSo(@TempDir Path folder) throws IOException {
        Path latin1 = Files.write(folder.resolve("latin1.yaml"), new byte[] {'#', (byte) 0xe9, '\n'});

        assertThatThrownBy(() -> SchemaFile.read(folder.resolve("none.yaml"))).hasMessageContaining("there is no file");
        assertThatThrownBy(() -> SchemaFile.read(latin1)).hasMessageContainingAll("latin1.yaml", "UTF-8");
        assertThatThrownBy(() -> SchemaFile.parse("")).hasMessageContaining("is empty");
        assertThatThrownBy(() -> SchemaFile.parse("objects:")).hasMessageContaining("from 1 to");
    }

    @Test
    void anUnknownTypeListsTheKnownOnesAndCannotBreakALine() {
        assertThatThrownBy(() -> SchemaFile.parse(SOCIAL).objectType("us\ner"))
                .hasMessageContaining("user, movie")
                .hasMessageNotContaining("\n");
    }

    private static String windows(String text) {
        return "\uFEFF" + text.replace("\n", "\r\n");
    }

    @Test
    void anArenaIsSharedWithTheInverseAndSurvivesStoringAndPrinting() {
        Schema schema = SchemaFile.parse("""
                objects: {user: {arena: 30%}, post: }
                associations:
                  likes: {from: user, to: post, inverse: liked_by, arena: 60 %}
                """);

        assertThat(schema.types()).extracting(schema::arenaPercent).containsExactly(30, 0, 60, 60);
        assertThat(schema.arenasPercent()).isEqualTo(90);
        assertThat(Schema.read(new ByteReader(ByteWriter.encode(schema::write))).declaresSameAs(schema))
                .isTrue();
        assertThat(SchemaFile.parse(SchemaFile.format(schema)).declaresSameAs(schema))
                .isTrue();
        assertThat(SchemaChange.between(
                                schema,
                                SchemaFile.parse(SchemaFile.format(schema).replace("30%", "5%")),
                                Set.of())
                        .differences())
                .containsExactly("~ user: arena 30% becomes 5%");
    }

    @ParameterizedTest
    @CsvSource({"10, whole percent", "0.1, whole percent", "64m, whole percent", "0%, whole percent", "41%, come to 91%"
    })
    void anArenaThatIsNoShareOrLeavesTooLittleIsRefused(String arena, String words) {
        assertThatThrownBy(() -> SchemaFile.parse("objects: {user: {arena: 50%}, post: {arena: " + arena + "}}"))
                .isInstanceOf(TaoException.class)
                .hasMessageContaining(words);
    }
}
