package dev.tao.system.testing;

import dev.tao.cli.Main;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.Map;

/** One run of the {@code tao} command, in this process. */
public record Cli(int exit, String out, String err) {
    public static Cli run(String... args) {
        return run(Map.of(), args);
    }

    public static Cli run(Map<String, String> environment, String... args) {
        var out = new StringWriter();
        var err = new StringWriter();
        int exit = Main.run(environment, new PrintWriter(out, true), new PrintWriter(err, true), args);
        return new Cli(exit, out.toString(), err.toString());
    }
}
