package dev.tao.system.testing;

import dev.tao.cli.Main;
import dev.tao.loadtest.servers.TaoProgram;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** The {@code tao} command in a process of its own, for what needs real signals and pipes. */
public final class CliProcess {
    private CliProcess() {}

    public static ProcessBuilder of(String... args) {
        return of(List.of("-XX:TieredStopAtLevel=1"), List.of(args));
    }

    public static ProcessBuilder of(List<String> jvmOptions, List<String> args) {
        List<String> line = new ArrayList<>(
                List.of(jdkTool("java"), "--enable-native-access=ALL-UNNAMED", "-Xmx128m", "-XX:+UseSerialGC"));
        line.addAll(jvmOptions);
        ClassArchive.use();
        line.addAll(TaoProgram.classPathArguments());
        line.add(Main.class.getName());
        line.addAll(args);
        var builder = new ProcessBuilder(line);
        builder.environment().keySet().removeIf(name -> name.startsWith("TAO_"));
        return builder;
    }

    static String jdkTool(String name) {
        return Path.of(System.getProperty("java.home"), "bin", name).toString();
    }
}
