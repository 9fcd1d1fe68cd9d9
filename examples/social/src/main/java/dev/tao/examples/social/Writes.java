package dev.tao.examples.social;

import dev.tao.client.Batch;
import dev.tao.client.Op;
import dev.tao.client.Tao;
import dev.tao.client.WriteOp;
import dev.tao.schema.ErrorCode;
import dev.tao.schema.TaoException;
import java.util.List;
import java.util.stream.Stream;

/** Writes that depend on requirements, whose failure is an answer and not an error. */
final class Writes {
    private Writes() {}

    static WriteOp<Batch> guarded(List<WriteOp<?>> rules, WriteOp<?>... writes) {
        return Op.transaction(Stream.concat(rules.stream(), Stream.of(writes)).toList());
    }

    /** Returns false if a condition failed or the row to change is absent, in which case nothing was written. */
    static boolean attempt(Tao tao, WriteOp<?> write) {
        try {
            tao.call(write);
            return true;
        } catch (TaoException e) {
            if (e.code() == ErrorCode.CONDITION_FAILED || e.code() == ErrorCode.NOT_FOUND) {
                return false;
            }
            throw e;
        }
    }
}
