package dev.tao.node.commit;

import dev.tao.node.derive.Inverses;
import dev.tao.protocol.Cluster;
import dev.tao.protocol.index.Claims;
import dev.tao.protocol.shard.EdgeKey;
import dev.tao.protocol.shard.Gates;
import dev.tao.protocol.shard.Key;
import dev.tao.protocol.shard.KeyedRow;
import dev.tao.protocol.shard.Row;
import dev.tao.protocol.write.DerivedRow;
import dev.tao.protocol.write.MirrorWrite;
import dev.tao.protocol.write.Outcome;
import dev.tao.schema.ErrorCode;
import dev.tao.schema.FieldCodec;
import dev.tao.schema.Schema;
import dev.tao.schema.TableMapping;
import dev.tao.schema.TaoException;
import dev.tao.schema.UniqueIndex;
import dev.tao.schema.bytes.Blob;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Stores those of a mirror's rows that differ from the stored ones, at one stamp. No row is refused, so claims are derived rows here. */
record MirrorHandler(MirrorWrite.Rows write) implements WriteHandler {
    @Override
    public WriteSet writeSet(Schema schema) {
        List<Key> rows = write.rows().stream().map(KeyedRow::key).toList();
        List<Key> derived = Inverses.keysOf(rows, schema);
        int inverses = derived.size();
        for (KeyedRow each : write.rows()) {
            for (UniqueIndex index : schema.indexes().uniqueKeysOf(each.key().type())) {
                Stream.ofNullable(claimIn(index, each.row())).forEach(derived::add);
            }
        }
        return new WriteSet(rows, derived, List.of(), derived.size() > inverses);
    }

    @Override
    public void validate(Cluster cluster) {
        Schema schema = cluster.schema();
        cluster.requireShard(write.shard());
        schema.requireVersion(write.schemaVersion());
        for (KeyedRow each : write.rows()) {
            TableMapping table = schema.tables().of(each.key().type());
            if (table == null || table.versions().changed() > write.schemaVersion()) {
                throw new TaoException(
                        ErrorCode.CONDITION_FAILED,
                        each.key().describe(schema) + " no longer comes from the table that it was read from");
            }
            FieldCodec.verify(each.key().typeIn(schema), each.row().data(), false);
        }
    }

    @Override
    public Optional<WriteDecision> apply(CommitContext commit, LockedShard shard, long minStamp) {
        Gates gates = shard.gates();
        boolean isFence = write.rows().isEmpty();
        if (write.generation() < gates.mirrorGeneration() || (!isFence && write.floor() < gates.mirrorFloor())) {
            return Optional.of(WriteDecision.withoutRow(Outcome.DEPOSED, null, shard));
        }
        long floor = isFence
                ? shard.tick(Math.max(Math.max(minStamp, write.generation()), gates.mirrorFloor() + 1))
                : write.floor();
        shard.raise(Gates.mirror(write.generation(), floor));

        List<KeyedRow> changed = write.rows().stream()
                .filter(each -> differs(each, commit.batch()))
                .toList();
        long version =
                commit.nextStamp(shard, changed.stream().map(KeyedRow::key).toList(), Math.max(minStamp, floor + 1));
        List<DerivedRow> claims = new ArrayList<>(0);
        write.rows().forEach(each -> addClaims(each, commit, version, shard.shard(), claims));
        if (changed.isEmpty() && claims.isEmpty()) {
            return Optional.of(WriteDecision.withoutRow(Outcome.UNCHANGED, null, shard));
        }
        Map<Key, Row> rows = new LinkedHashMap<>();
        for (KeyedRow each : changed) {
            // No import can revive a mirrored row, so its tombstone is of the kind that is reclaimed.
            rows.put(
                    each.key(),
                    each.row().deleted()
                            ? Row.tombstone(version, shard.shard()).expired()
                            : new Row(
                                    false,
                                    false,
                                    each.key() instanceof EdgeKey ? each.row().time() : 0,
                                    version,
                                    shard.shard(),
                                    each.row().data()));
        }
        shard.tick(version);
        return Optional.of(commit.writer().writeMirrored(shard, rows, claims));
    }

    private static boolean differs(KeyedRow wanted, WriteBatch batch) {
        Row old = batch.live(wanted.key());
        return wanted.row().deleted()
                ? old != null
                : old == null
                        || old.time() != wanted.row().time()
                        || !batch.data(wanted.key()).equals(wanted.row().data());
    }

    /**
     * A value is claimed even if the object had it already. The mirror reads rows at different moments, so it may have seen
     * another object hold the value, and missed that this one gave it up and took it back.
     */
    private static void addClaims(
            KeyedRow wanted, CommitContext commit, long version, int origin, List<DerivedRow> claims) {
        long owner = wanted.key().id();
        for (UniqueIndex index :
                commit.cluster().schema().indexes().uniqueKeysOf(wanted.key().type())) {
            EdgeKey held = claimIn(index, commit.batch().now(wanted.key()));
            EdgeKey taken = claimIn(index, wanted.row());
            if (held != null && !held.equals(taken)) {
                claims.add(new DerivedRow(
                        DerivedRow.Kind.CLAIM, held, new Row(true, false, owner, version, origin, Blob.EMPTY)));
            }
            if (taken != null) {
                claims.add(new DerivedRow(DerivedRow.Kind.CLAIM, taken, Claims.rowOf(owner, version, origin)));
            }
        }
    }

    private static @Nullable EdgeKey claimIn(UniqueIndex index, @Nullable Row row) {
        return Claims.keyIn(index, row == null || row.deleted() ? null : row.data());
    }
}
