package dev.tao.system.fuzz;

import dev.tao.protocol.Cluster;
import dev.tao.protocol.job.JobBacklog;
import dev.tao.protocol.mirror.Mark;
import dev.tao.protocol.mirror.MirrorStatus;
import dev.tao.protocol.mirror.Moment;
import dev.tao.protocol.mirror.Progress;
import dev.tao.protocol.read.Answer;
import dev.tao.protocol.read.Edge;
import dev.tao.protocol.read.EdgeCursor;
import dev.tao.protocol.read.Read;
import dev.tao.protocol.read.ScanFilter;
import dev.tao.protocol.read.ScanPage;
import dev.tao.protocol.read.Snapshot;
import dev.tao.protocol.read.StoredObject;
import dev.tao.protocol.read.Window;
import dev.tao.protocol.shard.AnyObjectKey;
import dev.tao.protocol.shard.Change;
import dev.tao.protocol.shard.EdgeKey;
import dev.tao.protocol.shard.Gates;
import dev.tao.protocol.shard.KeyedRow;
import dev.tao.protocol.shard.LogEntry;
import dev.tao.protocol.shard.LogPage;
import dev.tao.protocol.shard.ObjectKey;
import dev.tao.protocol.shard.Position;
import dev.tao.protocol.shard.Row;
import dev.tao.protocol.shard.ScanCursor;
import dev.tao.protocol.wire.AdminCall;
import dev.tao.protocol.wire.Call;
import dev.tao.protocol.wire.CheckFindings;
import dev.tao.protocol.wire.CheckPart;
import dev.tao.protocol.wire.ClientCall;
import dev.tao.protocol.wire.ClusterStatus;
import dev.tao.protocol.wire.FollowerList;
import dev.tao.protocol.wire.FreshnessBound;
import dev.tao.protocol.wire.HandshakeResponse;
import dev.tao.protocol.wire.InspectCall;
import dev.tao.protocol.wire.NodeHealth;
import dev.tao.protocol.wire.NodeProblem;
import dev.tao.protocol.wire.NodeStats;
import dev.tao.protocol.wire.PeerCall;
import dev.tao.protocol.wire.PingResponse;
import dev.tao.protocol.wire.ReadActivity;
import dev.tao.protocol.wire.ReadResponse;
import dev.tao.protocol.wire.Stat;
import dev.tao.protocol.wire.SubscribeResponse;
import dev.tao.protocol.wire.Watermarks;
import dev.tao.protocol.write.ClaimChange;
import dev.tao.protocol.write.CleanUp;
import dev.tao.protocol.write.Condition;
import dev.tao.protocol.write.DerivedRow;
import dev.tao.protocol.write.DerivedStamps;
import dev.tao.protocol.write.IndexRepair;
import dev.tao.protocol.write.MirrorWrite;
import dev.tao.protocol.write.NewIdUse;
import dev.tao.protocol.write.Outcome;
import dev.tao.protocol.write.RequestId;
import dev.tao.protocol.write.Resolution;
import dev.tao.protocol.write.TwoPhase;
import dev.tao.protocol.write.Write;
import dev.tao.protocol.write.WriteRequest;
import dev.tao.protocol.write.WriteResult;
import dev.tao.schema.FieldCodec;
import dev.tao.schema.Fields;
import dev.tao.schema.Schema;
import dev.tao.schema.SchemaFile;
import dev.tao.schema.SharedEdges;
import dev.tao.schema.Type;
import dev.tao.schema.bytes.Blob;
import dev.tao.schema.bytes.ByteWriter;
import dev.tao.schema.bytes.UnknownFields;
import java.time.Instant;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.Set;
import java.util.stream.Stream;

/** One valid instance of everything that crosses the wire. */
public final class Samples {
    /** A call and a reply to it. */
    record Exchange<R>(Call<R> call, R reply) {
        void writeReply(ByteWriter out) {
            call.kind().writeReply().accept(reply, out);
        }
    }

    public static final String SCHEMA_FILE = """
            objects:
              thing:
                fields: {name: string, size: {type: int, default: 3}, weight: float, sold: bool, photo: bytes, owner: id, made: time}
              shop:
                expires: until
                fields: {name: {type: string, unique: ignore_case}, until: time, sign: {type: id, ref: thing, on_erase: unset}}
            associations:
              holds: {from: thing, to: thing, inverse: held_by, arena: 5%, fields: {owner: id, name: {type: string, default: x}}}
              sells: {from: shop, to: thing, fields: {price: int}, sum: [price]}
            lists:
              dearest: {of: shop, per: sign, by: sells.price, unless: until}
            """;
    public static final Schema SCHEMA = SchemaFile.parse(SCHEMA_FILE);
    static final String MIRRORED_SCHEMA_FILE = """
            objects:
              user:
                table: users
                fields:
                  name: {type: string, unique: true, column: "full name"}
                  boss: {type: id, ref: user}
                  seen: {type: time, default: 2030-01-31T12:00:00Z}
                  key: {type: bytes, default: AQI=}
                  score: {type: float, default: 1.5e3}
            associations:
              friend:
                from: user
                to: user
                inverse: friend
                limit: 100
                table: {name: friends, id1: a, id2: b, time: at, unless: [gone, hidden]}
              likes: {from: user, to: any, expires: until, fields: {until: time}}
            lists:
              popular: {of: user, by: friend, limit: 10}
              staff: {of: user, per: boss, by: seen}
            """;
    static final Type THING = SCHEMA.objectType("thing");
    static final Fields FIELDS = Fields.of("name", "Ada é", "size", -9, "weight", 1.5)
            .with("sold", true)
            .with("photo", new byte[] {1, 2})
            .with("owner", Long.MAX_VALUE)
            .with("made", Instant.ofEpochMilli(-5));
    static final Blob DATA = FieldCodec.encode(THING, FIELDS);
    static final List<Edge> EDGES = List.of(
            new Edge(Long.MAX_VALUE, Long.MAX_VALUE, 5, DATA),
            new Edge(9, 1_700_000_000_000L, 1L << 50, Blob.EMPTY),
            new Edge(8, 1_700_000_000_000L, 7, Blob.EMPTY),
            new Edge(0, Long.MIN_VALUE, 6, DATA));

    private static final ObjectKey OBJECT = new ObjectKey(7, 1);
    public static final EdgeKey EDGE = new EdgeKey(7, 2, 9);
    public static final Row ROW = new Row(false, true, -4, 99, 3, DATA);
    private static final Position POSITION = new Position(-1, 99);
    public static final LogEntry ENTRY = new LogEntry(
            3,
            Position.START,
            POSITION,
            List.of(new Change.OfRow(98, EDGE, ROW, OptionalLong.of(5), 2), new Change.OfCount(99, EDGE.list(), 2)));

    static final Mark MARK = new Mark(
            9,
            4,
            700,
            true,
            new Progress(
                    2,
                    new Moment(9, 600, 5),
                    List.of(new Progress.Copy(1, Moment.NEVER, 3, 4), new Progress.Copy(2, null, 0, 0)),
                    List.of("paused"),
                    Blob.utf8("place")));

    private Samples() {}

    static List<Exchange<?>> exchanges() {
        var window = new Window(900, -5, true, new EdgeCursor(4, 8), 2, 50);
        var page = new Answer.Edges(40, EDGES, true);
        var result = new WriteResult(
                Outcome.CREATED,
                EDGE,
                ROW,
                99,
                new DerivedStamps(List.of(new DerivedStamps.ShardStamp(3, 100)), List.of(2)),
                List.of(),
                WriteResult.Whole.NONE);
        var member = new FollowerList.Member("127.0.0.1:7071", "default", "east");
        var condition = new Condition(5L, true);
        List<Exchange<?>> all = new ArrayList<>(List.of(
                new Exchange<>(
                        new ClientCall.Hello(""), new HandshakeResponse(2, 1, true, new Cluster(2, 251, SCHEMA))),
                new Exchange<>(new ClientCall.Ping(), new PingResponse(true, Map.of(7, 3))),
                new Exchange<>(
                        new ClientCall.Query(new Read.Get(OBJECT)),
                        new ReadResponse(99, 0, new Answer.Objects(List.of(new StoredObject(1, 99, DATA))))),
                new Exchange<>(
                        new ClientCall.Query(
                                FreshnessBound.LATEST.noStalerThan(500), new Read.Range(EDGE.list(), window)),
                        new ReadResponse(99, 1500, page)),
                new Exchange<>(
                        new PeerCall.Fill(4, new Read.Members(EDGE.list(), window, List.of(8L, 9L))),
                        new Snapshot(POSITION, page)),
                new Exchange<>(
                        new PeerCall.Commit(new WriteRequest(
                                null,
                                new Write.Deliver(
                                        List.of(new DerivedRow(DerivedRow.Kind.INVERSE, EDGE, ROW)), 7, false))),
                        result),
                new Exchange<>(
                        new PeerCall.Subscribe(3, 98),
                        new SubscribeResponse(new LogPage(POSITION, List.of(ENTRY)), 70)),
                new Exchange<>(
                        new PeerCall.ForwardQuery(new ClientCall.Query(
                                FreshnessBound.atLeast(5).noStalerThan(1000), new Read.Get(OBJECT))),
                        new ReadResponse(99, 0, page)),
                new Exchange<>(new AdminCall.MoveShard(3, "db2", 1000, 10), true),
                new Exchange<>(
                        new AdminCall.RecoverShards(true, List.of(3)), new CheckFindings(9, 1, 0, 0, List.of("lost"))),
                new Exchange<>(
                        new InspectCall.GetStatus(),
                        new ClusterStatus(
                                List.of(new ClusterStatus.Member(
                                        1, "leader", member.address(), "", "east", List.of(0, 250))),
                                List.of(new ClusterStatus.Database(
                                        "db1",
                                        List.of(0, 250),
                                        0,
                                        2,
                                        30,
                                        1,
                                        6000,
                                        List.of(new ClusterStatus.OverdueIntent(
                                                250, 1, "db2", 6000, List.of("user 250"), 1)),
                                        "")),
                                List.of(new ClusterStatus.Move(3, "db1", "db2", "copying", 9)),
                                List.of("lost"),
                                List.of(1L),
                                List.of(new JobBacklog(
                                        "db1",
                                        3,
                                        List.of(new JobBacklog.Entry(
                                                "erase", "an erasure", "drain", 0, 9, 6000, "pending messages")),
                                        "")))),
                new Exchange<>(new ClientCall.GetStampLimit(7), 300_000_007L),
                new Exchange<>(
                        new InspectCall.GetHealth(),
                        new NodeHealth(
                                List.of(new NodeProblem(NodeProblem.COMMITS, "db1", "full", "no room")),
                                new MirrorStatus(
                                        true,
                                        List.of(new MirrorStatus.MirroredType("user", "users", true, 120, true, 5, 9)),
                                        List.of("no column")))),
                new Exchange<>(
                        new InspectCall.GetReadActivity(),
                        new ReadActivity(
                                List.of(new ReadActivity.Shard(9, 200)),
                                List.of(new ReadActivity.HotKey(7, "holds", true, 3)))),
                new Exchange<>(new InspectCall.GetStats(), NodeStats.of(Map.of(Stat.HITS, 12L))),
                new Exchange<>(
                        new AdminCall.Repair(CheckPart.INVERSES, 3), new CheckFindings(9, 1, 1, 0, List.of("wrong"))),
                new Exchange<>(new ClientCall.ListFollowers(), new FollowerList(member, List.of(member), 3)),
                new Exchange<>(new PeerCall.GetLeaderId(), -7L),
                new Exchange<>(new InspectCall.Check(CheckPart.COUNTS, 3), CheckFindings.NONE),
                new Exchange<>(new ClientCall.GetSchema(true), SCHEMA),
                new Exchange<>(
                        new ClientCall.Query(new Read.GetAny(new AnyObjectKey(7))),
                        new ReadResponse(99, 0, new Answer.Objects(List.of()))),
                new Exchange<>(
                        new ClientCall.Query(new Read.Count(EDGE.list())),
                        new ReadResponse(99, 0, new Answer.Length(40))),
                new Exchange<>(new AdminCall.AlterSchema(1, SCHEMA, Set.of("photo")), SCHEMA),
                new Exchange<>(new ClientCall.GetPositions(), List.of(POSITION, Position.START)),
                new Exchange<>(new ClientCall.ReadLog(3, 98, 10), new LogPage(POSITION, List.of(ENTRY))),
                new Exchange<>(
                        new ClientCall.ScanShard(3, 2, ScanCursor.after(EDGE), 50),
                        new ScanPage(POSITION, List.of(new KeyedRow(EDGE, ROW)), ScanCursor.after(EDGE))),
                new Exchange<>(
                        new ClientCall.ScanStored(3, ScanFilter.edgesFrom(7, List.of(2, 3), 100), ScanCursor.START),
                        new ScanPage(Position.START, List.of(new KeyedRow(EDGE, ROW)), null)),
                new Exchange<>(new InspectCall.GetOldestMessage(), 9L),
                new Exchange<>(new ClientCall.ReadRows(List.of(EDGE, OBJECT)), List.of(new KeyedRow(EDGE, ROW))),
                new Exchange<>(
                        new ClientCall.Apply(new WriteRequest(
                                null,
                                new Write.Transaction(
                                        List.of(new Write.Require(EDGE, condition), new Write.Allocate(7, 1, DATA))))),
                        WriteResult.committed(List.of(result, result))),
                new Exchange<>(
                        new PeerCall.GetWatermarks(),
                        new Watermarks(List.of(new Watermarks.Watermark(BitSet.valueOf(new long[] {5, 1}), 1000))))));
        writes().forEach(write -> all.add(new Exchange<>(
                new ClientCall.Apply(new WriteRequest(new RequestId(1, 2, true), true, 97, 98, write)), result)));
        Stream.of(
                        new WriteResult(Outcome.NOT_UNIQUE, EDGE, ROW, 99).withFailedStep(OptionalInt.of(2)),
                        WriteResult.committed(List.of(result))
                                .withEntries(result.derived())
                                .withParticipants(List.of(new DerivedStamps.ShardStamp(4, 101))))
                .forEach(reply -> all.add(new Exchange<>(
                        new ClientCall.Apply(new WriteRequest(null, new Write.Delete(OBJECT, condition))), reply)));
        return all;
    }

    /** Each kind of write, and each optional part both with and without. */
    static List<Write> writes() {
        var condition = new Condition(5L, true);
        var largest = new EdgeKey(Long.MAX_VALUE, Short.MAX_VALUE, Long.MAX_VALUE);
        return List.of(
                new Write.Allocate(7, 1, DATA),
                new Write.Put(EDGE, OptionalLong.of(-4), DATA, condition),
                new Write.Update(OBJECT, DATA, Condition.NONE),
                new Write.Delete(EDGE, condition),
                new Write.ChangeType(EDGE, 3, condition),
                new Write.Import(EDGE, 4, DATA),
                new Write.Gate(3, new Gates(2, 5, 9, 8, 7, true, 6, true, 4, 3, UnknownFields.NONE)),
                new Write.Erase(OBJECT, Condition.NONE, 1L << 40, SharedEdges.KEEP),
                new Write.PurgeTombstones(9),
                new Write.ResendAll(),
                Write.JobSteps.of(new Write.Delete(EDGE, Condition.NONE)),
                new Write.UpdateEdge(EDGE, OptionalLong.of(3), DATA, Condition.NONE),
                new Write.Resend(EDGE),
                new Write.Recount(EDGE.list()),
                new Write.Add(OBJECT, DATA, DATA, condition),
                new Write.TransactionWithNewIds(
                        List.of(new Write.Allocate(7, 1, DATA), new Write.Delete(EDGE, condition)),
                        List.of(new NewIdUse(1, NewIdUse.ID2, 0), new NewIdUse(1, 6, 0))),
                new TwoPhase.ReserveId(OBJECT),
                new TwoPhase.Prepare(3, -5, new Write.Transaction(List.of(new Write.Delete(EDGE, condition)))),
                new TwoPhase.Prepare(3, -5, new TwoPhase.Claim(List.of(new ClaimChange(EDGE, 7, true)))),
                new TwoPhase.Resolve(new Resolution(EDGE, 9, 3, List.of(OBJECT, EDGE)), true),
                new TwoPhase.AskOutcome(3, -5, EDGE, 9),
                new IndexRepair.Entries(OBJECT, 4, OptionalLong.of(2)),
                new IndexRepair.Claim(OBJECT, 4, EDGE),
                new IndexRepair.Sum(EDGE.list(), 4, true),
                new IndexRepair.DueTime(EDGE, 4),
                new CleanUp.Expire(EDGE),
                new CleanUp.Reclaim(EDGE),
                new CleanUp.Discard(OBJECT),
                new CleanUp.OnErase(OBJECT, 4, 9, 99, true, false),
                new TwoPhase.Claim(List.of(new ClaimChange(EDGE, 7, false))),
                new Write.Require(OBJECT, condition),
                new Write.Deliver(
                        List.of(
                                new DerivedRow(DerivedRow.Kind.ENTRY, EDGE, ROW),
                                new DerivedRow(DerivedRow.Kind.CLAIM, EDGE, ROW)),
                        7,
                        false),
                new MirrorWrite.Rows(3, 9, 8, 2, List.of(new KeyedRow(EDGE, ROW))),
                new MirrorWrite.StoreMark(MARK),
                new MirrorWrite.Rows(
                        3,
                        9,
                        8,
                        2,
                        List.of(new KeyedRow(
                                largest, new Row(false, true, Long.MIN_VALUE, Long.MAX_VALUE, 250, DATA)))),
                new Write.Put(largest, OptionalLong.empty(), DATA, new Condition(null, false)),
                new Write.Erase(new ObjectKey(0, 1), new Condition(5L, null), 1L << 40, null),
                new Write.Import(largest, -1, DATA).begunAt(9),
                new Write.Gate(3, Gates.NONE),
                new Write.Deliver(List.of(new DerivedRow(DerivedRow.Kind.INVERSE, largest, ROW)), 7, false),
                new Write.Transaction(List.of(new Write.Allocate(7, 1, DATA))));
    }
}
