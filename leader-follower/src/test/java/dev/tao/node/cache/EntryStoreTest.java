package dev.tao.node.cache;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tao.protocol.Cluster;
import dev.tao.protocol.ClusterHolder;
import dev.tao.protocol.read.Edge;
import dev.tao.protocol.read.StoredObject;
import dev.tao.protocol.shard.GraphKey;
import dev.tao.protocol.shard.ListKey;
import dev.tao.protocol.shard.Position;
import dev.tao.schema.Schema;
import dev.tao.schema.SchemaFile;
import dev.tao.schema.bytes.Blob;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.IntUnaryOperator;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class EntryStoreTest {
    private static final Schema SCHEMA =
            SchemaFile.parse("{objects: {user: }, associations: {saw: {from: user, to: user}}}");
    private static final int ENTRIES = 1000;
    private static final int ENTRY_BYTES = EntryQueue.weightOf(ListEntry.ofCount(0));

    private final EntryStore store =
            new EntryStore(new ClusterHolder(new Cluster(1, 1, SCHEMA)), (long) ENTRIES * ENTRY_BYTES);
    private final ShardView view = new ShardView(store, 1, new Position(1, 1));

    @Test
    void keepsWhatIsReadThroughAScan() {
        for (int round = 0; round < 2; round++) {
            LongStream.range(0, ENTRIES / 2).forEach(this::read);
        }
        LongStream.range(ENTRIES, 20 * ENTRIES).forEach(this::read);

        assertThat(LongStream.range(0, ENTRIES / 2).filter(this::read)).hasSize(ENTRIES / 2);
    }

    @Test
    void takesInANewWorkingSetThatIsLongerThanItsSmallQueue() {
        for (int round = 0; round < 5; round++) {
            LongStream.range(0, ENTRIES).forEach(this::read);
        }
        for (int round = 0; round < 10; round++) {
            LongStream.range(ENTRIES, ENTRIES * 3 / 2).forEach(this::read);
        }

        assertThat(LongStream.range(ENTRIES, ENTRIES * 3 / 2).filter(this::read))
                .hasSizeGreaterThan(ENTRIES / 2 * 95 / 100);
    }

    @Test
    void hitsNearlyAsOftenAsTheHottestKeysWouldOnAZipfLoad() {
        var random = new Random(1);
        long[] ids = random.doubles(300_000)
                .mapToLong(rank -> (long) Math.pow(100 * ENTRIES, rank))
                .toArray();

        assertThat(LongStream.of(ids).filter(this::read).count())
                .isGreaterThan(LongStream.of(ids).filter(id -> id <= ENTRIES).count() * 94 / 100);
    }

    @Test
    void countsExactlyWhatItHoldsAndStaysWithinItsSize() {
        var random = new Random(1);
        for (int step = 0; step < 50_000; step++) {
            GraphKey key = key(random.nextInt(ENTRIES));
            int dataBytes = random.nextInt(500) == 0 ? 2 * ENTRIES * ENTRY_BYTES : random.nextInt(300);
            switch (random.nextInt(5)) {
                case 0 -> view.set(key, null);
                case 1, 2 -> view.get(key);
                default ->
                    view.set(
                            key,
                            ListEntry.of(
                                    1, ChunkedEdges.pack(List.of(new Edge(1, 1, 1, Blob.wrap(new byte[dataBytes]))))));
            }
            assertThat(store.bytes()).isLessThanOrEqualTo(store.bytesMax());
        }

        List<Integer> weights = new ArrayList<>();
        store.keys().forEachRemaining(key -> weights.add(EntryQueue.weightOf(store.peek(key))));
        assertThat(weights).hasSize((int) store.size());
        assertThat(store.bytes())
                .isEqualTo(weights.stream().mapToLong(weight -> weight).sum())
                .isGreaterThan(store.bytesMax() / 2);
    }

    /** Returns whether it was a hit. */
    private boolean read(long id) {
        boolean hit = view.get(key(id)) != null;
        if (!hit) {
            view.set(key(id), ListEntry.ofCount(0));
        }
        return hit;
    }

    private static GraphKey key(long id) {
        return new ListKey(id, SCHEMA.assocType("saw").number());
    }

    @Test
    void aLargeObjectCountsAsItsShareOfAHeapRegion() {
        IntUnaryOperator counted =
                size -> new ObjectEntry(List.of(new StoredObject(1, 1, Blob.wrap(new byte[size]))), false).bytes();

        assertThat(counted.applyAsInt(1 << 20)).isGreaterThanOrEqualTo(2 << 20);
        assertThat(counted.applyAsInt(2 << 20)).isGreaterThanOrEqualTo(4 << 20);
        assertThat(counted.applyAsInt(700 << 10)).isBetween(1 << 20, 1025 << 10);
        assertThat(counted.applyAsInt(1000)).isBetween(1000, 1100);
    }
}
