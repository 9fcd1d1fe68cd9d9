package dev.tao.system.fuzz;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import dev.tao.schema.bytes.Blob;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The fuzz targets without the fuzzer: on seeded damage to valid inputs, and on what Jazzer once found. */
@Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class ParsersTest {

    static Set<String> targets() {
        return Target.all().keySet();
    }

    @ParameterizedTest
    @MethodSource("targets")
    void takesValidInputAndSurvivesDamageToIt(String name) {
        try (Target target = Target.named(name)) {
            List<Blob> seeds = target.seeds();
            assertThat(seeds).allMatch(seed -> target.check(seed.array()));
            var random = new Random(name.hashCode());
            var damage = new Damage(seeds);
            int refused = 0;
            for (int i = 0; i < target.everydayInputs(); i++) {
                byte[] input = seeds.get(random.nextInt(seeds.size())).array();
                for (int edits = 1 + random.nextInt(3); edits > 0; edits--) {
                    input = damage.apply(input, random);
                }
                try {
                    refused += target.check(input) ? 0 : 1;
                } catch (RuntimeException | AssertionError e) {
                    throw new AssertionError("on the input " + HexFormat.of().formatHex(input), e);
                }
            }
            assertThat(refused).isBetween(1, target.everydayInputs() - 1);
        }
    }

    static List<Path> findings() throws IOException {
        try (Stream<Path> files = Files.walk(Target.findings(""))) {
            return files.filter(Files::isRegularFile).sorted().toList();
        }
    }

    @ParameterizedTest
    @MethodSource("findings")
    void survivesWhatOnceBrokeIt(Path input) {
        try (Target target = Target.named(input.getParent().getFileName().toString())) {
            assertThatCode(() -> target.check(Files.readAllBytes(input))).doesNotThrowAnyException();
        }
    }
}
