package dev.tao.client;

import dev.tao.schema.Fields;

/**
 * An object.
 *
 * @param id its id
 * @param type its object type
 * @param version rises with each write; for {@link WriteOp#ifVersion}
 * @param fields its values, with defaults filled in
 */
public record TaoObject(long id, String type, long version, Fields fields) {
    /**
     * Maps this to a record, as {@link Fields#as(Class)} does. Components marked {@link dev.tao.schema.Metadata} take
     * this record's other values.
     *
     * @param <R> the record's type
     * @param recordClass the record to fill
     * @return a new record
     */
    public <R extends Record> R as(Class<R> recordClass) {
        return fields.as(recordClass, Fields.of("id", id, "type", type, "version", version));
    }
}
