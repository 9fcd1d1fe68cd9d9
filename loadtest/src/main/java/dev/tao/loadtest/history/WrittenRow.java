package dev.tao.loadtest.history;

import static java.util.Objects.requireNonNull;

import java.util.Comparator;
import org.jspecify.annotations.Nullable;

/** One row that one write stored or may have stored. An edge and its inverse share it. */
final class WrittenRow {
    /** The order in which racing rows win. An import's time is unique in a history, so its version plays no part. */
    static final Comparator<WrittenRow> RANK = Comparator.comparing((WrittenRow written) -> !written.effect.imported())
            .thenComparingLong(written -> written.effect.imported()
                    ? requireNonNull(written.effect.value()).time()
                    : written.version)
            .thenComparingInt(written -> written.origin);

    final WriteEvent write;
    final WriteEvent.Effect effect;
    private final int origin;
    private long version;
    private boolean knownStored;

    WrittenRow(WriteEvent write, WriteEvent.Effect effect, int origin) {
        this.write = write;
        this.effect = effect;
        this.origin = origin;
        this.version = effect.imported() ? requireNonNull(effect.value()).version() : write.stamp();
        this.knownStored = write.status() == WriteEvent.Status.APPLIED;
    }

    /** Returns 0 until a reply or a read reports the version. */
    long version() {
        return version;
    }

    /** Whether it, or a row that outranks it, is known to have been stored. */
    boolean isKnownStored() {
        return knownStored;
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
        knownStored = true;
    }
}
