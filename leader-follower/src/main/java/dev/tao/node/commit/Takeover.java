package dev.tao.node.commit;

import dev.tao.protocol.Ids;
import dev.tao.protocol.shard.LogEntry;
import dev.tao.protocol.shard.Position;
import dev.tao.sql.Mutations;
import dev.tao.sql.ShardRow;
import dev.tao.sql.Transaction;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;

/** The body of the transaction that makes a leader the owner of the locked shards, each with a log entry of a new epoch. */
public record Takeover(int shardCount, long leaderId, long epoch, Map<Integer, Long> seenOwners, CommitClock clock)
        implements Function<Transaction, List<LogEntry>> {
    @Override
    public List<LogEntry> apply(Transaction transaction) {
        long now = clock.nowMicros(transaction.clockMicros());
        List<LogEntry> log = new ArrayList<>();
        List<ShardRow> rows = new ArrayList<>();
        for (ShardRow row : new TreeMap<>(transaction.shards()).values()) {
            // Another leader has taken the shard since it was last read.
            if (!Long.valueOf(row.owner()).equals(seenOwners.get(row.shard()))) {
                continue;
            }
            var position = new Position(epoch, Math.max(row.position().stamp() + 1, now));
            log.add(new LogEntry(row.shard(), row.position(), position, List.of()));
            // The counter jumps to now in case the database was restored and has forgotten ids that it allocated.
            rows.add(new ShardRow(
                    row.shard(),
                    leaderId,
                    position,
                    Math.max(row.idTick(), Ids.tickLimit(row.idTick(), now, shardCount)),
                    row.gates(),
                    row.moveState()));
        }
        transaction.write(new Mutations(Map.of(), Map.of(), List.of(), List.of(), List.of(), Map.of(), log, rows, now));
        return log;
    }
}
