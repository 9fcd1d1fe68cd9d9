package dev.tao.server.status;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tao.protocol.job.JobBacklog;
import dev.tao.protocol.mirror.MirrorStatus;
import dev.tao.protocol.wire.ClusterStatus;
import dev.tao.protocol.wire.ReadActivity;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.LongStream;

/** What {@code tao status --json} prints and {@code GET /v1/status} answers. */
public final class StatusJson {
    private static final int HOT_KEYS = 10;

    private StatusJson() {}

    public static ObjectNode of(ClusterOverview overview) {
        ClusterStatus status = overview.status();
        ObjectNode root = JsonNodeFactory.instance
                .objectNode()
                .put("shards", overview.cluster().shardCount());
        ArrayNode nodes = root.putArray("nodes");
        for (ClusterStatus.Member member : status.nodes()) {
            ObjectNode node = nodes.addObject()
                    .put("id", Long.toString(member.id()))
                    .put("role", member.role())
                    .put("address", member.address());
            if (status.isLastKnown(member)) {
                node.put("last_known", true);
            }
            if (!member.region().isEmpty()) {
                node.put("region", member.region());
            }
            if (member.tier().isEmpty()) {
                ArrayNode leads = node.put("shards", member.shards()).putArray("leads");
                member.leads().forEach(leads::add);
            } else {
                node.put("tier", member.tier());
            }
            ClusterOverview.Report report = overview.reports().get(member);
            if (report != null) {
                report.stats().counters().forEach(node::put);
            }
        }
        ArrayNode databases = root.putArray("databases");
        for (ClusterStatus.Database database : status.databases()) {
            ObjectNode entry = databases
                    .addObject()
                    .put("name", database.name())
                    .put("shards", database.shards())
                    .put("reachable", database.failure().isEmpty());
            ArrayNode holds = entry.putArray("holds");
            database.holds().forEach(holds::add);
            if (database.failure().isEmpty()) {
                entry.put("leaderless", database.leaderless())
                        .put("pending_inverses", database.pendingInverses())
                        .put("oldest_pending_ms", database.oldestPendingMs())
                        .put("intents", database.intents())
                        .put("oldest_intent_ms", database.oldestIntentMs());
                addIntents(entry.putArray("overdue_intents"), database.overdueIntents());
            }
        }
        ArrayNode moves = root.putArray("moves");
        status.moves()
                .forEach(move -> moves.addObject()
                        .put("shard", move.shard())
                        .put("from", move.from())
                        .put("to", move.to())
                        .put("stage", move.stage())
                        .put("rows", move.rows()));
        addJobs(root.putArray("jobs"), overview.status().jobs());
        if (!overview.mirror().types().isEmpty()) {
            addMirror(root.putObject("mirror"), overview.mirror());
        }
        Diagnosis.of(overview).forEach(root.putArray("problems")::add);

        List<ReadActivity> followers = overview.reports().entrySet().stream()
                .filter(node -> !node.getKey().tier().isEmpty())
                .map(node -> node.getValue().activity())
                .toList();
        addShards(root, overview.cluster().shardCount(), followers);
        addHotKeys(root.putArray("hot_keys"), followers);
        return root;
    }

    private static void addJobs(ArrayNode out, List<JobBacklog> backlogs) {
        for (JobBacklog backlog : backlogs) {
            ObjectNode entry = out.addObject().put("database", backlog.database());
            if (backlog.failure().isEmpty()) {
                ArrayNode listed = entry.put("count", backlog.count()).putArray("listed");
                backlog.listed().forEach(job -> addJob(listed.addObject(), job));
            } else {
                entry.put("failure", backlog.failure());
            }
        }
    }

    private static void addJob(ObjectNode out, JobBacklog.Entry job) {
        out.put("kind", job.kind())
                .put("description", job.description())
                .put("rows", job.rows())
                .put("idle_ms", job.idleMs());
        if (!job.phase().isEmpty()) {
            out.put("phase", job.phase());
        }
        if (job.shardsDone() > 0) {
            out.put("shards_done", job.shardsDone());
        }
        if (!job.waitsFor().isEmpty()) {
            out.put("waits_for", job.waitsFor());
        }
    }

    private static void addMirror(ObjectNode out, MirrorStatus mirror) {
        ArrayNode types = out.put("running", mirror.isRunning())
                .put("lag_ms", mirror.worstLagMs())
                .putArray("types");
        for (MirrorStatus.MirroredType type : mirror.types()) {
            ObjectNode entry = types.addObject().put("type", type.name()).put("table", type.table());
            if (type.isReadable()) {
                entry.put("lag_ms", type.lagMs());
            }
            if (type.isCopying()) {
                entry.putObject("copy").put("rows", type.rowsCopied()).put("rows_expected", type.rowsExpected());
            }
        }
    }

    private static void addIntents(ArrayNode out, List<ClusterStatus.OverdueIntent> intents) {
        for (ClusterStatus.OverdueIntent intent : intents) {
            ArrayNode rows = out.addObject()
                    .put("shard", intent.shard())
                    .put("coordinator_shard", intent.coordinator())
                    .put("coordinator_database", intent.coordinatorDatabase())
                    .put("age_ms", intent.ageMs())
                    .put("row_count", intent.rowCount())
                    .putArray("rows");
            intent.rows().forEach(rows::add);
        }
    }

    private static void addShards(ObjectNode root, int shardCount, List<ReadActivity> followers) {
        long[] reads = new long[shardCount];
        long[] staleMs = new long[shardCount];
        for (ReadActivity follower : followers) {
            for (int shard = 0; shard < shardCount; shard++) {
                reads[shard] += follower.shards().get(shard).reads();
                staleMs[shard] =
                        Math.max(staleMs[shard], follower.shards().get(shard).staleMs());
            }
        }
        LongStream.of(reads).forEach(root.putArray("shard_reads")::add);
        LongStream.of(staleMs).forEach(root.putArray("shard_stale_ms")::add);
    }

    private static void addHotKeys(ArrayNode out, List<ReadActivity> followers) {
        followers.stream()
                .flatMap(follower -> follower.hotKeys().stream())
                .collect(Collectors.toMap(
                        key -> Map.entry(key.id(), key.type()),
                        key -> key,
                        (one, other) -> new ReadActivity.HotKey(
                                one.id(), one.type(), one.isList(), one.readsPerSecond() + other.readsPerSecond())))
                .values()
                .stream()
                .sorted(Comparator.comparingLong(ReadActivity.HotKey::readsPerSecond)
                        .reversed())
                .limit(HOT_KEYS)
                .forEach(key -> out.addObject()
                        .put("id", Long.toString(key.id()))
                        .put("type", key.type())
                        .put("list", key.isList())
                        .put("reads_per_second", key.readsPerSecond()));
    }
}
