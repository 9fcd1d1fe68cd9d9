package dev.tao.protocol;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tao.protocol.mirror.Mark;
import dev.tao.protocol.mirror.Moment;
import dev.tao.protocol.mirror.Progress;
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
import dev.tao.protocol.shard.Gates;
import dev.tao.protocol.shard.KeyedRow;
import dev.tao.protocol.shard.LogEntry;
import dev.tao.protocol.shard.LogPage;
import dev.tao.protocol.shard.ObjectKey;
import dev.tao.protocol.shard.Position;
import dev.tao.protocol.shard.Row;
import dev.tao.protocol.write.ClaimChange;
import dev.tao.protocol.write.CleanUp;
import dev.tao.protocol.write.Condition;
import dev.tao.protocol.write.DerivedRow;
import dev.tao.protocol.write.DerivedStamps;
import dev.tao.protocol.write.IndexRepair;
import dev.tao.protocol.write.MirrorWrite;
import dev.tao.protocol.write.NewIdUse;
import dev.tao.protocol.write.Outcome;
import dev.tao.protocol.write.RequestId;
import dev.tao.protocol.write.Resolution;
import dev.tao.protocol.write.TwoPhase;
import dev.tao.protocol.write.Write;
import dev.tao.protocol.write.WriteResult;
import dev.tao.schema.SharedEdges;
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
    void writesAndTheirResults() {
        List<Write> writes = List.of(
                new Write.Allocate(7, 1, DATA),
                new Write.Put(EDGE, OptionalLong.of(-1), DATA, new Condition(5L, true)),
                new Write.Put(EDGE, OptionalLong.empty(), DATA, new Condition(null, false)),
                new Write.Update(OBJECT, DATA, Condition.NONE),
                new Write.Delete(EDGE, new Condition(5L, null)),
                new Write.ChangeType(EDGE, 3, Condition.NONE),
                new Write.Import(EDGE, -1, DATA),
                new Write.Deliver(List.of(new DerivedRow(DerivedRow.Kind.INVERSE, EDGE, ROW)), 7, false),
                new Write.UpdateEdge(EDGE, OptionalLong.of(3), DATA, Condition.NONE),
                new Write.Resend(EDGE),
                new Write.Erase(OBJECT, Condition.NONE, 1L << 40, SharedEdges.KEEP),
                new Write.PurgeTombstones(9),
                new Write.ResendAll(),
                Write.JobSteps.of(new Write.Delete(EDGE, Condition.NONE)),
                new Write.Erase(OBJECT, new Condition(5L, null), 1L << 40, null),
                new Write.Import(EDGE, 1, DATA).begunAt(9),
                new Write.Require(EDGE, Condition.NONE),
                new Write.Transaction(List.of(new Write.Allocate(7, 1, DATA))),
                new Write.Add(OBJECT, DATA, DATA, Condition.NONE),
                new Write.TransactionWithNewIds(
                        List.of(new Write.Allocate(7, 1, DATA), new Write.Delete(EDGE, Condition.NONE)),
                        List.of(new NewIdUse(1, NewIdUse.ID2, 0))),
                new TwoPhase.ReserveId(OBJECT),
                new TwoPhase.Prepare(3, -5, new Write.Transaction(List.of(new Write.Delete(EDGE, Condition.NONE)))),
                new TwoPhase.Claim(List.of(new ClaimChange(EDGE, 7, true))),
                new TwoPhase.Resolve(new Resolution(EDGE, 9, 3, List.of(OBJECT, EDGE)), true),
                new TwoPhase.AskOutcome(3, -5, EDGE, 9),
                new IndexRepair.Entries(OBJECT, 4, OptionalLong.of(2)),
                new IndexRepair.Claim(OBJECT, 4, EDGE),
                new IndexRepair.Sum(EDGE.list(), 4, true),
                new IndexRepair.DueTime(EDGE, 4),
                new CleanUp.Expire(EDGE),
                new CleanUp.Reclaim(EDGE),
                new CleanUp.Discard(OBJECT),
                new CleanUp.OnErase(OBJECT, 4, 7, 9, true, false),
                new Write.Gate(3, Gates.NONE),
                new MirrorWrite.Rows(3, 5, 9, 2, List.of(new KeyedRow(EDGE, ROW))),
                new MirrorWrite.StoreMark(new Mark(
                        5,
                        2,
                        7,
                        true,
                        new Progress(
                                2,
                                new Moment(5, 8, 9),
                                List.of(new Progress.Copy(4, Moment.NEVER, 1, 2), new Progress.Copy(5, null, 0, 0)),
                                List.of("a problem"),
                                DATA))),
                new Write.Recount(EDGE.list()));

        writes.forEach(write -> assertRoundTrip(write, Write::write, Write::read));
        assertThat(writes).extracting(Write::kind).contains(Write.Kind.values());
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
