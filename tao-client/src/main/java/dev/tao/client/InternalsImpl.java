package dev.tao.client;

import dev.tao.client.internal.Internals;
import dev.tao.client.internal.WriteEncoder;
import dev.tao.protocol.ClusterHolder;
import dev.tao.protocol.async.Loop;
import dev.tao.protocol.wire.Call;
import dev.tao.protocol.wire.FreshnessBound;
import dev.tao.protocol.wire.Transport;
import dev.tao.protocol.write.WriteResult;
import dev.tao.schema.Schema;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiFunction;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/** This package's side of {@link Internals}. */
final class InternalsImpl extends Internals {
    @Override
    public Tao newSession(
            ClusterHolder cluster, Transport transport, Loop loop, RandomGenerator random, Duration deadline) {
        return new Session(cluster, transport, loop, random, deadline);
    }

    @Override
    public Tao newSibling(Tao session, Transport transport, Loop loop, RandomGenerator random) {
        return ((Session) session).sibling(transport, loop, random);
    }

    @Override
    public @Nullable FreshnessBound floor(Tao session, int shard, Ticket ticket) {
        return ((Session) session).floor(shard, ticket);
    }

    @Override
    public <R> CompletableFuture<R> call(Tao session, Call<R> call) {
        return ((Session) session).send(call);
    }

    @Override
    public boolean takesSeveralReads(ReadOp<?> op) {
        return op.source() instanceof ReadOp.Composite;
    }

    @Override
    public Tao newBatchLimiter(Tao tao) {
        return new BatchLimiter(tao);
    }

    @Override
    public <T> WriteOp<T> newWrite(String name, WriteEncoder encoder, BiFunction<Schema, WriteResult, T> decoder) {
        return new WriteOp<>(name, encoder, decoder);
    }

    @Override
    public WriteOp<Job> newJob(WriteEncoder encoder) {
        return new WriteOp<>("start_job", encoder, (schema, result) -> Job.queued(result.key()));
    }
}
