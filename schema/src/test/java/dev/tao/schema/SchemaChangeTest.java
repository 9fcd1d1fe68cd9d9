package dev.tao.schema;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tao.schema.bytes.Blob;
import dev.tao.schema.bytes.ByteReader;
import dev.tao.schema.bytes.ByteWriter;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SchemaChangeTest {
    private static final String FILE = """
            objects:
              user: {fields: {name: string, karma: {type: int, default: 0}}}
              movie:
            associations:
              follows: {from: user, to: user, inverse: followed_by}
              viewed: {from: user, to: movie, fields: {at: int, via: string}}
              blocks: {from: user, to: user}
              seen_by: {from: movie, to: user}
            """;
    private static final Schema STORED = SchemaFile.parse(FILE);

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            movie:       | `movie: \\n  tag:`                   | + object tag
            blocks:      | `a: {from: any, to: any}\\n  blocks:` | + association a
            name: string | name: string, bio: string           | + field user.bio: string
            name: string | name: string, b: {type: bool, default: true} | + field user.b: bool, default true
            `name: string, ` | ``                              | - field user.name is retired, and its values are hidden
            default: 0   | default: 7                          | ~ field user.karma: default 0 becomes 7
            `, default: 0` | ``                                | ~ field user.karma: default 0 becomes none
            name: string | name: {type: string, default: "a\\tb"} | ~ field user.name: default none becomes "a\\tb"
            to: movie    | to: movie, limit: 5                 | ~ viewed: limit 6000 becomes 5
            """)
    void eachDifferenceIsNamedAndMakesTheNextVersion(String before, String after, String line) {
        Schema declared = SchemaFile.parse(FILE.replace(before, after.replace("\\n", "\n")));
        SchemaChange change = SchemaChange.between(STORED, declared, Set.of());
        assertThat(change.differences()).containsExactly(line);
        assertThat(change.result().version()).isEqualTo(2);
        assertThat(change.result().declaresSameAs(declared)).isTrue();
        assertThat(change.result().filling()).isEmpty();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            movie                  | film                    | object movie is missing, and a type cannot be renamed
            blocks:                | mutes:                  | association blocks is missing
            name: string           | name: bytes             | field user.name is stored as string and cannot become bytes
            at: int                | at: id                  | field viewed.at is stored as int and cannot become id
            to: movie              | to: any                 | the edges of viewed go from user to movie, which cannot change
            ', inverse: followed_by' | ''                    | the inverse of follows is followed_by, which cannot be removed or changed
            followed_by            | fans                    | the inverse of follows is followed_by
            'to: user}'            | 'to: user, inverse: blocks}' | blocks has one-way edges, so it cannot become symmetric
            """)
    void aChangeThatWouldMisreadStoredDataIsRefusedByName(String before, String after, String words) {
        String file =
                FILE.replace(before, after).replace("from: movie, to: user, inverse: blocks", "from: movie, to: user");
        assertThatThrownBy(() -> change(STORED, file)).hasMessageContainingAll("nothing was changed", words);
    }

    @Test
    void aTypeWithEdgesCannotBecomeAnInverseAndEveryRefusalIsListed() {
        String file = FILE.replace("  seen_by: {from: movie, to: user}\n", "")
                .replace("to: movie", "to: movie, inverse: seen_by")
                .replace("karma: {type: int", "karma: {type: float");
        assertThatThrownBy(() -> change(STORED, file))
                .hasMessageContainingAll(
                        "seen_by has edges of its own, so it cannot become the inverse of viewed", "field user.karma");
    }

    @Test
    void reorderingChangesNoNumber() {
        String reordered = """
                associations:
                  seen_by: {from: movie, to: user}
                  blocks: {from: user, to: user}
                  viewed: {from: user, to: movie, fields: {via: string, at: int}}
                  followed_by: {from: user, to: user, inverse: follows}
                objects:
                  movie:
                  user: {fields: {karma: {type: int, default: 0}, name: string}}
                """;
        assertThat(change(STORED, reordered)).isSameAs(STORED);

        Schema grown = change(STORED, reordered.replace("objects:", "objects:\n  first:"));
        assertThat(grown.types()).startsWith(STORED.types().toArray(Type[]::new));
        assertThat(grown.objectType("first").number()).isEqualTo(STORED.types().size() + 1);
    }

    @Test
    void aRetiredFieldComesBackWithItsValuesOnlyUnderTheSameType() {
        Blob old = FieldCodec.encode(STORED.assocType("viewed"), Fields.of("at", 1L, "via", "tv"));
        Schema retired = change(STORED, FILE.replace(", via: string", ""));
        // Through its stored form, which must remember the highest number though no field has it.
        Schema stored = Schema.read(new ByteReader(ByteWriter.encode(retired::write)));
        assertThat(FieldCodec.decode(change(stored, FILE).assocType("viewed"), old))
                .isEqualTo(Fields.of("at", 1L, "via", "tv"));
        Schema back = change(stored, FILE.replace("via: string", "via: int"));

        for (Schema schema : List.of(retired, back)) {
            FieldCodec.verify(schema.assocType("viewed"), old, false);
            assertThat(FieldCodec.decode(schema.assocType("viewed"), old)).isEqualTo(Fields.of("at", 1L));
        }
        Blob fresh = FieldCodec.encode(back.assocType("viewed"), Fields.of("via", 7L));
        for (Schema schema : List.of(STORED, retired)) {
            assertThatThrownBy(() -> FieldCodec.decode(schema.assocType("viewed"), fresh))
                    .isInstanceOfSatisfying(
                            TaoException.class, e -> assertThat(e.code()).isEqualTo(ErrorCode.UNKNOWN_TYPE));
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "viewed: {from: user, to: movie, inverse: viewed_by,",
                "viewed_by: {from: movie, to: user, inverse: viewed,"
            })
    void aNewInverseReadsTheBytesOfItsCounterpartAndIsClosedUntilFilled(String entry) {
        Schema next = change(
                STORED,
                FILE.replace("viewed: {from: user, to: movie,", entry)
                        .replace("at: int, via: string", "extra: bool, via: string"));
        AssocType inverse = next.assocType("viewed_by");

        assertThat(inverse.fields())
                .isEqualTo(next.assocType("viewed").fields())
                .extracting(Field::number)
                .containsExactly(2, 3);
        assertThat(next.filling()).containsExactly(inverse.number());
        assertThatThrownBy(() -> next.requireFilled(inverse.number()))
                .hasMessageContaining("viewed_by is still being filled from the edges of viewed");
        assertThat(change(next, SchemaFile.format(next).replace("limit: 6000", "limit: 9"))
                        .filling())
                .isEqualTo(next.filling());
        assertThat(next.filled(inverse.number()).filling()).isEmpty();
    }

    @Test
    void aChangeOfTypeDropsAFieldWhoseNamesakeHasSinceBeenDeclaredWithAnotherType() {
        Schema next = change(
                STORED,
                FILE.replace(
                        "blocks: {from: user, to: user", "blocks: {from: user, to: user, fields: {at: int, via: int}"));
        Blob data = FieldCodec.encode(next.assocType("viewed"), Fields.of("at", 1L, "via", "tv"));
        AssocType blocks = next.assocType("blocks");
        assertThat(FieldCodec.decode(blocks, FieldCodec.convert(next.assocType("viewed"), blocks, data)))
                .isEqualTo(Fields.of("at", 1L));
    }

    @Test
    void aFormattedSchemaReadsBackTheSameWhateverItsNamesAndDefaults() {
        List<String> texts = List.of(
                "",
                " ",
                "null",
                "~",
                "true",
                "007",
                "1e3",
                "a: b # c",
                "- x",
                "${HOME}",
                "*a",
                "'\\\"",
                "\\n",
                "a\\n b \\n\\n",
                "\\r\\n",
                "\\t\\0\\e",
                "\\u0085\\u00a0\\u2028\\ufeff\\uffff",
                "东京" + "🙂".repeat(2000),
                "x" + "🙂".repeat(2000),
                "long  words ".repeat(40),
                "---",
                "<<");
        String fields = IntStream.range(0, texts.size())
                .mapToObj(i -> "      s" + i + ": {type: string, default: \"" + texts.get(i) + "\"}\n")
                .collect(Collectors.joining());
        Schema schema = SchemaFile.parse("""
                associations:
                  'Null': {from: 'null', to: 'true', inverse: 'NULL', limit: 1}
                  'true': {from: any, to: any, inverse: 'true'}
                objects:
                  'true':
                  'null':
                    fields:
                      'null': {type: float, default: -0.0}
                      'False': {type: float, default: 1e300}
                      type: {type: int, default: -9223372036854775808}
                      default: {type: id, default: 9223372036854775807}
                      fields: {type: bytes, default: '1234'}
                      none: {type: bytes, default: ''}
                      no: {type: bool, default: false}
                """ + fields);
        assertThat(SchemaChange.between(schema, SchemaFile.parse(SchemaFile.format(schema)), Set.of())
                        .differences())
                .isEmpty();
    }

    private static Schema change(Schema stored, String file) {
        return SchemaChange.between(stored, SchemaFile.parse(file), Set.of()).result();
    }
}
