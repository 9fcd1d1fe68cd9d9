package dev.tao.client;

import dev.tao.schema.Fields;
import java.util.Map;

/**
 * An association: one edge of a list.
 *
 * @param id1 the id that owns the list
 * @param atype the association type
 * @param id2 the id at the far end
 * @param time what orders the list
 * @param version rises with each write; for {@link WriteOp#ifVersion}
 * @param fields its values, with defaults filled in
 */
public record Assoc(long id1, String atype, long id2, long time, long version, Fields fields) {
    /**
     * Maps this to a record, as {@link Fields#as(Class)} does. Components marked {@link dev.tao.schema.Metadata} take
     * this record's other values.
     *
     * @param <R> the record's type
     * @param recordClass the record to fill
     * @return a new record
     */
    public <R extends Record> R as(Class<R> recordClass) {
        return fields.as(
                recordClass,
                Fields.of(Map.of("id1", id1, "atype", atype, "id2", id2, "time", time, "version", version)));
    }
}
