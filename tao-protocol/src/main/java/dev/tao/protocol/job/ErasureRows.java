package dev.tao.protocol.job;

import dev.tao.protocol.Cluster;
import dev.tao.protocol.shard.EdgeKey;
import dev.tao.protocol.shard.Key;
import dev.tao.protocol.shard.ObjectKey;
import dev.tao.protocol.write.Condition;
import dev.tao.protocol.write.Write;
import dev.tao.schema.AssocType;
import dev.tao.schema.SharedEdges;
import dev.tao.schema.SystemTypes;
import dev.tao.schema.bytes.Blob;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The rows that record an erasure: its job, and its markers, which are tombstones of {@link SystemTypes#ERASED}. */
public final class ErasureRows {
    /** Takes the place of a type's number in the marker for the ends that are declared {@code any}. */
    private static final int ANY_END = 0;

    /** Added to a type's number for the second marker. It is above the number of every type. */
    private static final long SECOND_MARKERS = 1 << 15;

    private ErasureRows() {}

    /** Returns the steps that start an erasure, given the encoded fields of its job. */
    public static List<Write.Step> begin(Cluster cluster, Write.Erase erase, Blob jobFields) {
        int shard = cluster.shardOf(erase.key().id());
        List<Write.Step> steps = new ArrayList<>(List.of(new Write.Delete(erase.key(), erase.condition())));
        steps.addAll(mark(cluster, shard, erase.key(), erase.shared()).steps());
        // The caller picks the job's number, and must not replace another job.
        steps.add(new Write.Put(
                new EdgeKey(shard, SystemTypes.JOBS, erase.jobNumber()),
                OptionalLong.empty(),
                jobFields,
                new Condition(null, false)));
        return steps;
    }

    /** Writes an object's markers on a shard: one for the ends that name its type and, unless shared edges are kept, one for {@code any}. */
    public static Write.JobSteps mark(Cluster cluster, int shard, ObjectKey object, @Nullable SharedEdges shared) {
        return mark(object, shared, type -> marker(cluster, shard, type, object.id()));
    }

    /**
     * Marks the object's own shard a second time, for the one-way edges that were written there while the job ran. The
     * first markers cannot be rewritten, because their version separates inverses sent before the erasure from later ones.
     */
    public static Write.JobSteps markHomeAgain(Cluster cluster, ObjectKey object, @Nullable SharedEdges shared) {
        return mark(
                object,
                shared,
                type -> second(cluster, marker(cluster, cluster.shardOf(object.id()), type, object.id())));
    }

    /** Returns the markers, on any shard, that would exist if this object or an end of this edge had been erased. */
    public static List<Key> markersOver(Cluster cluster, Key row) {
        if (!(row instanceof EdgeKey edge)) {
            return List.of(marker(cluster, cluster.shardOf(row.id()), row.type(), row.id()));
        }
        EdgeKey source = markerOfSource(cluster, edge);
        EdgeKey target = markerOfTarget(cluster, edge);
        if (cluster.shardOf(edge.id()) == cluster.shardOf(edge.id2())) {
            return List.of(source, target, second(cluster, target));
        }
        EdgeKey inverse = edge.inverse(cluster.schema());
        if (inverse != null) {
            return List.of(source, target, markerOfSource(cluster, inverse));
        }
        // An object that is erased for referring to another is marked on its own shard only.
        Key atTarget = new EdgeKey(edge.id2(), edge.type(), edge.id());
        return cluster.schema().hasHadOnErase()
                ? List.of(
                        source,
                        target,
                        marker(cluster, atTarget, edge.typeIn(cluster.schema()).to(), edge.id2()))
                : List.of(source, target);
    }

    /** Returns the marker, on an object's own shard, for the ends that name its type. */
    public static EdgeKey markerOf(Cluster cluster, ObjectKey object) {
        return marker(cluster, cluster.shardOf(object.id()), object.type(), object.id());
    }

    /** Returns the marker, on an id's own shard, for the ends that are declared {@code any}. */
    public static EdgeKey markerOfAnyEnd(Cluster cluster, long id) {
        return marker(cluster, cluster.shardOf(id), ANY_END, id);
    }

    /** Returns the marker that an edge's own shard has if the object at its first end was erased. */
    public static EdgeKey markerOfSource(Cluster cluster, EdgeKey edge) {
        return marker(cluster, edge, edge.typeIn(cluster.schema()).from(), edge.id());
    }

    public static EdgeKey markerOfTarget(Cluster cluster, EdgeKey edge) {
        return marker(cluster, edge, edge.typeIn(cluster.schema()).to(), edge.id2());
    }

    private static Write.JobSteps mark(
            ObjectKey object, @Nullable SharedEdges shared, Function<Integer, Key> markerOfType) {
        return new Write.JobSteps(
                (shared == SharedEdges.KEEP ? Stream.of(object.type()) : Stream.of(object.type(), ANY_END))
                        .<Write.Step>map(type -> new Write.Delete(markerOfType.apply(type), Condition.NONE))
                        .toList());
    }

    private static EdgeKey second(Cluster cluster, EdgeKey marker) {
        return new EdgeKey(marker.id() + cluster.shardCount() * SECOND_MARKERS, marker.type(), marker.id2());
    }

    private static EdgeKey marker(Cluster cluster, Key edge, String end, long id) {
        return marker(
                cluster,
                cluster.shardOf(edge.id()),
                end.equals(AssocType.ANY)
                        ? ANY_END
                        : cluster.schema().objectType(end).number(),
                id);
    }

    private static EdgeKey marker(Cluster cluster, int shard, int objectType, long id) {
        return new EdgeKey(shard + (long) cluster.shardCount() * objectType, SystemTypes.ERASED, id);
    }
}
