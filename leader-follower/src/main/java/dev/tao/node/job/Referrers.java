package dev.tao.node.job;

import static java.util.Objects.requireNonNull;

import dev.tao.node.inspect.ClusterReader;
import dev.tao.node.placement.Databases;
import dev.tao.node.timing.Timing;
import dev.tao.node.timing.Timings;
import dev.tao.protocol.async.Callback;
import dev.tao.protocol.job.Cascade;
import dev.tao.protocol.job.ErasureRows;
import dev.tao.protocol.job.JobState;
import dev.tao.protocol.shard.EdgeKey;
import dev.tao.protocol.shard.Key;
import dev.tao.protocol.shard.ListKey;
import dev.tao.protocol.shard.ObjectKey;
import dev.tao.protocol.shard.Row;
import dev.tao.protocol.shard.ScanCursor;
import dev.tao.protocol.write.CleanUp;
import dev.tao.protocol.write.Outcome;
import dev.tao.protocol.write.Write;
import dev.tao.protocol.write.WriteResult;
import dev.tao.schema.Index;
import dev.tao.schema.Indexes;
import dev.tao.schema.ListIndex;
import dev.tao.schema.Reference;
import dev.tao.schema.Schema;
import dev.tao.schema.SharedEdges;
import dev.tao.schema.Type;
import dev.tao.sql.Inspector;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/**
 * The steps that find the objects which refer to erased ones, and apply {@code on_erase} to them.
 *
 * <p>A batch is stored before any of it is touched, together with a horizon. Only an object whose version is not past that
 * horizon is touched, and the write moves its shard past it. So what a deposed leader sends later changes nothing, and
 * a marker past the horizon shows that an object was erased, even by an attempt that a crash cut short.
 */
record Referrers(Databases databases, ClusterReader reader, ShardWalker walker, ListWalker lists, Timings timings) {
    /** As many as fit in the job's row with room to spare. */
    private static final int BATCH_OBJECTS = 1000;

    boolean mayExist(JobState job) {
        return !job.erased().isEmpty() && !hiddenLists(job).isEmpty();
    }

    /**
     * Begins a cascade on the next objects that one of the hidden lists has. The outboxes must have been drained. It waits while
     * a list may lack entries: until its backfill ends, and after a restore until the anti-entropy job does.
     */
    void findBatch(JobState job, Callback<StepResult> done) {

        if (!mayExist(job)) {
            done.succeed(StepResult.phaseEnded(job));
        } else if (hiddenLists(job).stream().anyMatch(schema().filling()::contains)) {
            done.succeed(StepResult.phaseContinues(job));
        } else {
            AntiEntropyJob.isQueued(reader, schema(), done.after(isQueued -> {
                if (isQueued) {
                    done.succeed(StepResult.phaseContinues(job));
                } else {
                    readBatch(job, done);
                }
            }));
        }
    }

    private void readBatch(JobState job, Callback<StepResult> done) {
        List<ListKey> keys = hiddenLists(job).stream()
                .flatMap(list -> job.erased().stream().map(parent -> new ListKey(parent.id(), list)))
                .toList();
        // The schema may lose a list while it is being read.
        Indexes indexes = schema().indexes();
        lists.read(job, keys, BATCH_OBJECTS, done.after(page -> {
            if (page.rows().isEmpty()) {
                done.succeed(StepResult.phaseEnded(job));
                return;
            }
            Index list = requireNonNull(indexes.get(page.rows().get(0).key().type()));
            List<EdgeKey> entries = page.rows().stream()
                    .map(row -> (EdgeKey) row.key())
                    .takeWhile(entry -> entry.type() == list.number())
                    .toList();
            JobState next = job.at(0, ScanCursor.after(entries.get(entries.size() - 1)));
            var batch = Cascade.of(
                    list.number(),
                    entries.stream()
                            .map(entry -> new Cascade.Referrer(entry.id2(), entry.id()))
                            .toList());
            reader.highestStamp(done.mapping(stamp -> new StepResult(
                    next.withGathered(List.of()),
                    false,
                    next.cascadingTo(list.source().number(), batch).withHorizon(stamp))));
        }));
    }

    /** Erases or changes the next of a cascade's objects. */
    void applyOnErase(JobState job, Callback<StepResult> done) {
        int list = job.cascade().list();
        boolean erases = schema().references().stream()
                .anyMatch(reference -> reference.onErase() == Reference.OnErase.ERASE
                        && hiddenListOf(reference).anyMatch(number -> number == list));
        List<Cascade.Referrer> next =
                job.cascade().pending().stream().limit(ShardWalker.STEP_ROWS).toList();
        List<Write> writes = next.stream()
                .<Write>map(referrer -> new CleanUp.OnErase(
                        objectOf(job, referrer),
                        list,
                        referrer.parent(),
                        job.horizon(),
                        erases,
                        job.subject().sharedEdges() == SharedEdges.DELETE))
                .toList();
        List<Key> markers = next.stream()
                .<Key>flatMap(referrer -> Stream.of(markerOf(job, referrer), markerOfAnyEnd(referrer)))
                .distinct()
                .toList();
        walker.writeAll(
                writes,
                job.horizon(),
                done.after(results -> reader.byKey(
                        markers,
                        Inspector::markers,
                        done.after(found ->
                                reader.highestStamp(done.mapping(stamp -> advance(job, results, found, stamp)))))));
    }

    private StepResult advance(JobState job, List<WriteResult> results, Map<Key, Row> markers, long highestStamp) {
        Cascade after = classify(job, results, markers);
        JobState next = job.withCascade(after)
                .withHorizon(highestStamp + leadMicros(job.cascade(), after, results.size()))
                .withCutoff(highestErasure(after))
                .plusRows(results.stream()
                        .filter(result -> result.outcome() == Outcome.COMMITTED)
                        .count());
        return new StepResult(next, after.pending().isEmpty());
    }

    /** Takes the objects that were tried out of the pending ones. Those that were past the horizon go to the back. */
    private Cascade classify(JobState job, List<WriteResult> results, Map<Key, Row> markers) {
        List<Cascade.Referrer> before = job.cascade().pending();
        List<Cascade.Referrer> pending = new ArrayList<>(before.subList(results.size(), before.size()));
        List<Cascade.Erased> erased = new ArrayList<>(job.cascade().erased());
        for (int i = 0; i < results.size(); i++) {
            Cascade.Referrer referrer = before.get(i);
            Row marker = markers.get(markerOf(job, referrer));
            if (results.get(i).outcome() == Outcome.CONDITION_FAILED) {
                pending.add(referrer);
            } else if (marker != null && marker.version() > job.horizon()) {
                Row ofAnyEnd = markers.get(markerOfAnyEnd(referrer));
                erased.add(new Cascade.Erased(
                        referrer.id(), marker.version(), ofAnyEnd == null || ofAnyEnd.version() < marker.version()));
            }
        }
        return job.cascade().with(pending, byDatabase(erased));
    }

    /** In this order their lists take the fewest queries. */
    private List<Cascade.Erased> byDatabase(List<Cascade.Erased> erased) {
        return erased.stream()
                .sorted(Comparator.comparingInt(
                        object -> databases.indexOfStoreOf(databases.cluster().shardOf(object.id()))))
                .toList();
    }

    /**
     * Returns how far ahead to put the next horizon. An object that is written all the time is always past one that had to be
     * stored first. The lead is sure to cover only a step's first batch, whose commit moves the shards' stamps past it.
     */
    private long leadMicros(Cascade before, Cascade after, int tried) {
        boolean triedAll = tried == before.pending().size();
        boolean settledNone = after.pending().size() == before.pending().size();
        return !after.pending().isEmpty() && (triedAll || settledNone)
                ? TimeUnit.MILLISECONDS.toMicros(timings.ms(Timing.CASCADE_LEAD))
                : 0;
    }

    private static long highestErasure(Cascade cascade) {
        return cascade.erased().stream()
                .mapToLong(Cascade.Erased::upToVersion)
                .max()
                .orElse(0);
    }

    /** Returns, in order, the numbers of the lists of the objects that refer to those of the job's type. */
    private List<Integer> hiddenLists(JobState job) {
        Type type = schema().type(job.subject().type());
        return schema().references().stream()
                .filter(reference -> reference.target().equals(type.name()) && !schema().isRemoved(type.number()))
                .flatMap(this::hiddenListOf)
                .sorted()
                .toList();
    }

    private Stream<Integer> hiddenListOf(Reference reference) {
        return schema().indexes().referrersBy(reference).stream().map(ListIndex::number);
    }

    private static ObjectKey objectOf(JobState job, Cascade.Referrer referrer) {
        return new ObjectKey(referrer.id(), job.subject().type());
    }

    private Key markerOf(JobState job, Cascade.Referrer referrer) {
        return ErasureRows.markerOf(databases.cluster().current(), objectOf(job, referrer));
    }

    private Key markerOfAnyEnd(Cascade.Referrer referrer) {
        return ErasureRows.markerOfAnyEnd(databases.cluster().current(), referrer.id());
    }

    private Schema schema() {
        return databases.cluster().schema();
    }
}
