package dev.tao.server.testing;

import dev.tao.server.Main;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** The {@code tao} command in a process of its own, for what needs real signals and pipes. */
public final class CliProcess {
    private CliProcess() {}

    public static ProcessBuilder of(String... args) {
        List<String> line = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xmx128m",
                "-XX:+UseSerialGC",
                "-XX:TieredStopAtLevel=1",
                "--enable-native-access=ALL-UNNAMED",
                "-cp",
                System.getProperty("java.class.path"),
                Main.class.getName()));
        line.addAll(List.of(args));
        var builder = new ProcessBuilder(line);
        builder.environment().keySet().removeIf(name -> name.startsWith("TAO_"));
        return builder;
    }
}
