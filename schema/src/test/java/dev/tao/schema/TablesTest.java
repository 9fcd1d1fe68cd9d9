package dev.tao.schema;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tao.schema.bytes.ByteReader;
import dev.tao.schema.bytes.ByteWriter;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TablesTest {
    private static final String MIRRORED = """
            objects:
              user: {table: users, fields: {name: {type: string, unique: true, column: full name}}}
              story: {fields: {author: {type: id, ref: user}}}
            associations:
              voted: {from: user, to: story, inverse: voted_by, table: {name: votes, id1: user_id, id2: story_id, time: at, unless: [gone, hidden]}}
            lists:
              top: {of: story, by: voted_by}
              submitted: {of: story, per: author}
            """;

    private static final Schema STORED = SchemaFile.parse(MIRRORED);

    @Test
    void tablesSurviveTheCodecAndTheFile() {
        Schema decoded = Schema.read(new ByteReader(ByteWriter.encode(STORED::write)));
        assertThat(decoded.tables().of(decoded.assocType("voted_by")))
                .extracting(TableMapping::id1, TableMapping::id2, TableMapping::unless)
                .containsExactly("story_id", "user_id", List.of("gone", "hidden"));
        assertThat(SchemaChange.between(decoded, SchemaFile.parse(SchemaFile.format(decoded)), Set.of())
                        .differences())
                .isEmpty();
        assertThat(SchemaFile.format(decoded)).contains("table: users", "column: full name");
    }

    @Test
    void anIndexDependsOnTheTablesOfAllItsInputs() {
        Tables tables = STORED.tables();
        assertThat(tables.mirroredTypes()).extracting(Type::name).containsExactly("user", "voted");
        assertThat(tables.sourcesOf(STORED.assocType("top").number()))
                .extracting(Type::name)
                .containsExactly("voted");
        assertThat(tables.feed(STORED.uniqueKey("user", "name").number())).isTrue();
        assertThat(tables.feed(STORED.assocType("submitted").number())).isFalse();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            'table: users, '    | ''                              | ~ user: is cut over, and no longer mirrors the table "users" |
            table: users        | table: people                   | ~ user: is copied again from the table "people"              | 1 2 2
            column: full name   | column: nick                    | ~ user: is copied again from the table "users"               | 1 2 2
            '{name: {type'      | '{age: int, name: {type'        | + field user.age: int                                        | 1 1 2
            'story: {fields'    | 'story: {table: stories, fields' | ~ story: its rows are replaced by those of the table "stories" | 1 1 1
            """)
    void aChangeSaysWhatMustBeCopied(String before, String after, String difference, String versionsOfUser) {
        SchemaChange change = SchemaChange.between(STORED, SchemaFile.parse(MIRRORED.replace(before, after)), Set.of());
        assertThat(change.differences()).containsExactly(difference);
        assertThat(Optional.ofNullable(change.result()
                                .tables()
                                .of(STORED.objectType("user").number()))
                        .map(TableMapping::versions)
                        .map(versions -> versions.first() + " " + versions.changed() + " " + versions.extended())
                        .orElse(null))
                .isEqualTo(versionsOfUser);
    }

    @Test
    void aNewInverseNeedsNoCopy() {
        String oneWay =
                "objects: {user: {}}\nassociations:\n  follows: {from: user, to: user, table: {name: f, id1: a, id2: b}}";
        Schema changed = SchemaChange.between(
                        SchemaFile.parse(oneWay),
                        SchemaFile.parse(oneWay.replace("table", "inverse: followed_by, table")),
                        Set.of())
                .result();
        assertThat(changed.assocTypes())
                .hasSize(2)
                .allSatisfy(
                        type -> assertThat(changed.tables().of(type).versions().extended())
                                .isEqualTo(1));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            table: users    | 'table: {name: users}'        | line 2: the table of an object type is just its name
            table: users    | 'table: ""'                   | line 2: "" cannot be the name of a table
            'fields: {name' | 'expires: t, fields: {t: time, name' | line 2: user has a table, so it takes no expires
            'fields: {name' | 'fields: {boss: {type: id, ref: user, on_erase: unset}, name' | line 2: user has a table, so it takes no on_erase
            'id1: user_id, ' | ''                           | line 5: the table of an association needs name, id1 and id2
            story_id        | USER_ID                       | line 5: id1 and id2 must be different columns
            'time: at'      | 'when: at'                    | line 5: unknown key "when"
            """)
    void whatCannotWorkIsRefusedWithItsLine(String before, String after, String message) {
        assertThatThrownBy(() -> SchemaFile.parse(MIRRORED.replace(before, after)))
                .hasMessageContaining(message);
    }
}
