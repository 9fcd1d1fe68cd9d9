package dev.tao.node.inspect;

import dev.tao.node.placement.Databases;
import dev.tao.protocol.async.Callback;
import dev.tao.protocol.async.Loop;
import dev.tao.protocol.job.JobBacklog;
import dev.tao.protocol.job.JobState;
import dev.tao.protocol.shard.Key;
import dev.tao.protocol.shard.KeyedRow;
import dev.tao.protocol.shard.ListKey;
import dev.tao.protocol.wire.ClusterStatus;
import dev.tao.schema.Schema;
import dev.tao.schema.bytes.MalformedException;
import dev.tao.sql.DatabaseState;
import dev.tao.sql.ShardRow;
import dev.tao.sql.Store;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/**
 * Reads a database's unfinished jobs for the status. It takes their number from the queues' stored counts and lists only
 * a few, so its cost does not grow with theirs. Confined to the loop.
 */
final class JobReport {
    private static final int LISTED_MAX = 10;

    /** An erasure's other phases stay on the shards of what it erases. */
    private static final Set<String> ERASURE_SCANS =
            Set.of("mark_shards", "delete_pointing_edges", "delete_pointing_at_gathered");

    private final Databases databases;
    private final Loop loop;
    /** When each version of a listed job was first seen, since its stamp may be ahead of the clock. */
    private final Map<Store, Map<KeyedRow, Long>> seenNanos = new HashMap<>();

    JobReport(Databases databases, Loop loop) {
        this.databases = databases;
        this.loop = loop;
    }

    /** It never fails, since a shard that has just moved away fails these reads, and that is no outage. */
    void read(Store store, DatabaseState state, Callback<JobBacklog> done) {
        Callback<JobBacklog> orUnread = Callback.of(
                done::succeed, failure -> done.succeed(JobBacklog.unread(store.name(), failure.getMessage())));
        // In this order backfills and repairs come first, since they have the lowest numbers of shard 0.
        List<ListKey> queues = state.shards().stream()
                .map(ShardRow::shard)
                .sorted()
                .map(JobState::queueOf)
                .toList();
        loop.when(store.inspector().counts(queues), orUnread.after(counts -> {
            long count = counts.values().stream().mapToLong(Long::longValue).sum();
            list(
                    store,
                    state,
                    queues.stream()
                            .filter(counts::containsKey)
                            .limit(LISTED_MAX)
                            .toList(),
                    // Jobs begin and end between the two reads.
                    orUnread.mapping(listed ->
                            new JobBacklog(store.name(), count <= LISTED_MAX ? listed.size() : count, listed, "")));
        }));
    }

    private void list(Store store, DatabaseState state, List<ListKey> queues, Callback<List<JobBacklog.Entry>> done) {
        if (queues.isEmpty()) {
            done.succeed(List.of());
            return;
        }
        loop.when(store.inspector().edgesOf(queues, -1, LISTED_MAX), done.after(first -> {
            List<Key> keys = first.stream().map(KeyedRow::key).toList();
            loop.when(
                    store.inspector().rows(keys, Long.MAX_VALUE),
                    done.mapping(rows -> describe(
                            store,
                            state,
                            keys.stream()
                                    .flatMap(key -> Stream.ofNullable(AuditReader.live(rows, key))
                                            .map(row -> new KeyedRow(key, row)))
                                    .toList())));
        }));
    }

    private List<JobBacklog.Entry> describe(Store store, DatabaseState state, List<KeyedRow> jobs) {
        long nowNanos = loop.nanoTime();
        long clockMicros = Math.min(state.clockMicros(), loop.wallMicros());
        Map<KeyedRow, Long> seen = seenNanos.computeIfAbsent(store, first -> new HashMap<>());
        seen.keySet().retainAll(jobs);
        List<JobBacklog.Entry> entries = new ArrayList<>();
        for (KeyedRow job : jobs) {
            long seenForMs = TimeUnit.NANOSECONDS.toMillis(nowNanos - seen.computeIfAbsent(job, first -> nowNanos));
            entries.add(
                    describe(job, Math.max(seenForMs, (clockMicros - job.row().version()) / 1000), state));
        }
        return entries;
    }

    private JobBacklog.Entry describe(KeyedRow stored, long idleMs, DatabaseState state) {
        Schema schema = databases.cluster().schema();
        JobState job;
        try {
            job = JobState.of(schema, stored.row().data());
        } catch (MalformedException e) {
            return new JobBacklog.Entry("unknown", "a job that cannot be decoded", "", 0, 0, idleMs, "");
        }
        String waitsFor = isLed(stored.key().id(), state) ? awaitedBy(job) : "a leader";
        return new JobBacklog.Entry(
                kindOf(job),
                job.describe(schema),
                job.progress().phase(),
                shardsDone(job),
                job.rows(),
                idleMs,
                idleMs > ClusterStatus.OVERDUE_MS ? waitsFor : "");
    }

    private static String kindOf(JobState job) {
        JobState.Kind kind = job.isErasure() ? JobState.Kind.ERASE : job.kind();
        return kind == null ? "unknown" : kind.name().toLowerCase(Locale.ROOT);
    }

    private static int shardsDone(JobState job) {
        JobState.Progress at = job.progress();
        return at.awaited() != 0 || (job.isErasure() && !ERASURE_SCANS.contains(at.phase())) ? 0 : at.shard();
    }

    private static boolean isLed(long shard, DatabaseState state) {
        return state.shards().stream()
                .filter(row -> row.shard() == shard)
                .anyMatch(row -> state.nodes().stream().anyMatch(node -> node.id() == row.owner()));
    }

    /** The names of phases are stored, and so never change. */
    private static String awaitedBy(JobState job) {
        if (job.kind() == null) {
            return "a newer tao";
        }
        String phase = job.progress().phase();
        return switch (phase) {
            case "await_intents" -> "unresolved transactions";
            case "await_sources" -> "the backfill of what it is derived from";
            case "find_referrers" -> "a backfill or a repair, if one is running";
            // A purge stores no phase until the imports have ended.
            case "" -> job.kind() == JobState.Kind.PURGE_TOMBSTONES ? "the end of any import" : "";
            default -> phase.startsWith("drain") ? "pending messages" : "";
        };
    }
}
