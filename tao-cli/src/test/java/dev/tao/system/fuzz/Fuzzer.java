package dev.tao.system.fuzz;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.tao.schema.bytes.Blob;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.OptionalInt;
import java.util.Set;
import java.util.function.BiPredicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Runs Jazzer on each target in turn, in a JVM of its own. The {@code fuzz} profile starts it. */
public final class Fuzzer {
    private static final int HOOK_BYTES = 32 << 10;

    private static Target target;
    private static boolean hasBegun;

    private Fuzzer() {}

    /** Takes the seconds for each target, then a pattern for the targets' names. */
    public static void main(String[] args) throws IOException, InterruptedException {
        List<String> names = Target.all().keySet().stream()
                .filter(Pattern.compile(args[1]).asMatchPredicate())
                .toList();
        Parsing.require(
                !names.isEmpty(),
                "fuzz.targets matches none of %s",
                Target.all().keySet());
        List<String> broken = new ArrayList<>();
        for (String name : names) {
            if (!survives(name, Integer.parseInt(args[0]))) {
                broken.add(name);
            }
        }
        Parsing.require(broken.isEmpty(), "Jazzer broke %s", broken);
    }

    /** Jazzer calls this. */
    public static void fuzzerInitialize(String[] args) {
        target = Target.named(args[0]);
    }

    /** Jazzer calls this. */
    public static void fuzzerTestOneInput(byte[] input) throws ReflectiveOperationException {
        if (!hasBegun) {
            hasBegun = true;
            allowOwnServer();
        }
        target.check(input);
    }

    /** From the first input on, Jazzer reports any other connection. Only the {@code fuzz} profile has its classes. */
    private static void allowOwnServer() throws ReflectiveOperationException {
        BiPredicate<String, Integer> isOwn = (host, port) ->
                Set.of("localhost", "127.0.0.1").contains(host) && target.port().equals(OptionalInt.of(port));
        Class.forName("com.code_intelligence.jazzer.api.BugDetectors")
                .getMethod("allowNetworkConnections", BiPredicate.class)
                .invoke(null, isOwn);
    }

    private static boolean survives(String name, int seconds) throws IOException, InterruptedException {
        Path corpus = Files.createDirectories(Path.of("target", "fuzz", name));
        List<Blob> seeds;
        try (Target named = Target.named(name)) {
            seeds = named.seeds();
        }
        for (Blob seed : seeds) {
            Files.write(corpus.resolve("seed-" + seed.sha256()), seed.array());
        }
        Path dictionary = Files.write(
                corpus.resolveSibling(name + ".dict"),
                new Damage(seeds)
                        .words().stream()
                                .map(word ->
                                        '"' + HexFormat.of().withPrefix("\\x").formatHex(word.array()) + '"')
                                .toList());
        Path findings = Files.createDirectories(Target.findings(name));
        Path log = corpus.resolveSibling(name + ".log");
        int exit = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-Xmx512m",
                        "-XX:+UseSerialGC",
                        "-XX:-OmitStackTraceInFastThrow",
                        "-XX:+EnableDynamicAgentLoading",
                        // Jazzer's check of Unsafe throws on Netty's queues.
                        "-Dio.netty.noUnsafe=true",
                        "-D" + Parsing.HOOK_BYTES_PROPERTY + "=" + HOOK_BYTES,
                        "-cp",
                        System.getProperty("java.class.path"),
                        "com.code_intelligence.jazzer.Jazzer",
                        "--target_class=" + Fuzzer.class.getName(),
                        "--target_args=" + name,
                        "--instrumentation_includes=dev.tao.**",
                        // It takes each regular expression apart as it is compiled, and would spend the parser's budget
                        // on that.
                        "--disabled_hooks=com.code_intelligence.jazzer.sanitizers.RegexRoadblocks",
                        "--reproducer_path=" + corpus.getParent(),
                        "-artifact_prefix=" + findings + "/",
                        "-max_total_time=" + seconds,
                        "-dict=" + dictionary,
                        "-max_len=8192",
                        "-timeout=10",
                        "-use_value_profile=1",
                        corpus.toString())
                .redirectErrorStream(true)
                .redirectOutput(log.toFile())
                .start()
                .waitFor();
        try (Stream<String> lines = Files.lines(log, ISO_8859_1)) {
            String outcome = exit == 0
                    ? lines.filter(line -> line.startsWith("Done ")).findFirst().orElseThrow()
                    : "FAILED; see " + log.toAbsolutePath();
            System.out.println(name + ": " + outcome);
        }
        return exit == 0;
    }
}
