package dev.tao.client;

import dev.tao.schema.Fields;
import java.util.Map;

/** An association, with defaults filled in. */
public record Assoc(long id1, String atype, long id2, long time, long version, Fields fields) {
    public <R extends Record> R as(Class<R> recordClass) {
        return fields.as(
                recordClass,
                Fields.of(Map.of("id1", id1, "atype", atype, "id2", id2, "time", time, "version", version)));
    }
}
