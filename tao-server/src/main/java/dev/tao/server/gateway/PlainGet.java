package dev.tao.server.gateway;

import dev.tao.protocol.read.Read;
import dev.tao.protocol.read.Window;
import dev.tao.protocol.shard.AnyObjectKey;
import dev.tao.protocol.shard.ListKey;
import dev.tao.protocol.shard.ObjectKey;
import dev.tao.schema.Schema;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The GET of one object, one edge, a count, or the newest edges of a list, with no escapes and no parameter but {@code limit}. It
 * means what {@link OperationTable} says for the same URL.
 *
 * @param operation its label in the metrics
 */
record PlainGet(String operation, Read read) {
    private static final String OBJECTS = "/v1/objects/";
    private static final String ASSOCS = "/v1/assocs/";
    private static final String COUNT = "/count";
    private static final String LIMIT = "?limit=";
    private static final int DIGITS_MAX = 19;

    /** Returns null for any other URL, and throws if it names no known type. */
    static @Nullable PlainGet parse(String uri, Schema schema) {
        if (uri.startsWith(ASSOCS)) {
            return ofList(uri, schema);
        }
        return uri.startsWith(OBJECTS) ? ofObject(uri, schema) : null;
    }

    private static @Nullable PlainGet ofObject(String uri, Schema schema) {
        int slash = uri.indexOf('/', OBJECTS.length());
        long id = number(uri, slash < 0 ? OBJECTS.length() : slash + 1, uri.length());
        if (id < 0) {
            return null;
        }
        return new PlainGet(
                "obj_get",
                slash < 0
                        ? new Read.GetAny(new AnyObjectKey(id))
                        : new Read.Get(new ObjectKey(
                                id,
                                schema.objectType(uri.substring(OBJECTS.length(), slash))
                                        .number())));
    }

    private static @Nullable PlainGet ofList(String uri, Schema schema) {
        int slash = uri.indexOf('/', ASSOCS.length());
        long id1 = number(uri, ASSOCS.length(), slash);
        if (id1 < 0) {
            return null;
        }
        int rest = slash + 1;
        while (rest < uri.length() && uri.charAt(rest) != '/' && uri.charAt(rest) != '?') {
            rest++;
        }
        var list = new ListKey(
                id1, schema.assocType(uri.substring(slash + 1, rest)).number());
        if (rest == uri.length()) {
            return ofRange(list, OperationTable.DEFAULT_LIMIT);
        }
        if (uri.startsWith(LIMIT, rest)) {
            return ofRange(list, number(uri, rest + LIMIT.length(), uri.length()));
        }
        if (uri.startsWith(COUNT, rest) && rest + COUNT.length() == uri.length()) {
            return new PlainGet("assoc_count", new Read.Count(list));
        }
        long id2 = uri.charAt(rest) == '/' ? number(uri, rest + 1, uri.length()) : -1;
        return id2 < 0 ? null : new PlainGet("assoc_get", new Read.Members(list, Window.newest(1), List.of(id2)));
    }

    private static @Nullable PlainGet ofRange(ListKey list, long limit) {
        return limit < 1
                ? null
                : new PlainGet("assoc_range", new Read.Range(list, Window.newest((int)
                        Math.min(limit, Integer.MAX_VALUE))));
    }

    /** Returns a negative number unless the text is the digits of one from 0 to 2^63-1. */
    private static long number(String text, int start, int end) {
        if (end <= start || end - start > DIGITS_MAX) {
            return -1;
        }
        long value = 0;
        for (int i = start; i < end; i++) {
            int digit = text.charAt(i) - '0';
            if (digit < 0 || digit > 9) {
                return -1;
            }
            value = 10 * value + digit;
        }
        return value;
    }
}
