package dev.tao.client;

import dev.tao.schema.Fields;

/** An object, with defaults filled in. */
public record TaoObject(long id, String type, long version, Fields fields) {
    public <R extends Record> R as(Class<R> recordClass) {
        return fields.as(recordClass, Fields.of("id", id, "type", type, "version", version));
    }
}
