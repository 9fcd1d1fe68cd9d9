package dev.tao.protocol.read;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tao.schema.AssocType;
import dev.tao.schema.bytes.Blob;
import dev.tao.schema.bytes.ByteWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PagingTest {
    private static final List<Edge> TIED = LongStream.range(0, 25)
            .mapToObj(id2 -> new Edge(id2, 5, 1, Blob.EMPTY))
            .toList();

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void cursorsWalkTiedTimesWithoutSkipOrRepeat(boolean ascending) {
        List<Integer> sizes = new ArrayList<>();
        List<Edge> seen = new ArrayList<>();
        EdgeCursor after = null;
        for (boolean more = true; more; ) {
            PageBuilder page = new Window(5, 5, ascending, after, 0, 10).select(TIED);
            sizes.add(page.edges().size());
            seen.addAll(page.edges());
            after = new EdgeCursor(5, seen.get(seen.size() - 1).id2());
            more = page.more();
        }

        assertThat(sizes).containsExactly(10, 10, 5);
        assertThat(seen)
                .hasSameElementsAs(TIED)
                .isSortedAccordingTo(ascending ? Edge.NEWEST_FIRST.reversed() : Edge.NEWEST_FIRST);
    }

    @Test
    void boundsAreInclusiveAndAnExactlyFullPageHasNoMore() {
        List<Edge> edges = LongStream.range(0, 9)
                .mapToObj(time -> new Edge(time, time, 1, Blob.EMPTY))
                .toList();

        PageBuilder page = new Window(6, 3, false, null, 1, 3).select(edges);

        assertThat(page.edges()).extracting(Edge::time).containsExactly(5L, 4L, 3L);
        assertThat(page.more()).isFalse();
        assertThat(new Window(6, 2, false, null, 1, 3).select(edges).more()).isTrue();
    }

    @Test
    void aPageEndsAtItsSizeInBytes() {
        Blob data = Blob.wrap(new byte[AssocType.BYTES_MAX - Edge.OVERHEAD_BYTES]);

        PageBuilder page = Window.newest(100)
                .select(LongStream.range(0, 65)
                        .mapToObj(id2 -> new Edge(id2, 0, 1, data))
                        .toList());

        assertThat(page.edges()).hasSize(64);
        assertThat(page.more()).isTrue();
    }

    @Test
    void anyPrefixOfARunReadsBackAndTakesNoMoreThanItCountsFor() {
        var random = new Random(1);
        for (int round = 0; round < 300; round++) {
            List<Edge> edges = Stream.generate(() -> new Edge(
                            random.nextLong() >>> random.nextInt(1, 64),
                            random.nextLong() >> random.nextInt(64),
                            random.nextLong() >>> 1,
                            Blob.wrap(new byte[random.nextInt(200)])))
                    .limit(random.nextInt(1, 20))
                    .toList();
            Blob run = ByteWriter.encode(out -> EdgeRun.write(edges, out));
            int most = random.nextInt(22);
            var prefix = new ByteWriter();
            int copied = EdgeRun.copyFirst(run.array(), run.size(), most, prefix);
            List<Edge> read = new ArrayList<>();
            new EdgeRun(prefix.reader()).drainTo(read);

            assertThat(read).hasSize(copied).isEqualTo(edges.subList(0, Math.min(most, edges.size())));
            assertThat(run.size())
                    .isLessThanOrEqualTo(
                            edges.stream().mapToInt(Edge::pageBytes).sum());
        }
    }
}
