package dev.tao.node.access;

import dev.tao.protocol.Cluster;
import dev.tao.protocol.job.ErasureRows;
import dev.tao.protocol.shard.Key;
import dev.tao.protocol.wire.AccessLevel;
import dev.tao.protocol.wire.Call;
import dev.tao.protocol.wire.ClientCall;
import dev.tao.protocol.write.Write;
import dev.tao.schema.SystemTypes;

/** The level that a write needs, which depends on the rows that it names. */
public final class Authorizer {
    private Authorizer() {}

    public static AccessLevel neededFor(Call<?> call, Cluster cluster) {
        return call instanceof ClientCall.Apply apply ? neededFor(apply.change(), cluster) : call.accessLevel();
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
