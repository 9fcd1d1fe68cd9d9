package dev.tao.examples.node;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tao.junit.EmbeddedTao;
import dev.tao.junit.TaoTest;
import dev.tao.schema.testing.Heavy;
import dev.tao.server.testing.Tool;
import java.nio.file.Path;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Gives examples/node a tao to generate its types from, and to run its own browser test on. */
@TaoTest(schemaFile = "../node/schema.yaml")
@Heavy
class LinkAggregatorTest {
    @Test
    void itCompilesWithGeneratedTypesAndPassesItsLinterAndItsBrowserTest(EmbeddedTao tao, @TempDir Path scratch)
            throws Exception {
        String url = "TAO_URL=" + tao.httpUrl();
        String chromium = "CHROMIUM=" + Tool.find("chromium-headless-shell", "chromium", "google-chrome");

        NodeExample.run(scratch, url, "npm", "run", "build");
        var linting = new FutureTask<>(() -> NodeExample.run(scratch, "npm", "run", "lint"));
        new Thread(linting).start();
        String report = NodeExample.run(scratch, url, chromium, "npm", "test");
        linting.get();

        assertThat(report).containsPattern("pass [1-9]").contains("fail 0", "skipped 0");
    }
}
