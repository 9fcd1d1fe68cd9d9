package dev.tao.loadtest.compare.check;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tao.loadtest.workload.Operation;
import dev.tao.loadtest.workload.Request;
import dev.tao.loadtest.workload.SyntheticGraph;
import dev.tao.protocol.read.Edge;
import dev.tao.schema.LoadTestTypes;
import dev.tao.schema.bytes.Blob;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;

class OracleTest {
    private static final long NOW = SyntheticGraph.END_MILLIS + 5;

    private final SyntheticGraph graph = SyntheticGraph.tao(200, 3);
    private final long id = graph.id(0);
    private final Request add = Request.assocAdd(graph.atype(), id, 77, NOW, Blob.EMPTY);
    private final Request count = Request.of(Operation.ASSOC_COUNT, graph.atype(), id, 0);
    private final Request getObject = Request.of(Operation.OBJ_GET, LoadTestTypes.NODE, id, 0);
    private final Edge added = new Edge(77, NOW, 0, Blob.EMPTY);
    private long nanos;
    private Oracle oracle = new Oracle(graph, Oracle.OnStale.FAIL, () -> ++nanos);

    @Test
    void aRangeIsWhatWasAddedAndThenExactlyWhatWasLoaded() {
        Request range = Request.range(graph.atype(), id, 2);

        reply(range, loaded(0), loaded(1));
        assertWrong(() -> reply(range, loaded(1), loaded(2)));
        assertWrong(() -> reply(range, loaded(0)));
        assertWrong(() -> reply(range, added, loaded(0)));
        oracle.sending(add);
        reply(range, added, loaded(0));
    }

    @Test
    void aTimeRangeEndsAtItsLowTime() {
        Request range = Request.timeRange(graph.atype(), id, SyntheticGraph.END_MILLIS, graph.time(0, 1), 10);

        reply(range, loaded(0), loaded(1));
        assertWrong(() -> reply(range, loaded(0), loaded(1), loaded(2)));
    }

    @Test
    void anEdgeIsFoundOnlyIfItWasLoaded() {
        reply(get(graph.id2(0, 9)), loaded(9));
        reply(get(graph.id(-2)));
        assertWrong(() -> reply(get(graph.id2(0, 9))));
        assertWrong(() -> reply(get(graph.id(-2)), loaded(9)));
    }

    @Test
    void anAddThatNeverShowsIsNoticedASecondAfterItsReply() {
        Request range = Request.range(graph.atype(), id, 1);
        List<ThrowingCallable> withoutIt = List.of(
                () -> reply(range, loaded(0)),
                () -> reply(get(77)),
                () -> oracle.sending(count).checkCount(graph.degree(0)));
        Oracle.Call write = oracle.sending(add);
        waitASecond();
        write.acknowledged();
        withoutIt.forEach(read -> assertThatCode(read).doesNotThrowAnyException());

        waitASecond();

        withoutIt.forEach(OracleTest::assertWrong);
        reply(range, added);
        reply(get(77), added);
        oracle.sending(count).checkCount(graph.degree(0) + 1);
        assertWrong(() -> oracle.sending(count).checkCount(graph.degree(0) + 2));
    }

    @Test
    void aDeleteThatNeverShowsIsNoticed() {
        write(add);
        write(Request.of(Operation.ASSOC_DELETE, graph.atype(), id, 77));
        waitASecond();

        reply(get(77));
        assertWrong(() -> reply(get(77), added));
        assertWrong(() -> oracle.sending(count).checkCount(graph.degree(0) + 1));
    }

    @Test
    void anUpdateOfOnlyAnEdgesPayloadThatNeverShowsIsNoticed() {
        var updated = new Edge(graph.id2(0, 0), graph.time(0, 0), 0, Blob.utf8("new"));
        write(Request.assocAdd(graph.atype(), id, updated.id2(), updated.time(), updated.data()));
        waitASecond();

        reply(Request.range(graph.atype(), id, 1), updated);
        assertWrong(() -> reply(Request.range(graph.atype(), id, 1), loaded(0)));
    }

    @Test
    void ofWritesThatWereInFlightTogetherEitherMayBeLast() {
        write(update(0));
        Stream.of(update(1), update(2)).map(oracle::sending).toList().forEach(Oracle.Call::acknowledged);
        waitASecond();

        oracle.sending(getObject).checkObject(new byte[1]);
        oracle.sending(getObject).checkObject(new byte[2]);
        assertWrong(() -> oracle.sending(getObject).checkObject(new byte[0]));
        assertWrong(() ->
                oracle.sending(getObject).checkObject(graph.objectPayload(0).array()));
        assertWrong(() -> oracle.sending(getObject).checkObject(null));
    }

    @Test
    void aLookAsideCacheMayBeStaleButMayNotMakeThingsUp() {
        oracle = new Oracle(graph, Oracle.OnStale.COUNT, () -> ++nanos);
        write(update(1));
        waitASecond();

        oracle.sending(getObject).checkObject(new byte[1]);
        oracle.sending(getObject).checkObject(graph.objectPayload(0).array());

        assertThat(oracle.staleReplies()).isEqualTo(1);
        assertWrong(() -> oracle.sending(getObject).checkObject(new byte[2]));
    }

    @Test
    void whatWasWrittenIsReadBack() {
        write(add);
        write(update(1));

        assertThat(oracle.readsOfWrites(10)).contains(get(77), count, getObject);
    }

    @Test
    void addedEdgesAreInOrderAndEachThereOnce() {
        Request range = Request.range(graph.atype(), id, 2);
        var newer = new Edge(78, NOW + 1, 0, Blob.EMPTY);
        oracle.sending(add);
        oracle.sending(Request.assocAdd(graph.atype(), id, 78, NOW + 1, Blob.EMPTY));
        oracle.sending(Request.assocAdd(graph.atype(), id, 78, NOW + 2, Blob.EMPTY));

        reply(range, newer, added);
        assertWrong(() -> reply(range, added, newer));
        assertWrong(() -> reply(range, new Edge(78, NOW + 2, 0, Blob.EMPTY), newer));
    }

    @Test
    void anEdgeThatSurelyChangedTypeMustBeInTheOtherList() {
        Request change = Request.of(Operation.ASSOC_CHANGE_TYPE, graph.atype(), id, 77);
        Request moved = Request.of(Operation.ASSOC_GET, Request.CHANGED_TYPE, id, 77);
        Oracle.Call racing = oracle.sending(add);
        write(change);
        racing.acknowledged();
        assertThat(oracle.readsOfWrites(10)).doesNotContain(moved);

        write(add);
        write(change);

        assertThat(oracle.readsOfWrites(10)).contains(moved);
        reply(moved, added);
        assertWrong(() -> reply(moved));
    }

    private Edge loaded(int edge) {
        return new Edge(graph.id2(0, edge), graph.time(0, edge), 0, graph.edgePayload(0, edge));
    }

    private Request get(long id2) {
        return Request.of(Operation.ASSOC_GET, graph.atype(), id, id2);
    }

    private Request update(int size) {
        return Request.objectWrite(Operation.OBJ_UPDATE, LoadTestTypes.NODE, id, Blob.wrap(new byte[size]));
    }

    private void write(Request request) {
        oracle.sending(request).acknowledged();
    }

    private void reply(Request read, Edge... edges) {
        oracle.sending(read).checkEdges(List.of(edges));
    }

    private void waitASecond() {
        nanos += TimeUnit.SECONDS.toNanos(1);
    }

    private static void assertWrong(ThrowingCallable check) {
        assertThatThrownBy(check).isInstanceOf(WrongReply.class);
    }
}
