package dev.tao.node.role;

import dev.tao.protocol.async.Callback;
import dev.tao.protocol.wire.ClientCall;
import dev.tao.protocol.wire.ReadResponse;
import dev.tao.schema.ErrorCode;
import dev.tao.schema.TaoException;
import java.util.function.Consumer;

/** One read of a cache that can catch up with the primary databases. */
public record CachedRead(
        Role role, int shard, ClientCall.Query query, long arrivedNanos, Callback<ReadResponse> callback) {
    /** A shard that is too stale is first brought up to date, unless its database is known to be down. */
    public void give() {
        long ageNanos = role.cache().ageNanos(shard, arrivedNanos);
        if (query.freshness().latest()) {
            role.cache().catchUp(shard, callback.after(reached -> read()));
            return;
        }
        if (query.freshness().allows(ageNanos)) {
            role.cache().reach(shard, query.freshness().minStamp(), callback.after(reached -> read()));
            return;
        }
        Consumer<TaoException> refuse = cause -> callback.fail(tooStale(shard, ageNanos, cause));
        TaoException outage = role.outageOf(shard);
        if (outage == null) {
            role.cache().catchUp(shard, Callback.of(reached -> read(), refuse));
        } else {
            refuse.accept(outage);
        }
    }

    public static TaoException tooStale(int shard, long ageNanos, TaoException cause) {
        return new TaoException(
                ErrorCode.TOO_STALE,
                "shard %d may be %d ms stale, which is more than max_staleness, and cannot catch up: %s"
                        .formatted(shard, ageNanos / 1_000_000, cause.getMessage()));
    }

    private void read() {
        long ageNanos = role.cache().ageNanos(shard, arrivedNanos);
        if (query.freshness().allows(ageNanos)) {
            role.cache()
                    .read(
                            query.read(),
                            0,
                            callback.after(found -> callback.succeed(new ReadResponse(
                                    found.position().stamp(), ReadResponse.staleMs(ageNanos), found.answer()))));
        } else {
            // The shard's first position has only now arrived, from a read of its log that began long ago.
            give();
        }
    }
}
