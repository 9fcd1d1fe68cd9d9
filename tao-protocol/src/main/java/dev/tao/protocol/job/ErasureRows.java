package dev.tao.protocol.job;

import dev.tao.protocol.Cluster;
import dev.tao.protocol.shard.Key;
import dev.tao.protocol.write.Condition;
import dev.tao.protocol.write.Write;
import dev.tao.schema.AssocType;
import dev.tao.schema.Schema;
import dev.tao.schema.SharedEdges;
import dev.tao.schema.SystemTypes;
import dev.tao.schema.TaoException;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The rows by which an erasure is known. */
public final class ErasureRows {
    /** Past the number of every type. */
    private static final long SECOND_MARKERS = 1 << 15;

    private ErasureRows() {}

    /** Deletes an object, marks it as erased and queues the job that deletes its edges, which is the last step. */
    public static Write.Transaction begin(
            Cluster cluster, Key object, Condition condition, long jobNumber, @Nullable SharedEdges shared) {
        if (!Schema.isDeclared(object.type())) {
            throw TaoException.invalid(
                    "an object of tao loadtest cannot be erased, since the edges that take any type at its id are not its own");
        }
        int shard = cluster.shardOf(object.id());
        List<Write> steps = new ArrayList<>(List.of(new Write.Delete(object, condition)));
        steps.addAll(mark(cluster, shard, object, shared).steps());
        steps.add(queue(cluster.schema(), object, new Key(shard, SystemTypes.JOBS, jobNumber), shared));
        return new Write.Transaction(steps);
    }

    public static boolean isBegunBy(Write write) {
        return write instanceof Write.Transaction transaction
                && transaction.steps().get(transaction.steps().size() - 1).key().type() == SystemTypes.JOBS;
    }

    /** Whether a write is exactly what {@link #begin} gives, with some choice or none. */
    public static boolean isPlain(Write write, Cluster cluster) {
        if (!isBegunBy(write)) {
            return false;
        }
        Write first = write.steps().get(0);
        Key job = write.steps().get(write.steps().size() - 1).key();
        return !first.key().isEdge()
                && Schema.isDeclared(first.key().type())
                && write.equals(
                        begin(cluster, first.key(), first.condition(), job.id2(), choiceOf(write, cluster.schema())));
    }

    /** The choice in the job that a write begins. The job is compared and not decoded, since a caller may send any bytes. */
    public static @Nullable SharedEdges choiceOf(Write write, Schema schema) {
        Write job = write.steps().get(write.steps().size() - 1);
        return Stream.of(SharedEdges.values())
                .filter(shared -> job.equals(queue(schema, write.key(), job.key(), shared)))
                .findFirst()
                .orElse(null);
    }

    /** Leaves an object's markers on a shard: one for the ends that name its type, and unless they are kept, one for {@code any}. */
    public static Write.Transaction mark(Cluster cluster, int shard, Key object, @Nullable SharedEdges shared) {
        return mark(object, shared, type -> marker(cluster, shard, type, object.id()));
    }

    /**
     * Marks the object's own shard a second time, for the one-way edges that were written there while the job ran. The
     * first markers cannot be renewed, since their version tells old halves from new ones.
     */
    public static Write.Transaction markHomeAgain(Cluster cluster, Key object, @Nullable SharedEdges shared) {
        return mark(
                object,
                shared,
                type -> second(cluster, marker(cluster, cluster.shardOf(object.id()), type, object.id())));
    }

    /** Where the markers would be, on any shard, if this object or an end of this edge had been erased. */
    public static List<Key> markersOver(Cluster cluster, Key row) {
        if (!row.isEdge()) {
            return List.of(marker(cluster, cluster.shardOf(row.id()), row.type(), row.id()));
        }
        Key source = markerOfSource(cluster, row);
        Key target = markerOfTarget(cluster, row);
        if (cluster.shardOf(row.id()) == cluster.shardOf(row.id2())) {
            return List.of(source, target, second(cluster, target));
        }
        Key inverse = row.inverse(cluster.schema());
        return inverse == null ? List.of(source, target) : List.of(source, target, markerOfSource(cluster, inverse));
    }

    /** The marker that an edge's own shard has if the object at its first end was erased. */
    public static Key markerOfSource(Cluster cluster, Key edge) {
        return marker(cluster, edge, cluster.schema().assocType(edge.type()).from(), edge.id());
    }

    public static Key markerOfTarget(Cluster cluster, Key edge) {
        return marker(cluster, edge, cluster.schema().assocType(edge.type()).to(), edge.id2());
    }

    private static Write queue(Schema schema, Key object, Key job, @Nullable SharedEdges shared) {
        // The caller picks the number, and must not replace another job.
        return JobState.erasing(object, shared).put(schema, job, OptionalLong.empty(), new Condition(null, false));
    }

    private static Write.Transaction mark(
            Key object, @Nullable SharedEdges shared, Function<Integer, Key> markerOfType) {
        return new Write.Transaction(
                (shared == SharedEdges.KEEP ? Stream.of(object.type()) : Stream.of(object.type(), Key.ANY_TYPE))
                        .<Write>map(type -> new Write.Delete(markerOfType.apply(type), Condition.NONE))
                        .toList());
    }

    private static Key second(Cluster cluster, Key marker) {
        return new Key(marker.id() + cluster.shardCount() * SECOND_MARKERS, marker.type(), marker.id2());
    }

    private static Key marker(Cluster cluster, Key edge, String end, long id) {
        return marker(
                cluster,
                cluster.shardOf(edge.id()),
                end.equals(AssocType.ANY)
                        ? Key.ANY_TYPE
                        : cluster.schema().objectType(end).number(),
                id);
    }

    private static Key marker(Cluster cluster, int shard, int objectType, long id) {
        return new Key(shard + (long) cluster.shardCount() * objectType, SystemTypes.ERASED, id);
    }
}
