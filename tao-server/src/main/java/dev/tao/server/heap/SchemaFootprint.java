package dev.tao.server.heap;

import dev.tao.schema.ErrorCode;
import dev.tao.schema.Schema;
import dev.tao.schema.TaoException;
import java.util.stream.Stream;

/** The heap that it takes to generate something from a schema, as measured. */
public record SchemaFootprint(String what, int bytesPerType, int bytesPerField) {
    /** A cache may take the other two thirds. */
    private static final int HEAP_DIVISOR = 3;

    /** Throws if generating it could end the node. */
    public void requireRoom(Schema schema, long heapBytes) {
        long needed = HEAP_DIVISOR
                * Stream.concat(schema.objectTypes().stream(), schema.assocTypesAndLists().stream())
                        .mapToLong(type -> bytesPerType
                                + (long) bytesPerField * type.fields().size())
                        .sum();
        if (needed > heapBytes) {
            throw new TaoException(
                    ErrorCode.TOO_LARGE,
                    "%s for a schema this large needs a heap of %d MB, and this node has %d MB; raise it with TAO_JAVA_OPTS=-Xmx"
                            .formatted(what, (needed >> 20) + 1, heapBytes >> 20));
        }
    }
}
