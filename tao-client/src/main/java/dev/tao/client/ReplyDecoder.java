package dev.tao.client;

import static java.util.Objects.requireNonNull;

import dev.tao.protocol.Limits;
import dev.tao.protocol.read.Answer;
import dev.tao.protocol.read.Edge;
import dev.tao.protocol.read.StoredObject;
import dev.tao.protocol.shard.AnyObjectKey;
import dev.tao.protocol.shard.Change;
import dev.tao.protocol.shard.EdgeKey;
import dev.tao.protocol.shard.GraphKey;
import dev.tao.protocol.shard.Key;
import dev.tao.protocol.shard.Row;
import dev.tao.protocol.write.Outcome;
import dev.tao.protocol.write.WriteResult;
import dev.tao.schema.AssocType;
import dev.tao.schema.ErrorCode;
import dev.tao.schema.FieldCodec;
import dev.tao.schema.ObjectType;
import dev.tao.schema.Schema;
import dev.tao.schema.TaoException;
import dev.tao.schema.UniqueIndex;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;

/** Turns a shard's replies, with their type numbers and encoded fields, into the API's values and errors. */
final class ReplyDecoder {
    private ReplyDecoder() {}

    static Optional<TaoObject> object(Schema schema, GraphKey key, Answer answer) {
        List<StoredObject> found = ((Answer.Objects) answer).found();
        if (key instanceof AnyObjectKey) {
            found = found.stream()
                    .filter(object -> !schema.isRemoved(object.type()))
                    .toList();
        }
        if (found.size() > 1) {
            throw new TaoException(
                    ErrorCode.AMBIGUOUS_ID,
                    "both a %s and a %s have the id %d; name the type"
                            .formatted(
                                    schema.type(found.get(0).type()).name(),
                                    schema.type(found.get(1).type()).name(),
                                    key.id()));
        }
        return found.isEmpty() ? Optional.empty() : Optional.of(toObject(schema, key.id(), found.get(0)));
    }

    static Page<Assoc> page(Schema schema, GraphKey list, Answer answer, Range range) {
        var page = (Answer.Edges) answer;
        AssocType type = schema.assocType(list.typeIndex());
        List<Assoc> assocs = new ArrayList<>(page.edges().size());
        for (Edge edge : page.edges()) {
            assocs.add(toAssoc(type, list.id(), edge));
        }
        return new Page<>(
                Collections.unmodifiableList(assocs),
                page.more() ? range.cursorAfter(assocs.get(assocs.size() - 1)) : null);
    }

    static TaoObject writtenObject(Schema schema, WriteResult result) {
        return toObject(schema, result.key(), requireNonNull(result.row()));
    }

    static Assoc writtenAssoc(Schema schema, WriteResult result) {
        return toAssoc(schema, (EdgeKey) result.key(), requireNonNull(result.row()));
    }

    static Boolean deleted(Schema schema, WriteResult result) {
        return result.outcome() == Outcome.DELETED;
    }

    static void throwIfRefused(Schema schema, WriteResult result) {
        try {
            throwForOutcome(schema, result);
        } catch (TaoException refusal) {
            OptionalInt step = result.whole().failedStep();
            throw step.isPresent() ? refusal.atStep(step.getAsInt()) : refusal;
        }
    }

    private static void throwForOutcome(Schema schema, WriteResult result) {
        Row row = result.row();
        switch (result.outcome()) {
            case CONDITION_FAILED ->
                throw new TaoException(
                        ErrorCode.CONDITION_FAILED,
                        "the condition failed: " + result.key().describe(schema)
                                + (row == null ? " does not exist" : " exists at version " + row.version()));
            case TOO_LARGE ->
                throw new TaoException(
                        ErrorCode.TOO_LARGE,
                        "the fields of " + result.key().describe(schema) + " would take more than "
                                + schema.type(result.key().type()).bytesMax() + " bytes");
            case KEY_REUSED ->
                throw new TaoException(
                        ErrorCode.KEY_REUSED,
                        "this request id was already used for a different write; give each write its own");
            case NOT_FOUND ->
                throw new TaoException(ErrorCode.NOT_FOUND, result.key().describe(schema) + " does not exist");
            case PURGED_MEANWHILE ->
                throw new TaoException(
                        ErrorCode.CONDITION_FAILED,
                        "tombstones were purged after this import began, so its rows could bring back what was deleted or erased; import again from a source that is up to date");
            case NOT_UNIQUE -> throw notUnique(schema, result.key().type());
            case OVERFLOW ->
                throw TaoException.invalid("the amount added would take a field of "
                        + result.key().describe(schema) + " out of its range");
            case TRANSACTION_TOO_LARGE -> throw transactionTooLarge();

            default -> {}
        }
    }

    private static TaoException notUnique(Schema schema, int index) {
        // It throws for a key of a newer schema, which is then fetched.
        schema.type(index);
        if (schema.indexes().get(index) instanceof UniqueIndex key) {
            return new TaoException(
                            ErrorCode.NOT_UNIQUE,
                            "another " + key.source().name() + " has this "
                                    + key.field().name())
                    .inField(key.field().name());
        }
        return new TaoException(ErrorCode.NOT_UNIQUE, "another object had this value of a field that was unique");
    }

    static TaoException alteredTicket() {
        return TaoException.invalid(
                "the ticket is from the far future, past anything that this cluster has written; it was altered, or is another cluster's");
    }

    static TaoException transactionTooLarge() {
        return new TaoException(
                ErrorCode.TOO_LARGE,
                "the rows of one transaction may have at most " + Limits.TRANSACTION_BYTES
                        + " bytes of fields between them, counted at each step that writes them, and may replace or delete at most "
                        + Limits.REPLACED_BYTES + " bytes of indexed objects on one shard; split it");
    }

    static GraphChange change(Schema schema, int shard, Change.OfRow change) {
        var origin = new GraphChange.Origin(shard, change.stamp());
        Key key = change.key();
        Row row = change.row();
        String type = schema.type(key.type()).name();
        if (key instanceof EdgeKey edge) {
            return row.deleted()
                    ? new GraphChange.AssocDelete(origin, key.id(), type, edge.id2(), row.version())
                    : new GraphChange.AssocAdd(origin, toAssoc(schema, edge, row));
        }
        return row.deleted()
                ? new GraphChange.ObjDelete(origin, type, key.id(), row.version())
                : new GraphChange.ObjPut(origin, toObject(schema, key, row));
    }

    static TaoObject toObject(Schema schema, Key key, Row row) {
        return toObject(schema, key.id(), new StoredObject(key.type(), row.version(), row.data()));
    }

    private static TaoObject toObject(Schema schema, long id, StoredObject stored) {
        ObjectType type = schema.objectType(stored.type());
        return new TaoObject(id, type.name(), stored.version(), FieldCodec.decode(type, stored.data()));
    }

    private static Assoc toAssoc(Schema schema, EdgeKey key, Row row) {
        return toAssoc(schema.assocType(key.type()), key.id(), Edge.of(key.id2(), row));
    }

    static Assoc toAssoc(AssocType type, long id1, Edge edge) {
        return new Assoc(
                id1, type.name(), edge.id2(), edge.time(), edge.version(), FieldCodec.decode(type, edge.data()));
    }
}
