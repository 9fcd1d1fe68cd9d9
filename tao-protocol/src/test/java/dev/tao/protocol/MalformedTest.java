package dev.tao.protocol;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tao.protocol.read.Answer;
import dev.tao.protocol.read.Read;
import dev.tao.protocol.write.Write;
import dev.tao.schema.SchemaFile;
import dev.tao.schema.bytes.Blob;
import dev.tao.schema.bytes.ByteReader;
import dev.tao.schema.bytes.ByteWriter;
import dev.tao.schema.bytes.MalformedException;
import java.util.HexFormat;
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
    void anUnknownKindIsRefusedByItsNumber() {
        assertMalformed(() -> Answer.read(hex("7f000000")), "numbered 127");
        assertMalformed(() -> Read.read(hex("7f0701")), "no read is numbered 127");
        assertMalformed(() -> Write.read(hex("7f0701")), "no write is numbered 127");
    }

    @ParameterizedTest
    @ValueSource(ints = {0, Limits.SHARDS + 1})
    void clusterWithAnImpossibleShardCountIsRefused(int shards) {
        Blob bytes = ByteWriter.encode(new Cluster(1, shards, SchemaFile.parse("objects: {user: }"))::write);
        assertMalformed(() -> Cluster.read(new ByteReader(bytes)), shards + " shards");
    }

    private static ByteReader hex(String digits) {
        return new ByteReader(HexFormat.of().parseHex(digits));
    }

    private static void assertMalformed(Runnable read, String cause) {
        assertThatThrownBy(read::run).isInstanceOf(MalformedException.class).hasMessageContaining(cause);
    }
}
