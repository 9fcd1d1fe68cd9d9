package dev.tao.system.fuzz;

import dev.tao.protocol.read.Edge;
import dev.tao.protocol.read.EdgeRun;
import dev.tao.schema.bytes.Blob;
import dev.tao.schema.bytes.ByteReader;
import dev.tao.schema.bytes.ByteWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.TreeSet;

/** A packed run. Cutting it and adding to it in place must give what doing so to its edges gives. */
final class EdgesTarget implements Target {
    @Override
    public List<Blob> seeds() {
        return List.of(ByteWriter.encode(out -> EdgeRun.write(Samples.EDGES, out)));
    }

    @Override
    public boolean check(byte[] input) {
        Optional<List<Edge>> decoded = Parsing.roundTrip(input, EdgesTarget::read, EdgeRun::write);
        decoded.ifPresent(edges -> {
            int most = (input[input.length - 1] & 0xff) % (edges.size() + 2);
            var first = new ByteWriter();
            Parsing.same(Math.min(most, edges.size()), EdgeRun.copyFirst(input, input.length, most, first));
            Parsing.same(edges.stream().limit(most).toList(), read(first.reader()));
            if (most < edges.size()) {
                checkInsert(edges, edges.get(most));
            }
        });
        return decoded.isPresent();
    }

    private static void checkInsert(List<Edge> edges, Edge added) {
        var list = new TreeSet<>(Edge.NEWEST_FIRST);
        list.addAll(edges);
        list.remove(added);
        var before = new ByteWriter();
        EdgeRun.write(List.copyOf(list), before);
        var after = new ByteWriter();
        EdgeRun.insert(before.array(), before.size(), added, after);
        list.add(added);
        Parsing.same(List.copyOf(list), read(after.reader()));
    }

    private static List<Edge> read(ByteReader in) {
        List<Edge> edges = new ArrayList<>();
        new EdgeRun(in).drainTo(edges);
        return edges;
    }
}
