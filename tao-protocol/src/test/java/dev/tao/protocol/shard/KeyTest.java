package dev.tao.protocol.shard;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tao.schema.Schema;
import dev.tao.schema.SchemaFile;
import org.junit.jupiter.api.Test;

class KeyTest {
    private static final Schema SCHEMA = SchemaFile.parse("""
            objects: {user: , movie: }
            associations:
              friend: {from: user, to: user, inverse: friend}
              viewed: {from: user, to: any}
              rated: {from: user, to: movie, inverse: rated_by}
            """);

    @Test
    void onlyAnEdgeWithAnotherHalfHasAnInverse() {
        assertThat(edge(1, "rated", 2).inverse(SCHEMA)).isEqualTo(edge(2, "rated_by", 1));
        assertThat(edge(1, "friend", 1).inverse(SCHEMA)).isNull();
        assertThat(edge(1, "viewed", 2).inverse(SCHEMA)).isNull();
    }

    private static EdgeKey edge(long id1, String atype, long id2) {
        return new EdgeKey(id1, SCHEMA.assocType(atype).number(), id2);
    }
}
