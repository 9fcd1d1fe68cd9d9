package dev.tao.system.mirror;

import static org.awaitility.Awaitility.await;

import java.time.Duration;
import org.awaitility.core.ConditionFactory;

/** How long this package waits for what must happen. */
final class Patience {
    private Patience() {}

    static ConditionFactory awaiting(String what) {
        return await(what)
                .pollInSameThread()
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(25))
                .atMost(Duration.ofSeconds(Long.getLong("tao.mirror.patience", 90)));
    }
}
