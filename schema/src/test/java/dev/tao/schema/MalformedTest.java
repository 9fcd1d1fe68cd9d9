package dev.tao.schema;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tao.schema.bytes.Blob;
import dev.tao.schema.bytes.ByteReader;
import dev.tao.schema.bytes.ByteWriter;
import dev.tao.schema.bytes.MalformedException;
import dev.tao.schema.read.Answer;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Bytes that look right and are not. */
class MalformedTest {
    @Test
    void varintWithBitsPastTheSixtyFourthIsRefused() {
        assertThat(hex("ffffffffffffffffff01").varint()).isEqualTo(-1);
        assertMalformed(() -> hex("81808080808080808002").varint(), "64 bits");
    }

    @Test
    void answerOfAnUnknownKindIsNoEmptyPage() {
        assertMalformed(() -> Answer.read(hex("02000000")), "numbered 2");
    }

    @ParameterizedTest
    @ValueSource(ints = {0, Limits.SHARDS + 1})
    void clusterWithAnImpossibleShardCountIsRefused(int shards) {
        Blob bytes = ByteWriter.encode(new Cluster(1, shards, new Schema(List.of(), Map.of()))::write);
        assertMalformed(() -> Cluster.read(new ByteReader(bytes)), shards + " shards");
    }

    /** Decoding a row of such a type would never end. */
    @Test
    void fieldWhoseNumberFitsNoTagIsRefused() {
        assertMalformed(
                () -> resend(new ObjectType(1, "user", List.of(new Field(1 << 29, "age", FieldType.INT, null)))),
                "numbered");
    }

    @Test
    void inverseThatIsNotInTheSchemaIsRefused() {
        assertMalformed(() -> resend(new AssocType(1, "likes", "any", "any", 2, 10, List.of())), "inverse");
    }

    private static void resend(Type type) {
        Schema.read(new ByteReader(ByteWriter.encode(new Schema(List.of(type), Map.of())::write)));
    }

    private static ByteReader hex(String digits) {
        return new ByteReader(HexFormat.of().parseHex(digits));
    }

    private static void assertMalformed(Runnable read, String cause) {
        assertThatThrownBy(read::run).isInstanceOf(MalformedException.class).hasMessageContaining(cause);
    }
}
