package dev.tao.node.cache;

import dev.tao.protocol.read.Read;
import dev.tao.protocol.read.Window;
import dev.tao.schema.Schema;
import org.jspecify.annotations.Nullable;

/** Picks what to fetch for a miss: more than was asked where that will serve later reads, and else the read itself. */
final class FillPlan {
    /** Nearly every list is shorter than this, so one fill usually settles every later question about it. */
    private static final int HEAD_EDGES_MIN = 32;
    /** A list up to this long is fetched whole rather than asked about edge by edge. */
    private static final int SCANNED_EDGES_MAX = 256;
    /** This many edges always fit in one page. */
    private static final int WIDENED_IDS_MAX = 32;

    private FillPlan() {}

    static Read forMiss(Read read, EntryLookup held, Schema schema) {
        if (read instanceof Read.Get) {
            return read;
        }
        var list = (ListEntry) held.get(read.key());
        // One past the type's limit, so that a full page can tell whether there is more.
        int most = schema.assocType(read.key().type()).limit() + 1;
        if (read instanceof Read.Members members) {
            return forMembers(members, list, most);
        }
        Window window = ((Read.Range) read).window();
        if (window.limit() == 0 || (list != null && list.isHeavy())) {
            return read;
        }
        long reach = Math.min(window.pos(), most) + window.limit() + (window.isNewest() ? 0 : 1);
        if (list == null) {
            return head(read, window.ascending() || reach > most ? 0 : reach, most);
        }
        if (!window.ascending() && list.held() < most && list.adjoins(window)) {
            return head(
                    read,
                    Math.max(2L * list.held(), window.isNewest() ? reach : list.held() + window.limit() + 1L),
                    most);
        }
        return list.count() <= most ? head(read, most, most) : read;
    }

    private static Read forMembers(Read.Members read, @Nullable ListEntry list, int most) {
        if (list == null) {
            return head(read, 0, most);
        }
        if (list.count() <= Math.min(most, SCANNED_EDGES_MAX) && !list.isHeavy()) {
            return head(read, SCANNED_EDGES_MAX, most);
        }
        return read.id2s().size() > WIDENED_IDS_MAX
                ? read
                : new Read.Members(read.key(), Window.newest(WIDENED_IDS_MAX), read.id2s());
    }

    private static Read head(Read read, long edges, int most) {
        return new Read.Range(read.key(), Window.newest((int) Math.min(most, Math.max(HEAD_EDGES_MIN, edges))));
    }
}
