package dev.tao.node.access;

import dev.tao.protocol.Cluster;
import dev.tao.protocol.job.ErasureRows;
import dev.tao.protocol.shard.Key;
import dev.tao.protocol.wire.Call;
import dev.tao.protocol.write.Write;
import dev.tao.schema.SystemTypes;
import java.util.Set;

/** The grade that each call needs. A call that is not named here is for nodes alone. */
public final class Authorizer {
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

    private Authorizer() {}

    public static AccessLevel neededFor(Call<?> call, Cluster cluster) {
        if (call instanceof Call.Apply apply) {
            return neededFor(apply.change(), cluster);
        }
        if (call instanceof Call.Check check) {
            return check.repair() ? AccessLevel.ADMIN : AccessLevel.APPLICATION;
        }
        if (OF_APPLICATIONS.contains(call.getClass())) {
            return AccessLevel.APPLICATION;
        }
        return OF_ADMINS.contains(call.getClass()) ? AccessLevel.ADMIN : AccessLevel.NODE;
    }

    private static AccessLevel neededFor(Write write, Cluster cluster) {
        if (write instanceof Write.Deliver || write instanceof Write.Gate) {
            return AccessLevel.NODE;
        }
        if (write instanceof Write.Resend
                || write instanceof Write.Recount
                || (write instanceof Write.Put && write.key().type() == SystemTypes.JOBS)) {
            return AccessLevel.ADMIN;
        }
        for (Write step : write.steps()) {
            if (SystemTypes.has(step.key().type())
                    || (step instanceof Write.ChangeType change && SystemTypes.has(change.toType()))) {
                return isPlainErasure(write, cluster) ? AccessLevel.APPLICATION : AccessLevel.NODE;
            }
        }
        return AccessLevel.APPLICATION;
    }

    /** An application may queue this one kind of job, with nothing else in its transaction. */
    private static boolean isPlainErasure(Write write, Cluster cluster) {
        Key job = write.steps().get(write.steps().size() - 1).key();
        // The cluster's own jobs take the numbers of types.
        return job.id2() > Short.MAX_VALUE && ErasureRows.isPlain(write, cluster);
    }
}
