package dev.tao.cli.source;

/**
 * A point in a server's binary log. Every commit that had been acknowledged when it was read is before it, and any later
 * query sees all that is before it. The log itself runs ahead of that: a transaction is sent to replicas before it commits.
 *
 * @param file with {@code offset}, the point on MariaDB
 * @param gtids the point on MySQL, as the set of the transactions before it
 */
public record LogHead(String file, long offset, String gtids) {}
