package dev.tao.node;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tao.node.harness.SqlStory;
import dev.tao.schema.ErrorCode;
import dev.tao.schema.Schema;
import dev.tao.schema.bytes.ByteWriter;
import dev.tao.schema.testing.LaterRelease;
import java.util.HexFormat;
import org.junit.jupiter.api.Test;

/** Nodes whose databases hold what a later release has written. */
class LaterReleaseStoryTest extends SqlStory {
    @Test
    void aTypeWithAnUnknownRequiredAttributeIsReadButNotWritten() {
        tao.objPut("user", 0, named("Ada"));
        Schema later = LaterRelease.withTypeAttribute(
                cluster.schema(), cluster.schema().objectType("user").number(), true);
        tables.execute(
                0,
                "UPDATE tao_catalog SET version = 2, declared = x'"
                        + HexFormat.of()
                                .formatHex(ByteWriter.encode(later::write).array()) + "'");
        // The leader learns of the schema from the shard's gate, after it has validated the write.
        tables.execute(0, "UPDATE tao_shards SET gates = x'040200'");

        assertFails(ErrorCode.UNAVAILABLE, "user uses features of a newer tao", tao, rename(0, "Bob"));

        assertThat(nameAt(follower, 0)).isEqualTo("Ada");
        assertThat(name(tao.objPut("post", 0, named("Notes")))).isEqualTo("Notes");
    }

    @Test
    void anUnknownGateIsKeptAndARequiredOneStopsOnlyItsShardsWrites() {
        // Tag 50 with the value 7.
        tables.execute(0, "UPDATE tao_shards SET gates = x'c8010700' WHERE shard = 0");
        tables.execute(0, "UPDATE tao_shards SET gates = x'ca010700' WHERE shard = 2");

        assertFails(ErrorCode.UNAVAILABLE, "shard 2 uses features of a newer tao", tao, rename(2, "Bob"));
        tao.objPut("user", 0, named("Ada"));

        assertThat(nameAt(follower, 2)).isNull();
        assertThat(rowsIn("tao_shards WHERE gates = x'0401c8010700'")).isEqualTo(1);
    }
}
