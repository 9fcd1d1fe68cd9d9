package dev.tao.protocol.read;

import dev.tao.schema.bytes.ByteReader;
import dev.tao.schema.bytes.ByteWriter;
import dev.tao.schema.bytes.MalformedException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;

/** What a {@link Read} found. */
public sealed interface Answer {
    int OBJECTS = 0;
    int EDGES = 1;
    int LENGTH = 2;

    void write(ByteWriter out);

    /** Returns about how much heap its rows take. */
    default long bytes() {
        return 0;
    }

    /** Empty if the object is absent. A read without a type finds the two lowest types when the id is ambiguous. */
    record Objects(List<StoredObject> found) implements Answer {
        /** Reads the answer to a {@link Read.Get}. */
        public static Objects readAtMostOne(ByteReader in) {
            in.u8();
            return new Objects(in.small() == 0 ? List.of() : List.of(StoredObject.read(in)));
        }

        @Override
        public void write(ByteWriter out) {
            out.u8(OBJECTS).list(found, StoredObject::write);
        }

        @Override
        public long bytes() {
            return found.stream().mapToLong(object -> object.data().size()).sum();
        }
    }

    /**
     * A page.
     *
     * @param count the whole list's length for a {@link Read.Range}; 0 for a {@link Read.Members}
     * @param more whether the window holds edges past these
     */
    record Edges(long count, List<Edge> edges, boolean more) implements Answer {
        @Override
        public void write(ByteWriter out) {
            begin(count, out);
            if (edges instanceof PackedEdges packed) {
                packed.runs().forEach(out::raw);
            } else if (!edges.isEmpty()) {
                EdgeRun.write(edges, out);
            }
            end(more, out);
        }

        @Override
        public long bytes() {
            return edges instanceof PackedEdges packed
                    ? packed.runs().stream().mapToLong(run -> run.length).sum()
                    : edges.stream().mapToLong(Edge::pageBytes).sum();
        }

        /** Returns the last edge. A page with {@link #more} has one. */
        public Edge last() {
            return edges.get(edges.size() - 1);
        }

        /** Starts a page whose runs the caller writes, for copying them straight from a cache. */
        public static void begin(long count, ByteWriter out) {
            out.u8(EDGES).varint(count);
        }

        public static void end(boolean more, ByteWriter out) {
            out.u8(0).bool(more);
        }
    }

    /** The number of edges in a list. */
    record Length(long count) implements Answer {
        @Override
        public void write(ByteWriter out) {
            write(count, out);
        }

        /** Writes the answer without allocating it. */
        public static void write(long count, ByteWriter out) {
            out.u8(LENGTH).varint(count);
        }
    }

    static Answer read(ByteReader in) {
        return read(in, Answer::decodeEdges);
    }

    /** Reads an answer that is to be cached or passed on, and so leaves its edges packed. */
    static Answer readPacked(ByteReader in) {
        return read(in, PackedEdges::read);
    }

    private static Answer read(ByteReader in, Function<ByteReader, List<Edge>> edges) {
        int code = in.u8();
        return switch (code) {
            case OBJECTS -> new Objects(in.list(StoredObject::read));
            case EDGES -> new Edges(in.natural(), edges.apply(in), in.bool());
            case LENGTH -> new Length(in.natural());
            default -> throw new MalformedException("no answer is numbered " + code);
        };
    }

    private static List<Edge> decodeEdges(ByteReader in) {
        List<Edge> edges = new ArrayList<>();
        for (var run = new EdgeRun(in); run.size() > 0; run = new EdgeRun(in)) {
            run.drainTo(edges);
        }
        return edges;
    }
}
