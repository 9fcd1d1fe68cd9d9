package dev.tao.client.internal;

import static java.util.Objects.requireNonNull;

import dev.tao.client.Job;
import dev.tao.client.ReadOp;
import dev.tao.client.Tao;
import dev.tao.client.Ticket;
import dev.tao.client.WriteOp;
import dev.tao.protocol.ClusterHolder;
import dev.tao.protocol.async.Loop;
import dev.tao.protocol.wire.Call;
import dev.tao.protocol.wire.FreshnessBound;
import dev.tao.protocol.wire.Transport;
import dev.tao.protocol.write.WriteResult;
import dev.tao.schema.Schema;
import java.lang.invoke.MethodHandles;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiFunction;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/**
 * Gives tao's other modules the package-private constructors of {@code dev.tao.client}, whose parameters must not show
 * in the API. That package installs the one implementation when {@link WriteOp} is initialised.
 */
public abstract class Internals {
    private static volatile @Nullable Internals instance;

    public static Internals get() {
        if (instance == null) {
            try {
                MethodHandles.lookup().ensureInitialized(WriteOp.class);
            } catch (IllegalAccessException e) {
                throw new LinkageError("WriteOp is not accessible", e);
            }
        }
        return requireNonNull(instance);
    }

    public static void install(Internals implementation) {
        instance = implementation;
    }

    /** Returns a client over any transport, which it closes when it is closed. */
    public abstract Tao newSession(
            ClusterHolder cluster, Transport transport, Loop loop, RandomGenerator random, Duration deadline);

    /** Returns another client like one from {@link #newSession}. Each of the two reads the other's writes. */
    public abstract Tao newSibling(Tao session, Transport transport, Loop loop, RandomGenerator random);

    /** Returns the bound that such a client gives a read with a ticket, or null if it would first have the ticket verified. */
    public abstract @Nullable FreshnessBound floor(Tao session, int shard, Ticket ticket);

    /** Sends any call through a client from {@link #newSession}, with that client's retries and deadline. */
    public abstract <R> CompletableFuture<R> call(Tao session, Call<R> call);

    /** Returns false for an operation that is one read of one shard. */
    public abstract boolean takesSeveralReads(ReadOp<?> op);

    /** Returns a view of a client for the operations of one batch, which paces them as {@link Tao#batch} does. */
    public abstract Tao newBatchLimiter(Tao tao);

    public abstract <T> WriteOp<T> newWrite(
            String name, WriteEncoder encoder, BiFunction<Schema, WriteResult, T> decoder);

    /** Returns a write that queues a job. */
    public abstract WriteOp<Job> newJob(WriteEncoder encoder);
}
