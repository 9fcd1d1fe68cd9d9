package dev.tao.system.scenarios;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tao.client.Batch;
import dev.tao.client.Op;
import dev.tao.client.Range;
import dev.tao.client.Tao;
import dev.tao.client.TaoObject;
import dev.tao.loadtest.servers.TcpProxy;
import dev.tao.protocol.Limits;
import dev.tao.protocol.shard.LogPage;
import dev.tao.protocol.shard.Position;
import dev.tao.protocol.wire.PeerCall;
import dev.tao.schema.Fields;
import dev.tao.schema.testing.Heavy;
import dev.tao.server.Server;
import dev.tao.server.testing.TestCluster;
import dev.tao.sql.testing.Engine;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Many callers, large replies, and peers that stop reading. */
@Heavy
class PressureTest {
    private static final int PHOTO_BYTES = 1_000_000;

    @ParameterizedTest
    @EnumSource(Engine.class)
    void fiftyClientsAddToOneNewListAtOnce(Engine engine) {
        try (TestCluster cluster = Stage.cluster(engine)) {
            List<Server> followers = List.of(cluster.addFollower(), cluster.addFollower());
            List<Tao> clients = IntStream.range(0, 50)
                    .mapToObj(i -> cluster.connect(followers.get(i % 2)))
                    .toList();
            assertThat(clients.get(0).assocCount(9, "liked_by")).isZero();

            var likes = IntStream.range(0, 50)
                    .mapToObj(user -> clients.get(user).submit(Op.assocAdd(user, "likes", 9, Fields.NONE)))
                    .toList();

            assertThat(likes)
                    .allSatisfy(like -> assertThat(like.join().created()).isTrue());
            for (Tao tao : clients.subList(0, 2)) {
                Stage.eventually().until(() -> tao.assocCount(9, "liked_by") == 50);
                assertThat(tao.assocRange(9, "liked_by", Range.ALL)).hasSize(50);
            }
            assertThat(cluster.databases().queryLong(1, "SELECT MAX(total) FROM tao_counts"))
                    .isEqualTo(50);
        }
    }

    /** The replies come to more than a connection may queue, and to several times what the caches hold. */
    @Test
    void fullBatchOfColdReadsIsServedHoweverLargeItsReplies() {
        try (TestCluster cluster = Stage.cluster(Engine.SQLITE)) {
            int large = 100;
            for (int id = 0; id < large; id++) {
                cluster.tao().objPut("user", id, photo(id));
            }
            var gets = LongStream.range(0, Limits.BATCH_OPS)
                    .mapToObj(id -> Op.objGet("user", id))
                    .toList();

            Batch batch = cluster.tao().batch(gets);

            for (int id = 0; id < gets.size(); id++) {
                Optional<Fields> expected = id < large ? Optional.of(photo(id)) : Optional.empty();
                assertThat(batch.get(gets.get(id)).map(TaoObject::fields).equals(expected))
                        .as("user %d", id)
                        .isTrue();
            }
        }
    }

    @Test
    void subscriberThatStopsReadingIsCutOffAndFindsWhatItMissedInTheLog() throws IOException {
        try (TestCluster cluster = Stage.cluster(Engine.SQLITE);
                var stalled = RawPeer.greeted(cluster.leader().address(), cluster.secret())) {
            Position position = stalled.call(new PeerCall.Subscribe(1, Long.MAX_VALUE))
                    .log()
                    .head();

            int writes = 0;
            while (!stalled.isCutOff()) {
                assertThat(writes)
                        .as("megabytes pushed to a peer that reads none")
                        .isLessThan(150);
                TaoObject written = cluster.tao().objPut("user", 1, photo(writes++));
                assertThat(cluster.tao().objGet("user", 1).map(TaoObject::version))
                        .contains(written.version());
            }

            try (var woken = RawPeer.greeted(cluster.leader().address(), cluster.secret())) {
                for (int missed = writes; missed > 0; ) {
                    LogPage page = woken.call(new PeerCall.Subscribe(1, position.stamp()))
                            .log();
                    assertThat(page.continues(position)).isTrue();
                    position = page.entries().get(page.entries().size() - 1).position();
                    missed -= page.entries().size();
                }
                assertThat(woken.call(new PeerCall.Subscribe(1, Long.MAX_VALUE))
                                .log()
                                .head())
                        .isEqualTo(position);
            }
        }
    }

    @Test
    void followerThatMissedManyWritesCatchesUpWhileTheOtherKeptUp() {
        try (TestCluster cluster = Stage.cluster(Engine.SQLITE);
                TcpProxy toLeader = TcpProxy.to(Stage.port(cluster.leader().address()));
                Server behind = Stage.followerBehind(toLeader, cluster)) {
            Tao late = cluster.connect(behind);
            assertThat(late.assocCount(1, "likes")).isZero();
            toLeader.stall();

            for (int done = 0; done < 5000; done += 1000) {
                var adds = LongStream.range(done, done + 1000)
                        .mapToObj(post -> Op.assocAdd(1, "likes", post, Fields.NONE))
                        .toList();
                adds.forEach(cluster.tao().batch(adds)::get);
                assertThat(cluster.tao().assocCount(1, "likes")).isEqualTo(done + 1000);
            }
            toLeader.cut();
            toLeader.resume();

            Stage.eventually().until(() -> late.assocCount(1, "likes") == 5000);
            assertThat(late.assocRange(1, "likes", Range.ALL))
                    .isEqualTo(cluster.tao().assocRange(1, "likes", Range.ALL));
        }
    }

    private static Fields photo(int shade) {
        byte[] bytes = new byte[PHOTO_BYTES];
        Arrays.fill(bytes, (byte) shade);
        return Fields.of("photo", bytes);
    }
}
