package dev.tao.schema;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Types in which the cluster keeps its own records. As ordinary edges they are fenced, logged and retried like any
 * other row. They have no names that a request could use.
 */
public final class SystemTypes {
    private static final int FIRST_NUMBER = 32_100;

    /** A shard's unfinished jobs, as the list of the id that equals the shard's number. */
    public static final int JOBS = FIRST_NUMBER;

    public static final int FINISHED_JOBS = FIRST_NUMBER + 1;

    /**
     * The markers of erasures. They are tombstones, which a purge keeps for as long as they hide anything in the log.
     */
    public static final int ERASED = FIRST_NUMBER + 2;
    /** The purges whose markers are still there, as the list of id 0: each has its horizon as id2, and its cutoff as time. */
    public static final int PURGES = FIRST_NUMBER + 3;

    /** The prepared parts of transactions on a shard, as the list of the id that equals its number. No client may read them. */
    public static final int INTENTS = FIRST_NUMBER + 4;

    /** The totals of an id's lists. Each edge's id2 is the number of a {@link SumIndex}, and its time is the total. */
    public static final int SUMS = FIRST_NUMBER + 5;

    /** The keys of a shard's tombstones that only guard against late deliveries. Each edge has those of one commit. */
    public static final int RECLAIMABLE = FIRST_NUMBER + 6;

    /** The states that a shard's erasures return to, each once it has dealt with a batch of the objects that refer to its own. */
    public static final int SUSPENDED_JOBS = FIRST_NUMBER + 7;

    /** The mirror's mark, as the one edge of id 0. */
    public static final int MARK = FIRST_NUMBER + 8;

    /** The one field, of bytes. */
    public static final String DATA = "data";

    private static final List<Type> TYPES = List.of(
            type(JOBS, "(jobs)"),
            type(FINISHED_JOBS, "(finished jobs)"),
            type(ERASED, "(erased)"),
            type(PURGES, "(purges)"),
            type(INTENTS, "(intents)"),
            type(SUMS, "(sums)"),
            type(RECLAIMABLE, "(reclaimable)"),
            type(SUSPENDED_JOBS, "(suspended jobs)"),
            type(MARK, "(mark)"));

    private SystemTypes() {}

    public static boolean has(int number) {
        return type(number) != null;
    }

    static @Nullable Type type(int number) {
        return number >= FIRST_NUMBER && number < FIRST_NUMBER + TYPES.size() ? TYPES.get(number - FIRST_NUMBER) : null;
    }

    private static Type type(int number, String name) {
        return new AssocType(
                number,
                name,
                AssocType.ANY,
                AssocType.ANY,
                AssocType.ONE_WAY,
                AssocType.DEFAULT_LIMIT,
                List.of(new Field(1, DATA, FieldType.BYTES, null)));
    }
}
