package dev.tao.node.commit;

import dev.tao.protocol.Ids;
import dev.tao.protocol.shard.Key;
import dev.tao.protocol.shard.ObjectKey;
import dev.tao.sql.Transaction;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** Hands out a batch's new ids. A counter never passes {@link Ids#tickLimit}, so no restore can make it repeat an id. */
final class IdAllocator {
    private static final int LOOK_AHEAD_IDS = 256;

    private final Transaction transaction;
    private final int shardCount;
    private final long nowMicros;
    private final Set<Long> checked = new HashSet<>();
    private final Set<Long> used = new HashSet<>();

    /** Looks up, in one statement, as many ids on each shard as the batch will ask for. */
    IdAllocator(
            Transaction transaction,
            long nowMicros,
            int shardCount,
            Map<LockedShard, Integer> wanted,
            Stream<Key> batchKeys) {
        this.transaction = transaction;
        this.shardCount = shardCount;
        this.nowMicros = nowMicros;
        if (!wanted.isEmpty()) {
            batchKeys.filter(ObjectKey.class::isInstance).forEach(key -> used.add(key.id()));
            check(wanted.entrySet().stream()
                    .flatMap(want -> upcoming(want.getKey(), want.getValue()).stream())
                    .toList());
        }
    }

    /** Returns a shard's next free ids, or empty if it must wait for the clock. */
    Optional<List<Long>> take(LockedShard shard, int count) {
        if (count == 0) {
            return Optional.of(List.of());
        }
        // Checked first, so that a waiting transaction does not use up, at each attempt, the ticks that it waits for.
        if (shard.idTick() + count - 1 > limitOf(shard)) {
            return Optional.empty();
        }
        List<Long> ids = new ArrayList<>(count);
        while (ids.size() < count && shard.idTick() <= limitOf(shard)) {
            long id = Ids.allocated(shard.shard(), shard.idTick(), shardCount);
            if (!checked.contains(id)) {
                check(upcoming(shard, LOOK_AHEAD_IDS));
            }
            shard.useIdTick();
            if (!used.contains(id)) {
                ids.add(id);
            }
        }
        return ids.size() == count ? Optional.of(ids) : Optional.empty();
    }

    private long limitOf(LockedShard shard) {
        return Ids.tickLimit(shard.idTick(), nowMicros, shardCount);
    }

    private List<Long> upcoming(LockedShard shard, int count) {
        return LongStream.range(0, count)
                .mapToObj(ahead -> Ids.allocated(shard.shard(), shard.idTick() + ahead, shardCount))
                .toList();
    }

    private void check(List<Long> ids) {
        used.addAll(transaction.usedIds(ids));
        checked.addAll(ids);
    }
}
