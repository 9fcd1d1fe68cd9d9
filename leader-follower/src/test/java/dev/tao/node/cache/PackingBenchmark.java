package dev.tao.node.cache;

import dev.tao.protocol.read.Edge;
import dev.tao.protocol.read.EdgeCursor;
import dev.tao.protocol.read.Window;
import dev.tao.protocol.shard.Change;
import dev.tao.protocol.shard.EdgeKey;
import dev.tao.protocol.shard.Row;
import dev.tao.schema.FieldCodec;
import dev.tao.schema.Fields;
import dev.tao.schema.Schema;
import dev.tao.schema.SchemaFile;
import dev.tao.schema.Type;
import dev.tao.schema.bytes.Blob;
import dev.tao.schema.bytes.ByteWriter;
import java.util.List;
import java.util.OptionalLong;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.Warmup;

/** The field codec and the packed list. Run it with {@code ./mvnw -Pjmh -DskipTests package -pl leader-follower -am}. */
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.NANOSECONDS)
@Fork(1)
@Warmup(iterations = 2, time = 1)
@Measurement(iterations = 3, time = 1)
public class PackingBenchmark {
    private static final Schema SCHEMA = SchemaFile.parse("""
            objects: {user: {fields: {name: string, karma: int, score: float}}}
            associations: {viewed: {from: user, to: user}}
            """);
    private static final Type USER = SCHEMA.objectType("user");
    private static final long NOW_MS = 1_800_000_000_000L;

    @State(Scope.Thread)
    public static class User {
        final Fields fields = Fields.of("name", "Ada Lovelace", "karma", 1815, "score", 0.5);
        final Blob encoded = FieldCodec.encode(USER, fields);
    }

    @State(Scope.Thread)
    public static class Held {
        @Param({"20", "1000", "6000"})
        public int edges;

        final ByteWriter out = new ByteWriter(4096);
        ListEntry list;
        Window fromTheMiddle;
        Change.OfRow add;

        @Setup
        public void pack() {
            var random = new Random(1);
            List<Edge> all = Stream.generate(() -> NOW_MS - random.nextInt(Integer.MAX_VALUE))
                    .map(time -> new Edge(random.nextInt(1 << 30), time, time * 1000, Blob.EMPTY))
                    .limit(edges)
                    .sorted(Edge.NEWEST_FIRST)
                    .toList();
            list = ListEntry.of(edges, ChunkedEdges.pack(all));
            Edge middle = all.get(edges / 2 - 1);
            fromTheMiddle = new Window(
                    Long.MAX_VALUE, Long.MIN_VALUE, false, new EdgeCursor(middle.time(), middle.id2()), 0, 10);
            var key = new EdgeKey(1, SCHEMA.assocType("viewed").number(), 1L << 30);
            add = new Change.OfRow(
                    NOW_MS * 1000,
                    key,
                    new Row(false, false, NOW_MS, NOW_MS * 1000, 1, Blob.EMPTY),
                    OptionalLong.empty(),
                    edges + 1);
        }
    }

    @Benchmark
    public Object encodeFields(User user) {
        return FieldCodec.encode(USER, user.fields);
    }

    @Benchmark
    public Object decodeFields(User user) {
        return FieldCodec.decode(USER, user.encoded);
    }

    @Benchmark
    public boolean newestTen(Held held) {
        held.out.truncate(0);
        return held.list.writePage(Window.newest(10), held.out);
    }

    @Benchmark
    public boolean tenByCursor(Held held) {
        held.out.truncate(0);
        return held.list.writePage(held.fromTheMiddle, held.out);
    }

    @Benchmark
    public Object lookForAnAbsentEdge(Held held) {
        return held.list.find(Long.MAX_VALUE);
    }

    @Benchmark
    public Object addAnEdge(Held held) {
        return held.list.apply(held.add, SCHEMA);
    }
}
