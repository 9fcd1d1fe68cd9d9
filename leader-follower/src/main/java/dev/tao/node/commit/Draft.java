package dev.tao.node.commit;

import dev.tao.node.derive.ListEntries;
import dev.tao.protocol.index.Claims;
import dev.tao.protocol.read.Edge;
import dev.tao.protocol.shard.EdgeKey;
import dev.tao.protocol.shard.Key;
import dev.tao.protocol.shard.ListKey;
import dev.tao.protocol.shard.ObjectKey;
import dev.tao.protocol.shard.Row;
import dev.tao.protocol.write.ClaimChange;
import dev.tao.protocol.write.WriteResult;
import dev.tao.schema.ListIndex;
import dev.tao.schema.UniqueIndex;
import dev.tao.schema.bytes.Blob;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * What a write will do to its shard's rows, decided but not yet in the batch. It is then either written, or prepared.
 *
 * @param rows the final state of each
 * @param version the stamp that it takes, or 0 if it takes none
 * @param claims the unique values that it takes and gives up
 */
record Draft(
        WriteResult result,
        boolean isRefused,
        Map<Key, Row> rows,
        long version,
        InverseRule inverses,
        List<ClaimChange> claims) {
    /** How the rows' inverses are sent. */
    enum InverseRule {
        /** The version is past the stamps of the locked shards, so no stored row or tombstone there need be read. */
        OUTRANK_ALL,
        COMPARE_RANKS,
        NONE
    }

    static Draft refusal(WriteResult result) {
        return new Draft(result, true, Map.of(), 0, InverseRule.NONE, List.of());
    }

    static Draft withoutRows(WriteResult result, List<ClaimChange> claims) {
        return new Draft(result, false, Map.of(), 0, InverseRule.NONE, claims);
    }

    static Draft of(CommitContext commit, WriteResult result, Map<Key, Row> rows, long version, InverseRule inverses) {
        List<ClaimChange> claims = new ArrayList<>(0);
        rows.forEach((key, row) -> {
            for (UniqueIndex index : commit.cluster().schema().indexes().uniqueKeysOf(key.type())) {
                Row old = commit.batch().now(key);
                EdgeKey held = Claims.keyIn(index, old == null ? null : old.data());
                EdgeKey wanted = Claims.keyIn(index, row.deleted() ? null : row.data());
                if (held != null && !held.equals(wanted)) {
                    claims.add(new ClaimChange(held, key.id(), false));
                }
                if (wanted != null && !wanted.equals(held)) {
                    claims.add(new ClaimChange(wanted, key.id(), true));
                }
            }
        });
        return new Draft(result, false, rows, version, inverses, claims);
    }

    /**
     * Returns the list entries that the rows remove or reorder. A retry cannot derive them, since this write or a later
     * one may have changed the object's owners.
     */
    List<Key> formerEntries(CommitContext commit) {
        List<Key> entries = new ArrayList<>(0);
        rows.forEach((key, row) -> {
            for (ListIndex list : commit.cluster().schema().indexes().listsFedBy(key.type())) {
                Row old = key instanceof ObjectKey && !list.isHidden()
                        ? commit.batch().now(key)
                        : null;
                if (old != null && !old.deleted() && displaces(list, old.data(), row)) {
                    ListEntries.keysOf(list, key.id(), old.data(), edges -> storedTargets(edges, commit))
                            .forEach(entries::add);
                }
            }
        });
        return entries;
    }

    private static boolean displaces(ListIndex list, Blob old, Row row) {
        return (list.perField() != null || list.perList() != null)
                && !list.leavesOut(old)
                && (row.deleted()
                        || list.leavesOut(row.data())
                        || !list.timeIn(old).equals(list.timeIn(row.data()))
                        || !list.ownerIn(old).equals(list.ownerIn(row.data())));
    }

    /** Reads as many as {@link EntryWriter} will, so that one query serves both. */
    private static List<Long> storedTargets(ListKey list, CommitContext commit) {
        return commit.batch().newestBefore(list, ListIndex.OWNERS_MAX + 1).stream()
                .map(Edge::id2)
                .toList();
    }

    /** Adds the rows to the batch. The draft must have no claims. */
    WriteDecision write(CommitContext commit, LockedShard shard) {
        if (version == 0) {
            return WriteDecision.of(result);
        }
        List<Key> formerEntries = formerEntries(commit);
        shard.tick(version);
        return commit.writer().write(shard, rows, result, inverses).withReceipt(formerEntries, List.of());
    }
}
