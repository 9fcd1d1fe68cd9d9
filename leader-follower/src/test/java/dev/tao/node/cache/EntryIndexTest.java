package dev.tao.node.cache;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tao.protocol.shard.EdgeKey;
import dev.tao.protocol.shard.GraphKey;
import dev.tao.protocol.shard.ListKey;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class EntryIndexTest {
    @Test
    void agreesWithAMapAsItGrowsAndShrinks() {
        var random = new Random(1);
        var index = new EntryIndex();
        Map<GraphKey, CacheEntry> model = new HashMap<>();
        for (int step = 0; step < 200_000; step++) {
            GraphKey key = randomKey(random);
            boolean growing = step / 25_000 % 2 == 0;
            if (random.nextInt(50) < (growing ? 40 : 1)) {
                model.put(key, entry(key));
                index.put(key, model.get(key));
            } else {
                model.remove(key);
                index.remove(key);
            }
            GraphKey probe = randomKey(random);
            assertThat(index.get(probe)).isSameAs(model.get(probe));
        }
        assertThat(index.size()).isEqualTo(model.size());
    }

    @Test
    void listsEveryKeyWhileKeysAreRemoved() {
        var index = new EntryIndex();
        List<GraphKey> keys = LongStream.range(0, 4000)
                .<GraphKey>mapToObj(id -> new ListKey(id * id, 1))
                .toList();
        keys.forEach(key -> index.put(key, entry(key)));

        Set<GraphKey> listed = new HashSet<>();
        index.keys().forEachRemaining(key -> {
            listed.add(key);
            if (key.id() % 2 == 0) {
                index.remove(key);
            }
        });

        assertThat(listed).isEqualTo(Set.copyOf(keys));
    }

    private static GraphKey randomKey(Random random) {
        var list = new ListKey(random.nextInt(500), 1 + random.nextInt(2));
        return random.nextInt(3) == 0 ? list : list.edgeTo(random.nextInt(2));
    }

    private static CacheEntry entry(GraphKey key) {
        CacheEntry entry = key instanceof EdgeKey edge ? new EdgeEntry(edge.id2(), null) : ListEntry.ofCount(0);
        entry.markValid(key, 1, 1);
        return entry;
    }
}
