package dev.tao.node.service;

import com.sun.management.OperatingSystemMXBean;
import dev.tao.node.inspect.ClusterReader;
import dev.tao.node.inspect.ConsistencyChecker;
import dev.tao.node.inspect.StatusReport;
import dev.tao.node.mirror.MarkWatch;
import dev.tao.node.move.MoveOrder;
import dev.tao.node.move.ShardRecovery;
import dev.tao.node.placement.Databases;
import dev.tao.node.placement.ShardLocator;
import dev.tao.node.role.CoalescedRead;
import dev.tao.node.role.RoleLoop;
import dev.tao.node.role.SchemaManager;
import dev.tao.protocol.async.Callback;
import dev.tao.protocol.mirror.MirrorStatus;
import dev.tao.protocol.wire.AdminCall;
import dev.tao.protocol.wire.CheckFindings;
import dev.tao.protocol.wire.CheckPart;
import dev.tao.protocol.wire.ClusterStatus;
import dev.tao.protocol.wire.InspectCall;
import dev.tao.protocol.wire.NodeHealth;
import dev.tao.protocol.wire.NodeStats;
import dev.tao.protocol.wire.ReadActivity;
import dev.tao.protocol.wire.Stat;
import dev.tao.protocol.write.WriteRequest;
import dev.tao.protocol.write.WriteResult;
import dev.tao.schema.ErrorCode;
import dev.tao.schema.Schema;
import dev.tao.schema.SchemaChange;
import dev.tao.schema.TaoException;
import dev.tao.sql.Node;
import java.lang.management.ManagementFactory;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;

/** Serves operators' calls, on the first partition's loop. Any node can, whatever its role. */
final class OperatorCalls implements InspectCall.Handler, AdminCall.Handler {
    /** The figures that do not add up over partitions. */
    private static final Set<Stat> OF_PROCESS = EnumSet.of(Stat.STALE_MS, Stat.HOT_SHARDS, Stat.EXPIRY_LAG_MS);

    private final NodeRoles roles;
    private final Databases databases;
    private final SchemaManager schemas;
    private final Readiness readiness;
    private final MarkWatch marks;
    private final CallMeters meters;
    private final RoleLoop loop;
    private final ConsistencyChecker checker;

    /** Coalesced because its queries share a connection with heartbeats, which callers must not crowd out. */
    private final CoalescedRead<ClusterStatus> status;

    OperatorCalls(
            NodeRoles roles,
            Databases databases,
            ShardLocator locator,
            SchemaManager schemas,
            Readiness readiness,
            MarkWatch marks,
            CallMeters meters,
            RoleLoop loop) {
        this.roles = roles;
        this.databases = databases;
        this.schemas = schemas;
        this.readiness = readiness;
        this.marks = marks;
        this.meters = meters;
        this.loop = loop;
        this.checker = new ConsistencyChecker(
                databases,
                locator,
                schemas,
                this::apply,
                roles.partitions().stream()
                        .map(partition -> partition.role().cache())
                        .toList(),
                loop);
        var report = new StatusReport(databases, loop, roles.first().role()::knownNodes);
        this.status = new CoalescedRead<>(loop, report::gather);
    }

    @Override
    public void getStatus(Callback<ClusterStatus> reply) {
        status.get(reply);
    }

    @Override
    public void getStats(Callback<NodeStats> reply) {
        roles.<Map<Stat, Long>>onEach(
                (partition, done) -> done.succeed(partition.counters()), reply.mapping(this::statsOf));
    }

    private NodeStats statsOf(List<Map<Stat, Long>> partitions) {
        Map<Stat, Long> figures = new EnumMap<>(Stat.class);
        partitions.forEach(own -> own.forEach(
                (stat, value) -> figures.merge(stat, value, OF_PROCESS.contains(stat) ? Math::max : Long::sum)));
        figures.put(
                Stat.CPU_NANOS,
                ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class).getProcessCpuTime());
        figures.put(Stat.SCHEMA_VERSION, (long) databases.cluster().schema().version());
        MirrorStatus mirror = mirror();
        if (!mirror.types().isEmpty()) {
            figures.put(Stat.MIRROR_LAG_MS, mirror.worstLagMs());
            figures.put(
                    Stat.MIRROR_COPIES,
                    mirror.types().stream()
                            .filter(MirrorStatus.MirroredType::isCopying)
                            .count());
            figures.put(Stat.MIRROR_PROBLEMS, mirror.problems().size() + (mirror.isRunning() ? 0L : 1L));
        }
        figures.put(Stat.PID, ProcessHandle.current().pid());
        return NodeStats.of(figures);
    }

    @Override
    public void getHealth(Callback<NodeHealth> reply) {
        readiness.findProblems(reply.mapping(problems -> new NodeHealth(problems, mirror())));
    }

    @Override
    public void getOldestMessage(Callback<Long> reply) {
        new ClusterReader(databases, loop).oldestMessage(reply);
    }

    @Override
    public void getReadActivity(Callback<ReadActivity> reply) {
        roles.<List<ReadActivity.Shard>>onEach(
                (partition, done) -> done.succeed(partition.role().cache().activity()),
                reply.mapping(each -> new ReadActivity(
                        IntStream.range(0, databases.cluster().shardCount())
                                .mapToObj(
                                        shard -> each.get(roles.numberOf(shard)).get(shard))
                                .toList(),
                        meters.hotKeys())));
    }

    @Override
    public void check(InspectCall.Check call, Callback<CheckFindings> reply) {
        runCheck(call.part(), call.shard(), false, reply);
    }

    @Override
    public void repair(AdminCall.Repair call, Callback<CheckFindings> reply) {
        runCheck(call.part(), call.shard(), true, reply);
    }

    @Override
    public void alterSchema(AdminCall.AlterSchema call, Callback<Schema> reply) {
        schemas.update(stored -> altered(stored, call), reply);
    }

    @Override
    public void moveShard(AdminCall.MoveShard call, Callback<Boolean> reply) {
        databases.cluster().current().requireShard(call.shard());
        new MoveOrder(databases, loop, call).place(reply);
    }

    @Override
    public void recoverShards(AdminCall.RecoverShards call, Callback<CheckFindings> reply) {
        call.empty().forEach(databases.cluster().current()::requireShard);
        new ShardRecovery(databases, loop, call).run(reply);
    }

    /** A check meets rows of every type, so it first reads the newest schema, if the catalog is up. */
    private void runCheck(CheckPart part, int shard, boolean repair, Callback<CheckFindings> reply) {
        databases.cluster().current().requireShard(shard);
        schemas.refresh(Callback.always(() -> checker.run(part, shard, repair, reply)));
    }

    private void apply(WriteRequest request, Callback<WriteResult> callback) {
        Partition partition = roles.of(request.change().routedBy());
        partition.loop().runFor(loop, done -> partition.role().apply(request, done), callback);
    }

    private MirrorStatus mirror() {
        return roles.self().role() == Node.Role.FOLLOWER ? marks.status() : MirrorStatus.NONE;
    }

    private static Schema altered(Schema stored, AdminCall.AlterSchema call) {
        if (stored.version() != call.fromVersion()) {
            throw new TaoException(
                    ErrorCode.CONDITION_FAILED, "the stored schema has changed meanwhile; compare with it again");
        }
        return SchemaChange.between(stored, call.declared(), call.toDelete()).result();
    }
}
