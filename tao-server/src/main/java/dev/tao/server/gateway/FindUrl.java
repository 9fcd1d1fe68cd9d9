package dev.tao.server.gateway;

import static java.util.Objects.requireNonNull;

import dev.tao.schema.TaoException;
import dev.tao.schema.UniqueIndex;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The URL of a look-up, such as {@code /v1/objects/user?username=Ada}. Its path is also a scan's, and has the shape of an untyped read's. */
final class FindUrl {
    static final String LINE = "GET /v1/objects/{type}";
    static final Route ROUTE = Route.of(LINE);

    private FindUrl() {}

    /** Returns false if the path ends in what can only be meant as an id. */
    static boolean namesType(RequestTarget target) {
        char first = target.segments().get(target.segments().size() - 1).charAt(0);
        return Character.isLetter(first) || first == '_';
    }

    /** Returns false for a scan, whose query names no field. */
    static boolean isOne(RequestTarget target) {
        return namesType(target) && !fieldsIn(target).isEmpty();
    }

    /** Returns the target with the parameters {@code field} and {@code value}, as a batch names them. */
    static RequestTarget toArguments(RequestTarget target) {
        List<String> fields = fieldsIn(target);
        if (fields.size() > 1) {
            throw TaoException.invalid("a look-up takes one unique field, not both " + TaoException.quote(fields.get(0))
                    + " and " + TaoException.quote(fields.get(1)));
        }
        Map<String, List<String>> parameters = new LinkedHashMap<>(target.parameters());
        List<String> values = requireNonNull(parameters.remove(fields.get(0)));
        if (values.size() > 1) {
            throw Args.repeated(fields.get(0));
        }
        parameters.put("field", fields);
        parameters.put("value", values);
        return new RequestTarget(target.segments(), parameters);
    }

    private static List<String> fieldsIn(RequestTarget target) {
        return target.parameters().keySet().stream()
                .filter(name -> !UniqueIndex.QUERY_PARAMETERS.contains(name))
                .toList();
    }
}
