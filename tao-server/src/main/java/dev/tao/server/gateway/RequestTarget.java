package dev.tao.server.gateway;

import dev.tao.schema.TaoException;
import io.netty.handler.codec.http.QueryStringDecoder;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A request's path and query, unescaped.
 *
 * @param segments what lies between the path's slashes, starting with the empty text before the first
 */
record RequestTarget(List<String> segments, Map<String, List<String>> parameters) {
    private static final Pattern NOT_ASCII = Pattern.compile("[\\x80-\\xff]");

    static RequestTarget parse(String path) {
        try {
            String[] segments = path.split("/", -1);
            for (int i = 0; i < segments.length; i++) {
                segments[i] = QueryStringDecoder.decodeComponent(segments[i]);
            }
            return new RequestTarget(Arrays.asList(segments), Map.of());
        } catch (IllegalArgumentException e) {
            throw badEscape();
        }
    }

    RequestTarget withQuery(@Nullable String query) {
        try {
            return query == null ? this : new RequestTarget(segments, decode(query));
        } catch (IllegalArgumentException e) {
            throw badEscape();
        }
    }

    private static TaoException badEscape() {
        return TaoException.invalid("the URL has a % that two hexadecimal digits do not follow");
    }

    /** curl sends a query's UTF-8 unescaped, and the HTTP decoder has made a character of each byte. */
    private static String escapeBytes(String query) {
        return NOT_ASCII
                .matcher(query)
                .replaceAll(one -> "%" + Integer.toHexString(one.group().charAt(0)));
    }

    /** Vert.x's own parameters ignore case, and would take LIMIT for limit. */
    private static Map<String, List<String>> decode(String query) {
        return QueryStringDecoder.builder()
                .hasPath(false)
                .semicolonIsNormalChar(true)
                .build(escapeBytes(query))
                .parameters();
    }
}
