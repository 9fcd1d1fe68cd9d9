package dev.tao.loadtest.history;

import static java.util.Objects.requireNonNull;

import java.util.Comparator;
import org.jspecify.annotations.Nullable;

/** One row that one write made or may have made. Both halves of an edge share it. */
final class WrittenRow {
    /** The order in which racing rows win. An import's time is unique in a history, so its version plays no part. */
    static final Comparator<WrittenRow> RANK = Comparator.comparing((WrittenRow fact) -> !fact.effect.imported())
            .thenComparingLong(fact ->
                    fact.effect.imported() ? requireNonNull(fact.effect.value()).time() : fact.version)
            .thenComparingInt(fact -> fact.origin);

    final WriteEvent write;
    final WriteEvent.Effect effect;
    private final int origin;
    private long version;
    private boolean sure;

    WrittenRow(WriteEvent write, WriteEvent.Effect effect, int origin) {
        this.write = write;
        this.effect = effect;
        this.origin = origin;
        this.version = effect.imported() ? requireNonNull(effect.value()).version() : write.stamp();
        this.sure = write.fate() == WriteEvent.Fate.APPLIED;
    }

    /** 0 until a reply or a read tells it. */
    long version() {
        return version;
    }

    /** Whether it, or a row that outranks it, is known to have been stored. */
    boolean isSure() {
        return sure;
    }

    boolean hasRank() {
        return effect.imported() || version != 0;
    }

    /** Null for a delete. */
    @Nullable
    RowValue value() {
        RowValue value = effect.value();
        return value == null ? null : value.at(value.time(), version);
    }

    boolean hasContentOf(RowValue seen) {
        RowValue value = effect.value();
        return value != null && value.hasContentOf(seen);
    }

    void seenAt(long itsVersion) {
        version = itsVersion;
        sure = true;
    }
}
