package dev.tao.node.commit;

import dev.tao.protocol.shard.Key;
import dev.tao.protocol.write.Write;
import dev.tao.protocol.write.WriteResult;
import dev.tao.schema.Schema;
import dev.tao.schema.bytes.Blob;
import java.util.List;
import java.util.Optional;

/** The handler of a write that can be a step of a transaction. {@link TransactionHandler} runs it, even when it is alone. */
interface StepHandler {
    Write.Step write();

    /** Returns the rows that the step names. Its condition is tested on the first. */
    List<Key> rows();

    /** Throws unless the step's fields and types fit the schema. */
    void validate(Schema schema);

    /** Makes the step, whose condition holds. */
    WriteResult apply(TransactionView transaction);

    /** Returns the fields of the resulting row if the request itself holds them, so that they need not be stored for a retry. */
    default Optional<Blob> echoedFields() {
        return Optional.empty();
    }

    /** The handler of a step that touches only the row that it names. */
    interface OfOneRow extends StepHandler {
        @Override
        Write.RowStep write();

        @Override
        default List<Key> rows() {
            return List.of(write().key());
        }
    }
}
