package dev.tao.client;

import dev.tao.schema.TaoException;
import java.util.List;

/**
 * Some writes of a batch failed. Its code and cause are those of the first; the other operations have all run, so send
 * again only those that failed.
 */
public final class BatchException extends TaoException {
    private static final long serialVersionUID = 1;

    private final transient Batch batch;
    private final transient List<Integer> failedWrites;

    BatchException(Batch batch, List<Integer> failedWrites, TaoException first) {
        super(
                first.code(),
                failedWrites.size() + " of a batch's writes failed, first that at index " + failedWrites.get(0) + ": "
                        + first.getMessage(),
                first);
        this.batch = batch;
        this.failedWrites = failedWrites;
    }

    /** {@return the outcome of every operation} */
    public Batch batch() {
        return batch;
    }

    /** {@return the indexes of the writes that failed, in order} */
    public List<Integer> failedWrites() {
        return failedWrites;
    }
}
