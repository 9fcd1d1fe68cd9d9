package dev.tao.node.role;

import dev.tao.node.cache.GraphCache;
import dev.tao.protocol.async.Callback;
import dev.tao.protocol.wire.ClientCall;
import dev.tao.protocol.wire.ReadResponse;
import dev.tao.schema.ErrorCode;
import dev.tao.schema.TaoException;
import org.jspecify.annotations.Nullable;

/** One read that was not a hit, served by a cache that can catch up with the primary databases. */
public record CachedRead(
        GraphCache cache, int shard, ClientCall.Query query, long arrivedNanos, Callback<ReadResponse> callback) {
    /**
     * Brings the shard as far as the query's freshness requires, and then reads.
     *
     * @param outage why the shard's database is down, or null if it is up
     */
    public void start(@Nullable TaoException outage) {
        long ageNanos = cache.ageNanos(shard, arrivedNanos);
        if (query.freshness().latest()) {
            cache.catchUp(shard, callback.after(reached -> read()));
        } else if (query.freshness().allows(ageNanos)) {
            cache.reach(shard, query.freshness().minStamp(), callback.after(reached -> read()));
        } else if (outage == null) {
            cache.catchUp(
                    shard, Callback.of(reached -> read(), cause -> callback.fail(tooStale(shard, ageNanos, cause))));
        } else {
            callback.fail(tooStale(shard, ageNanos, outage));
        }
    }

    public static TaoException tooStale(int shard, long ageNanos, TaoException cause) {
        return new TaoException(
                ErrorCode.TOO_STALE,
                "shard %d may be %d ms stale, which is more than max_staleness, and cannot catch up: %s"
                        .formatted(shard, ageNanos / 1_000_000, cause.getMessage()));
    }

    private void read() {
        long ageNanos = cache.ageNanos(shard, arrivedNanos);
        if (query.freshness().allows(ageNanos)) {
            cache.read(
                    query.read(),
                    0,
                    callback.mapping(found -> new ReadResponse(
                            found.position().stamp(), ReadResponse.staleMs(ageNanos), found.answer())));
        } else {
            // The shard's first position has only now arrived, from a read of its log that began long ago.
            start(null);
        }
    }
}
