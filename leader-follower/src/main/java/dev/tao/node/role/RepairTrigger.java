package dev.tao.node.role;

import dev.tao.protocol.async.Callback;
import dev.tao.protocol.async.Loop;
import dev.tao.protocol.write.Write;
import dev.tao.protocol.write.WriteRequest;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Sees to it that, after a database has lost commits, the job is queued that makes edges and inverses agree again. */
public final class RepairTrigger {
    private static final Logger LOG = LoggerFactory.getLogger(RepairTrigger.class);

    /** A restore takes many shards back at once, and one job serves them all. */
    private static final long GATHER_MS = 300;

    private final Loop loop;
    private final WriteRouter leaders;
    private boolean due;
    private long losses;

    public RepairTrigger(Loop loop, WriteRouter leaders) {
        this.loop = loop;
        this.leaders = leaders;
    }

    /** For an inverse that is being sent. If a loss is seen before it arrives, it may be lost history that the job has missed. */
    public Runnable untilArrival() {
        long before = losses;
        return () -> {
            if (losses != before) {
                sendSoon();
            }
        };
    }

    public void raise() {
        losses++;
        if (!due) {
            LOG.warn("a database has lost commits, as after a restore; every edge will be compared with its inverse");
            sendSoon();
        }
    }

    private void sendSoon() {
        if (!due) {
            due = true;
            loop.schedule(GATHER_MS, () -> {
                due = false;
                leaders.route(
                        new WriteRequest(null, new Write.ResendAll()),
                        Callback.of(queued -> {}, failure -> sendSoon()));
            });
        }
    }
}
