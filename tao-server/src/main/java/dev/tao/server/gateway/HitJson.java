package dev.tao.server.gateway;

import dev.tao.client.Assoc;
import dev.tao.client.TaoObject;
import dev.tao.protocol.read.Answer;
import dev.tao.protocol.read.Edge;
import dev.tao.protocol.read.Read;
import dev.tao.protocol.read.StoredObject;
import dev.tao.protocol.shard.AnyObjectKey;
import dev.tao.protocol.shard.GraphKey;
import dev.tao.schema.AssocType;
import dev.tao.schema.ErrorCode;
import dev.tao.schema.FieldCodec;
import dev.tao.schema.ObjectType;
import dev.tao.schema.Schema;
import dev.tao.schema.TaoException;
import dev.tao.schema.bytes.ByteReader;
import dev.tao.schema.bytes.ByteWriter;
import java.io.IOException;

/** Writes the body of a {@link PlainGet}'s response from the packed answer. */
final class HitJson {
    private HitJson() {}

    /** Returns false if what it wrote is the problem that the object or the edge does not exist. */
    static boolean write(Schema schema, Read read, ByteReader answer, ByteWriter out) throws IOException {
        boolean found = switch (read.kind()) {
            case GET, GET_ANY -> writeObject(schema, read.key(), (Answer.Objects) Answer.read(answer), out);
            case MEMBERS -> writeEdge(schema, (Read.Members) read, (Answer.Edges) Answer.read(answer), out);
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
