package dev.tao.node.access;

import dev.tao.protocol.Cluster;
import dev.tao.protocol.job.Erasure;
import dev.tao.protocol.shard.Key;
import dev.tao.protocol.wire.Call;
import dev.tao.protocol.write.Write;
import dev.tao.schema.Housekeeping;
import java.util.Set;

/** The grade that each call needs. A call that is not named here is for nodes alone. */
public final class Rights {
    private static final Set<Class<?>> OF_APPLICATIONS = Set.of(
            Call.Hello.class,
            Call.Ping.class,
            Call.Query.class,
            Call.Members.class,
            Call.Describe.class,
            Call.Heads.class,
            Call.Log.class,
            Call.Scan.class,
            Call.Rows.class,
            Call.Status.class,
            Call.Stats.class,
            Call.Watch.class,
            Call.Limit.class,
            Call.Diagnose.class);
    private static final Set<Class<?>> OF_ADMINS = Set.of(Call.Alter.class, Call.Move.class, Call.Recover.class);

    private Rights() {}

    public static Grade neededFor(Call<?> call, Cluster cluster) {
        if (call instanceof Call.Apply apply) {
            return neededFor(apply.change(), cluster);
        }
        if (call instanceof Call.Check check) {
            return check.repair() ? Grade.ADMIN : Grade.APPLICATION;
        }
        if (OF_APPLICATIONS.contains(call.getClass())) {
            return Grade.APPLICATION;
        }
        return OF_ADMINS.contains(call.getClass()) ? Grade.ADMIN : Grade.NODE;
    }

    private static Grade neededFor(Write write, Cluster cluster) {
        if (write instanceof Write.Deliver || write instanceof Write.Gate) {
            return Grade.NODE;
        }
        if (write instanceof Write.Resend
                || write instanceof Write.Recount
                || (write instanceof Write.Put && write.key().type() == Housekeeping.JOBS)) {
            return Grade.ADMIN;
        }
        for (Write step : write.steps()) {
            if (Housekeeping.has(step.key().type())
                    || (step instanceof Write.ChangeType change && Housekeeping.has(change.toType()))) {
                return isPlainErasure(write, cluster) ? Grade.APPLICATION : Grade.NODE;
            }
        }
        return Grade.APPLICATION;
    }

    /** An application may queue this one kind of job, with nothing else in its transaction. */
    private static boolean isPlainErasure(Write write, Cluster cluster) {
        Key job = write.steps().get(write.steps().size() - 1).key();
        // The cluster's own jobs take the numbers of types.
        return job.id2() > Short.MAX_VALUE && Erasure.isPlain(write, cluster);
    }
}
