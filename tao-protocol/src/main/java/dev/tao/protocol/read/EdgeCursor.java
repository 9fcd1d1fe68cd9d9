package dev.tao.protocol.read;

/** A position in a list. Lists are ordered by time descending, then by {@code id2} descending. */
public record EdgeCursor(long time, long id2) {
    /** Whether the first edge comes before the second in list order. */
    public static boolean newer(long time, long id2, long otherTime, long otherId2) {
        return time > otherTime || (time == otherTime && id2 > otherId2);
    }
}
