package dev.tao.sql.jdbc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.tao.protocol.read.Read;
import dev.tao.protocol.shard.ObjectKey;
import dev.tao.protocol.shard.Position;
import dev.tao.sql.OpenedStores;
import dev.tao.sql.testing.Switchover;
import dev.tao.sql.testing.TestCommit;
import java.sql.SQLException;
import java.util.List;
import java.util.OptionalInt;
import org.junit.jupiter.api.Test;

/** A follower may only ever read a database, and a demoted primary refuses none of its statements. */
class DemotedPrimaryTest {
    private static final int SHARD = 7;
    private static final Read GET = new Read.Get(new ObjectKey(SHARD, 1));

    @Test
    void aNodeThatOnlyReadsFindsThePromotedServerWithItsNextStateOrLogRead() throws SQLException {
        assumeTrue(Switchover.hasTwoServers(), "a switchover needs two servers, and TAO_TEST_MYSQL is one");
        try (var switchover = new Switchover()) {
            List<String> urls = List.of(switchover.url());
            JdbcDatabases.init(urls, SetupTest.SCHEMA, OptionalInt.of(SHARD + 1));
            try (OpenedStores stateReader = JdbcDatabases.open(urls);
                    OpenedStores logReader = JdbcDatabases.open(urls);
                    OpenedStores leader = JdbcDatabases.open(urls)) {
                // These leave connections open to the old server.
                assertThat(List.of(positionInState(stateReader), filled(stateReader), logged(logReader)))
                        .containsOnly(Position.START);

                switchover.makeReadOnly();
                switchover.promote();
                Position written = new TestCommit().commit(leader.catalog(), SHARD);

                assertThat(logged(logReader)).isEqualTo(written);
                assertThat(positionInState(stateReader)).isEqualTo(written);
                assertThat(filled(stateReader))
                        .as("the other connections follow")
                        .isEqualTo(written);
            }
        }
    }

    private static Position positionInState(OpenedStores node) {
        return node.catalog().readState().join().shards().get(SHARD).position();
    }

    private static Position logged(OpenedStores node) {
        return node.catalog().readLog(SHARD, Long.MAX_VALUE).join().head();
    }

    private static Position filled(OpenedStores node) {
        return node.catalog().read(GET).join().position();
    }
}
