package dev.tao.protocol.read;

import dev.tao.protocol.shard.Key;
import java.util.List;

/**
 * Which rows a walk through a shard's table keeps. One step of the walk looks at no more than {@link #WINDOW_ROWS},
 * however few of them it keeps.
 *
 * @param id the first id of the rows, or {@link #ANY_ID}; the walk then covers only this id's rows
 * @param limit the most rows that one step keeps
 */
public record ScanFilter(Source source, List<Integer> types, long id, long id2, int limit) {
    public static final int WINDOW_ROWS = 5000;
    public static final long ANY_ID = -1;

    /** A key before every real one. */
    public static final Key START = Key.of(0, 0);

    /** The table to walk. */
    public enum Source {
        OBJECTS,
        EDGES,
        TOMBSTONES
    }

    public static ScanFilter all(Source source, int type, int limit) {
        return new ScanFilter(source, List.of(type), ANY_ID, ANY_ID, limit);
    }
}
