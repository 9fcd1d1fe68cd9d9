package dev.tao.loadtest.servers;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.util.Optional;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Test;

class CoresTest {
    private static final int ENDING_THREADS = 500;

    @Test
    void theServersGetTheLastCoreAndTheDriverTheRest() {
        assertThat(Cores.split("0-1")).contains(new Cores("0-1", "1", "0"));
        assertThat(Cores.split("2,4-6")).contains(new Cores("2,4-6", "6", "2,4,5"));
        assertThat(Cores.split("3")).isEmpty();
    }

    @Test
    void aProcessIsPinnedThoughItsThreadsEndOneAfterAnother() throws Exception {
        Optional<Cores> found = Cores.ofThisProcess();
        assumeTrue(found.isPresent(), "pinning takes taskset and two cores");
        Cores cores = found.orElseThrow();
        long pid = ProcessHandle.current().pid();
        var mayEnd = new Semaphore(0);
        for (int i = 0; i < ENDING_THREADS; i++) {
            new Thread(() -> {
                        mayEnd.acquireUninterruptibly();
                        LockSupport.parkNanos(TimeUnit.MICROSECONDS.toNanos(200));
                        mayEnd.release();
                    })
                    .start();
        }

        mayEnd.release();
        try {
            Cores.pin(pid, cores.server());

            assertThat(Shell.run("taskset", "--cpu-list", "--pid", Long.toString(pid)))
                    .endsWith(": " + cores.server());
        } finally {
            Cores.pin(pid, cores.all());
        }
    }
}
