package dev.tao.cli.command;

import dev.tao.client.Job;
import dev.tao.client.Tao;
import dev.tao.schema.TaoException;

/** Waits for the cluster's jobs. */
final class JobWaiter {
    private static final long POLL_MS = 200;

    private JobWaiter() {}

    static Job await(Tao tao, Job begun) throws InterruptedException {
        Job job = begun;
        while (!job.done()) {
            Thread.sleep(POLL_MS);
            job = tao.job(job.id())
                    .orElseThrow(() -> TaoException.unavailable(
                            "the job is gone, as its database was restored; run the command again"));
        }
        return job;
    }
}
