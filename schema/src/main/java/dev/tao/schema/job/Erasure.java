package dev.tao.schema.job;

import dev.tao.schema.AssocType;
import dev.tao.schema.Cluster;
import dev.tao.schema.Housekeeping;
import dev.tao.schema.Scratch;
import dev.tao.schema.TaoException;
import dev.tao.schema.shard.Key;
import dev.tao.schema.write.Condition;
import dev.tao.schema.write.Write;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import java.util.stream.Stream;

/** The rows by which an erasure is known. */
public final class Erasure {
    private Erasure() {}

    /** Deletes an object, marks it as erased and queues the job that deletes its edges, which is the last step. */
    public static Write.Transaction begin(Cluster cluster, Key object, Condition condition, long jobNumber) {
        if (object.type() >= Scratch.FIRST_NUMBER) {
            throw TaoException.invalid(
                    "an object of tao loadtest cannot be erased, since the edges that take any type at its id are not its own");
        }
        int shard = cluster.shardOf(object.id());
        List<Write> steps = new ArrayList<>(List.of(new Write.Delete(object, condition)));
        steps.addAll(mark(cluster, shard, object).steps());
        steps.add(JobState.start(JobState.Kind.ERASE, object)
                .put(
                        cluster.schema(),
                        new Key(shard, Housekeeping.JOBS, jobNumber),
                        OptionalLong.empty(),
                        // The caller picks the number, and must not replace another job.
                        new Condition(null, false)));
        return new Write.Transaction(steps);
    }

    public static boolean isBegunBy(Write write) {
        return write instanceof Write.Transaction transaction
                && transaction.steps().get(transaction.steps().size() - 1).key().type() == Housekeeping.JOBS;
    }

    /** Leaves an object's markers on a shard: one for the ends that name its type, and one for those that take any. */
    public static Write.Transaction mark(Cluster cluster, int shard, Key object) {
        return new Write.Transaction(Stream.of(object.type(), Key.ANY_TYPE)
                .<Write>map(type -> new Write.Delete(marker(cluster, shard, type, object.id()), Condition.NONE))
                .toList());
    }

    /** The marker that an edge's own shard has if the object at its first end was erased. */
    public static Key markerOfSource(Cluster cluster, Key edge) {
        return marker(cluster, edge, cluster.schema().assocType(edge.type()).from(), edge.id());
    }

    public static Key markerOfTarget(Cluster cluster, Key edge) {
        return marker(cluster, edge, cluster.schema().assocType(edge.type()).to(), edge.id2());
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
        return new Key(shard + (long) cluster.shardCount() * objectType, Housekeeping.ERASED, id);
    }
}
