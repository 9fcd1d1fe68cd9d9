package dev.tao.protocol;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tao.protocol.read.Answer;
import dev.tao.protocol.read.Edge;
import dev.tao.protocol.read.EdgeCursor;
import dev.tao.protocol.read.Read;
import dev.tao.protocol.read.Snapshot;
import dev.tao.protocol.read.StoredObject;
import dev.tao.protocol.read.Window;
import dev.tao.protocol.shard.AnyObjectKey;
import dev.tao.protocol.shard.Change;
import dev.tao.protocol.shard.EdgeKey;
import dev.tao.protocol.shard.KeyedRow;
import dev.tao.protocol.shard.LogEntry;
import dev.tao.protocol.shard.LogPage;
import dev.tao.protocol.shard.ObjectKey;
import dev.tao.protocol.shard.Position;
import dev.tao.protocol.shard.Row;
import dev.tao.protocol.write.DerivedStamps;
import dev.tao.protocol.write.Outcome;
import dev.tao.protocol.write.RequestId;
import dev.tao.protocol.write.Write;
import dev.tao.protocol.write.WriteResult;
import dev.tao.schema.bytes.Blob;
import dev.tao.schema.bytes.ByteReader;
import dev.tao.schema.bytes.ByteWriter;
import dev.tao.schema.bytes.MalformedException;
import java.util.List;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The writes themselves are in tao-cli's {@code WriteSamplesTest}, which shares their list with the fuzzer. */
class EncodingTest {
    private static final Blob DATA = Blob.wrap(new byte[] {0, -1, 7});
    private static final EdgeKey EDGE = new EdgeKey(Long.MAX_VALUE, Short.MAX_VALUE, Long.MAX_VALUE);
    private static final ObjectKey OBJECT = new ObjectKey(0, 1);
    private static final Row ROW = new Row(false, true, Long.MIN_VALUE, Long.MAX_VALUE, 250, DATA);
    private static final Position AT = new Position(-1, 9);

    @Test
    void readsAndTheirAnswers() {
        var window = new Window(9, -9, true, new EdgeCursor(Long.MIN_VALUE, Long.MAX_VALUE), 3, 50);
        Stream.of(
                        new Read.Get(OBJECT),
                        new Read.GetAny(new AnyObjectKey(7)),
                        new Read.Range(EDGE.list(), window),
                        new Read.Count(EDGE.list()),
                        new Read.Members(EDGE.list(), window, List.of(5L, 0L)))
                .forEach(read -> assertRoundTrip(read, Read::write, Read::read));
        Stream.of(
                        new Answer.Objects(List.of(new StoredObject(1, 2, DATA))),
                        new Answer.Edges(0, List.of(), false),
                        new Answer.Length(9),
                        new Answer.Edges(9, List.of(Edge.of(1, ROW), new Edge(0, 5, 1, Blob.EMPTY)), true))
                .forEach(answer -> assertRoundTrip(new Snapshot(AT, answer), Snapshot::write, Snapshot::read));
    }

    @Test
    void resultsOfWrites() {
        assertRoundTrip(new WriteResult(Outcome.REPLACED, null, null, 4), WriteResult::write, WriteResult::read);
        assertRoundTrip(
                WriteResult.committed(List.of(new WriteResult(Outcome.CREATED, EDGE, ROW, 4)))
                        .withFailedStep(OptionalInt.of(0))
                        .withEntries(DerivedStamps.pendingOn(List.of(2)))
                        .withParticipants(List.of(new DerivedStamps.ShardStamp(3, 9))),
                WriteResult::write,
                WriteResult::read);
        assertRoundTrip(
                new WriteResult(
                        Outcome.CREATED,
                        EDGE,
                        ROW,
                        4,
                        new DerivedStamps(List.of(new DerivedStamps.ShardStamp(3, 5)), List.of(2)),
                        List.of(),
                        WriteResult.Whole.NONE),
                WriteResult::write,
                WriteResult::read);
        assertRoundTrip(new WriteResult(Outcome.ABSENT, OBJECT, null, 4), WriteResult::write, WriteResult::read);
        assertRoundTrip(RequestId.ofKey("k"), RequestId::write, RequestId::read);
    }

    @Test
    void logEntriesAndInverses() {
        var entry = new LogEntry(
                7,
                Position.START,
                AT,
                List.of(
                        new Change.OfRow(8, EDGE, ROW, OptionalLong.of(-3), 2),
                        new Change.OfRow(8, OBJECT, Row.tombstone(8, 7), OptionalLong.empty(), 0),
                        new Change.Redacted(8, EDGE),
                        new Change.OfCount(9, EDGE.list(), 5)));

        assertRoundTrip(new LogPage(AT, List.of(entry)), LogPage::write, LogPage::read);
        assertRoundTrip(new KeyedRow(EDGE, ROW), KeyedRow::write, KeyedRow::read);
    }

    @Test
    void aVarintTakesWhatItsSizeSays() {
        for (int bits = 0; bits < Long.SIZE; bits++) {
            for (long value : new long[] {(1L << bits) - 1, 1L << bits, -(1L << bits)}) {
                assertRoundTrip(value, (number, out) -> out.signed(number), ByteReader::signed);
                assertThat(new ByteWriter().varint(value).size()).isEqualTo(ByteWriter.varintSize(value));
            }
        }
    }

    @Test
    void aLengthIsNotTrusted() {
        var in = new ByteWriter().varint(Integer.MAX_VALUE).reader();

        assertThatThrownBy(in::blob).isInstanceOf(MalformedException.class);
    }

    @Test
    void aTransactionOfTooManyStepsIsRefusedBeforeAnyStepIsRead() {
        var in = new ByteWriter().u8(10).varint(Limits.TRANSACTION_OPS + 1).reader();

        assertThatThrownBy(() -> Write.read(in)).hasMessage("a write cannot have 101 parts");
    }

    /** It reads back whole, and any part of it is refused. */
    private static <T> void assertRoundTrip(T value, BiConsumer<T, ByteWriter> write, Function<ByteReader, T> read) {
        byte[] bytes = ByteWriter.encode(out -> write.accept(value, out)).array();
        var in = new ByteReader(bytes);
        assertThat(read.apply(in)).isEqualTo(value);
        assertThat(in.hasMore()).isFalse();
        for (int length = 0; length < bytes.length; length++) {
            var cut = new ByteReader(bytes, 0, length);
            assertThatThrownBy(() -> read.apply(cut)).isInstanceOf(MalformedException.class);
        }
    }
}
