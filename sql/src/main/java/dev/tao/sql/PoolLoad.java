package dev.tao.sql;

/**
 * How busy one of a database's connection pools has been.
 *
 * @param served how many tasks have left the queue
 * @param waitedNanos the total time that those tasks spent in the queue
 */
public record PoolLoad(String pool, int queued, long served, long waitedNanos) {}
