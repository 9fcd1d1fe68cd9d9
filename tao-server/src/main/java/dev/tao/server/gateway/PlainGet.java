package dev.tao.server.gateway;

import dev.tao.protocol.index.Claims;
import dev.tao.protocol.index.Total;
import dev.tao.protocol.read.Read;
import dev.tao.protocol.read.Window;
import dev.tao.protocol.shard.AnyObjectKey;
import dev.tao.protocol.shard.ListKey;
import dev.tao.protocol.shard.ObjectKey;
import dev.tao.schema.Schema;
import dev.tao.schema.SumIndex;
import dev.tao.schema.UniqueIndex;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The GET of one object, one edge, a count, or the newest edges of a list, with no escapes and no parameter but {@code
 * limit}; or a look-up with no parameter but its field. It means what {@link OperationTable} says for the same URL.
 *
 * @param operation its label in the metrics
 * @param uniqueKey for a look-up, the key whose claim {@code read} reads
 */
record PlainGet(String operation, Read read, @Nullable UniqueIndex uniqueKey) {
    private static final String OBJECTS = "/v1/objects/";
    private static final String ASSOCS = "/v1/assocs/";
    private static final String COUNT = "/count";
    private static final String LIMIT = "?limit=";
    private static final int DIGITS_MAX = 19;

    PlainGet(String operation, Read read) {
        this(operation, read, null);
    }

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
            return ofLookUp(uri, schema);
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

    private static @Nullable PlainGet ofLookUp(String uri, Schema schema) {
        int mark = uri.indexOf('?');
        if (mark < 0) {
            return null;
        }
        RequestTarget target = RequestTarget.parse(uri.substring(0, mark)).withQuery(uri.substring(mark + 1));
        if (!FindUrl.ROUTE.matches(target.segments()) || target.parameters().size() != 1 || !FindUrl.isOne(target)) {
            return null;
        }
        Args args = Args.ofUrl(FindUrl.ROUTE, FindUrl.toArguments(target));
        UniqueIndex key = schema.uniqueKey(args.text("type"), args.text("field"));
        return schema.isBeingReplaced(key)
                ? null
                : new PlainGet("obj_find", Claims.readOf(Claims.keyOf(key, args.valueOf(key.field()))), key);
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
            List<SumIndex> sums = schema.indexes().sumsOf(list.type());
            return new PlainGet("assoc_count", sums.isEmpty() ? new Read.Count(list) : Total.readOf(sums, id1));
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
