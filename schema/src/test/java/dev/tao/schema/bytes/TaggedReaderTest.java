package dev.tao.schema.bytes;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.Test;

class TaggedReaderTest {
    private final ByteWriter out = new ByteWriter();

    @Test
    void zeroAndEmptyFieldsTakeNoRoomAndReadBack() {
        new TaggedWriter(out)
                .varint(1, 0)
                .string(2, "")
                .required()
                .bool(3, false)
                .end();
        assertThat(out.toArray()).containsExactly(0);
        var fields = new TaggedReader(out.reader(), 3);
        assertThat(fields.varint(1)).isZero();
        assertThat(fields.string(2)).isEmpty();
        assertThat(fields.list(3, ByteReader::small)).isEmpty();
    }

    @Test
    void anOlderReaderSkipsLaterFieldsAndWritesThemBack() {
        new TaggedWriter(out).varint(1, 7).string(2, "Ada").varint(3, -1).end().u8(42);
        ByteReader in = out.reader();
        var older = new TaggedReader(in, 1);
        assertThat(in.u8()).isEqualTo(42);
        assertThat(older.unknown().anyRequired()).isFalse();

        ByteWriter rewritten = new TaggedWriter(new ByteWriter())
                .varint(1, older.varint(1) + 1)
                .unknown(older.unknown())
                .end();
        var later = new TaggedReader(rewritten.reader(), 3);
        assertThat(later.small(1)).isEqualTo(8);
        assertThat(later.string(2)).isEqualTo("Ada");
        assertThat(later.varint(3)).isEqualTo(-1);
        assertThatThrownBy(() -> later.natural(3)).isInstanceOf(MalformedException.class);
    }

    @Test
    void aRequiredFieldIsReportedOnlyToAReaderThatDoesNotKnowIt() {
        new TaggedWriter(out).varint(1, 7).required().varint(2, 9).end();
        assertThat(new TaggedReader(out.reader(), 1).unknown().anyRequired()).isTrue();
        assertThat(new TaggedReader(out.reader(), 2).unknown()).isEqualTo(UnknownFields.NONE);
    }

    @Test
    void aRecordWithoutItsEndIsMalformed() {
        new TaggedWriter(out).varint(1, 7);
        assertThatThrownBy(() -> new TaggedReader(out.reader(), 1)).isInstanceOf(MalformedException.class);
    }
}
