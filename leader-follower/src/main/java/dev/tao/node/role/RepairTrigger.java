package dev.tao.node.role;

import dev.tao.node.timing.Timing;
import dev.tao.node.timing.Timings;
import dev.tao.protocol.async.Callback;
import dev.tao.protocol.async.Loop;
import dev.tao.protocol.write.Write;
import dev.tao.protocol.write.WriteRequest;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** After a database has lost commits, queues the job that makes derived rows agree with their sources again. */
public final class RepairTrigger {
    private static final Logger LOG = LoggerFactory.getLogger(RepairTrigger.class);

    private final Loop loop;
    private final Timings timings;
    private final WriteRouter leaders;
    private boolean scheduled;
    private long losses;

    public RepairTrigger(Loop loop, Timings timings, WriteRouter leaders) {
        this.timings = timings;
        this.loop = loop;
        this.leaders = leaders;
    }

    /**
     * Returns a task to run when a delivery that starts now has ended. If a loss was seen meanwhile, the task queues
     * the job again, since the delivered rows may be lost history that arrived after the job had compared them.
     */
    public Runnable watchDelivery() {
        long before = losses;
        return () -> {
            if (losses != before) {
                queueJobSoon();
            }
        };
    }

    /** Reports that a database has lost commits. */
    public void raise() {
        losses++;
        if (!scheduled) {
            LOG.warn(
                    "a database has lost commits, as after a restore; every inverse and index will be compared with its rows");
            queueJobSoon();
        }
    }

    private void queueJobSoon() {
        if (!scheduled) {
            scheduled = true;
            loop.schedule(timings.ms(Timing.REPAIR_DELAY), () -> {
                scheduled = false;
                leaders.route(
                        new WriteRequest(null, new Write.ResendAll()),
                        Callback.of(queued -> {}, failure -> queueJobSoon()));
            });
        }
    }
}
