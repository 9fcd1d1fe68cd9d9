package dev.tao.node.mirror;

import dev.tao.node.role.Role;
import dev.tao.node.timing.Timing;
import dev.tao.node.timing.Timings;
import dev.tao.protocol.async.Callback;
import dev.tao.protocol.async.Loop;
import dev.tao.protocol.wire.ClientCall;
import dev.tao.protocol.wire.FreshnessBound;
import dev.tao.protocol.wire.ReadResponse;
import dev.tao.schema.ErrorCode;
import dev.tao.schema.TaoException;
import java.util.OptionalLong;

/**
 * One read of a mirrored type that was not a hit. It picks a mark that is recent enough, waiting for one if need be, and then
 * has the role answer from a cache that holds all that the mark covers.
 *
 * @param query names its bound on staleness
 */
public record MirroredRead(
        MarkWatch marks,
        Role role,
        int shard,
        Loop loop,
        Timings timings,
        ClientCall.Query query,
        long arrivedNanos,
        Callback<ReadResponse> callback) {
    /** A mirror that is past a bound this generous will not be back within it in a moment. */
    private static final long WAITED_FOR_BOUND_MS_MAX = 10_000;

    public void start() {
        int number = MarkWatch.numberOf(query.read());
        MarkHistory history = marks.historyOf(number);
        MarkHistory.Sighting newest = history.newest();
        FreshnessBound bound = query.freshness();
        if (marks.historyOf(query.read()) == null) {
            // The type has been cut over meanwhile.
            role.answer(query, callback);
        } else if (newest == null) {
            callback.fail(marks.notCopied(number));
        } else if (allows(newest)) {
            long now = loop.nanoTime();
            MarkHistory.Sighting held = history.within(now - role.cache().ageNanos(shard, now));
            answerWithin(held != null && allows(held) ? held : newest);
        } else if ((bound.latest() || bound.staleMsMax().orElse(0) <= WAITED_FOR_BOUND_MS_MAX)
                && loop.nanoTime() - arrivedNanos < timings.nanos(Timing.MARK_WAIT)) {
            loop.schedule(timings.ms(Timing.MARK_WAIT_POLL), this::start);
        } else {
            callback.fail(new TaoException(
                    ErrorCode.TOO_STALE,
                    "what it reads may be %d ms behind its table, which %s: %s"
                            .formatted(
                                    ageOf(newest) / 1_000_000,
                                    bound.latest() ? "a latest read does not allow" : "is more than max_staleness",
                                    marks.diagnose())));
        }
    }

    private void answerWithin(MarkHistory.Sighting sighting) {
        FreshnessBound bound = query.freshness();
        long sinceSeenMs = (loop.nanoTime() - sighting.seenNanos()) / 1_000_000;
        // Rounding down, and the moment until the role looks at the clock, must not let in a cache from before the
        // sighting.
        var inner = new FreshnessBound(
                bound.minStamp(), bound.latest() || sinceSeenMs < 1, OptionalLong.of(Math.max(0, sinceSeenMs - 1)));
        role.answer(
                new ClientCall.Query(inner, query.read()),
                callback.mapping(response ->
                        new ReadResponse(response.stamp(), ReadResponse.staleMs(ageOf(sighting)), response.answer())));
    }

    private boolean allows(MarkHistory.Sighting sighting) {
        return query.freshness().latest()
                ? ageOf(sighting) <= 0
                : query.freshness().allows(ageOf(sighting));
    }

    private long ageOf(MarkHistory.Sighting sighting) {
        return arrivedNanos - sighting.asOfNanos();
    }
}
