package dev.tao.sql;

/**
 * How busy one of a database's pools of connections has been.
 *
 * @param served how many pieces of work have had their turn
 * @param waitedNanos how long they waited for it, together
 */
public record PoolLoad(String pool, int queued, long served, long waitedNanos) {}
