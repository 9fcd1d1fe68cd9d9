package dev.tao.loadtest.workload;

import dev.tao.client.Op;
import dev.tao.client.Range;
import dev.tao.schema.Fields;
import dev.tao.schema.LoadTestTypes;
import dev.tao.schema.bytes.Blob;

/**
 * One request, for any store. What an operation has no use for is zero or empty.
 *
 * @param type the object or association type
 * @param id1 the object, or the owner of the list
 * @param time an added edge's time, or the newest time of a time range
 * @param low the oldest time of a time range
 */
public record Request(
        Operation operation, String type, long id1, long id2, int limit, long time, long low, Blob payload) {
    /** Where {@code assoc_change_type} moves an edge. */
    public static final String CHANGED_TYPE = LoadTestTypes.OTHER_LINK;

    /** A request that needs only its ids. */
    public static Request of(Operation operation, String type, long id1, long id2) {
        return new Request(operation, type, id1, id2, 0, 0, 0, Blob.EMPTY);
    }

    public static Request range(String atype, long id1, int limit) {
        return new Request(Operation.ASSOC_RANGE, atype, id1, 0, limit, 0, 0, Blob.EMPTY);
    }

    public static Request timeRange(String atype, long id1, long high, long low, int limit) {
        return new Request(Operation.ASSOC_TIME_RANGE, atype, id1, 0, limit, high, low, Blob.EMPTY);
    }

    public static Request assocAdd(String atype, long id1, long id2, long time, Blob payload) {
        return new Request(Operation.ASSOC_ADD, atype, id1, id2, 0, time, 0, payload);
    }

    public static Request objectWrite(Operation operation, String type, long id, Blob payload) {
        return new Request(operation, type, id, 0, 0, 0, 0, payload);
    }

    /** The same request for the Java client. An added object takes the request's id, so a later one can delete it. */
    public Op<?> toOp() {
        return switch (operation) {
            case ASSOC_RANGE -> Op.assocRange(id1, type, Range.newest(limit));
            case OBJ_GET -> Op.objGet(type, id1);
            case ASSOC_GET -> Op.assocGet(id1, type, id2);
            case ASSOC_COUNT -> Op.assocCount(id1, type);
            case ASSOC_TIME_RANGE ->
                Op.assocRange(id1, type, Range.newest(limit).high(time).low(low));
            case ASSOC_ADD -> Op.assocAdd(id1, type, id2, time, fields(payload));
            case OBJ_UPDATE -> Op.objUpdate(type, id1, fields(payload));
            case OBJ_ADD -> Op.objPut(type, id1, fields(payload));
            case ASSOC_DELETE -> Op.assocDelete(id1, type, id2);
            case OBJ_DELETE -> Op.objDelete(type, id1);
            case ASSOC_CHANGE_TYPE -> Op.assocChangeType(id1, type, id2, CHANGED_TYPE);
        };
    }

    public static Fields fields(Blob payload) {
        return payload.size() == 0 ? Fields.NONE : Fields.of(LoadTestTypes.DATA, payload.array());
    }
}
