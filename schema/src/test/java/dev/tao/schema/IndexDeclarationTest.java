package dev.tao.schema;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tao.schema.bytes.ByteReader;
import dev.tao.schema.bytes.ByteWriter;
import java.time.Instant;
import java.util.Set;
import java.util.stream.DoubleStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The keys that declare indexes, and changes to them. */
class IndexDeclarationTest {
    private static final String FILE = """
            objects:
              user:
                fields:
                  name: {type: string, unique: ignore_case}
                  karma: {type: int, default: 0}
              story:
                expires: until
                fields:
                  author: {type: id, ref: user, on_erase: erase}
                  until: time
                  hotness: {type: float, default: 1}
                  removed: bool
              tag: {}
            associations:
              voted: {from: user, to: story, inverse: voted_by, fields: {vote: int}, sum: [vote]}
              tagged: {from: story, to: tag}
            lists:
              submitted: {of: story, per: author, by: until, unless: removed}
              top: {of: story, by: voted_by.vote, limit: 50}
              tag_hottest: {of: story, per: tagged, by: hotness}
            """;
    private static final Schema STORED = SchemaFile.parse(FILE);

    @Test
    void indexesAreNotAmongTheTypesButListsAreReadByName() {
        assertThat(STORED.types())
                .extracting(Type::name)
                .containsExactly("user", "story", "tag", "voted", "voted_by", "tagged");
        assertThat(STORED.indexes().all())
                .extracting(Index::name)
                .containsExactly(
                        "the unique key user.name",
                        "the on_erase of story.author",
                        "the expiry of story",
                        "the sum voted.vote",
                        "the sum voted_by.vote",
                        "submitted",
                        "top",
                        "tag_hottest");
        assertThat(STORED.lists()).extracting(AssocType::from).containsExactly("user", "any", "tag");
        assertThat(STORED.assocType("top").limit()).isEqualTo(50);
        assertThat(STORED.filling()).isEmpty();
    }

    @Test
    void theyComeBackFromTheStoredFormAndFromTheFileThatIsPrinted() {
        Schema read = Schema.read(new ByteReader(ByteWriter.encode(STORED::write)));

        assertThat(read.indexes().all())
                .containsExactlyElementsOf(STORED.indexes().all());
        assertThat(SchemaChange.between(read, SchemaFile.parse(SchemaFile.format(read)), Set.of())
                        .differences())
                .isEmpty();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            unique: ignore_case   | unique: maybe                | 4: unique is true or ignore_case
            string, unique        | int, unique                  | 4: ignore_case needs a field of type string
            unique: ignore_case   | unique: true, default: x     | 4: name cannot be unique, since every object
            name: {               | limit: {                     | 4: limit cannot be unique, since a look-up
            default: 0            | ref: user                    | 5: ref needs a field of type id
            expires: until        | expires: hotness             | 7: expires needs a field of type time
            expires: until        | expires: never               | 7: story has no field "never"
            until: time           | until: {type: time, default: 0} | 7: until cannot have a default
            ref: user,            | ref: person,                 | 9: ref names "person", which is not an object type
            ref: user, on         | on                           | 9: on_erase needs "ref"
            on_erase: erase       | on_erase: cascade            | 9: on_erase is erase, unset or keep
            on_erase: erase       | on_erase: unset, default: 1  | 9: author cannot have both on_erase and a default
            {vote: int}           | {vote: float}                | 15: sum needs a field of type int
            {vote: int}           | {vote: {type: int, unique: true}} | 15: only a field of an object can be unique
            , sum: [vote]         | ''                           | 19: voted_by.vote is not summed
            per: author           | per: hotness                 | 18: per needs a field with "ref"
            per: author           | per: voted                   | 18: per names "voted", which is neither
            by: hotness           | by: removed                  | 20: by needs a field of type int or float or time
            by: hotness           | by: submitted                | 20: by names "submitted", which is neither
            unless: removed       | unless: [removed, hotness]   | 18: hotness has a default
            top: {of: story,      | top: {                       | 19: top needs "of"
            top:                  | voted:                       | 19: voted is already the name of a type
            """)
    void aSchemaThatCannotWorkIsRefusedWithItsLine(String old, String replacement, String message) {
        assertThatThrownBy(() -> SchemaFile.parse(FILE.replace(old, replacement)))
                .hasMessageContaining("line " + message);
    }

    @Test
    void anIndexKeepsItsNumberWhenTheFileIsReordered() {
        Schema next =
                changed(FILE.replace("  user:\n    fields:\n", "  badge: {}\n  user:\n    fields:\n      bio: string\n")
                        .replace("limit: 50", "limit: 60"));

        assertThat(next.indexes().all())
                .extracting(Index::number)
                .isEqualTo(STORED.indexes().all().stream().map(Index::number).toList());
        assertThat(next.assocType("top").limit()).isEqualTo(60);
        assertThat(next.filling()).isEmpty();
    }

    @Test
    void aListThatChangesIsRemovedAndFilledAnew() {
        int old = STORED.assocType("top").number();

        Schema next = changed(FILE.replace("by: voted_by.vote", "by: voted_by"));

        assertThat(next.clearing()).containsExactly(old);
        assertThat(next.filling()).containsExactly(next.assocType("top").number());
        assertThatThrownBy(() -> next.requireFilled(old)).hasMessageContaining("top has been removed");
        assertThatThrownBy(() -> next.requireFilled(next.assocType("top").number()))
                .hasMessageContaining("still being filled");
    }

    @Test
    void aUniqueKeyHoldsUntilItsReplacementIsFilled() {
        Schema declared = SchemaFile.parse(FILE.replace("ignore_case", "true"));
        int old = STORED.uniqueKey("user", "name").number();

        Schema next = SchemaChange.between(STORED, declared, Set.of()).result();
        int replacement = next.lastNumber();

        assertThat(next.declaresSameAs(declared)).isTrue();
        assertThat(SchemaChange.between(next, declared, Set.of()).differences()).isEmpty();
        assertThat(next.uniqueKey("user", "name").number()).isEqualTo(old);
        assertThat(next.filled(replacement).uniqueKey("user", "name").number()).isEqualTo(replacement);
        assertThat(next.filled(replacement).clearing()).containsExactly(old);
        assertThat(next.callOff(replacement, "duplicates").declaresSameAs(STORED))
                .isTrue();
        assertThat(SchemaChange.between(next, STORED, Set.of()).result().clearing())
                .containsExactly(replacement);
    }

    @Test
    void anIndexOfANewTypeNeedsNoFilling() {
        assertThat(changed(FILE.replace(
                                "  tag: {}", "  tag: {}\n  site: {fields: {host: {type: string, unique: true}}}"))
                        .filling())
                .isEmpty();
        assertThat(changed(FILE.replace("  tag: {}", "  tag: {fields: {name: {type: string, unique: true}}}"))
                        .filling())
                .hasSize(1);
    }

    @Test
    void aDefaultCannotChangeWhileAListUsesItsField() {
        assertThatThrownBy(() -> changed(FILE.replace("default: 1", "default: 2")))
                .hasMessageContaining("the default of story.hotness cannot change while the list tag_hottest uses it");
        assertThatThrownBy(() -> changed(FILE.replace("{vote: int}", "{vote: {type: int, default: 1}}")))
                .hasMessageContaining("while the sum voted.vote uses it");
    }

    @Test
    void aTypeIsRemovedOnlyByNameAndItsNumberIsNeverUsedAgain() {
        Schema without = SchemaFile.parse(FILE.replaceAll("  (voted|top):.*\n", ""));
        assertThatThrownBy(() -> SchemaChange.between(STORED, without, Set.of()))
                .hasMessageContaining("--delete voted");
        assertThatThrownBy(() -> SchemaChange.between(STORED, STORED, Set.of("voted")))
                .hasMessageContaining("still declares it");

        Schema removed = SchemaChange.between(STORED, without, Set.of("voted")).result();
        Schema back = SchemaChange.between(removed, STORED, Set.of()).result();

        assertThat(removed.assocTypes()).extracting(Type::name).containsExactly("tagged");
        assertThat(removed.clearing())
                .as("both directions, their sums and the list")
                .hasSize(5);
        assertThat(back.assocType("voted").number()).isGreaterThan(STORED.lastNumber());
        assertThat(back.declaresSameAs(STORED)).isTrue();
    }

    @Test
    void floatsKeepTheirOrderAsIntegers() {
        assertThat(DoubleStream.of(-Double.MAX_VALUE, -1, -Double.MIN_VALUE, 0, Double.MIN_VALUE, 0.5, Double.MAX_VALUE)
                        .mapToLong(ListIndex::orderOf)
                        .boxed()
                        .toList())
                .isSorted()
                .doesNotHaveDuplicates();
        assertThat(ListIndex.orderOf(-0.0)).isZero();
    }

    @ParameterizedTest
    @CsvSource({"86400000", "1970-01-02", "1970-01-02T00:00Z", "1970-01-02T01:00:00.0009+01:00"})
    void aTimeIsANumberOrIso8601(String text) {
        assertThat(FieldType.TIME.parse("at", text)).isEqualTo(Instant.ofEpochMilli(86_400_000));
    }

    @ParameterizedTest
    @CsvSource({"1970-01-02T00:00", "02/01/1970", "1.5", "+999999999-01-01T00:00Z"})
    void aTimeThatIsAmbiguousOrOutOfRangeIsRefused(String text) {
        assertThatThrownBy(() -> FieldType.TIME.parse("at", text)).hasMessageContaining("ISO 8601 text with an offset");
    }

    private static Schema changed(String file) {
        return SchemaChange.between(STORED, SchemaFile.parse(file), Set.of()).result();
    }
}
