package dev.tao.loadtest.servers;

import java.util.ArrayList;
import java.util.List;

/** The {@code tao} command, to be run in a JVM of its own from this one's class path. */
public record TaoProgram(String mainClass, List<String> jvmOptions) {
    /** A system property that names a java argument file, which gives the class path in place of this JVM's. */
    public static final String ARGUMENT_FILE = "tao.java.argumentFile";

    /** The arguments of {@code java} that say where the classes are. */
    public static List<String> classPathArguments() {
        String file = System.getProperty(ARGUMENT_FILE);
        return file == null ? List.of("-cp", System.getProperty("java.class.path")) : List.of("@" + file);
    }

    public ProcessBuilder command(List<String> databaseUrls, List<String> arguments) {
        List<String> line = new ArrayList<>(List.of(Shell.jdkTool("java")));
        line.addAll(jvmOptions);
        line.addAll(classPathArguments());
        line.add(mainClass);
        line.addAll(arguments);
        var command = new ProcessBuilder(line);
        // The user's settings must not reach these nodes, nor the password a command line.
        command.environment().keySet().removeIf(name -> name.startsWith("TAO_"));
        command.environment().put("TAO_MYSQL", String.join(" ", databaseUrls));
        return command;
    }
}
