package dev.tao.client;

import dev.tao.protocol.Limits;
import dev.tao.protocol.async.Futures;
import dev.tao.schema.ErrorCode;
import dev.tao.schema.TaoException;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/**
 * The outcomes of operations that ran together, one for each in the order given. In a batch each succeeded or failed by
 * itself; in a transaction all succeeded.
 */
public final class Batch {
    private final List<CompletableFuture<? extends Result<?>>> outcomes = new ArrayList<>();
    private final IdentityHashMap<Op<?>, List<Integer>> indexes = new IdentityHashMap<>();
    private final List<Integer> writes = new ArrayList<>();

    private Batch() {}

    static Batch of(List<? extends Op<?>> ops, List<Result<?>> results) {
        var batch = new Batch();
        for (int i = 0; i < ops.size(); i++) {
            batch.add(ops.get(i), CompletableFuture.completedFuture(results.get(i)));
        }
        return batch;
    }

    /** Completes when every operation has, whether or not any failed. */
    static CompletableFuture<Batch> run(Tao tao, List<? extends Op<?>> ops) {
        if (ops.size() > Limits.BATCH_OPS) {
            return CompletableFuture.failedFuture(new TaoException(
                    ErrorCode.TOO_LARGE,
                    "a batch takes at most " + Limits.BATCH_OPS + " operations, not " + ops.size()));
        }
        var batch = new Batch();
        var limiter = new BatchLimiter(tao);
        // The copy refuses a null before anything is sent.
        List.copyOf(ops).forEach(op -> batch.add(op, limiter.submit(op)));
        CompletableFuture<Batch> ended = CompletableFuture.allOf(batch.outcomes.toArray(new CompletableFuture<?>[0]))
                .handle((allDone, someFailed) -> batch);
        var unused = ended.exceptionally(cancelled -> batch.cancel());
        return ended;
    }

    /** Cancels from the last, or cancelling a running query would start one that waits behind it. */
    private Batch cancel() {
        for (int i = outcomes.size() - 1; i >= 0; i--) {
            outcomes.get(i).cancel(false);
        }
        return this;
    }

    /** Throws if a write failed, since callers rarely ask for a write's value and would miss that. */
    Batch unlessAWriteFailed() {
        List<Integer> failed =
                writes.stream().filter(index -> failureAt(index).isPresent()).toList();
        if (!failed.isEmpty()) {
            throw new BatchException(this, failed, failureAt(failed.get(0)).orElseThrow());
        }
        return this;
    }

    /**
     * Returns an operation's value, or throws its failure.
     *
     * @param <T> the type of the value
     * @param op the operation
     * @return the value; the last if the operation was given several times
     */
    public <T> T get(Op<T> op) {
        return result(op).value();
    }

    /**
     * Returns an operation's whole result, or throws its failure.
     *
     * @param <T> the type of the value
     * @param op the operation
     * @return the result; the last if the operation was given several times
     */
    public <T> Result<T> result(Op<T> op) {
        List<Result<T>> all = results(op);
        return all.get(all.size() - 1);
    }

    /**
     * Returns a result for each time that an operation was given, or throws if any failed.
     *
     * @param <T> the type of the value
     * @param op the operation
     * @return the results in order
     */
    @SuppressWarnings("unchecked") // Each index was stored under the operation that stands there.
    public <T> List<Result<T>> results(Op<T> op) {
        List<Integer> given = indexes.get(op);
        if (given == null) {
            throw new IllegalArgumentException("this operation was not in the batch");
        }
        return given.stream().map(index -> (Result<T>) resultAt(index)).toList();
    }

    /** {@return how many operations ran} */
    public int size() {
        return outcomes.size();
    }

    /**
     * Returns the result at a position, or throws its failure.
     *
     * @param index the position in the batch, from 0
     * @return the result
     */
    public Result<?> resultAt(int index) {
        return Futures.await(outcomes.get(index));
    }

    /**
     * Returns the failure at a position.
     *
     * @param index the position in the batch, from 0
     * @return nothing if that operation succeeded
     */
    public Optional<TaoException> failureAt(int index) {
        return outcomes.get(index)
                .handle((result, failure) -> Optional.ofNullable(failure).map(TaoException::from))
                .join();
    }

    private void add(Op<?> op, CompletableFuture<? extends Result<?>> outcome) {
        if (op instanceof WriteOp) {
            writes.add(outcomes.size());
        }
        indexes.computeIfAbsent(op, first -> new ArrayList<>(1)).add(outcomes.size());
        outcomes.add(outcome);
    }
}
