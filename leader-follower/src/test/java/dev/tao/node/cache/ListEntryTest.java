package dev.tao.node.cache;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tao.protocol.read.Answer;
import dev.tao.protocol.read.Edge;
import dev.tao.protocol.read.EdgeCursor;
import dev.tao.protocol.read.Window;
import dev.tao.protocol.shard.Change;
import dev.tao.protocol.shard.EdgeKey;
import dev.tao.protocol.shard.Row;
import dev.tao.schema.Schema;
import dev.tao.schema.SchemaFile;
import dev.tao.schema.bytes.Blob;
import dev.tao.schema.bytes.ByteWriter;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Random;
import java.util.stream.LongStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Compares a cached list with a plain sorted one, through random changes and reads. */
class ListEntryTest {
    private static final Schema SCHEMA = SchemaFile.parse("""
            objects: {user: {fields: {name: string}}}
            associations: {saw: {from: user, to: user, limit: 200}}
            """);
    private static final int TIMES = 40;
    private static final int IDS = 400;

    @ParameterizedTest
    @CsvSource({"1, 0, 0", "2, 150, 150", "3, 300, 190", "4, 300, 32", "5, 5, 0"})
    void answersAsTheWholeListWouldOrNotAtAll(long seed, int length, int held) {
        var random = new Random(seed);
        Map<Long, Edge> live = new HashMap<>();
        LongStream.range(0, length).forEach(id2 -> live.put(id2, new Edge(id2, random.nextInt(TIMES), 1, Blob.EMPTY)));
        var entry = ListEntry.of(length, ChunkedEdges.pack(sorted(live).subList(0, held)));
        int answered = 0;

        for (int stamp = 2; stamp < 1500; stamp++) {
            long id2 = random.nextInt(IDS);
            Row row = random.nextInt(3) == 0
                    ? Row.tombstone(stamp, 0)
                    : new Row(false, false, random.nextInt(TIMES), stamp, 0, Blob.wrap(new byte[random.nextInt(300)]));
            Edge old = row.deleted() ? live.remove(id2) : live.put(id2, Edge.of(id2, row));
            var key = new EdgeKey(1, SCHEMA.assocType("saw").number(), id2);
            OptionalLong oldTime = old == null ? OptionalLong.empty() : OptionalLong.of(old.time());
            entry = (ListEntry) entry.apply(new Change.OfRow(stamp, key, row, oldTime, live.size()), SCHEMA);

            assertThat(entry).isNotNull();
            Edge probed = live.get((long) random.nextInt(IDS));
            if (probed != null) {
                assertThat(entry.find(probed.id2()))
                        .isEqualTo(sorted(live).indexOf(probed) < entry.held() ? probed : null);
            }
            assertThat(entry.lacks(id2)).isEqualTo(entry.isComplete() && row.deleted());
            // A count is answered even when no edge is held.
            assertThat(entry.count()).isEqualTo(live.size());
            answered += entry.held() == 0 && !entry.isComplete() ? 1 : 0;
            for (Window window :
                    List.of(Window.newest(Math.max(1, entry.held())), randomWindow(random), randomWindow(random))) {
                var out = new ByteWriter();
                if (entry.writePage(window, out)) {
                    answered++;
                    assertThat(Answer.read(out.reader()))
                            .as("%s at %d", window, stamp)
                            .isEqualTo(page(sorted(live), window));
                } else {
                    assertThat(entry.isComplete()).isFalse();
                    assertThat(out.size()).isZero();
                }
            }
        }
        assertThat(answered).isGreaterThan(1500);
    }

    private static Window randomWindow(Random random) {
        return new Window(
                random.nextBoolean() ? Long.MAX_VALUE : random.nextInt(TIMES),
                random.nextBoolean() ? Long.MIN_VALUE : random.nextInt(TIMES),
                random.nextInt(3) == 0,
                random.nextBoolean() ? null : new EdgeCursor(random.nextInt(TIMES), random.nextInt(IDS)),
                random.nextBoolean() ? 0 : random.nextInt(300),
                1 + random.nextInt(100));
    }

    private static Answer page(List<Edge> all, Window window) {
        Comparator<Edge> order = window.ascending() ? Edge.NEWEST_FIRST.reversed() : Edge.NEWEST_FIRST;
        EdgeCursor after = window.after();
        List<Edge> matching = all.stream()
                .filter(edge -> edge.time() <= window.high() && edge.time() >= window.low())
                .filter(edge ->
                        after == null || order.compare(edge, new Edge(after.id2(), after.time(), 0, Blob.EMPTY)) > 0)
                .sorted(order)
                .skip(window.pos())
                .toList();
        int size = Math.min(window.limit(), matching.size());
        return new Answer.Edges(all.size(), matching.subList(0, size), size < matching.size());
    }

    private static List<Edge> sorted(Map<Long, Edge> live) {
        return live.values().stream().sorted(Edge.NEWEST_FIRST).toList();
    }
}
