package dev.tao.schema;

import dev.tao.schema.bytes.Numbered;
import java.util.List;

/**
 * An {@link Index} as it is stored, in numbers, where 0 means none. Two indexes with equal definitions have the same rows.
 *
 * @param field the unique, summed or expiring field of {@code source}, or the one that names a list's owner
 * @param byField a field of {@code byList} if there is one, and else of {@code source}
 */
record IndexDefinition(Kind kind, int source, int field, int perList, int byList, int byField, List<Integer> unless) {
    enum Kind implements Numbered {
        UNIQUE(1),
        UNIQUE_IGNORING_CASE(2),
        SUM(3),
        EXPIRY(4),
        LIST(5),
        /** The hidden list of a field with {@code on_erase}. */
        REFERRERS(6);

        private final int number;

        Kind(int number) {
            this.number = number;
        }

        @Override
        public int number() {
            return number;
        }
    }

    /** Returns what messages call a removed index, whose field may be gone too. */
    String formerName(Type own, Type sourceType) {
        return switch (kind) {
            case UNIQUE, UNIQUE_IGNORING_CASE -> "a unique key of " + sourceType.name();
            case SUM -> "a sum of " + sourceType.name();
            case EXPIRY -> "the expiry of " + sourceType.name();
            case REFERRERS -> "an on_erase of " + sourceType.name();
            case LIST -> own.name();
        };
    }

    static IndexDefinition ofField(Kind kind, Type source, Field field) {
        return new IndexDefinition(kind, source.number(), field.number(), 0, 0, 0, List.of());
    }

    /** Returns the type under whose number the index's rows are stored. A declared list has its own name, ends and limit instead. */
    AssocType hiddenType(int number) {
        return new AssocType(
                number,
                "(index " + number + ")",
                AssocType.ANY,
                AssocType.ANY,
                AssocType.ONE_WAY,
                AssocType.DEFAULT_LIMIT,
                List.of());
    }

    boolean isUniqueKey() {
        return kind == Kind.UNIQUE || kind == Kind.UNIQUE_IGNORING_CASE;
    }
}
