package dev.tao.node.derive;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tao.protocol.index.Claims;
import dev.tao.protocol.shard.EdgeKey;
import dev.tao.protocol.shard.Row;
import dev.tao.protocol.write.DerivedRow;
import dev.tao.schema.Schema;
import dev.tao.schema.SchemaFile;
import dev.tao.schema.bytes.Blob;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

class MirroredClaimsTest {
    private static final String SCHEMA =
            "objects: {user: {table: users, fields: {name: {type: string, unique: true}}}}";
    private static final Schema MIRRORED = SchemaFile.parse(SCHEMA);
    private static final EdgeKey CLAIM = Claims.keyOf(MIRRORED.uniqueKey("user", "name"), "Ada");

    /** The two changes are of one batch, so either shard may have the higher stamp. The first claim is repeated too. */
    @Test
    void aValueThatChangesHandsEndsWithItsNewOwnerInAnyOrder() {
        var random = new Random(1);
        for (int run = 0; run < 200; run++) {
            DerivedRow release = release(7, 101 + random.nextInt(9));
            DerivedRow take = take(8, 101 + random.nextInt(9));
            List<DerivedRow> arrivals = new ArrayList<>(List.of(release, take, take(7, 100), release, take));
            Collections.shuffle(arrivals, random);
            assertThat(after(MIRRORED, take(7, 100).row(), arrivals))
                    .extracting(Row::deleted, Row::time)
                    .containsExactly(false, 8L);
        }
    }

    @Test
    void aDuplicateValuePassesToItsOtherHolder() {
        for (List<DerivedRow> takes :
                List.of(List.of(take(7, 100), take(8, 101)), List.of(take(8, 101), take(7, 100)))) {
            Row both = after(MIRRORED, null, takes);
            assertThat(both.time()).isEqualTo(8);
            assertThat(after(MIRRORED, both, List.of(release(8, 110), take(8, 101)))
                            .time())
                    .isEqualTo(7);
            assertThat(after(
                                    MIRRORED,
                                    both,
                                    List.of(
                                            release(8, 110),
                                            release(7, 111),
                                            take(9, 120),
                                            take(7, 100),
                                            release(9, 130)))
                            .deleted())
                    .isTrue();
        }
    }

    @Test
    void aLateCopyDoesNotTakeAValueBack() {
        assertThat(after(MIRRORED, null, List.of(take(7, 100), release(7, 110), take(7, 100)))
                        .deleted())
                .isTrue();
        assertThat(after(MIRRORED, null, List.of(take(7, 100), release(7, 110), take(7, 120), release(7, 110)))
                        .deleted())
                .isFalse();
        assertThat(after(SchemaFile.parse(SCHEMA.replace("table: users, ", "")), null, List.of(take(7, 100))))
                .as("after a cut-over")
                .isNull();
    }

    private static Row after(Schema schema, Row first, List<DerivedRow> arrivals) {
        Row stored = first;
        for (DerivedRow arrival : arrivals) {
            Row next = MirroredClaims.after(arrival, stored, schema);
            stored = next == null ? stored : next;
        }
        return stored;
    }

    private static DerivedRow take(int owner, long version) {
        return new DerivedRow(DerivedRow.Kind.CLAIM, CLAIM, Claims.rowOf(owner, version, owner));
    }

    private static DerivedRow release(int owner, long version) {
        return new DerivedRow(DerivedRow.Kind.CLAIM, CLAIM, new Row(true, false, owner, version, owner, Blob.EMPTY));
    }
}
