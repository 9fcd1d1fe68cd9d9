package dev.tao.examples.social;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tao.client.Tao;
import dev.tao.junit.TaoTest;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;

class DemoTest {
    @Nested
    @TaoTest(schemaResource = "/social.yaml")
    class OnItsSchema {
        @Test
        void printsWhatTheReadmeShowsEveryTime(Tao tao) throws Exception {
            for (int run = 0; run < 2; run++) {
                var out = new ByteArrayOutputStream();
                Demo.play(tao, new PrintStream(out, true, UTF_8));

                assertThat(Files.readString(Path.of("README.md"))).contains("```text\n" + out.toString(UTF_8) + "```");
            }
        }
    }

    @Nested
    @TaoTest(schema = "objects: {user: {fields: {name: string}}}")
    class OnAnotherSchema {
        @Test
        void saysWhichItNeeds(Tao tao) {
            assertThatThrownBy(() -> Demo.play(tao, System.out)).hasMessageContaining("--schema");
        }
    }
}
