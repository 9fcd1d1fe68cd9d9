package dev.tao.server.gateway;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.TextNode;
import dev.tao.client.Op;
import dev.tao.client.Range;
import dev.tao.client.ReadOp;
import dev.tao.schema.Field;
import dev.tao.schema.Fields;
import dev.tao.schema.TaoException;
import dev.tao.schema.Type;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * An operation's arguments by name, whether they came in a URL and a body or in an element of a batch. A URL has only
 * text, so numbers and booleans may be given as text anywhere.
 */
final class Args {
    static final String LIST = "list";

    /** The parameters that name a list, and may be given more than once. */
    private static final Set<String> REPEATABLE = Set.of(LIST, "except", "except_via");

    private static final Pattern NEW_ID = Pattern.compile("\\$(0|[1-9][0-9]{0,8})");

    record ListName(long id, String atype) {}

    private final Map<String, JsonNode> values = new HashMap<>();
    private final Map<String, List<String>> parameters;

    private Args(Map<String, List<String>> parameters) {
        this.parameters = parameters;
    }

    static Args ofUrl(Route route, RequestTarget target) {
        var args = new Args(target.parameters());
        target.parameters().forEach((name, given) -> {
            if (REPEATABLE.contains(name)) {
                args.values.put(
                        name,
                        JsonNodeFactory.instance
                                .arrayNode()
                                .addAll(given.stream().map(TextNode::new).toList()));
                return;
            }
            if (given.size() > 1) {
                throw repeated(name);
            }
            args.values.put(name, new TextNode(given.get(0)));
        });
        for (int i = 0; i < route.segments().size(); i++) {
            Route.Segment segment = route.segments().get(i);
            if (segment.isArgument()) {
                args.values.put(segment.text(), new TextNode(target.segments().get(i)));
            }
        }
        return args;
    }

    static Args ofJson(JsonNode operation) {
        if (!operation.isObject()) {
            throw mismatch("an operation", "an object", operation);
        }
        var args = new Args(Map.of());
        operation.properties().forEach(member -> args.values.put(member.getKey(), member.getValue()));
        return args;
    }

    static void checkName(String owner, String kind, String name, Collection<String> known) {
        if (!known.contains(name)) {
            throw TaoException.invalid(owner + " has no " + kind + " " + TaoException.quote(name) + "; it takes "
                    + (known.isEmpty() ? "none" : String.join(", ", known)));
        }
    }

    void checkParameters(String owner, List<String> known) {
        parameters.keySet().forEach(name -> checkName(owner, "query parameter", name, known));
    }

    /** Adds a request's body to its URL, and refuses whatever name is unknown in either. */
    void complete(String owner, List<String> knownParameters, List<String> knownKeys, JsonNode body) {
        checkParameters(owner, knownParameters);
        for (Map.Entry<String, JsonNode> member : body.properties()) {
            checkName(owner, "body key", member.getKey(), knownKeys);
            values.put(member.getKey(), member.getValue());
        }
    }

    /** Adds the batch's query parameters to one of its operations, unless that has its own of the same name. */
    void inherit(Args batch) {
        batch.values.forEach(values::putIfAbsent);
    }

    /** Whether an argument has a value other than null. */
    boolean has(String name) {
        JsonNode value = values.get(name);
        return value != null && !value.isNull();
    }

    /** Whether an argument is present, even as null. */
    boolean mentions(String name) {
        return values.containsKey(name);
    }

    boolean isArray(String name) {
        return has(name) && require(name).isArray();
    }

    String text(String name) {
        JsonNode value = require(name);
        if (!value.isTextual()) {
            throw mismatch(name, "a string", value);
        }
        return value.textValue();
    }

    long id(String name) {
        return toId(name, require(name));
    }

    /** An id that a write names. In a transaction it may be "$N". */
    long writtenId(String name) {
        return toWrittenId(name, require(name));
    }

    /** An array of ids, or in a URL a list with commas. */
    List<Long> ids(String name) {
        List<Long> ids = new ArrayList<>();
        if (isArray(name)) {
            require(name).forEach(id -> ids.add(toId(name, id)));
        } else if (!text(name).isEmpty()) {
            for (String id : text(name).split(",", -1)) {
                ids.add(toId(name, new TextNode(id)));
            }
        }
        return ids;
    }

    /** An array of names, or a list with commas. */
    String[] names(String name) {
        if (!isArray(name)) {
            return text(name).isEmpty() ? new String[0] : text(name).split(",", -1);
        }
        List<String> names = new ArrayList<>();
        for (JsonNode each : require(name)) {
            if (!each.isTextual()) {
                throw mismatch("each of " + name, "a string", each);
            }
            names.add(each.textValue());
        }
        return names.toArray(String[]::new);
    }

    /** Whether a boolean is given, and true. */
    boolean isSet(String name) {
        return has(name) && bool(name);
    }

    long integer(String name) {
        return toInteger(name, require(name));
    }

    boolean bool(String name) {
        return oneOf(name, "true", "false").equals("true");
    }

    Fields fields(Type type) {
        return has("fields") ? FieldsJson.read(type, object("fields")) : Fields.NONE;
    }

    Fields amounts() {
        return FieldsJson.readAmounts(object("add"));
    }

    /** The value of a unique field that a look-up gives. */
    Object valueOf(Field field) {
        JsonNode value = require("value");
        String name = "field " + field.name();
        return switch (field.type()) {
            case INT -> toInteger(name, value);
            case ID -> toId(name, value);
            default -> FieldsJson.readValue(field, value);
        };
    }

    /** Two names such as 7/follows. */
    List<ListName> twoLists() {
        if (!isArray(LIST) || require(LIST).size() != 2) {
            throw TaoException.invalid(
                    "give list twice, as in list=7/follows&list=9/followed_by; in a batch, as an array of two");
        }
        return lists(LIST);
    }

    /** Any number of such names. A batch gives an array, or one by itself. */
    List<ListName> lists(String name) {
        List<ListName> lists = new ArrayList<>();
        for (JsonNode each : isArray(name) ? require(name) : has(name) ? List.of(require(name)) : List.<JsonNode>of()) {
            String[] parts = each.asText().split("/", -1);
            if (parts.length != 2) {
                throw mismatch(name, "an id, a slash and a type", each);
            }
            lists.add(new ListName(toId("the id of a list", new TextNode(parts[0])), parts[1]));
        }
        return lists;
    }

    @Nullable
    String cursor() {
        return has("after") ? text("after") : null;
    }

    int limit(int defaultLimit) {
        long limit = has("limit") ? integer("limit") : defaultLimit;
        if (limit < 1) {
            throw mismatch("limit", "at least 1", require("limit"));
        }
        return (int) Math.min(limit, Integer.MAX_VALUE);
    }

    Range range(int defaultLimit) {
        int most = limit(defaultLimit);
        Range range =
                has("order") && oneOf("order", "asc", "desc").equals("asc") ? Range.oldest(most) : Range.newest(most);
        range = has("high") ? range.high(integer("high")) : range;
        range = has("low") ? range.low(integer("low")) : range;
        range = has("pos") ? range.pos(integer("pos")) : range;
        for (ListName list : lists("except")) {
            range = range.except(list.id(), list.atype());
        }
        return range.after(cursor());
    }

    /** Applies {@code fields} to a read of objects. */
    <T> ReadOp<T> project(ReadOp<T> read) {
        return has("fields") ? read.fields(names("fields")) : read;
    }

    /** A number with a fraction or an exponent is refused: it may already have lost digits on its way. */
    static long toId(String name, JsonNode value) {
        Long id = toLong(value);
        if (id == null || id < 0) {
            throw mismatch(name, "a whole number from 0 to 2^63-1", value);
        }
        return id;
    }

    static long toWrittenId(String name, JsonNode value) {
        return value.isTextual()
                        && value.textValue().startsWith("$")
                        && NEW_ID.matcher(value.textValue()).matches()
                ? Op.newId(Integer.parseInt(value.textValue().substring(1)))
                : toId(name, value);
    }

    static TaoException repeated(String parameter) {
        return TaoException.invalid("the parameter " + TaoException.quote(parameter) + " is given more than once");
    }

    static TaoException mismatch(String name, String expected, JsonNode given) {
        return TaoException.invalid(name + " must be " + expected + ", not " + JsonBody.describe(given));
    }

    String oneOf(String name, String first, String second) {
        String text = require(name).asText();
        if (!text.equals(first) && !text.equals(second)) {
            throw mismatch(name, first + " or " + second, require(name));
        }
        return text;
    }

    private JsonNode require(String name) {
        JsonNode value = values.get(name);
        if (value == null) {
            throw TaoException.invalid(name + " is missing");
        }
        return value;
    }

    private JsonNode object(String name) {
        JsonNode value = require(name);
        if (!value.isObject()) {
            throw mismatch(name, "an object", value);
        }
        return value;
    }

    private static long toInteger(String name, JsonNode value) {
        Long whole = toLong(value);
        if (whole == null) {
            throw mismatch(name, "a whole number of 64 bits", value);
        }
        return whole;
    }

    private static @Nullable Long toLong(JsonNode value) {
        if (!value.isTextual()) {
            return value.isIntegralNumber() && value.canConvertToLong() ? value.longValue() : null;
        }
        String text = value.textValue();
        // Long.parseLong alone would also take a plus sign, and the digits of other scripts.
        for (int i = text.startsWith("-") ? 1 : 0; i < text.length(); i++) {
            if (text.charAt(i) < '0' || text.charAt(i) > '9') {
                return null;
            }
        }
        try {
            return Long.parseLong(text);
        } catch (NumberFormatException emptyOrTooLarge) {
            return null;
        }
    }
}
