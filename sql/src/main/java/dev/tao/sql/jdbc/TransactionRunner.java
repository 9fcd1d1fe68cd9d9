package dev.tao.sql.jdbc;

import dev.tao.schema.TaoException;
import dev.tao.sql.MoveState;
import dev.tao.sql.ShardRow;
import dev.tao.sql.Transaction;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.Function;

/**
 * Runs one database's transactions, on the writer's thread. It remembers the shards' rows as they left them, which lets
 * the next one be {@linkplain Store#transactOptimistically optimistic}.
 */
final class TransactionRunner {
    private final int shardCount;
    private final ServerClock clock;
    private final Map<Integer, ShardRow> known = new HashMap<>();

    TransactionRunner(int shardCount, ServerClock clock) {
        this.shardCount = shardCount;
        this.clock = clock;
    }

    <T> T locking(SqlRunner sql, Set<Integer> shards, boolean skipLocked, Function<Transaction, T> body) {
        // Whatever fails, the next transaction on these shards takes their locks, and so waits for a commit in doubt.
        shards.forEach(known::remove);
        sql.beginWrite();
        try {
            long askedNanos = System.nanoTime();
            ShardRows.Locked locked = ShardRows.lock(sql, shards, skipLocked);
            clock.onReading(locked.clockMicros(), askedNanos);
            var transaction = new JdbcTransaction(sql, shardCount, locked);
            sql.forbidRepeat();
            T result = body.apply(transaction);
            transaction.commit();
            remember(transaction);
            return result;
        } catch (RuntimeException | Error e) {
            sql.rollBack();
            throw e;
        }
    }

    <T> T optimistically(SqlRunner sql, Set<Integer> shards, Function<Transaction, T> body) {
        OptionalLong now = clock.nowMicros();
        if (sql.dialect.hasRowLocks() && now.isPresent() && known.keySet().containsAll(shards)) {
            List<ShardRow> presumed = new ArrayList<>(shards.size());
            shards.forEach(shard -> presumed.add(known.remove(shard)));
            var transaction = new JdbcTransaction(sql, shardCount, new ShardRows.Locked(now.getAsLong(), presumed));
            try {
                Optional<T> result = decide(transaction, body);
                if (result.isPresent() && transaction.commitIfUnchanged()) {
                    remember(transaction);
                    return result.get();
                }
            } catch (RuntimeException | Error e) {
                sql.rollBack();
                throw e;
            }
            sql.rollBack();
        }
        return locking(sql, shards, false, body);
    }

    /** Returns nothing if the body trips, as it may when another leader writes between its reads. A bug shows again under the locks. */
    private static <T> Optional<T> decide(Transaction transaction, Function<Transaction, T> body) {
        try {
            return Optional.of(body.apply(transaction));
        } catch (TaoException failure) {
            // An outage would only be met again. Anything else, such as an unknown type, may come of the other leader's
            // rows.
            if (failure.code().retryable()) {
                throw failure;
            }
            return Optional.empty();
        } catch (RuntimeException inconsistent) {
            return Optional.empty();
        }
    }

    /** A shard that is being moved is left out, since its move changes the row at every step. */
    private void remember(JdbcTransaction committed) {
        for (ShardRow row : committed.shardsAfter()) {
            if (row.moveState().state() == MoveState.State.SERVING) {
                known.put(row.shard(), row);
            }
        }
    }
}
