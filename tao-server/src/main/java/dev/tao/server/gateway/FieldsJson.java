package dev.tao.server.gateway;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.databind.JsonNode;
import dev.tao.schema.Field;
import dev.tao.schema.FieldType;
import dev.tao.schema.Fields;
import dev.tao.schema.TaoException;
import dev.tao.schema.Type;
import java.io.IOException;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Field values to and from JSON, by their declared types. */
public final class FieldsJson {
    private FieldsJson() {}

    static Fields read(Type type, JsonNode object) {
        Map<String, @Nullable Object> values = new LinkedHashMap<>();
        for (Map.Entry<String, JsonNode> member : object.properties()) {
            Field field = type.field(member.getKey());
            values.put(field.name(), member.getValue().isNull() ? null : readValue(field, member.getValue()));
        }
        return Fields.of(values);
    }

    /** Reads numbers to add. The client checks them against their fields. */
    static Fields readAmounts(JsonNode object) {
        Map<String, Object> amounts = new LinkedHashMap<>();
        for (Map.Entry<String, JsonNode> member : object.properties()) {
            JsonNode amount = member.getValue();
            expect(
                    amount.isNumber(),
                    "the amount to add to " + TaoException.quote(member.getKey()),
                    "a number",
                    amount);
            boolean isWhole = amount.isIntegralNumber() && amount.canConvertToLong();
            amounts.put(member.getKey(), isWhole ? (Object) amount.longValue() : (Object) amount.doubleValue());
        }
        return Fields.of(amounts);
    }

    public static void write(Type type, Fields fields, JsonGenerator json) throws IOException {
        json.writeStartObject();
        for (Field field : type.fields()) {
            Object value = fields.getIfDeclared(field.name());
            if (value != null) {
                json.writeFieldName(field.name());
                switch (field.type()) {
                    case STRING, ID -> json.writeString(value.toString());
                    case INT -> json.writeNumber((Long) value);
                    case FLOAT -> json.writeNumber((Double) value);
                    case BOOL -> json.writeBoolean((Boolean) value);
                    case BYTES -> json.writeBinary((byte[]) value);
                    case TIME -> json.writeNumber(((Instant) value).toEpochMilli());
                }
            }
        }
        json.writeEndObject();
    }

    static Object readValue(Field field, JsonNode value) {
        String name = "field " + field.name();
        return switch (field.type()) {
            case STRING -> expect(value.isTextual(), name, "a string", value).textValue();
            case INT ->
                expect(value.isIntegralNumber() && value.canConvertToLong(), name, "a whole number of 64 bits", value)
                        .longValue();
            case FLOAT -> expect(value.isNumber(), name, "a number", value).doubleValue();
            case BOOL -> expect(value.isBoolean(), name, "true or false", value).booleanValue();
            case BYTES ->
                FieldType.BYTES.parse(
                        field.name(),
                        expect(value.isTextual(), name, "a base64 string", value)
                                .textValue());
            case ID -> Args.toWrittenId(name, value);
            case TIME ->
                FieldType.TIME.parse(
                        field.name(),
                        expect(
                                        value.isTextual() || value.isIntegralNumber(),
                                        name,
                                        "milliseconds since 1970, or ISO 8601 text",
                                        value)
                                .asText());
        };
    }

    private static JsonNode expect(boolean fits, String name, String expected, JsonNode value) {
        if (!fits) {
            throw Args.mismatch(name, expected, value);
        }
        return value;
    }
}
