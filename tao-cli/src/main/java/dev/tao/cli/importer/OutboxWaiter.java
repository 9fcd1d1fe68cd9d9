package dev.tao.cli.importer;

import dev.tao.client.internal.admin.Admin;
import dev.tao.client.internal.admin.Endpoint;
import dev.tao.protocol.wire.ClusterStatus;
import dev.tao.schema.TaoException;
import java.time.Duration;

/** Waits for the inverses and list entries that an import has left queued. */
final class OutboxWaiter {
    private static final Duration WAIT = Duration.ofSeconds(60);
    private static final long POLL_MS = 100;

    /** An inverse that arrives can queue an entry, in a database whose outbox has just been seen empty. */
    private static final int DERIVATION_STEPS = 2;

    private OutboxWaiter() {}

    /** Returns whether they are known to have arrived. */
    static boolean await(Endpoint server) throws InterruptedException {
        long deadline = System.nanoTime() + WAIT.toNanos();
        try (Admin admin = server.admin()) {
            for (int timesEmpty = 0; System.nanoTime() - deadline < 0; Thread.sleep(POLL_MS)) {
                if (isEmpty(admin.status()) && ++timesEmpty == DERIVATION_STEPS) {
                    return true;
                }
            }
            return false;
        } catch (TaoException unknown) {
            return false;
        }
    }

    private static boolean isEmpty(ClusterStatus status) {
        return status.databases().stream()
                .allMatch(db -> db.pendingInverses() == 0 && db.failure().isEmpty());
    }
}
