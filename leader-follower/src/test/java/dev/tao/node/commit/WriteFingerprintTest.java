package dev.tao.node.commit;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tao.protocol.Cluster;
import dev.tao.protocol.shard.EdgeKey;
import dev.tao.protocol.shard.ObjectKey;
import dev.tao.protocol.write.Condition;
import dev.tao.protocol.write.Write;
import dev.tao.schema.SchemaFile;
import dev.tao.schema.bytes.Blob;
import java.util.List;
import java.util.OptionalLong;
import org.junit.jupiter.api.Test;

/** The expected values were printed by the release 6bc0cc1. If one changes, a retry across an upgrade fails as {@code key_reused}. */
class WriteFingerprintTest {
    private static final Cluster CLUSTER =
            new Cluster(1, 8, SchemaFile.parse("{objects: {user: }, associations: {likes: {from: user, to: user}}}"));
    private static final ObjectKey USER = new ObjectKey(7, 1);
    private static final EdgeKey EDGE = new EdgeKey(7, 2, 9);
    private static final Blob DATA = Blob.wrap(new byte[] {0, -1, 7});
    private static final long JOB = 1L << 40;

    @Test
    void everyReleasedWriteThatCouldHaveAKeyKeepsItsFingerprint() {
        assertFingerprint(0xed765ee4042858b2L, new Write.Allocate(7, 1, DATA));
        assertFingerprint(0x862d7b8b3db5d2e4L, new Write.Put(USER, OptionalLong.empty(), DATA, Condition.NONE));
        assertFingerprint(0x827b4ebec1493adL, new Write.Put(EDGE, OptionalLong.of(-4), DATA, new Condition(5L, true)));
        assertFingerprint(0x6a0b5f8b72c3a9dbL, new Write.Update(USER, DATA, new Condition(5L, null)));
        assertFingerprint(0x3b7b958d996463e0L, new Write.Delete(USER, Condition.NONE));
        assertFingerprint(0xf9a5786f88bcdde4L, new Write.Delete(EDGE, new Condition(null, false)));
        assertFingerprint(0xd34e1cdd1bbd5beeL, new Write.ChangeType(EDGE, 3, Condition.NONE));
        assertFingerprint(0x42cea55413db3caaL, new Write.Require(EDGE, new Condition(null, true)));
        assertFingerprint(0xce17787b0ac4275L, new Write.Import(USER, 0, DATA));
        assertFingerprint(0x8bd3bf49baebd547L, new Write.Import(EDGE, 4, DATA).begunAt(99));
        assertFingerprint(
                0x921e0d40d7018288L,
                new Write.Transaction(
                        List.of(new Write.Delete(EDGE, Condition.NONE), new Write.Update(USER, DATA, Condition.NONE))));
        assertFingerprint(0x27a8eea745a166f3L, new Write.Erase(USER, Condition.NONE, JOB, null));
        assertFingerprint(0xc1fec746d96581e3L, new Write.Resend(EDGE));
        assertFingerprint(0x7945869e4e0001e0L, new Write.Recount(EDGE.list()));
        assertFingerprint(0xf95492f2b18eeacaL, new Write.Erase(USER, new Condition(5L, null), JOB, null));
    }

    private static void assertFingerprint(long released, Write write) {
        assertThat(WriteFingerprint.of(write, CLUSTER)).as("%s", write).isEqualTo(released);
    }
}
