package dev.tao.sql;

import dev.tao.protocol.shard.Key;
import dev.tao.protocol.shard.ListKey;
import dev.tao.protocol.shard.LogEntry;
import dev.tao.protocol.shard.Row;
import java.util.List;
import java.util.Map;

/**
 * Everything that one transaction writes.
 *
 * @param rows the final state of each key; a deleted row removes the live one and stores a tombstone, and {@link Row#ABSENT} removes both
 * @param counts the final count of each list
 * @param delivered outbox rows to remove; their shards need not be locked
 * @param idempotencyRecords new ones only; the transaction fails if one is already stored
 * @param loggedRecords by shard, further records that are stored with its entry in {@code log}. They have no fingerprint, and
 *     nothing stops a duplicate.
 * @param shards the new state of locked shard rows; their move states are not written
 * @param latestMicros idempotency records expire counting from this time, or from the database's if that is later
 */
public record Mutations(
        Map<Key, Row> rows,
        Map<ListKey, Long> counts,
        List<OutboxEntry> outboxEntries,
        List<OutboxEntry.Id> delivered,
        List<IdempotencyRecord> idempotencyRecords,
        Map<Integer, List<IdempotencyRecord>> loggedRecords,
        List<LogEntry> log,
        List<ShardRow> shards,
        long latestMicros) {}
