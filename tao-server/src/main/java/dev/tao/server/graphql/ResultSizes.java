package dev.tao.server.graphql;

import dev.tao.client.Assoc;
import dev.tao.client.Page;
import dev.tao.client.Result;
import dev.tao.client.TaoObject;
import dev.tao.schema.Fields;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Estimates how much heap the results of reads take. */
final class ResultSizes {
    private static final int ROW_BYTES = 128;

    private ResultSizes() {}

    static long of(@Nullable Object value) {
        if (value instanceof Result<?> result) {
            return of(result.value());
        } else if (value instanceof Optional<?> found) {
            return of(found.orElse(null));
        } else if (value instanceof Page<?> page) {
            return page.items().stream().mapToLong(ResultSizes::of).sum();
        } else if (value instanceof TaoObject object) {
            return ofRow(object.fields());
        }
        return value instanceof Assoc edge ? ofRow(edge.fields()) : Long.BYTES;
    }

    static int ofScalar(@Nullable Object value) {
        return value instanceof String text ? text.length() : value instanceof byte[] bytes ? bytes.length : 0;
    }

    private static long ofRow(Fields fields) {
        return ROW_BYTES
                + fields.names().stream()
                        .mapToLong(name -> ofScalar(fields.getIfDeclared(name)))
                        .sum();
    }
}
