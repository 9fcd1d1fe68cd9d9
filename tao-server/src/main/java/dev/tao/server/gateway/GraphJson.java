package dev.tao.server.gateway;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.SerializableString;
import com.fasterxml.jackson.core.io.SerializedString;
import dev.tao.client.Assoc;
import dev.tao.client.GraphChange;
import dev.tao.client.TaoObject;
import dev.tao.client.Totals;
import dev.tao.schema.Fields;
import dev.tao.schema.Schema;
import dev.tao.schema.Type;
import dev.tao.schema.write.Inverse;
import java.io.IOException;
import java.util.Map;

/** Writes the members of objects, associations and changes. Ids and versions are strings, which JavaScript keeps whole. */
final class GraphJson {
    private static final SerializableString ID = new SerializedString("id");
    private static final SerializableString ID1 = new SerializedString("id1");
    private static final SerializableString ATYPE = new SerializedString("atype");
    private static final SerializableString ID2 = new SerializedString("id2");
    private static final SerializableString TIME = new SerializedString("time");
    private static final SerializableString VERSION = new SerializedString("version");
    private static final SerializableString FIELDS = new SerializedString("fields");

    private GraphJson() {}

    static void object(Schema schema, TaoObject object, JsonGenerator json) throws IOException {
        objectKey(object.type(), object.id(), json);
        versionAndFields(object.version(), schema.objectType(object.type()), object.fields(), json);
    }

    static void assoc(Schema schema, Assoc assoc, JsonGenerator json) throws IOException {
        assocKey(assoc.id1(), assoc.atype(), assoc.id2(), json);
        json.writeFieldName(TIME);
        json.writeNumber(assoc.time());
        versionAndFields(assoc.version(), schema.assocType(assoc.atype()), assoc.fields(), json);
    }

    static void totals(Totals totals, JsonGenerator json) throws IOException {
        json.writeNumberField("count", totals.count());
        if (!totals.sums().isEmpty()) {
            json.writeObjectFieldStart("sums");
            for (Map.Entry<String, Long> sum : totals.sums().entrySet()) {
                json.writeNumberField(sum.getKey(), sum.getValue());
            }
            json.writeEndObject();
        }
    }

    /** Writes whether a write's inverse or list entries are stored, unless it has none. */
    static void progress(String name, Inverse status, JsonGenerator json) throws IOException {
        if (status != Inverse.NONE) {
            json.writeStringField(name, status == Inverse.DONE ? "done" : "pending");
        }
    }

    static void change(Schema schema, GraphChange change, JsonGenerator json) throws IOException {
        if (change instanceof GraphChange.ObjPut put) {
            json.writeStringField("op", "obj_put");
            object(schema, put.object(), json);
        } else if (change instanceof GraphChange.AssocAdd add) {
            json.writeStringField("op", "assoc_add");
            assoc(schema, add.assoc(), json);
        } else if (change instanceof GraphChange.ObjDelete delete) {
            json.writeStringField("op", "obj_delete");
            objectKey(delete.type(), delete.id(), json);
            quoted(VERSION, delete.version(), json);
        } else if (change instanceof GraphChange.AssocDelete delete) {
            json.writeStringField("op", "assoc_delete");
            assocKey(delete.id1(), delete.atype(), delete.id2(), json);
            quoted(VERSION, delete.version(), json);
        }
        json.writeNumberField("shard", change.origin().shard());
        json.writeStringField("stamp", Long.toString(change.origin().stamp()));
    }

    private static void objectKey(String type, long id, JsonGenerator json) throws IOException {
        quoted(ID, id, json);
        json.writeStringField("type", type);
    }

    private static void assocKey(long id1, String atype, long id2, JsonGenerator json) throws IOException {
        quoted(ID1, id1, json);
        json.writeFieldName(ATYPE);
        json.writeString(atype);
        quoted(ID2, id2, json);
    }

    private static void versionAndFields(long version, Type type, Fields fields, JsonGenerator json)
            throws IOException {
        quoted(VERSION, version, json);
        json.writeFieldName(FIELDS);
        FieldsJson.write(type, fields, json);
    }

    private static void quoted(SerializableString name, long value, JsonGenerator json) throws IOException {
        json.writeFieldName(name);
        json.writeString(Long.toString(value));
    }
}
