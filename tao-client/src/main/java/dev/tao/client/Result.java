package dev.tao.client;

import dev.tao.schema.write.Inverse;

/**
 * An operation's value, with what else the cluster said about it.
 *
 * @param <T> the type of the value
 * @param value the operation's value
 * @param stamp the point in its shard's history that a read saw or a write made; {@link #NO_STAMP} for a query that
 *     spans shards
 * @param staleMs for a read, how old it may be, if that is over a second; otherwise 0
 * @param created whether a write made a row that was not there
 * @param inverse whether a written edge's inverse is stored yet
 * @param ticket for a write: itself, its inverse if done, and the ticket that it carried
 * @param derived whether the entries that a write moves in the schema's {@code lists} are stored yet, and so covered
 *     by its ticket; {@link Inverse#NONE} if it can move none
 */
public record Result<T>(
        T value, long stamp, long staleMs, boolean created, Inverse inverse, Ticket ticket, Inverse derived) {
    /** The stamp of a query that spans shards. */
    public static final long NO_STAMP = -1;

    /**
     * Creates the result of an operation that moves no list's entry.
     *
     * @param value the operation's value
     * @param stamp the point in its shard's history
     * @param staleMs how old a read may be
     * @param created whether a write made a row
     * @param inverse whether a written edge's inverse is stored yet
     * @param ticket a write's ticket
     */
    public Result(T value, long stamp, long staleMs, boolean created, Inverse inverse, Ticket ticket) {
        this(value, stamp, staleMs, created, inverse, ticket, Inverse.NONE);
    }
}
