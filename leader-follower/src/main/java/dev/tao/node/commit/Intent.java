package dev.tao.node.commit;

import dev.tao.protocol.shard.Key;
import dev.tao.protocol.shard.KeyedRow;
import dev.tao.protocol.shard.ListKey;
import dev.tao.protocol.shard.Row;
import dev.tao.protocol.write.Resolution;
import dev.tao.schema.SystemTypes;
import dev.tao.schema.bytes.Blob;
import dev.tao.schema.bytes.ByteReader;
import dev.tao.schema.bytes.ByteWriter;
import dev.tao.schema.bytes.TaggedReader;
import dev.tao.schema.bytes.TaggedWriter;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * The prepared part of a transaction, which holds its rows against other writers until it is resolved. It is stored as an edge of
 * {@link SystemTypes#INTENTS}, whose time is the stamp of the prepare.
 *
 * @param attempt tells the coordinator's attempts apart
 * @param held the rows that it writes, and those that it only read
 * @param draftVersion the version of the rows that are to take the decision's
 */
public record Intent(int coordinator, long attempt, List<Key> held, long draftVersion, List<KeyedRow> rows) {
    private static final int COORDINATOR = 1;
    private static final int ATTEMPT = 2;
    private static final int HELD = 3;
    private static final int DRAFT_VERSION = 4;
    private static final int ROWS = 5;

    public static ListKey listOf(int shard) {
        return new ListKey(shard, SystemTypes.INTENTS);
    }

    public static Intent decode(Blob data) {
        var tags = new TaggedReader(new ByteReader(data), ROWS);
        return new Intent(
                tags.small(COORDINATOR),
                tags.varint(ATTEMPT),
                tags.list(HELD, Key::read),
                tags.natural(DRAFT_VERSION),
                tags.list(ROWS, KeyedRow::read));
    }

    /** Decodes only the held rows' keys, which is all that a commit needs of an intent that it does not resolve. */
    static List<Key> heldBy(Blob data) {
        return new TaggedReader(new ByteReader(data), ROWS).list(HELD, Key::read);
    }

    Blob encode() {
        return ByteWriter.encode(out -> new TaggedWriter(out)
                .varint(COORDINATOR, coordinator)
                .varint(ATTEMPT, attempt)
                .list(HELD, held, Key::write)
                .varint(DRAFT_VERSION, draftVersion)
                .list(ROWS, rows, KeyedRow::write)
                .end());
    }

    /** Returns the rows as a decision stamps them. An expired row's tombstone keeps its own rank. */
    Map<Key, Row> rowsAt(Resolution decision) {
        Map<Key, Row> stamped = new LinkedHashMap<>();
        rows.forEach(each -> stamped.put(
                each.key(),
                each.row().version() == draftVersion
                        ? each.row().withVersion(decision.version(), decision.origin())
                        : each.row()));
        return stamped;
    }
}
