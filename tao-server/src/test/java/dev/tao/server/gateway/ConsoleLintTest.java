package dev.tao.server.gateway;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tao.schema.testing.Heavy;
import dev.tao.server.testing.Tool;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Heavy
class ConsoleLintTest {
    @Test
    void theScriptsPassTscAndEslint(@TempDir Path scratch) throws IOException, InterruptedException {
        String npm = Tool.find("npm");
        String module = "--prefix=" + Path.of("").toAbsolutePath();
        Tool.run(scratch, npm, "ci", module, "--prefer-offline", "--no-audit", "--no-fund")
                .succeeded();
        Tool check = Tool.run(scratch, npm, "run", "check", module);
        assertThat(check.exit()).as(check.out() + check.err()).isZero();
    }
}
