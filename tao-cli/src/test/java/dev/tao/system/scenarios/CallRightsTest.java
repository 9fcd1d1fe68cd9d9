package dev.tao.system.scenarios;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tao.protocol.AccessLevel;
import dev.tao.protocol.Cluster;
import dev.tao.protocol.job.ErasureRows;
import dev.tao.protocol.job.JobState;
import dev.tao.protocol.mirror.Mark;
import dev.tao.protocol.read.Read;
import dev.tao.protocol.read.ScanFilter;
import dev.tao.protocol.shard.EdgeKey;
import dev.tao.protocol.shard.Gates;
import dev.tao.protocol.shard.ObjectKey;
import dev.tao.protocol.shard.Row;
import dev.tao.protocol.shard.ScanCursor;
import dev.tao.protocol.wire.AdminCall;
import dev.tao.protocol.wire.Call;
import dev.tao.protocol.wire.CheckPart;
import dev.tao.protocol.wire.ClientCall;
import dev.tao.protocol.wire.Frames;
import dev.tao.protocol.wire.InspectCall;
import dev.tao.protocol.wire.PeerCall;
import dev.tao.protocol.write.Condition;
import dev.tao.protocol.write.DerivedRow;
import dev.tao.protocol.write.MirrorWrite;
import dev.tao.protocol.write.Write;
import dev.tao.protocol.write.WriteRequest;
import dev.tao.schema.ErrorCode;
import dev.tao.schema.Schema;
import dev.tao.schema.SharedEdges;
import dev.tao.schema.SystemTypes;
import dev.tao.schema.bytes.Blob;
import dev.tao.server.testing.TestCluster;
import dev.tao.sql.testing.Engine;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** Every frame type, from every kind of peer, to both roles. */
class CallRightsTest {
    private static TestCluster cluster;
    private static Map<AccessLevel, List<Call<?>>> needing;
    private static List<Write> onSystemRows;

    @BeforeAll
    static void start() {
        cluster = TestCluster.withTokens(TestCluster.SMALL_SCHEMA);
        Schema schema = cluster.tao().schema();
        var whole = new Cluster(0, 8, schema);
        ObjectKey user = new ObjectKey(7, schema.objectType("user").number());
        var edge = new EdgeKey(7, schema.assocType("follows").number(), 9);
        var job = new EdgeKey(7, SystemTypes.JOBS, 1234567);
        var query = new ClientCall.Query(new Read.Get(user));
        onSystemRows = List.of(
                new Write.Delete(job, Condition.NONE),
                new Write.ChangeType(edge, SystemTypes.JOBS, Condition.NONE),
                new Write.Import(job, 1, Blob.EMPTY),
                new Write.Erase(user, Condition.NONE, 0, null),
                new Write.Transaction(List.of(
                        new Write.Delete(user, Condition.NONE),
                        JobState.start(JobState.Kind.PURGE_TOMBSTONES)
                                .put(schema, job, OptionalLong.empty(), Condition.NONE))));
        needing = Map.of(
                AccessLevel.READER,
                List.of(
                        new ClientCall.Hello(""),
                        new ClientCall.Ping(),
                        query,
                        new ClientCall.ListFollowers(),
                        new ClientCall.GetSchema(true),
                        new ClientCall.GetPositions(),
                        new ClientCall.ReadLog(0, 0, 1),
                        new ClientCall.ScanShard(0, user.type(), ScanCursor.START, 10),
                        new ClientCall.ReadRows(List.of(user)),
                        new InspectCall.GetStatus(),
                        new InspectCall.GetStats(),
                        new InspectCall.GetReadActivity(),
                        new ClientCall.GetStampLimit(7),
                        new InspectCall.GetHealth(),
                        new InspectCall.GetOldestMessage(),
                        new InspectCall.Check(CheckPart.COUNTS, 0)),
                AccessLevel.APPLICATION,
                List.of(
                        apply(new Write.Delete(edge, Condition.NONE)),
                        apply(new Write.Import(edge, 1, Blob.EMPTY)),
                        apply(new Write.Erase(user, Condition.NONE, job.id2(), null)),
                        apply(new Write.Erase(user, Condition.NONE, job.id2(), SharedEdges.KEEP)),
                        apply(new Write.Erase(user, Condition.NONE, job.id2(), SharedEdges.DELETE))),
                AccessLevel.ADMIN,
                List.of(
                        new AdminCall.AlterSchema(0, schema, Set.of()),
                        new AdminCall.MoveShard(0, "db1", 0, 0),
                        new AdminCall.RecoverShards(true, List.of()),
                        new AdminCall.Repair(CheckPart.CACHE, 0),
                        new ClientCall.ScanStored(
                                0, ScanFilter.edgesFrom(0, List.of(edge.type()), 10), ScanCursor.START),
                        apply(new MirrorWrite.Rows(0, 1, 0, 1, List.of())),
                        apply(new MirrorWrite.StoreMark(Mark.NONE)),
                        apply(new Write.Resend(edge)),
                        apply(new Write.Recount(edge.list())),
                        apply(new Write.PurgeTombstones(job.id2())),
                        apply(new Write.ResendAll())),
                AccessLevel.NODE,
                List.of(
                        new PeerCall.Fill(0, query.read()),
                        new PeerCall.Subscribe(0, Long.MAX_VALUE),
                        new PeerCall.GetWatermarks(),
                        new PeerCall.ForwardQuery(query),
                        new PeerCall.Commit(
                                apply(new Write.Delete(user, Condition.NONE)).request()),
                        new PeerCall.GetLeaderId(),
                        apply(new Write.Deliver(
                                List.of(new DerivedRow(DerivedRow.Kind.INVERSE, edge, Row.tombstone(5, 0))), 1, false)),
                        apply(new Write.Gate(0, Gates.NONE)),
                        apply(ErasureRows.mark(whole, 7, user, null))));
    }

    @AfterAll
    static void stop() {
        cluster.close();
    }

    @Test
    void everyFrameTypeIsWalked() {
        assertThat(needing.values().stream()
                        .flatMap(List::stream)
                        .<Class<?>>map(Call::getClass)
                        .distinct())
                .containsExactlyInAnyOrderElementsOf(
                        Stream.<Class<?>>of(ClientCall.class, PeerCall.class, InspectCall.class, AdminCall.class)
                                .flatMap(family -> Stream.of(family.getPermittedSubclasses()))
                                .toList());
    }

    @Test
    void aStrangerIsAnsweredNothing() throws IOException {
        for (String node : List.of(cluster.address(), cluster.leader().address())) {
            for (Call<?> call : needing.values().stream().flatMap(List::stream).toList()) {
                try (var peer = new RawPeer(node)) {
                    peer.send(1, call);
                    assertThat(peer.farewell()).containsAnyOf("handshake", "token is missing");
                }
                for (String guess : List.of(
                        "", "wrong", TestCluster.TOKEN + "x", cluster.secret().substring(1))) {
                    try (var peer = new RawPeer(node)) {
                        // In one packet, so that the call is there before the refusal closes anything.
                        peer.send(out -> {
                            Frames.writeCall(1, new ClientCall.Hello(guess), out);
                            Frames.writeCall(2, call, out);
                        });
                        assertThat(peer.farewell())
                                .isEqualTo(AccessLevel.unauthorized().getMessage());
                    }
                }
            }
        }
    }

    @Test
    void eachLevelIsForbiddenExactlyWhatIsAboveIt() throws IOException {
        var tokens = Map.of(
                AccessLevel.READER,
                TestCluster.READ_TOKEN,
                AccessLevel.APPLICATION,
                TestCluster.TOKEN,
                AccessLevel.ADMIN,
                TestCluster.ADMIN_TOKEN,
                AccessLevel.NODE,
                cluster.secret());
        for (String node : List.of(cluster.address(), cluster.leader().address())) {
            for (AccessLevel has : tokens.keySet()) {
                for (AccessLevel needed : needing.keySet()) {
                    for (Call<?> call : needing.get(needed)) {
                        assertThat(isForbidden(node, tokens.get(has), call))
                                .as("%s from %s", call, has)
                                .isEqualTo(has.compareTo(needed) < 0);
                    }
                }
            }
        }
    }

    @Test
    void withoutTokensAClientIsStillNoNode() throws IOException {
        try (TestCluster open = TestCluster.start(Engine.SQLITE, TestCluster.SMALL_SCHEMA, 8, 1 << 20)) {
            for (Call<?> call : needing.get(AccessLevel.NODE)) {
                assertThat(isForbidden(open.leader().address(), cluster.secret(), call))
                        .as("%s", call)
                        .isTrue();
            }
            assertThat(isForbidden(open.address(), "", new AdminCall.RecoverShards(true, List.of())))
                    .isFalse();
        }
    }

    @Test
    void aUsersWriteCannotNameASystemRowWhoeverSendsIt() throws IOException {
        for (String node : List.of(cluster.address(), cluster.leader().address())) {
            for (String token : List.of(TestCluster.TOKEN, TestCluster.ADMIN_TOKEN, cluster.secret())) {
                for (Write write : onSystemRows) {
                    assertThat(isForbidden(node, token, apply(write)))
                            .as("%s", write)
                            .isTrue();
                }
            }
        }
    }

    private static ClientCall.Apply apply(Write write) {
        return new ClientCall.Apply(new WriteRequest(null, write));
    }

    private static boolean isForbidden(String node, String token, Call<?> call) throws IOException {
        try (var peer = RawPeer.greeted(node, token)) {
            peer.send(1, call);
            RawPeer.Frame reply = peer.receive();
            return reply.type() == Frames.ERROR
                    && Frames.readError(reply.body()).code() == ErrorCode.FORBIDDEN;
        }
    }
}
