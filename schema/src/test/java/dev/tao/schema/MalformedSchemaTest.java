package dev.tao.schema;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tao.schema.bytes.ByteReader;
import dev.tao.schema.bytes.ByteWriter;
import dev.tao.schema.bytes.MalformedException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class MalformedSchemaTest {
    /** Decoding a row of such a type would never end. */
    @Test
    void fieldWhoseNumberFitsNoTagIsRefused() {
        assertRefused(new ObjectType(1, "user", List.of(new Field(1 << 29, "age", FieldType.INT, null))), "numbered");
    }

    @Test
    void inverseThatIsNotInTheSchemaIsRefused() {
        assertRefused(new AssocType(1, "likes", "any", "any", 2, 10, List.of()), "inverse");
    }

    private static void assertRefused(Type type, String cause) {
        var schema = new Schema(
                new Declarations(List.of(type), Map.of(), Map.of(), Map.of(), List.of(), Map.of(), Map.of()));
        assertThatThrownBy(() -> Schema.read(new ByteReader(ByteWriter.encode(schema::write))))
                .isInstanceOf(MalformedException.class)
                .hasMessageContaining(cause);
    }
}
