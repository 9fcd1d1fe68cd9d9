package dev.tao.node.commit;

import static java.util.Objects.requireNonNull;

import dev.tao.protocol.shard.Gates;
import dev.tao.protocol.write.RequestId;
import dev.tao.protocol.write.WriteRequest;
import dev.tao.sql.IdempotencyRecord;
import dev.tao.sql.Transaction;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;

/**
 * Keeps most idempotency records in the log entry of their write, which saves a row, an index entry and their deletion.
 *
 * <p>The log has no index of request ids, so a retry must know where to look. Every attempt names the same {@link
 * WriteRequest#seenStamp}, and a record goes in the log only if its entry's stamp is within a second past that. A retry
 * reads that second of the log. Only stamps are compared, so a wrong clock can at most send a record to the table.
 *
 * <p>Nor has the log a key to stop a first attempt that its own retry has overtaken. So a retry's record goes in the table,
 * and the retry raises a gate which sends its first attempt there too.
 */
final class LoggedRecords {
    private static final long WINDOW_MICROS = TimeUnit.SECONDS.toMicros(1);

    /** A longer result would be a second copy of a row, kept for a day. */
    private static final int RESULT_BYTES_MAX = 256;

    /** The log is trimmed by its stamps, so an entry whose stamp is far behind some clock may not last. */
    private static final long STAMP_AGE_MAX_MICROS = TimeUnit.HOURS.toMicros(1);

    private LoggedRecords() {}

    /** Whether a write's record can go in the entry that this commit adds, once all of its writes are decided. */
    static boolean fits(WriteRequest request, IdempotencyRecord record, LockedShard shard, long latestMicros) {
        long pastSeen = shard.stamp() - request.seenStamp();
        return request.firstAttempt()
                && mayBeLogged(request)
                && request.seenStamp() > shard.gates().retriedUpTo()
                && shard.addsToLog()
                && pastSeen > 0
                && pastSeen <= WINDOW_MICROS
                && latestMicros - shard.stamp() < STAMP_AGE_MAX_MICROS
                && record.result().size() <= RESULT_BYTES_MAX;
    }

    /** Called when a write is decided with no record of an earlier attempt. */
    static void onFirstDecision(WriteRequest request, LockedShard shard) {
        if (!request.firstAttempt() && mayBeLogged(request)) {
            shard.raise(Gates.retried(request.seenStamp()));
        }
    }

    /** Returns the logged records of the retries among some writes. It reads no part of a log twice. */
    static List<IdempotencyRecord> find(Transaction transaction, List<ParsedWrite> retries) {
        Map<Integer, List<WriteRequest>> byShard = new TreeMap<>();
        for (ParsedWrite retry : retries) {
            if (mayBeLogged(retry.request())) {
                byShard.computeIfAbsent(retry.shard(), first -> new ArrayList<>())
                        .add(retry.request());
            }
        }
        List<IdempotencyRecord> found = new ArrayList<>();
        byShard.forEach((shard, requests) -> {
            Set<RequestId> ids = requests.stream().map(WriteRequest::requestId).collect(Collectors.toSet());
            long head =
                    requireNonNull(transaction.shards().get(shard)).position().stamp();
            long readUpTo = 0;
            for (long seen : requests.stream()
                    .mapToLong(WriteRequest::seenStamp)
                    .sorted()
                    .toArray()) {
                long after = Math.max(seen, readUpTo);
                readUpTo = seen > head - WINDOW_MICROS ? head : seen + WINDOW_MICROS;
                if (after < readUpTo) {
                    found.addAll(transaction.loggedRecords(shard, after, readUpTo, ids));
                }
            }
        });
        return found;
    }

    /** A caller's own key can come back from any client, with any stamp. */
    private static boolean mayBeLogged(WriteRequest request) {
        RequestId id = request.requestId();
        return id != null && !id.chosenByCaller() && request.seenStamp() > 0;
    }
}
