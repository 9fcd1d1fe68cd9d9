package dev.tao.node.job;

import static java.util.Objects.requireNonNull;

import dev.tao.protocol.ClusterHolder;
import dev.tao.protocol.async.Callback;
import dev.tao.protocol.job.Cascade;
import dev.tao.protocol.job.JobState;
import dev.tao.protocol.read.ScanFilter;
import dev.tao.protocol.shard.EdgeKey;
import dev.tao.protocol.shard.KeyedRow;
import dev.tao.protocol.shard.ListKey;
import dev.tao.protocol.shard.Row;
import dev.tao.protocol.write.Condition;
import dev.tao.protocol.write.Write;
import dev.tao.schema.AssocType;
import dev.tao.schema.Schema;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The steps that delete the edges of erased objects. Those that start at one are on its own shard, and deleting them
 * deletes their derived rows too. One-way edges that point at one can be on any shard. Only declared types are touched:
 * an entry of a list goes when what it derives from does.
 *
 * <p>Each edge is deleted only at the version that was seen, so one that is written anew stays, and a step that a deposed
 * leader repeats later deletes nothing.
 */
record ErasedEdges(ClusterHolder cluster, ShardWalker walker, ListWalker lists) {
    /** With a cascade's own batch, one fewer than this still fits in the job's row. */
    private static final int SCAN_OBJECTS = 1000;

    void deleteOwn(JobState job, Callback<StepResult> done) {
        List<Cascade.Target> targets = targets(job);
        List<ListKey> own = erasableTypes()
                .flatMap(type -> targets.stream()
                        .filter(target -> isAt(type.from(), target))
                        .map(target -> new ListKey(target.object().id(), type.number())))
                .toList();
        Map<Long, Cascade.Erased> byId = byId(job);
        lists.read(
                job,
                own,
                ShardWalker.STEP_ROWS,
                done.after(page -> walker.write(
                        page.rows().stream()
                                .filter(edge -> isOld(
                                        edge.row(),
                                        requireNonNull(byId.get(edge.key().id()))))
                                .map(ErasedEdges::deleteIfUnchanged)
                                .toList(),
                        page,
                        done)));
    }

    void deletePointing(JobState job, Callback<StepResult> done) {
        scanFor(targets(job), job, done);
    }

    /** Puts a cascade's scan off until enough objects have gathered, so that a long chain does not cost one for each link. */
    void gatherOrDeletePointing(JobState job, Callback<StepResult> done) {
        List<Cascade.Target> all = new ArrayList<>(job.cascade().gathered());
        if (isPointedAt(job)) {
            all.addAll(targets(job));
        }
        if (all.size() < SCAN_OBJECTS) {
            done.succeed(StepResult.phaseEnded(job.withGathered(all)));
        } else {
            scanFor(all, job, done);
        }
    }

    void deletePointingAtGathered(JobState job, Callback<StepResult> done) {
        scanFor(job.cascade().gathered(), job, done);
    }

    /** Whether some edges to the job's objects can be found only by scanning every shard. */
    boolean isPointedAt(JobState job) {
        return !pointingTypes(targets(job)).isEmpty();
    }

    /** The targets must include all that have gathered, since the job forgets those when the scan ends. */
    private void scanFor(List<Cascade.Target> targets, JobState job, Callback<StepResult> done) {
        Map<Long, List<Cascade.Target>> byId = targets.stream()
                .collect(Collectors.groupingBy(target -> target.object().id(), TreeMap::new, Collectors.toList()));
        walker.scan(
                job,
                ScanFilter.edgesTo(List.copyOf(byId.keySet()), pointingTypes(targets), ShardWalker.STEP_ROWS),
                edges -> edges.filter(edge -> {
                            var key = (EdgeKey) edge.key();
                            String end = key.typeIn(cluster.schema()).to();
                            return requireNonNull(byId.get(key.id2())).stream()
                                    .anyMatch(target -> isAt(end, target) && isOld(edge.row(), target.object()));
                        })
                        .map(ErasedEdges::deleteIfUnchanged),
                done.mapping(step ->
                        step.endsPhase() ? StepResult.phaseEnded(step.job().withGathered(List.of())) : step));
    }

    /** Returns the types that can point at the targets and have no inverse, or not yet a whole one. */
    private List<Integer> pointingTypes(List<Cascade.Target> targets) {
        Schema schema = cluster.schema();
        return erasableTypes()
                .filter(type -> !type.hasInverse() || schema.filling().contains(type.inverse()))
                .filter(type -> targets.stream().anyMatch(target -> isAt(type.to(), target)))
                .map(AssocType::number)
                .toList();
    }

    /** A mirrored edge stays for as long as its table has it. */
    private Stream<AssocType> erasableTypes() {
        Schema schema = cluster.schema();
        return schema.assocTypes().stream().filter(type -> !schema.tables().feed(type.number()));
    }

    /** Whether the erasure covers an edge with the target's id at such an end. A removed type's name may be another's by now. */
    private boolean isAt(String end, Cascade.Target target) {
        Schema schema = cluster.schema();
        return end.equals(AssocType.ANY)
                ? !target.object().keepsSharedEdges()
                : end.equals(schema.type(target.type()).name()) && !schema.isRemoved(target.type());
    }

    private static List<Cascade.Target> targets(JobState job) {
        return job.erased().stream()
                .map(object -> new Cascade.Target(job.subject().type(), object))
                .toList();
    }

    private static boolean isOld(Row edge, Cascade.Erased object) {
        return edge.imported() || edge.version() <= object.upToVersion();
    }

    private static Write deleteIfUnchanged(KeyedRow edge) {
        return Write.JobSteps.of(
                new Write.Delete(edge.key(), new Condition(edge.row().version(), null)));
    }

    private static Map<Long, Cascade.Erased> byId(JobState job) {
        Map<Long, Cascade.Erased> byId = new TreeMap<>();
        job.erased().forEach(object -> byId.put(object.id(), object));
        return byId;
    }
}
