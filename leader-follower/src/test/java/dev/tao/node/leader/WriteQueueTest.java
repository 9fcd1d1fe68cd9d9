package dev.tao.node.leader;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tao.node.commit.ParsedWrite;
import dev.tao.node.timing.Timings;
import dev.tao.protocol.Cluster;
import dev.tao.protocol.async.Callback;
import dev.tao.protocol.shard.EdgeKey;
import dev.tao.protocol.shard.Gates;
import dev.tao.protocol.shard.Key;
import dev.tao.protocol.shard.Row;
import dev.tao.protocol.write.Condition;
import dev.tao.protocol.write.DerivedRow;
import dev.tao.protocol.write.Write;
import dev.tao.protocol.write.WriteRequest;
import dev.tao.schema.SchemaFile;
import dev.tao.schema.bytes.Blob;
import java.util.Collections;
import java.util.List;
import java.util.OptionalLong;
import org.junit.jupiter.api.Test;

class WriteQueueTest {
    private static final Cluster CLUSTER =
            new Cluster(1, 8, SchemaFile.parse("{objects: {user: }, associations: {likes: {from: user, to: user}}}"));
    private static final Key EDGE = new EdgeKey(1, 2, 2);
    private static final Write ORDINARY = new Write.Delete(EDGE, Condition.NONE);
    private static final Write IMPORT = new Write.Import(EDGE, 0, Blob.EMPTY);
    private static final Write IMPORTED_INVERSE = new Write.Deliver(
            List.of(new DerivedRow(DerivedRow.Kind.INVERSE, EDGE, new Row(false, true, 0, 1, 0, Blob.EMPTY))),
            1,
            false);
    private static final Write GATE = new Write.Gate(1, Gates.NONE);

    private final WriteQueue queue = new WriteQueue(Timings.DEFAULT, 0);
    private long nowNanos;

    @Test
    void importsGetTheirShareThoughOrdinaryWritesCouldFillEveryCommit() {
        add(300, IMPORT);
        add(10_000, ORDINARY);

        assertThat(Collections.frequency(takeBatch(), IMPORT)).isEqualTo(256);
        assertThat(Collections.frequency(takeBatch(), IMPORT)).isEqualTo(44);
    }

    @Test
    void theShareIsBoundedInBytesToo() {
        Write large = new Write.Import(EDGE, 0, Blob.wrap(new byte[200_000]));
        add(3, large);
        add(1, ORDINARY);

        assertThat(takeBatch()).containsExactly(large, ORDINARY);
    }

    @Test
    void aGateOvertakesNeitherTheInversesOfAnImportNorOrdinaryWrites() {
        add(300, IMPORTED_INVERSE);
        add(1, GATE);
        add(1, ORDINARY);
        assertThat(takeBatch()).contains(ORDINARY).doesNotContain(GATE);
        assertThat(takeBatch()).hasSize(45).endsWith(GATE);

        add(5_000, ORDINARY);
        add(1, GATE);
        assertThat(takeBatch()).containsOnly(ORDINARY);
        assertThat(takeBatch()).endsWith(GATE);
    }

    @Test
    void aFillingQueueRefusesImportsThenOrdinaryWritesThenInverses() {
        add(16_384, ORDINARY);
        assertThat(admitted()).containsExactly(ORDINARY, IMPORTED_INVERSE);
        add(16_384, ORDINARY);
        assertThat(admitted()).containsExactly(IMPORTED_INVERSE);
        add(32_768, IMPORTED_INVERSE);
        assertThat(admitted()).isEmpty();
    }

    @Test
    void aBacklogOfImportedInversesLeavesBoundedRoomForOrdinaryWrites() {
        add(65_536, IMPORTED_INVERSE);
        assertThat(admitted()).containsExactly(ORDINARY);

        add(1, new Write.Put(EDGE, OptionalLong.empty(), Blob.wrap(new byte[2 << 20]), Condition.NONE));
        assertThat(admitted()).isEmpty();

        takeBatch();
        assertThat(admitted()).contains(ORDINARY);
        add(2_048, ORDINARY);
        assertThat(admitted()).isEmpty();
    }

    private void add(int count, Write write) {
        for (int i = 0; i < count; i++) {
            queue.add(new WriteQueue.Queued(
                    new ParsedWrite(new WriteRequest(null, write), CLUSTER),
                    QueuePolicy.of(write),
                    1L,
                    ++nowNanos,
                    Callback.ignoring()));
        }
    }

    private List<Write> takeBatch() {
        return queue.takeBatch(nowNanos).stream()
                .map(queued -> queued.parsed().change())
                .toList();
    }

    private List<Write> admitted() {
        return List.of(IMPORT, ORDINARY, IMPORTED_INVERSE).stream()
                .filter(write -> queue.hasRoomFor(QueuePolicy.of(write), nowNanos))
                .toList();
    }
}
