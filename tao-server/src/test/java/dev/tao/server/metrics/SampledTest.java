package dev.tao.server.metrics;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class SampledTest {
    @Test
    void aSourceThatThrowsDoesNotReachTheLoopAndIsReadAgainAtTheNextScrape() {
        var reads = new AtomicInteger();
        var sampled = new Sampled<Integer>(Runnable::run, callback -> {
            if (reads.incrementAndGet() == 1) {
                throw new IllegalStateException("a bug");
            }
            callback.succeed(7);
        });

        assertThat(sampled.refresh().join()).isFalse();
        assertThat(sampled.refresh().join()).isTrue();
        assertThat(sampled.value()).contains(7);
    }
}
