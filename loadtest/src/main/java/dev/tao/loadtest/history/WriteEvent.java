package dev.tao.loadtest.history;

import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A write and its result.
 *
 * @param number from {@link HistoryChecker#begin}
 * @param id an id on the shard that it was sent to
 * @param stamp 0 unless it is {@link Status#APPLIED}
 * @param partStamps for a transaction across shards, a stamp by which each of them stored its part; otherwise empty
 * @param inverseStamps for each other shard, a stamp by which its inverses were stored; empty unless the reply said
 *     done
 * @param after the write whose ticket it carried
 * @param preconditions what held just before it; for a write that was refused for its conditions, those conditions
 */
record WriteEvent(
        long number,
        String text,
        long id,
        long startNanos,
        long endNanos,
        Status status,
        long stamp,
        Map<Integer, Long> partStamps,
        Map<Integer, Long> inverseStamps,
        @Nullable RequiredStamp after,
        List<Effect> effects,
        List<Precondition> preconditions)
        implements Event {
    /** What its client was told. */
    enum Status {
        APPLIED,
        REFUSED,
        UNKNOWN
    }

    /**
     * A row that it writes, and with it the inverse.
     *
     * @param value null for a delete
     */
    record Effect(RowKey rowKey, @Nullable RowValue value, boolean imported) {}

    /** Returns a stamp by which the shard of one of its steps had stored that. */
    long storedBy(int shard) {
        return partStamps.getOrDefault(shard, stamp);
    }

    /** False for an import that changed nothing, which names the stamp that its shard already had. */
    boolean tookStamp() {
        return effects.stream()
                .noneMatch(effect ->
                        effect.imported() && requireNonNull(effect.value()).version() == 0);
    }

    @Override
    public String toString() {
        return "write " + number + ": " + text + (stamp == 0 ? "" : " at stamp " + stamp)
                + (partStamps.isEmpty() ? "" : ", parts stored at " + partStamps)
                + (inverseStamps.isEmpty() ? "" : ", inverses done at " + inverseStamps);
    }
}
