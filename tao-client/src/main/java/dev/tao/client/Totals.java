package dev.tao.client;

import dev.tao.schema.TaoException;
import java.util.Map;

/**
 * A list's count and sums, all at one stamp.
 *
 * @param count how many edges the list has
 * @param sums by field, for each that the schema names in {@code sum}. They wrap at 64 bits.
 */
public record Totals(long count, Map<String, Long> sums) {
    /**
     * Returns one sum. Fails with {@code invalid_request} unless the schema declares it.
     *
     * @param field the field's name
     * @return its total over the list, which is 0 for an empty one
     */
    public long sum(String field) {
        Long sum = sums.get(field);
        if (sum == null) {
            throw TaoException.invalid("the schema declares no sum of " + TaoException.quote(field) + " for this list");
        }
        return sum;
    }
}
