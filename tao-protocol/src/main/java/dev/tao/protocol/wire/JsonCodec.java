package dev.tao.protocol.wire;

import static java.util.stream.Collectors.toMap;

import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationContext;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JavaType;
import com.fasterxml.jackson.databind.JsonDeserializer;
import com.fasterxml.jackson.databind.JsonSerializer;
import com.fasterxml.jackson.databind.MapperFeature;
import com.fasterxml.jackson.databind.SerializerProvider;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.module.SimpleModule;
import dev.tao.schema.Schema;
import dev.tao.schema.TaoException;
import dev.tao.schema.bytes.Blob;
import dev.tao.schema.bytes.ByteReader;
import dev.tao.schema.bytes.ByteWriter;
import dev.tao.schema.bytes.MalformedException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Map;
import java.util.stream.Stream;

/** Encodes each {@link JsonCall} and its reply. An unknown property is ignored, and a missing one is zero or empty. */
final class JsonCodec {
    private static final Map<String, Class<?>> CALLS = Stream.of(JsonCall.class.getPermittedSubclasses())
            .flatMap(family -> Stream.of(family.getPermittedSubclasses()))
            .collect(toMap(Class::getSimpleName, call -> call));

    private static final JsonMapper MAPPER = JsonMapper.builder()
            .disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES)
            .enable(DeserializationFeature.FAIL_ON_NUMBERS_FOR_ENUMS)
            // Otherwise a method such as Call.isSheddable is sent as a property.
            .disable(MapperFeature.AUTO_DETECT_IS_GETTERS)
            .defaultSetterInfo(JsonSetter.Value.construct(Nulls.AS_EMPTY, Nulls.FAIL))
            .addModule(new SimpleModule()
                    .addSerializer(Schema.class, new SchemaSerializer())
                    .addDeserializer(Schema.class, new SchemaDeserializer()))
            .build();

    private JsonCodec() {}

    @SuppressWarnings("unchecked") // The reply's type is the R that the call's record declares.
    static <R> Call.Kind<R> kindOf(JsonCall<R> call) {
        JavaType reply = MAPPER.constructType(call.getClass()).findTypeParameters(Call.class)[0];
        return new Call.Kind<>(JsonCall.FRAME_TYPE, JsonCodec::readCall, JsonCodec::write, in -> (R) read(reply, in));
    }

    static void writeCall(JsonCall<?> call, ByteWriter out) {
        write(call, out.string(call.getClass().getSimpleName()));
    }

    static Call<?> readCall(ByteReader in) {
        String name = in.string();
        Class<?> type = CALLS.get(name);
        if (type == null) {
            throw new MalformedException("no call is named " + TaoException.quote(name));
        }
        return (Call<?>) read(MAPPER.constructType(type), in);
    }

    private static void write(Object value, ByteWriter out) {
        try {
            out.blob(Blob.wrap(MAPPER.writeValueAsBytes(value)));
        } catch (JsonProcessingException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static Object read(JavaType type, ByteReader in) {
        Object value;
        try {
            value = MAPPER.readValue(in.string(), type);
        } catch (JsonProcessingException e) {
            throw new MalformedException("its JSON is no " + type.getRawClass().getSimpleName() + ": "
                    + TaoException.quote(e.getOriginalMessage()));
        }
        if (value == null) {
            throw new MalformedException("its JSON is null");
        }
        return value;
    }

    /** A schema is its stored encoding, in base64. */
    private static final class SchemaSerializer extends JsonSerializer<Schema> {
        @Override
        public void serialize(Schema schema, JsonGenerator json, SerializerProvider unused) throws IOException {
            json.writeBinary(ByteWriter.encode(schema::write).array());
        }
    }

    private static final class SchemaDeserializer extends JsonDeserializer<Schema> {
        @Override
        public Schema deserialize(JsonParser json, DeserializationContext unused) throws IOException {
            return Schema.read(new ByteReader(json.getBinaryValue()));
        }
    }
}
