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
import dev.tao.schema.Type;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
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
    void deleteOwn(JobState job, Callback<StepResult> done) {
        List<ListKey> own = types(job, AssocType::from)
                .flatMap(type -> job.erased().stream()
                        .filter(object -> isCovered(type.from(), object))
                        .map(object -> new ListKey(object.id(), type.number())))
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

    /** One scan serves all of a cascade's objects. */
    void deletePointing(JobState job, Callback<StepResult> done) {
        Map<Long, Cascade.Erased> byId = byId(job);
        walker.scan(
                job,
                ScanFilter.edgesTo(List.copyOf(byId.keySet()), pointingTypes(job), ShardWalker.STEP_ROWS),
                edges -> edges.filter(edge -> {
                            var key = (EdgeKey) edge.key();
                            Cascade.Erased target = requireNonNull(byId.get(key.id2()));
                            return isCovered(key.typeIn(cluster.schema()).to(), target) && isOld(edge.row(), target);
                        })
                        .map(ErasedEdges::deleteIfUnchanged),
                done);
    }

    /**
     * Returns the types whose edges to the objects can be found only by scanning every shard: those with no inverse, or
     * not yet a whole one.
     */
    List<Integer> pointingTypes(JobState job) {
        return types(job, AssocType::to)
                .filter(type -> !type.hasInverse() || cluster.schema().filling().contains(type.inverse()))
                .filter(type -> job.erased().stream().anyMatch(object -> isCovered(type.to(), object)))
                .map(AssocType::number)
                .toList();
    }

    /** Returns the types at one of whose ends the objects can be. If their own has been removed, its name may be another's by now. */
    private Stream<AssocType> types(JobState job, Function<AssocType, String> end) {
        Schema schema = cluster.schema();
        Type own = schema.type(job.subject().type());
        List<String> ends =
                schema.isRemoved(own.number()) ? List.of(AssocType.ANY) : List.of(own.name(), AssocType.ANY);
        return schema.assocTypes().stream().filter(type -> ends.contains(end.apply(type)));
    }

    private static boolean isCovered(String end, Cascade.Erased object) {
        return !object.keepsSharedEdges() || !end.equals(AssocType.ANY);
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
