package dev.tao.server.gateway;

import dev.tao.client.Assoc;
import dev.tao.client.TaoObject;
import dev.tao.client.Totals;
import dev.tao.protocol.index.Claims;
import dev.tao.protocol.index.Total;
import dev.tao.protocol.read.Answer;
import dev.tao.protocol.read.Edge;
import dev.tao.protocol.read.Read;
import dev.tao.protocol.read.StoredObject;
import dev.tao.protocol.shard.AnyObjectKey;
import dev.tao.protocol.shard.GraphKey;
import dev.tao.protocol.shard.ObjectKey;
import dev.tao.schema.AssocType;
import dev.tao.schema.ErrorCode;
import dev.tao.schema.FieldCodec;
import dev.tao.schema.ObjectType;
import dev.tao.schema.Schema;
import dev.tao.schema.SumIndex;
import dev.tao.schema.SystemTypes;
import dev.tao.schema.TaoException;
import dev.tao.schema.UniqueIndex;
import dev.tao.schema.bytes.Blob;
import dev.tao.schema.bytes.ByteReader;
import dev.tao.schema.bytes.ByteWriter;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** Writes the body of a {@link PlainGet}'s response from the packed answer. */
final class HitJson {
    private HitJson() {}

    /**
     * Returns false if what it wrote is the problem that the object or the edge does not exist. It throws for an answer
     * that needs more work, such as an object of a removed type, and so leaves that to the general path.
     */
    static boolean write(Schema schema, Read read, ByteReader answer, ByteWriter out) throws IOException {
        boolean found = switch (read.kind()) {
            case GET, GET_ANY -> writeObject(schema, read.key(), (Answer.Objects) Answer.read(answer), out);
            case MEMBERS ->
                read.key().typeIndex() == SystemTypes.SUMS
                        ? writeTotals(schema, (Read.Members) read, (Answer.Edges) Answer.read(answer), out)
                        : writeEdge(schema, (Read.Members) read, (Answer.Edges) Answer.read(answer), out);
            case COUNT ->
                writeMembers(
                        json -> json.writeNumberField("count", ((Answer.Length) Answer.read(answer)).count()), out);
            case RANGE -> {
                PageJson.writePacked(
                        schema.assocType(read.key().typeIndex()), read.key().id(), answer, out);
                yield true;
            }
        };
        out.u8('\n');
        return found;
    }

    static void writeNoOwner(UniqueIndex key, ByteWriter out) throws IOException {
        writeAbsence(ProblemDetails.noSuchOwner(key), out);
        out.u8('\n');
    }

    /** Writes the owner of a claim. It throws unless the object has the claim's value. */
    static void writeOwner(
            Schema schema, UniqueIndex key, Read.Members claim, ObjectKey owner, ByteReader answer, ByteWriter out)
            throws IOException {
        var objects = (Answer.Objects) Answer.read(answer);
        Blob data = objects.found().isEmpty() ? null : objects.found().get(0).data();
        if (!claim.key().edgeTo(claim.id2s().get(0)).equals(Claims.keyIn(key, data))) {
            throw TaoException.unavailable("the claim and its owner disagree");
        }
        writeObject(schema, owner, objects, out);
        out.u8('\n');
    }

    private static boolean writeTotals(Schema schema, Read.Members read, Answer.Edges answer, ByteWriter out)
            throws IOException {
        List<SumIndex> sums = new ArrayList<>();
        for (long number : read.id2s()) {
            if (!(schema.indexes().get((int) number) instanceof SumIndex sum)) {
                throw TaoException.unavailable("a sum has just been removed");
            }
            sums.add(sum);
        }
        List<Total> rows =
                Total.allIn(sums, answer).orElseThrow(() -> TaoException.unavailable("a sum is being added up"));
        var totals = new Totals(rows.get(0).count(), Total.byField(sums, rows));
        return writeMembers(json -> GraphJson.totals(totals, json), out);
    }

    private static boolean writeObject(Schema schema, GraphKey key, Answer.Objects answer, ByteWriter out)
            throws IOException {
        if (answer.found().isEmpty()) {
            String type = key instanceof AnyObjectKey
                    ? "object"
                    : schema.type(key.typeIndex()).name();
            return writeAbsence(ProblemDetails.noSuchObject(type, key.id()), out);
        }
        if (answer.found().size() > 1) {
            throw new TaoException(ErrorCode.AMBIGUOUS_ID, "objects of two types have the id");
        }
        StoredObject stored = answer.found().get(0);
        schema.requireFilled(stored.type());
        ObjectType type = schema.objectType(stored.type());
        var object = new TaoObject(key.id(), type.name(), stored.version(), FieldCodec.decode(type, stored.data()));
        return writeMembers(json -> GraphJson.object(schema, object, json), out);
    }

    private static boolean writeEdge(Schema schema, Read.Members read, Answer.Edges answer, ByteWriter out)
            throws IOException {
        AssocType type = schema.assocType(read.key().type());
        long id1 = read.key().id();
        if (answer.edges().isEmpty()) {
            return writeAbsence(
                    ProblemDetails.noSuchAssoc(id1, type.name(), read.id2s().get(0)), out);
        }
        Edge edge = answer.edges().get(0);
        var assoc = new Assoc(
                id1, type.name(), edge.id2(), edge.time(), edge.version(), FieldCodec.decode(type, edge.data()));
        return writeMembers(json -> GraphJson.assoc(schema, assoc, json), out);
    }

    private static boolean writeAbsence(String detail, ByteWriter out) throws IOException {
        writeMembers(json -> ProblemDetails.writeMembers(404, ErrorCode.NOT_FOUND.code(), detail, json), out);
        return false;
    }

    private static boolean writeMembers(JsonOut.Value members, ByteWriter out) throws IOException {
        JsonOut.append(
                json -> {
                    json.writeStartObject();
                    members.writeTo(json);
                    json.writeEndObject();
                },
                out);
        return true;
    }
}
