package dev.tao.protocol.wire;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tao.protocol.job.JobBacklog;
import dev.tao.protocol.shard.ObjectKey;
import dev.tao.protocol.write.WriteRequest;
import dev.tao.schema.ErrorCode;
import dev.tao.schema.TaoException;
import dev.tao.schema.bytes.ByteReader;
import dev.tao.schema.bytes.ByteWriter;
import dev.tao.schema.bytes.MalformedException;
import java.lang.reflect.RecordComponent;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** What peers of other releases rely on. */
class FramesTest {
    @Test
    void callsKeepTheirNumbersAndNames() {
        assertThat(Stream.<Call<?>>of(
                                new ClientCall.Hello(""),
                                new ClientCall.Ping(),
                                new ClientCall.Query(null),
                                new ClientCall.Apply(new WriteRequest(null, null)),
                                new ClientCall.ListFollowers(),
                                new ClientCall.GetSchema(false),
                                new ClientCall.GetStampLimit(0),
                                new ClientCall.GetPositions(),
                                new ClientCall.ReadLog(0, 0, 0),
                                new ClientCall.ScanShard(0, 0, null, 1),
                                new ClientCall.ReadRows(List.of()),
                                new ClientCall.ScanStored(0, null, null),
                                new PeerCall.Fill(0, null),
                                new PeerCall.Subscribe(0, 0),
                                new PeerCall.GetWatermarks(),
                                new PeerCall.Commit(null),
                                new PeerCall.ForwardQuery(null),
                                new PeerCall.GetLeaderId(),
                                new InspectCall.GetStatus())
                        .map(call -> call.kind().frameType()))
                .containsExactly(1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 32, 33, 34, 35, 36, 37, 64);
        assertThat(Stream.<Class<?>>of(InspectCall.class, AdminCall.class)
                        .flatMap(family -> Stream.of(family.getPermittedSubclasses()))
                        .map(FramesTest::shapeOf))
                .contains(
                        "GetStatus[]",
                        "GetStats[]",
                        "GetHealth[]",
                        "GetReadActivity[]",
                        "GetOldestMessage[]",
                        "Check[part, shard]",
                        "Repair[part, shard]",
                        "AlterSchema[fromVersion, declared, toDelete]",
                        "MoveShard[shard, database, rowsPerSecond, keepMs]",
                        "RecoverShards[dryRun, empty]");
    }

    @Test
    void operatorsRepliesKeepTheirPropertyNames() {
        assertThat(Stream.<Class<?>>of(
                                ClusterStatus.class,
                                ClusterStatus.Member.class,
                                ClusterStatus.Database.class,
                                ClusterStatus.OverdueIntent.class,
                                ClusterStatus.Move.class,
                                JobBacklog.class,
                                JobBacklog.Entry.class,
                                NodeStats.class,
                                NodeHealth.class,
                                NodeProblem.class,
                                ReadActivity.class,
                                ReadActivity.Shard.class,
                                ReadActivity.HotKey.class,
                                CheckFindings.class)
                        .map(FramesTest::shapeOf))
                .containsExactly(
                        "ClusterStatus[nodes, databases, moves, problems, lastKnown, jobs]",
                        "Member[id, role, address, tier, region, leads]",
                        "Database[name, holds, leaderless, pendingInverses, oldestPendingMs, intents, oldestIntentMs, overdueIntents, failure]",
                        "OverdueIntent[shard, coordinator, coordinatorDatabase, ageMs, rows, rowCount]",
                        "Move[shard, from, to, stage, rows]",
                        "JobBacklog[database, count, listed, failure]",
                        "Entry[kind, description, phase, shardsDone, rows, idleMs, waitsFor]",
                        "NodeStats[counters]",
                        "NodeHealth[problems, mirror]",
                        "NodeProblem[kind, database, cause, message]",
                        "ReadActivity[shards, hotKeys]",
                        "Shard[reads, staleMs]",
                        "HotKey[id, type, isList, readsPerSecond]",
                        "CheckFindings[checked, wrong, repaired, pending, duplicates, examples]");
    }

    @ParameterizedTest
    @CsvSource({
        "0, INVALID_REQUEST",
        "5, CONDITION_FAILED",
        "12, UNSUPPORTED",
        "65, OVERLOADED",
        "128, OUTCOME_UNKNOWN",
        "63, INVALID_REQUEST",
        "127, UNAVAILABLE",
        "191, OUTCOME_UNKNOWN",
        "255, INTERNAL"
    })
    void errorIsReadByItsNumberOrElseByItsBlock(int number, ErrorCode expected) {
        TaoException error =
                Frames.readError(new ByteWriter().u8(number).string("why").reader());

        assertThat(error.code()).isEqualTo(expected);
        assertThat(error).hasMessage("why");
    }

    @ParameterizedTest
    @EnumSource(ErrorCode.class)
    void everyErrorIsInTheBlockThatSaysWhetherToRetry(ErrorCode code) {
        int number = ErrorNumbers.numberOf(code);

        assertThat(ErrorNumbers.codeOf(number)).isEqualTo(code);
        assertThat(ErrorNumbers.codeOf(number | 63).retryable()).isEqualTo(code.retryable());
    }

    @Test
    void jsonMayHaveMorePropertiesOrFewer() {
        assertThat(readJsonCall("MoveShard", "{\"shard\": 3, \"database\": \"db2\", \"later\": {\"a\": [1]}}"))
                .isEqualTo(new AdminCall.MoveShard(3, "db2", 0, 0));
        assertThat(readJsonCall("RecoverShards", "{}")).isEqualTo(new AdminCall.RecoverShards(false, List.of()));
        ByteReader reply = new ByteWriter()
                .string("{\"problems\": [{\"kind\": \"new\", \"since\": 5}]}")
                .reader();
        assertThat(Frames.readReply(new InspectCall.GetHealth().kind(), reply).problems())
                .containsExactly(new NodeProblem("new", "", "", ""));
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "Check | {\"part\": \"LATER\"}",
                "Check | {\"part\": 1}",
                "MoveShard | {\"keepMs\": -1}",
                "RecoverShards | {\"empty\": [null]}",
                "AlterSchema | {}",
                "AlterSchema | {\"declared\": \"/w==\"}",
                "GetStats | null"
            })
    void jsonThatCannotBeActedOnIsMalformed(String name, String json) {
        assertThatThrownBy(() -> readJsonCall(name, json)).isInstanceOf(MalformedException.class);
    }

    @Test
    void jsonHasOnlyTheRecordsComponents() {
        var out = new ByteWriter();
        new AdminCall.RecoverShards(true, List.of(3)).write(out);
        new InspectCall.GetReadActivity()
                .kind()
                .writeReply()
                .accept(new ReadActivity(List.of(), List.of(new ReadActivity.HotKey(1, "a", true, 2))), out);
        ByteReader in = out.reader();

        assertThat(List.of(in.string(), in.string()))
                .containsExactly("RecoverShards", "{\"dryRun\":true,\"empty\":[3]}");
        assertThat(in.string()).contains("{\"id\":1,\"type\":\"a\",\"isList\":true,\"readsPerSecond\":2}");
    }

    /** Ignoring one would apply a write without its condition, or answer with another page than was asked for. */
    @ParameterizedTest
    @CsvSource({
        "3, 000107012001, window",
        "4, 000000000307010008, condition",
        "4, 0000000006010f0401090307010a0d0504000100000001, row"
    })
    void anUnknownFlagIsMalformed(int frameType, String body, String part) {
        assertThatThrownBy(() ->
                        Frames.readCall(frameType, new ByteReader(HexFormat.of().parseHex(body))))
                .isInstanceOf(MalformedException.class)
                .hasMessageContaining("no " + part + " has the flags");
    }

    @Test
    void theKeysOfAReadOfRowsCountAgainstTheNodesMemory() {
        assertThat(new ClientCall.ReadRows(Collections.nCopies(1000, new ObjectKey(1, 1))).payloadBytes())
                .isGreaterThanOrEqualTo(1000 * 24);
    }

    private static Call<?> readJsonCall(String name, String json) {
        return Frames.readCall(
                JsonCall.FRAME_TYPE, new ByteWriter().string(name).string(json).reader());
    }

    private static String shapeOf(Class<?> type) {
        return type.getSimpleName()
                + Stream.of(type.getRecordComponents())
                        .map(RecordComponent::getName)
                        .toList();
    }
}
