package dev.tao.loadtest.compare.stores;

import dev.tao.loadtest.workload.Operation;
import dev.tao.loadtest.workload.Request;
import dev.tao.protocol.read.Edge;
import dev.tao.schema.bytes.Blob;
import dev.tao.schema.bytes.ByteReader;
import dev.tao.schema.bytes.ByteWriter;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A key of the look-aside cache. A list's head has its count and its newest edges, which for nearly every list is all of
 * it, so one key answers every kind of read. Only longer lists have keys for a long page and for single edges. Absence is
 * cached too: an absent object is an empty value, and an absent edge or list is an empty page.
 *
 * @param argument an edge's id2, or a page's limit
 */
record LookAsideKey(Kind kind, int type, long id, long argument) {
    static final int HEAD_EDGES = 20;

    enum Kind {
        OBJECT('o'),
        HEAD('h'),
        PAGE('p'),
        EDGE('e');

        private final char letter;

        Kind(char letter) {
            this.letter = letter;
        }
    }

    /** The key that a read looks up first. */
    static LookAsideKey of(Request read) {
        return read.operation().onObject()
                ? new LookAsideKey(Kind.OBJECT, 0, read.id1(), 0)
                : new LookAsideKey(Kind.HEAD, PlainTables.typeNumber(read.type()), read.id1(), 0);
    }

    /** The keys that a write outdates. */
    static List<LookAsideKey> outdatedBy(Request write, int pageEdges) {
        LookAsideKey first = of(write);
        if (first.kind == Kind.OBJECT) {
            return List.of(first);
        }
        Stream<LookAsideKey> heads = write.operation() == Operation.ASSOC_CHANGE_TYPE
                ? Stream.of(
                        first, new LookAsideKey(Kind.HEAD, PlainTables.typeNumber(Request.CHANGED_TYPE), first.id, 0))
                : Stream.of(first);
        return heads.flatMap(head -> Stream.of(head, head.page(pageEdges), head.edge(write.id2())))
                .toList();
    }

    static LookAsideKey parse(byte[] bytes) {
        var in = new ByteReader(bytes);
        int letter = in.u8();
        Kind kind = Stream.of(Kind.values())
                .filter(each -> each.letter == letter)
                .findFirst()
                .orElseThrow();
        return new LookAsideKey(kind, in.u8(), in.varint(), in.varint());
    }

    byte[] toBytes() {
        return new ByteWriter()
                .u8(kind.letter)
                .u8(type)
                .varint(id)
                .varint(argument)
                .toArray();
    }

    LookAsideKey page(int limit) {
        return new LookAsideKey(Kind.PAGE, type, id, limit);
    }

    LookAsideKey edge(long id2) {
        return new LookAsideKey(Kind.EDGE, type, id, id2);
    }

    /** Its value, from the database. */
    byte[] fetch(PlainSession session) throws SQLException {
        return switch (kind) {
            case OBJECT -> valueOfObject(session.object(id));
            case HEAD ->
                head(session.range(id, type, HEAD_EDGES + 1), HEAD_EDGES + 1, session)
                        .toBytes();
            case PAGE -> valueOf(session.range(id, type, (int) argument));
            case EDGE -> valueOf(session.edge(id, type, argument));
        };
    }

    /** Makes a head from a longer page. The count takes a query only if the page did not reach the list's end. */
    PackedPage head(List<Edge> page, int limit, PlainSession session) throws SQLException {
        long count = page.size() < limit ? page.size() : Math.max(limit, session.count(id, type));
        return head(count, page);
    }

    static PackedPage head(long count, List<Edge> page) {
        return new PackedPage(count, page.subList(0, Math.min(HEAD_EDGES, page.size())));
    }

    static byte[] valueOfObject(byte @Nullable [] data) {
        return data == null
                ? new byte[0]
                : new ByteWriter().blob(Blob.wrap(data)).toArray();
    }

    /** The value of a page or an edge. */
    static byte[] valueOf(List<Edge> edges) {
        return new PackedPage(edges.size(), edges).toBytes();
    }
}
