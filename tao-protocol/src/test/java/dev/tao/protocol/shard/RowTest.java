package dev.tao.protocol.shard;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tao.schema.bytes.Blob;
import java.util.List;
import org.junit.jupiter.api.Test;

class RowTest {
    private static final Blob DATA = Blob.wrap(new byte[] {(byte) 0x80});

    @Test
    void rankIsOrdinaryOverImportedThenTimeIfImportedThenVersionOriginAndContent() {
        List<Row> rising = List.of(
                new Row(false, true, -1, 9, 9, DATA),
                new Row(false, true, 5, 1, 9, DATA),
                new Row(false, true, 5, 2, 0, DATA),
                Row.tombstone(1, 0),
                new Row(false, false, 99, 2, 5, DATA),
                new Row(false, false, 1, 3, 0, DATA),
                new Row(false, false, 0, 3, 1, Blob.wrap(new byte[] {1})),
                new Row(false, false, 0, 3, 1, DATA),
                new Row(false, false, 1, 3, 1, Blob.EMPTY),
                Row.tombstone(3, 1));

        for (int i = 0; i < rising.size(); i++) {
            for (int j = 0; j < rising.size(); j++) {
                assertThat(rising.get(i).outranks(rising.get(j)))
                        .as("%s over %s", i, j)
                        .isEqualTo(i > j);
            }
        }
    }
}
