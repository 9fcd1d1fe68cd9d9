package dev.tao.client;

import dev.tao.client.async.Futures;
import dev.tao.schema.ErrorCode;
import dev.tao.schema.Limits;
import dev.tao.schema.TaoException;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** The outcomes of operations that ran together. In a batch each succeeded or failed by itself; in a transaction all succeeded. */
public final class Batch {
    /** Between them they have about as many reads in flight as one wide query. */
    private static final int NARROW_QUERIES_AT_ONCE = 16;

    private final IdentityHashMap<Op<?>, CompletableFuture<? extends Result<?>>> outcomes = new IdentityHashMap<>();

    private Batch() {}

    static Batch of(List<? extends Op<?>> ops, List<Result<?>> results) {
        var batch = new Batch();
        for (int i = 0; i < ops.size(); i++) {
            batch.outcomes.put(ops.get(i), CompletableFuture.completedFuture(results.get(i)));
        }
        return batch;
    }

    static CompletableFuture<Batch> run(Tao tao, List<? extends Op<?>> ops) {
        if (ops.size() > Limits.BATCH_OPS) {
            return CompletableFuture.failedFuture(new TaoException(
                    ErrorCode.TOO_LARGE,
                    "a batch takes at most " + Limits.BATCH_OPS + " operations, not " + ops.size()));
        }
        var batch = new Batch();
        var wide = new Turns(tao);
        var narrow = new Turns(tao);
        for (Op<?> op : ops) {
            batch.outcomes.computeIfAbsent(
                    op,
                    first -> op instanceof ReadOp<?> read && read.source() instanceof ReadOp.Composite
                            ? (read.isWide() ? wide : narrow).add(read)
                            : tao.submit(op));
        }
        wide.run(1);
        narrow.run(NARROW_QUERIES_AT_ONCE);
        return CompletableFuture.allOf(batch.outcomes.values().toArray(new CompletableFuture<?>[0]))
                .handle((allDone, someFailed) -> batch);
    }

    /** The value of one of the batch's operations. Throws that operation's own failure. */
    public <T> T get(Op<T> op) {
        return result(op).value();
    }

    @SuppressWarnings("unchecked") // Each outcome was stored under the operation that produced it.
    public <T> Result<T> result(Op<T> op) {
        CompletableFuture<? extends Result<?>> outcome = outcomes.get(op);
        if (outcome == null) {
            throw new IllegalArgumentException("this operation was not in the batch");
        }
        return (Result<T>) Futures.await(outcome);
    }
}
