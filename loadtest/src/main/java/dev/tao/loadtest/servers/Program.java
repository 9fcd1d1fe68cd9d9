package dev.tao.loadtest.servers;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A server's executable: an installed one, or else one unpacked from the distribution's packages. */
record Program(Path file, Map<String, String> environment) {
    private static final List<String> SYSTEM_FOLDERS =
            List.of("/usr/sbin", "/usr/local/sbin", "/usr/libexec", "/usr/local/mysql/bin");

    /** Finds the first of some executables, unpacking {@code product} with scripts/unpack if there is none. */
    static Program find(ProcessEnvironment environment, String product, String... names) throws IOException {
        Optional<Path> installed = installed(names);
        if (installed.isPresent()) {
            return new Program(installed.get(), Map.of());
        }
        String home = System.getenv().getOrDefault("HOME", System.getProperty("user.home"));
        String cache = System.getenv().getOrDefault("XDG_CACHE_HOME", "");
        Path root = Path.of(cache.isEmpty() ? home + "/.cache" : cache, "tao", product);
        List<String> folders = List.of(root + "/usr/sbin", root + "/usr/bin");
        if (search(folders, names).isEmpty()) {
            environment.say("unpacking %s into %s", product, root);
            try (InputStream script = requireNonNull(Program.class.getResourceAsStream("unpack"))) {
                Shell.run("bash", "-c", new String(script.readAllBytes(), UTF_8), "unpack", product);
            }
        }
        return new Program(search(folders, names).orElseThrow(), Map.of("LD_LIBRARY_PATH", libraryPath(root)));
    }

    static Optional<Path> installed(String... names) {
        List<String> folders =
                new ArrayList<>(List.of(System.getenv().getOrDefault("PATH", "").split(File.pathSeparator)));
        folders.addAll(SYSTEM_FOLDERS);
        return search(folders, names);
    }

    Program with(Map<String, String> more) {
        Map<String, String> both = new HashMap<>(environment);
        both.putAll(more);
        return new Program(file, both);
    }

    ProcessBuilder command(List<String> arguments) {
        var command = new ProcessBuilder(
                Stream.concat(Stream.of(file.toString()), arguments.stream()).toList());
        command.environment().putAll(environment);
        return command;
    }

    /** The first dotted number that {@code --version} prints. */
    String version() throws IOException {
        Matcher number = Pattern.compile("[ =](\\d+\\.\\d+\\.\\d+(-MariaDB)?)")
                .matcher(Shell.run(command(List.of("--version"))));
        return number.find() ? number.group(1) : "unknown";
    }

    private static Optional<Path> search(List<String> folders, String... names) {
        return folders.stream()
                .flatMap(folder -> Stream.of(names).map(name -> Path.of(folder, name)))
                .filter(Files::isExecutable)
                .findFirst();
    }

    private static String libraryPath(Path root) throws IOException {
        try (Stream<Path> files = Files.walk(root)) {
            return files.filter(file -> file.getFileName().toString().matches("lib.*\\.so\\..*"))
                    .map(file -> requireNonNull(file.getParent()).toString())
                    .distinct()
                    .collect(Collectors.joining(File.pathSeparator));
        }
    }
}
