package dev.tao.cli.importer;

import dev.tao.client.Op;
import dev.tao.client.WriteOp;
import dev.tao.client.internal.ImportOps;
import dev.tao.protocol.shard.Row;
import dev.tao.schema.AssocType;
import dev.tao.schema.ExpiryIndex;
import dev.tao.schema.FieldCodec;
import dev.tao.schema.Index;
import dev.tao.schema.Schema;
import dev.tao.schema.TaoException;
import dev.tao.schema.Type;
import dev.tao.schema.UniqueIndex;
import dev.tao.schema.bytes.Blob;
import java.util.List;
import java.util.OptionalLong;

/**
 * The type that an import's rows go to, and how they are written.
 *
 * @param ifVersion whether each row has a version, at which the stored row must still be
 */
record ImportTarget(Schema schema, Type type, Mode mode, boolean ifVersion) {
    enum Mode {
        /** Whole rows, which lose to ordinary writes. */
        IMPORT,
        /** Whole rows, as ordinary writes. */
        OVERWRITE,
        /** Ordinary patches of the rows that exist. */
        MERGE
    }

    ImportTarget {
        Index index = schema.indexes().get(type.number());
        if (index != null) {
            throw TaoException.invalid(
                    "%s is a list that tao keeps by itself, so it cannot be imported; import the objects of %s instead"
                            .formatted(type.name(), index.source().name()));
        }
    }

    boolean isMerge() {
        return mode == Mode.MERGE;
    }

    boolean writesOrdinarily() {
        return mode != Mode.IMPORT;
    }

    List<UniqueIndex> uniqueKeys() {
        return schema.indexes().uniqueKeysOf(type.number());
    }

    /** Whether a row with these fields is past its expiry, by this machine's clock. */
    boolean hasExpired(Blob data) {
        ExpiryIndex expiry = schema.indexes().expiryOf(type.number());
        return expiry != null && expiry.dueIn(data).orElse(Long.MAX_VALUE) <= System.currentTimeMillis();
    }

    /** Returns the write that stores a record. */
    WriteOp<?> writeOf(ImportRecord record, long begunAt) {
        WriteOp<?> write = switch (mode) {
            case IMPORT -> importOf(record, OptionalLong.of(begunAt));
            case OVERWRITE -> putOf(record);
            case MERGE -> patchOf(record);
        };
        return record.ifVersion().isPresent()
                ? write.ifVersion(record.ifVersion().getAsLong())
                : write;
    }

    WriteOp<?> putOf(ImportRecord record) {
        ImportRecord.Ends ends = record.ends();
        return type instanceof AssocType
                ? Op.assocAdd(ends.id(), type.name(), ends.id2(), record.time(), record.fields())
                : Op.objPut(type.name(), ends.id(), record.fields());
    }

    private WriteOp<?> importOf(ImportRecord record, OptionalLong begunAt) {
        ImportRecord.Ends ends = record.ends();
        return type instanceof AssocType
                ? ImportOps.importAssoc(ends.id(), type.name(), ends.id2(), record.time(), record.fields(), begunAt)
                : ImportOps.importObject(type.name(), ends.id(), record.fields(), begunAt);
    }

    private WriteOp<?> patchOf(ImportRecord record) {
        ImportRecord.Ends ends = record.ends();
        if (!(type instanceof AssocType)) {
            return Op.objUpdate(type.name(), ends.id(), record.fields());
        }
        return record.keepsTime()
                ? Op.assocUpdate(ends.id(), type.name(), ends.id2(), record.fields())
                : Op.assocUpdate(ends.id(), type.name(), ends.id2(), record.time(), record.fields());
    }

    /** Returns the fields that a record leaves in a row. */
    Blob dataAfter(ImportRecord record, Row stored) {
        return isMerge() ? FieldCodec.patch(stored.data(), record.data()) : record.data();
    }

    /** Whether a row exists, and already has all that a record would give it. */
    boolean isStored(ImportRecord record, Row stored) {
        return !stored.deleted()
                && (record.keepsTime() || stored.time() == record.time())
                && stored.data().equals(dataAfter(record, stored));
    }
}
