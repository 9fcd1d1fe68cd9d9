package dev.tao.client;

import dev.tao.protocol.ClusterHolder;
import dev.tao.protocol.wire.Call;
import dev.tao.protocol.wire.ClientCall;
import dev.tao.protocol.write.Outcome;
import dev.tao.protocol.write.RequestId;
import dev.tao.protocol.write.WriteRequest;
import dev.tao.protocol.write.WriteResult;
import dev.tao.schema.ErrorCode;
import dev.tao.schema.TaoException;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Changes a write before its retry in two cases: a new object goes to another shard if the first is down, and the
 * session's newest stamp is dropped if the cluster refuses it.
 */
record WriteRetryPolicy(WriteOp<?> op, ClusterHolder cluster, WrittenStamps written, Supplier<RequestId> ownIds)
        implements RetryPolicy<WriteResult> {

    @Override
    public Call<WriteResult> next(Call<WriteResult> failed, TaoException failure, boolean mayHaveApplied) {
        WriteRequest request = ((ClientCall.Apply) failed).request();
        // Under a caller's key, or after an attempt that may have applied, only the first shard can detect a duplicate.
        if (failure.code() == ErrorCode.UNAVAILABLE
                && !mayHaveApplied
                && !op.hasRequestId()
                && request.change().onlyAllocates()) {
            return op.toCall(cluster.current(), ownIds, written);
        }
        long after =
                Math.min(request.after(), Math.max(written.newest(), op.ticket().newest()));
        return new ClientCall.Apply((mayHaveApplied ? request.again() : request).after(after));
    }

    @Override
    public @Nullable TaoException failureIn(Call<WriteResult> call, WriteResult reply) {
        if (!reply.outcome().refusesTicket()) {
            return null;
        }
        long after = ((ClientCall.Apply) call).request().after();
        if (after == op.ticket().newest()) {
            return reply.outcome() == Outcome.FUTURE_TICKET
                    ? ReplyDecoder.alteredTicket()
                    : TaoException.unavailable("the ticket cannot be checked while a database is down");
        }
        written.forgetNewest(after);
        return TaoException.unavailable("the cluster no longer has this client's newest stamp");
    }
}
