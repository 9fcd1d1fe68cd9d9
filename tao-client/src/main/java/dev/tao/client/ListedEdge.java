package dev.tao.client;

import dev.tao.protocol.read.Answer;
import dev.tao.protocol.read.Edge;
import dev.tao.schema.AssocType;
import dev.tao.schema.Fields;
import dev.tao.schema.Schema;
import java.util.ArrayList;
import java.util.List;

/** An edge with the list that it is in. Its fields are decoded only if it gets into a page. */
record ListedEdge(long id1, AssocType type, Edge edge) {
    static List<ListedEdge> allIn(Answer.Edges page, long id1, AssocType type) {
        List<ListedEdge> edges = new ArrayList<>(page.edges().size());
        page.edges().forEach(edge -> edges.add(new ListedEdge(id1, type, edge)));
        return edges;
    }

    /** It throws for a field of a newer schema than the one given. */
    Assoc decode(Schema schema) {
        return ReplyDecoder.toAssoc(schema.assocType(type.number()), id1, edge);
    }

    /** Returns as much of it as a cursor needs. */
    Assoc withoutFields() {
        return new Assoc(id1, type.name(), edge.id2(), edge.time(), edge.version(), Fields.NONE);
    }
}
