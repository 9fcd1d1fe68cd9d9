package dev.tao.client;

import dev.tao.protocol.Limits;
import dev.tao.schema.ErrorCode;
import dev.tao.schema.Fields;
import dev.tao.schema.TaoException;
import dev.tao.schema.bytes.Blob;
import dev.tao.schema.bytes.ByteWriter;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;

/**
 * Which lists a feed merges. Immutable: each setting returns a copy.
 *
 * <pre>{@code
 * tao.feed(Feed.of(7, "follows", "posted", "reposted").withSelf().exceptVia(7, "mutes"), Range.newest(20));
 * }</pre>
 */
public final class Feed {
    private final long id;
    private final String via;

    /** Sorted, so that a cursor can name one by its place. */
    private final List<String> atypes;

    private final boolean includesSelf;
    private final List<ListName> excludedNeighbours;

    private Feed(long id, String via, List<String> atypes, boolean includesSelf, List<ListName> excludedNeighbours) {
        this.id = id;
        this.via = via;
        this.atypes = atypes;
        this.includesSelf = includesSelf;
        this.excludedNeighbours = excludedNeighbours;
    }

    /**
     * Merges some lists of each of an id's neighbours.
     *
     * @param id the id whose feed it is
     * @param via the association type that leads to the neighbours
     * @param atypes from 1 to 8 types of list
     * @return the feed
     */
    public static Feed of(long id, String via, String... atypes) {
        List<String> distinct = Stream.of(atypes).distinct().sorted().toList();
        if (distinct.isEmpty() || distinct.size() > Limits.FEED_TYPES) {
            throw new TaoException(
                    distinct.isEmpty() ? ErrorCode.INVALID_REQUEST : ErrorCode.TOO_LARGE,
                    "a feed merges from 1 to " + Limits.FEED_TYPES + " types of list, not " + distinct.size());
        }
        return new Feed(id, via, distinct, false, List.of());
    }

    /**
     * Also merges the lists of the id itself.
     *
     * @return a copy with this setting
     */
    public Feed withSelf() {
        return new Feed(id, via, atypes, true, excludedNeighbours);
    }

    /**
     * Leaves out the neighbours that are in a list, beside those already left out. To leave out edges, use {@link Range#except}.
     *
     * @param id1 the id that owns the list
     * @param atype its association type
     * @return a copy with this setting
     */
    public Feed exceptVia(long id1, String atype) {
        return new Feed(id, via, atypes, includesSelf, new ListName(id1, atype).addedTo(excludedNeighbours));
    }

    ListName neighbours() {
        return new ListName(id, via);
    }

    List<String> atypes() {
        return atypes;
    }

    boolean includesSelf() {
        return includesSelf;
    }

    List<ListName> excludedNeighbours() {
        return excludedNeighbours;
    }

    String cursorAfter(Assoc edge) {
        return atypes.size() == 1
                ? Cursor.encode(scope(), edge.time(), edge.id2(), edge.id1())
                : Cursor.encode(scope(), edge.time(), edge.id2(), edge.id1(), atypes.indexOf(edge.atype()));
    }

    /** Returns the last edge before a cursor, without its version and fields. */
    Assoc edgeBefore(String cursor) {
        long[] numbers = Cursor.find(scope(), cursor, atypes.size() == 1 ? 3 : 4)
                .map(found -> Arrays.copyOf(found, 4))
                .filter(found -> found[3] < atypes.size())
                .orElseThrow(() -> Cursor.foreign(cursor, "feed"));
        return new Assoc(numbers[2], atypes.get((int) numbers[3]), numbers[1], numbers[0], 0, Fields.NONE);
    }

    Blob scope() {
        return ByteWriter.encode(
                out -> atypes.forEach(out.string("feed").varint(id).string(via)::string));
    }
}
