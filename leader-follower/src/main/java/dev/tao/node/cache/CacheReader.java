package dev.tao.node.cache;

import static java.util.Objects.requireNonNull;

import dev.tao.protocol.read.Answer;
import dev.tao.protocol.read.Edge;
import dev.tao.protocol.read.PageBuilder;
import dev.tao.protocol.read.Read;
import dev.tao.protocol.shard.Key;
import dev.tao.schema.bytes.ByteWriter;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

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
        CacheEntry entry = lookup.get(read.key());
        if (read instanceof Read.Members members) {
            return writeMembers(members, (ListEntry) entry, appliedStamp, lookup, out);
        }
        if (entry == null) {
            return MISS;
        }
        if (!(read instanceof Read.Range range)) {
            ((ObjectEntry) entry).write(out);
        } else if (!((ListEntry) entry).writePage(range.window(), out)) {
            return MISS;
        }
        return Math.max(appliedStamp, entry.stamp());
    }

    private static long writeMembers(
            Read.Members read, @Nullable ListEntry list, long appliedStamp, EntryLookup lookup, ByteWriter out) {
        boolean complete = list != null && list.isComplete();
        // The commonest question by far, "is there this edge", with none of the collections below.
        if (complete
                && read.id2s().size() == 1
                && read.window().isNewest()
                && read.window().limit() > 0) {
            Edge edge = requireNonNull(list).find(read.id2s().get(0));
            new Answer.Edges(0, edge == null ? List.of() : List.of(edge), false).write(out);
            return Math.max(appliedStamp, list.stamp());
        }
        List<Edge> found = new ArrayList<>();
        Set<Long> unknown = new HashSet<>();
        long stamp = appliedStamp;
        for (long id2 : read.id2s()) {
            if (!complete && lookup.get(new Key(read.key().id(), read.key().type(), id2)) instanceof EdgeEntry single) {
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
        // Several entries are known to be of one stamp only while none is ahead of the applied one.
        if (!complete
                && (!unknown.isEmpty() || (stamp > appliedStamp && read.id2s().size() > 1))) {
            return MISS;
        }
        PageBuilder page = read.window().select(found);
        new Answer.Edges(0, page.edges(), page.more()).write(out);
        return stamp;
    }
}
