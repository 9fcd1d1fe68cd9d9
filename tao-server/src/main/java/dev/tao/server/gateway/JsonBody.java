package dev.tao.server.gateway;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.StreamReadFeature;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import com.fasterxml.jackson.core.io.JsonEOFException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectReader;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.node.MissingNode;
import dev.tao.schema.ErrorCode;
import dev.tao.schema.ObjectType;
import dev.tao.schema.TaoException;
import java.io.IOException;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Reads a request's body. All of it is checked, as a stream, before any of it becomes a tree or is acted on. */
final class JsonBody {
    private static final JsonMapper MAPPER = JsonMapper.builder(JsonFactory.builder()
                    .streamReadConstraints(StreamReadConstraints.builder()
                            .maxStringLength(HttpLimits.JSON_STRING_CHARS)
                            .build())
                    .build())
            .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
            .build();

    private static final ObjectReader TREES = MAPPER.readerFor(JsonNode.class);
    private static final ObjectReader MAPS = MAPPER.readerFor(Map.class);

    private JsonBody() {}

    /** Returns the body's JSON object, which is empty for an empty body. */
    static JsonNode parse(RequestBody body) {
        return body.isEmpty() ? MissingNode.getInstance() : parse(body, TREES, MissingNode.getInstance());
    }

    /** The same, as plain maps, lists and scalars. */
    static Map<String, @Nullable Object> parseToMap(RequestBody body) {
        return parse(body, MAPS, Map.of());
    }

    private static <T> T parse(RequestBody body, ObjectReader reader, T ifBlank) {
        try (JsonParser in = body.parser(MAPPER)) {
            if (!startObject(in)) {
                return ifBlank;
            }
            skipValue(in);
            checkEnd(in);
            try (JsonParser again = body.parser(MAPPER)) {
                return reader.readValue(again);
            }
        } catch (IOException e) {
            throw malformed(e);
        }
    }

    /** The elements of a body's {@code ops}, each parsed only when its turn comes. */
    static Iterator<JsonNode> operations(RequestBody body, String owner, int most) {
        try (JsonParser check = body.parser(MAPPER)) {
            boolean found = false;
            if (startObject(check)) {
                for (String key = check.nextFieldName(); key != null; key = check.nextFieldName()) {
                    Args.checkName(owner, "key", key, List.of("ops"));
                    skipOperations(check, owner, most);
                    found = true;
                }
                checkEnd(check);
            }
            if (!found) {
                throw TaoException.invalid("ops is missing; " + owner + " is {\"ops\": [...]}");
            }
            JsonParser in = body.parser(MAPPER);
            while (in.nextToken() != JsonToken.START_ARRAY) {}
            in.clearCurrentToken();
            return MAPPER.readValues(in, JsonNode.class);
        } catch (IOException e) {
            throw malformed(e);
        }
    }

    /** Describes a value for an error message. */
    static String describe(JsonNode value) {
        if (value.isContainerNode()) {
            return value.isArray() ? "an array" : "an object";
        }
        return value.isTextual() ? TaoException.quote(value.textValue()) : value.asText();
    }

    private static boolean startObject(JsonParser in) throws IOException {
        JsonToken first = in.nextToken();
        if (first != null && first != JsonToken.START_OBJECT) {
            throw TaoException.invalid(
                    "the body must be a JSON object, but it starts with " + TaoException.quote(in.getText()));
        }
        return first != null;
    }

    private static void skipOperations(JsonParser in, String owner, int most) throws IOException {
        if (in.nextToken() != JsonToken.START_ARRAY) {
            throw TaoException.invalid("ops must be an array of operations");
        }
        for (int count = 1; in.nextToken() != JsonToken.END_ARRAY; count++) {
            if (count > most) {
                throw new TaoException(ErrorCode.TOO_LARGE, owner + " takes at most " + most + " operations; split it");
            }
            skipValue(in);
        }
    }

    private static void skipValue(JsonParser in) throws IOException {
        int open = 0;
        for (int tokens = 1; ; tokens++) {
            JsonToken token = in.currentToken();
            if (token.isStructStart()) {
                open++;
            } else if (token.isStructEnd()) {
                open--;
            } else if (token == JsonToken.VALUE_STRING) {
                checkString(in);
            }
            if (in.getParsingContext().getNestingDepth() > HttpLimits.JSON_NESTING) {
                throw new TaoException(
                        ErrorCode.TOO_LARGE, "the body is nested more than " + HttpLimits.JSON_NESTING + " deep");
            }
            if (tokens > HttpLimits.JSON_TOKENS) {
                throw new TaoException(
                        ErrorCode.TOO_LARGE,
                        "one operation may hold at most " + HttpLimits.JSON_TOKENS + " JSON tokens");
            }
            if (open == 0) {
                return;
            }
            in.nextToken();
        }
    }

    /** The parser checks a string's length only when asked for its text. */
    private static void checkString(JsonParser in) throws IOException {
        try {
            in.finishToken();
            in.streamReadConstraints().validateStringLength(in.getTextLength());
        } catch (StreamConstraintsException e) {
            throw new TaoException(
                    ErrorCode.TOO_LARGE,
                    "a string is longer than %d characters, and an object's fields may take at most %d bytes"
                            .formatted(HttpLimits.JSON_STRING_CHARS, ObjectType.BYTES_MAX));
        }
    }

    private static void checkEnd(JsonParser in) throws IOException {
        if (in.nextToken() != null) {
            throw TaoException.invalid(
                    "the body goes on after its JSON object, with " + TaoException.quote(in.getText()));
        }
    }

    private static TaoException malformed(IOException failure) {
        String cause = failure.getMessage();
        if (failure instanceof JsonEOFException) {
            cause = "it ends too soon";
        } else if (failure instanceof JsonProcessingException syntax) {
            JsonLocation at = syntax.getLocation();
            cause = syntax.getOriginalMessage()
                    + (at == null ? "" : " (line " + at.getLineNr() + ", column " + at.getColumnNr() + ")");
        }
        return TaoException.invalid("the body is not valid JSON: " + cause);
    }
}
