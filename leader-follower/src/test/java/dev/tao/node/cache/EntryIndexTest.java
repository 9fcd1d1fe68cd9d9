package dev.tao.node.cache;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tao.protocol.shard.Key;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;

class EntryIndexTest {
    @Test
    void agreesWithAMapAsItGrowsAndShrinks() {
        var random = new Random(1);
        var index = new EntryIndex();
        Map<Key, CacheEntry> model = new HashMap<>();
        for (int step = 0; step < 200_000; step++) {
            Key key = randomKey(random);
            boolean growing = step / 25_000 % 2 == 0;
            if (random.nextInt(50) < (growing ? 40 : 1)) {
                model.put(key, entry(key));
                index.put(key, model.get(key));
            } else {
                model.remove(key);
                index.remove(key);
            }
            Key probe = randomKey(random);
            assertThat(index.get(probe)).isSameAs(model.get(probe));
        }
        assertThat(index.size()).isEqualTo(model.size());
    }

    private static Key randomKey(Random random) {
        return new Key(random.nextInt(500), 1 + random.nextInt(2), random.nextInt(3) - 1);
    }

    private static CacheEntry entry(Key key) {
        CacheEntry entry = key.isEdge() ? new EdgeEntry(key.id2(), null) : new ObjectEntry(List.of(), false);
        entry.markValid(key, 1, 1);
        return entry;
    }
}
