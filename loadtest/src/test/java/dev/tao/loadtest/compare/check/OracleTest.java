package dev.tao.loadtest.compare.check;

import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tao.loadtest.workload.Operation;
import dev.tao.loadtest.workload.Request;
import dev.tao.loadtest.workload.SyntheticGraph;
import dev.tao.schema.LoadTestTypes;
import dev.tao.schema.bytes.Blob;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;

class OracleTest {
    private static final long NOW = SyntheticGraph.END_MILLIS + 5;

    private final SyntheticGraph graph = SyntheticGraph.tao(200, 3);
    private final Oracle oracle = Oracle.ofMix(graph);
    private final long id = graph.id(0);
    private final Request add = Request.assocAdd(graph.atype(), id, 77, NOW, Blob.EMPTY);

    @Test
    void aRangeIsWhatWasAddedAndThenExactlyWhatWasLoaded() {
        Request range = Request.range(graph.atype(), id, 2);
        long[] withAdded = {77, NOW, graph.id2(0, 0), graph.time(0, 0)};
        oracle.checkEdges(range, FlatPages.of(graph, 0, 0, 2));
        assertWrong(() -> oracle.checkEdges(range, FlatPages.of(graph, 0, 1, 2)));
        assertWrong(() -> oracle.checkEdges(range, FlatPages.of(graph, 0, 0, 1)));
        assertWrong(() -> oracle.checkEdges(range, withAdded));
        oracle.sending(add);
        oracle.checkEdges(range, withAdded);
    }

    @Test
    void aTimeRangeEndsAtItsLowTime() {
        Request range = Request.timeRange(graph.atype(), id, SyntheticGraph.END_MILLIS, graph.time(0, 1), 10);
        oracle.checkEdges(range, FlatPages.of(graph, 0, 0, 2));
        assertWrong(() -> oracle.checkEdges(range, FlatPages.of(graph, 0, 0, 3)));
    }

    @Test
    void anEdgeIsFoundOnlyIfItWasLoaded() {
        Request present = Request.of(Operation.ASSOC_GET, graph.atype(), id, graph.id2(0, 9));
        Request absent = Request.of(Operation.ASSOC_GET, graph.atype(), id, graph.id(-2));
        oracle.checkEdges(present, FlatPages.of(graph, 0, 9, 1));
        oracle.checkEdges(absent, new long[0]);
        assertWrong(() -> oracle.checkEdges(present, new long[0]));
        assertWrong(() -> oracle.checkEdges(absent, FlatPages.of(graph, 0, 9, 1)));
    }

    @Test
    void aCountMayLackAnAddOnlyWhileItIsInFlight() {
        Request count = Request.of(Operation.ASSOC_COUNT, graph.atype(), id, 0);
        long loaded = graph.degree(0);
        oracle.sending(add);
        oracle.checkCount(count, loaded);
        assertWrong(() -> oracle.checkCount(count, loaded - 1));
        assertWrong(() -> oracle.checkCount(count, loaded + 2));
        oracle.expectEveryAdd();
        oracle.checkCount(count, loaded + 1);
        assertWrong(() -> oracle.checkCount(count, loaded));
    }

    @Test
    void anObjectKeepsItsBytesUntilItIsUpdated() {
        Request get = Request.of(Operation.OBJ_GET, LoadTestTypes.NODE, id, 0);
        oracle.checkObject(get, graph.objectPayload(0).array());
        assertWrong(() -> oracle.checkObject(get, new byte[1]));
        oracle.sending(Request.objectWrite(Operation.OBJ_UPDATE, LoadTestTypes.NODE, id, Blob.wrap(new byte[1])));
        oracle.checkObject(get, new byte[1]);
        assertWrong(() -> oracle.checkObject(get, null));
    }

    @Test
    void aStoreThatNeverSawAWriteFailsWhenThatIsReadBack() {
        write(add);
        assertThatCode(() -> readBack(NOW, 1, true)).doesNotThrowAnyException();
        assertWrong(() -> readBack(null, 0, false));
        assertWrong(() -> readBack(NOW, 0, true));
        assertWrong(() -> readBack(NOW, 1, false));
        write(Request.of(Operation.ASSOC_DELETE, graph.atype(), id, 77));
        assertThatCode(() -> readBack(null, 0, false)).doesNotThrowAnyException();
        assertWrong(() -> readBack(NOW, 1, true));
    }

    @Test
    void ofWritesThatWereInFlightTogetherEitherMayBeLast() throws InterruptedException {
        List<Request> updates = IntStream.range(0, 3)
                .mapToObj(size ->
                        Request.objectWrite(Operation.OBJ_UPDATE, LoadTestTypes.NODE, id, Blob.wrap(new byte[size])))
                .toList();
        write(updates.get(0));
        updates.subList(1, 3).forEach(oracle::sending);
        updates.subList(1, 3).forEach(oracle::answered);
        readBack(new byte[1]);
        readBack(new byte[2]);
        assertWrong(() -> readBack(new byte[0]));
        assertWrong(() -> readBack(graph.objectPayload(0).array()));
    }

    private void write(Request request) {
        oracle.sending(request);
        oracle.answered(request);
    }

    private void readBack(byte[] object) throws InterruptedException {
        oracle.readBack(reads -> reads.forEach(read -> oracle.checkObject(read, object)));
    }

    /** Answers as a store would that has the added edge at a time or not at all, in its count, and in its list. */
    private void readBack(Long time, int counted, boolean listed) throws InterruptedException {
        long[] added = listed ? new long[] {77, NOW} : new long[0];
        oracle.readBack(reads -> reads.forEach(read -> {
            switch (read.operation()) {
                case ASSOC_GET -> oracle.checkEdges(read, time == null ? new long[0] : new long[] {77, time});
                case ASSOC_COUNT -> oracle.checkCount(read, graph.degree(0) + counted);
                default ->
                    oracle.checkEdges(
                            read,
                            LongStream.concat(
                                            LongStream.of(added),
                                            LongStream.of(FlatPages.of(graph, 0, 0, read.limit() - added.length / 2)))
                                    .toArray());
            }
        }));
    }

    private static void assertWrong(ThrowingCallable check) {
        assertThatThrownBy(check).isInstanceOf(WrongReply.class);
    }
}
