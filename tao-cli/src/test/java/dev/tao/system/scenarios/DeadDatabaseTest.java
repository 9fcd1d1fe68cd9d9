package dev.tao.system.scenarios;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tao.client.Batch;
import dev.tao.client.Op;
import dev.tao.client.Tao;
import dev.tao.loadtest.servers.TcpProxy;
import dev.tao.node.placement.Databases;
import dev.tao.protocol.async.Futures;
import dev.tao.protocol.read.Read;
import dev.tao.protocol.shard.ObjectKey;
import dev.tao.protocol.wire.ClientCall;
import dev.tao.protocol.wire.Frames;
import dev.tao.schema.ErrorCode;
import dev.tao.schema.Fields;
import dev.tao.schema.SchemaFile;
import dev.tao.schema.write.Inverse;
import dev.tao.server.Server;
import dev.tao.sql.Node;
import dev.tao.sql.jdbc.JdbcDatabases;
import dev.tao.sql.testing.Engine;
import dev.tao.sql.testing.TestDatabases;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.OptionalInt;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** The second database goes silent, with its connections left open. */
class DeadDatabaseTest {
    private static final Duration DEADLINE = Duration.ofSeconds(3);

    private static TestDatabases databases;
    private static TcpProxy toSecond;
    private static Server leader;
    private static Server follower;
    private static Tao patient;

    @BeforeAll
    static void start() {
        databases = TestDatabases.create(Engine.MYSQL, 2);
        JdbcDatabases.init(databases.urls(), SchemaFile.parse(Stage.SCHEMA), OptionalInt.of(Stage.SHARDS));
        toSecond = databases.proxy(1);
        List<String> urls = List.of(databases.urls().get(0), databases.urlThrough(1, toSecond));
        leader = Stage.start(Node.Role.LEADER, Databases.of(JdbcDatabases.open(urls)));
        follower = Stage.start(Node.Role.FOLLOWER, Databases.of(JdbcDatabases.open(urls)));
        patient = Tao.connect(List.of(follower.address()), Stage.PATIENCE);
        for (long id = 0; id < 10; id++) {
            patient.objPut("user", id, Stage.named("user " + id));
        }
        assertThat(patient.objGet("user", 9)).isPresent();
    }

    @AfterEach
    void revive() {
        toSecond.resume();
    }

    @AfterAll
    static void stop() {
        patient.close();
        follower.close();
        leader.close();
        databases.close();
    }

    @Test
    void itsCallsFailByNameAtTheDeadlineWhileTheOtherServesAndThenItRecovers() {
        var gets = LongStream.range(0, 4).mapToObj(id -> Op.objGet("user", id)).toList();
        var put = Op.objPut("user", 11, Stage.named("late")).ifExists(false).requestId("k1");
        try (Tao hurried = Tao.connect(List.of(follower.address()), DEADLINE)) {
            toSecond.stall();
            var write = hurried.callAsync(put);
            var reads = hurried.batchAsync(gets);

            patient.assocAdd(2, "likes", 4);
            assertThat(patient.assocCount(4, "liked_by")).isEqualTo(1);
            assertThat(patient.submit(Op.assocAdd(2, "likes", 5, Fields.NONE))
                            .join()
                            .inverse())
                    .isEqualTo(Inverse.PENDING);
            assertThat(patient.objGet("user", 9)).as("cached").isPresent();

            Batch batch = reads.join();
            assertThat(Stage.name(batch.get(gets.get(0)))).contains("user 0");
            assertThat(Stage.name(batch.get(gets.get(2)))).contains("user 2");
            Stage.assertFails(ErrorCode.UNAVAILABLE, () -> batch.get(gets.get(1)));
            Stage.assertFails(ErrorCode.UNAVAILABLE, () -> batch.get(gets.get(3)));
            Stage.assertFails(ErrorCode.OUTCOME_UNKNOWN, () -> Futures.await(write));
        }

        toSecond.resume();

        assertThat(Stage.name(patient.call(gets.get(1)))).contains("user 1");
        assertThat(patient.submit(put).join().created()).isTrue();
        Stage.eventually().until(() -> patient.assocCount(5, "liked_by") == 1);
    }

    @Test
    void hitOvertakesAStalledMissOnTheSameConnectionAndShard() throws IOException {
        int user = patient.schema().objectType("user").number();
        try (var peer = RawPeer.greeted(follower.address())) {
            toSecond.stall();
            peer.send(1, new ClientCall.Query(new Read.Get(new ObjectKey(5, user))));
            peer.send(2, new ClientCall.Query(new Read.Get(new ObjectKey(9, user))));

            RawPeer.Frame first = peer.receive();
            toSecond.resume();

            assertThat(first.id()).isEqualTo(2);
            assertThat(first.type()).isEqualTo(Frames.REPLY);
            assertThat(peer.receive().id()).isEqualTo(1);
        }
    }
}
