package dev.tao.cli.bulk;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.PrintWriter;
import java.io.StringWriter;
import java.time.Duration;
import org.junit.jupiter.api.Test;

class TerminalBarTest {
    private static final String ERASED = " \r";

    @Test
    void clearsItsLineOnlyWhileItIsShownAndCanBeShownAgain() {
        var screen = new StringWriter();
        var bar = new TerminalBar(new PrintWriter(screen), "", 1);
        try {
            bar.above(() -> screen.write("before\n"));
            assertThat(screen).hasToString("before\n");

            bar.show(1, 0, "first");
            bar.above(() -> screen.write("above\n"));
            bar.close();
            bar.above(() -> screen.write("between\n"));
            bar.show(3, 4, "second");

            await().atMost(Duration.ofMinutes(1)).until(() -> screen.toString().contains("second"));
        } finally {
            bar.close();
        }
        assertThat(screen.toString())
                .containsSubsequence(ERASED + "above\n", ERASED + "between\n", "3/4")
                .endsWith(ERASED);
    }
}
