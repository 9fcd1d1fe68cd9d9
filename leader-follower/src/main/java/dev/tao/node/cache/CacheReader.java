package dev.tao.node.cache;

import static java.util.Objects.requireNonNull;

import dev.tao.protocol.read.Answer;
import dev.tao.protocol.read.Edge;
import dev.tao.protocol.read.PageBuilder;
import dev.tao.protocol.read.Read;
import dev.tao.protocol.shard.GraphKey;
import dev.tao.schema.bytes.ByteWriter;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * Answers a read from entries, in wire form, on any thread and with no lock.
 *
 * <p>The caller reads the shard's applied stamp first and the entries after. An entry therefore has every change up to
 * that stamp. If its own stamp is greater, the loop is in the middle of a later log entry, and the entry is the state
 * at that later stamp.
 */
final class CacheReader {
    static final long MISS = -1;

    private CacheReader() {}

    /** Returns the stamp of the answer that it wrote, or {@link #MISS} having written nothing. */
    static long write(Read read, long appliedStamp, EntryLookup lookup, ByteWriter out) {
        return switch (read.kind()) {
            case GET -> writeObject(((Read.Get) read).key(), appliedStamp, lookup, out);
            case GET_ANY -> writeObject(((Read.GetAny) read).key(), appliedStamp, lookup, out);
            case COUNT -> writeCount((Read.Count) read, appliedStamp, lookup, out);
            case RANGE -> writeRange((Read.Range) read, appliedStamp, lookup, out);
            case MEMBERS -> writeMembers((Read.Members) read, appliedStamp, lookup, out);
        };
    }

    private static long writeObject(GraphKey key, long appliedStamp, EntryLookup lookup, ByteWriter out) {
        if (!(lookup.get(key) instanceof ObjectEntry object)) {
            return MISS;
        }
        object.write(out);
        return Math.max(appliedStamp, object.stamp());
    }

    private static long writeCount(Read.Count read, long appliedStamp, EntryLookup lookup, ByteWriter out) {
        if (!(lookup.get(read.key()) instanceof ListEntry list)) {
            return MISS;
        }
        Answer.Length.write(list.count(), out);
        return Math.max(appliedStamp, list.stamp());
    }

    private static long writeRange(Read.Range read, long appliedStamp, EntryLookup lookup, ByteWriter out) {
        return lookup.get(read.key()) instanceof ListEntry list && list.writePage(read.window(), out)
                ? Math.max(appliedStamp, list.stamp())
                : MISS;
    }

    private static long writeMembers(Read.Members read, long appliedStamp, EntryLookup lookup, ByteWriter out) {
        var list = (ListEntry) lookup.get(read.key());
        boolean complete = list != null && list.isComplete();
        // A fast path, with no collections, for the commonest read: whether one edge exists.
        if (complete && read.id2s().size() == 1 && read.window().isNewest()) {
            Edge edge = requireNonNull(list).find(read.id2s().get(0));
            new Answer.Edges(0, edge == null ? List.of() : List.of(edge), false).write(out);
            return Math.max(appliedStamp, list.stamp());
        }
        List<Edge> found = new ArrayList<>();
        Set<Long> unknown = new HashSet<>();
        long stamp = appliedStamp;
        for (long id2 : read.id2s()) {
            if (!complete && lookup.get(read.key().edgeTo(id2)) instanceof EdgeEntry single) {
                stamp = Math.max(stamp, single.stamp());
                if (single.edge() != null) {
                    found.add(single.edge());
                }
            } else {
                unknown.add(id2);
            }
        }
        if (list != null && !unknown.isEmpty()) {
            stamp = Math.max(stamp, list.stamp());
            list.find(unknown, found);
        }
        // Several entries form one snapshot only if none is ahead of the applied stamp.
        if (!complete
                && (!unknown.isEmpty() || (stamp > appliedStamp && read.id2s().size() > 1))) {
            return MISS;
        }
        PageBuilder page = read.window().select(found);
        new Answer.Edges(0, page.edges(), page.more()).write(out);
        return stamp;
    }
}
