package dev.tao.examples.social;

import dev.tao.client.Tao;
import dev.tao.client.WriteOp;
import dev.tao.schema.ErrorCode;
import dev.tao.schema.TaoException;

/** Treats a failed requirement as an answer and not as an error. */
final class Writes {
    private Writes() {}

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
