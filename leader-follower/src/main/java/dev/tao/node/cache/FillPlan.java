package dev.tao.node.cache;

import dev.tao.protocol.read.Read;
import dev.tao.protocol.read.Window;
import dev.tao.protocol.shard.ListKey;
import dev.tao.schema.Schema;
import org.jspecify.annotations.Nullable;

/**
 * Picks what to fetch for a miss: more than was asked if that will serve later reads, and otherwise the read itself.
 */
final class FillPlan {
    /** Nearly every list is shorter than this, so one fill usually answers every later read of it. */
    private static final int HEAD_EDGES_MIN = 32;
    /** A list up to this long is fetched whole rather than asked about edge by edge. */
    private static final int SCANNED_EDGES_MAX = 256;
    /** This many edges always fit in one page. */
    private static final int WIDENED_IDS_MAX = 32;

    private FillPlan() {}

    static Read forMiss(Read read, EntryLookup held, Schema schema) {
        return switch (read.kind()) {
            case GET, GET_ANY, COUNT -> read;
            case RANGE -> forRange((Read.Range) read, (ListEntry) held.get(read.key()), schema);
            case MEMBERS -> forMembers((Read.Members) read, (ListEntry) held.get(read.key()), schema);
        };
    }

    private static Read forRange(Read.Range read, @Nullable ListEntry list, Schema schema) {
        if (list != null && list.isHeavy()) {
            return read;
        }
        Window window = read.window();
        int most = edgesMax(read.key(), schema);
        long reach = Math.min(window.pos(), most) + window.limit() + (window.isNewest() ? 0 : 1);
        if (list == null) {
            return head(read.key(), window.ascending() || reach > most ? 0 : reach, most);
        }
        if (!window.ascending() && list.held() < most && list.adjoins(window)) {
            return head(
                    read.key(),
                    Math.max(2L * list.held(), window.isNewest() ? reach : list.held() + window.limit() + 1L),
                    most);
        }
        return list.count() <= most ? head(read.key(), most, most) : read;
    }

    private static Read forMembers(Read.Members read, @Nullable ListEntry list, Schema schema) {
        int most = edgesMax(read.key(), schema);
        if (list == null) {
            return head(read.key(), 0, most);
        }
        if (list.count() <= Math.min(most, SCANNED_EDGES_MAX) && !list.isHeavy()) {
            return head(read.key(), SCANNED_EDGES_MAX, most);
        }
        return read.id2s().size() > WIDENED_IDS_MAX
                ? read
                : new Read.Members(read.key(), Window.newest(WIDENED_IDS_MAX), read.id2s());
    }

    /** One past the type's limit, so that a full page can tell whether there is more. */
    private static int edgesMax(ListKey list, Schema schema) {
        return schema.assocType(list.type()).limit() + 1;
    }

    private static Read head(ListKey list, long edges, int most) {
        return new Read.Range(list, Window.newest((int) Math.min(most, Math.max(HEAD_EDGES_MIN, edges))));
    }
}
