package dev.tao.schema;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tao.schema.bytes.Blob;
import dev.tao.schema.bytes.ByteReader;
import dev.tao.schema.bytes.ByteWriter;
import dev.tao.schema.testing.LaterRelease;
import java.util.Set;
import org.junit.jupiter.api.Test;

/** Schemas that a later release has stored. */
class SchemaCodecTest {
    private static final int USER = 1;
    private static final int POST = 2;
    private final Schema schema = SchemaFile.parse("objects: {user: {fields: {name: string}}, post: }");

    @Test
    void anUnknownAttributeIsIgnoredAndPassedOn() {
        Schema later = LaterRelease.withTypeAttribute(schema, USER, false);

        assertThat(later.types()).isEqualTo(schema.types());
        assertThatCode(() -> later.requireSupported(USER)).doesNotThrowAnyException();
        assertThat(Schema.read(new ByteReader(ByteWriter.encode(later::write))).isFullyKnown())
                .isFalse();
    }

    @Test
    void anUnknownRequiredAttributeRulesOutOnlyItsType() {
        Schema later = LaterRelease.withTypeAttribute(schema, USER, true);

        assertThatThrownBy(() -> later.requireSupported(USER))
                .hasMessageContaining("user uses features of a newer tao");
        assertThatCode(() -> later.requireSupported(POST)).doesNotThrowAnyException();
    }

    @Test
    void aFieldOfAnUnknownTypeIsSkippedAndTheOthersAreRead() {
        Schema later = LaterRelease.withNewFieldType(schema, USER);
        Type writers = SchemaFile.parse("objects: {user: {fields: {name: string, born: int}}}")
                .type(USER);
        Blob row = FieldCodec.encode(writers, Fields.of("name", "Ada", "born", 1815L));

        assertThat(FieldCodec.decode(later.type(USER), row)).isEqualTo(Fields.of("name", "Ada"));
        assertThatThrownBy(() -> later.requireSupported(USER)).hasMessageContaining("upgrade tao");
    }

    @Test
    void nothingIsDerivedThatWouldDropWhatIsUnknown() {
        Schema later = LaterRelease.withTypeAttribute(schema, USER, false);

        assertThatThrownBy(() -> SchemaChange.between(later, schema, Set.of())).hasMessageContaining("upgrade tao");
        assertThatThrownBy(() -> SchemaChange.between(schema, later, Set.of())).hasMessageContaining("upgrade tao");
        assertThatThrownBy(() -> SchemaFile.format(later)).hasMessageContaining("upgrade tao");
    }
}
