package dev.tao.loadtest.chaos;

import dev.tao.client.Tao;
import dev.tao.client.access.Access;
import dev.tao.client.internal.Internals;
import dev.tao.client.internal.route.RemoteTransport;
import dev.tao.protocol.async.Loop;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** A wall clock for the Java clients in this process, which can be offset from the machine's. */
final class ClientClock {
    private volatile long microsAhead;

    void set(long secondsAhead) {
        microsAhead = TimeUnit.SECONDS.toMicros(secondsAhead);
    }

    /** As {@link Tao#connect}, with this clock. */
    Tao connect(String follower, Duration deadline) {
        RemoteTransport transport = RemoteTransport.connect(List.of(follower), Access.NONE);
        Loop real = transport.loop();
        var shifted = new Loop() {
            @Override
            public void execute(Runnable task) {
                real.execute(task);
            }

            @Override
            public void schedule(long delayMs, Runnable task) {
                real.schedule(delayMs, task);
            }

            @Override
            public long nanoTime() {
                return real.nanoTime();
            }

            @Override
            public long wallMicros() {
                return real.wallMicros() + microsAhead;
            }
        };
        return Internals.get().newSession(transport.cluster(), transport, shifted, new SecureRandom(), deadline);
    }
}
