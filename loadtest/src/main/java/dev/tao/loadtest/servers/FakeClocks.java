package dev.tao.loadtest.servers;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;

/** Lets each process have its own wall clock, which can be set while it runs, by preloading libfaketime. */
public final class FakeClocks {
    private static final String LIBRARY = "libfaketimeMT.so.1";
    private static final long PROBE_SECONDS = 86_400;

    private final ProcessEnvironment environment;
    private final Path library;
    private final Path libraryWithoutWaits;
    private final Path libraryForServers;

    public FakeClocks(ProcessEnvironment environment, boolean serversAreMariaDb) throws IOException {
        this.environment = environment;
        this.library =
                findLibrary(Program.find(environment, "faketime", "faketime").file());
        // libfaketime's version of this function ends every wait on the monotonic clock at once, so a JVM or
        // MySQL would spin. They get a copy of the library in which the function is renamed.
        this.libraryWithoutWaits = Files.writeString(
                environment.folder().resolve(LIBRARY),
                Files.readString(library, ISO_8859_1).replace("pthread_cond_timedwait", "pthread_cond_left_out_"),
                ISO_8859_1);
        this.libraryForServers = serversAreMariaDb ? library : libraryWithoutWaits;
    }

    /** The environment of a database server, whose clock is right until {@link #set} is called. */
    public Map<String, String> forServer(String name) throws IOException {
        return environment(name, libraryForServers);
    }

    public Map<String, String> forJava(String name) throws IOException {
        return environment(name, libraryWithoutWaits);
    }

    /** The process follows within a second, and so does any that is started later under its name. */
    public void set(String name, long secondsAhead) throws IOException {
        Path next = Files.writeString(
                environment.folder().resolve("next.clock"), String.format(Locale.ROOT, "%+d%n", secondsAhead));
        Files.move(next, fileOf(name), StandardCopyOption.ATOMIC_MOVE);
    }

    /** A preload that fails only warns, so this checks that the processes have the library and that it moves a clock. */
    public void requireWorking(List<ChildProcess> processes) throws IOException, InterruptedException {
        for (ChildProcess process : processes) {
            if (!Files.readString(Path.of("/proc/" + process.pid() + "/maps"), ISO_8859_1)
                    .contains(LIBRARY)) {
                throw new IOException(process.name() + " did not load " + LIBRARY);
            }
        }
        for (Path preloaded : List.of(library, libraryWithoutWaits)) {
            var date = new ProcessBuilder("date", "+%s");
            date.environment().putAll(environment("probe", preloaded));
            set("probe", PROBE_SECONDS);
            long least = Instant.now().getEpochSecond() + PROBE_SECONDS / 2;
            ChildProcess probe =
                    environment.start("clock-probe-" + (preloaded.equals(library) ? "original" : "copy"), date);
            probe.awaitSuccess();
            if (probe.output().lines().noneMatch(line -> line.matches("\\d+") && Long.parseLong(line) > least)) {
                throw new IOException(preloaded + " does not move a clock; date said "
                        + probe.output().strip());
            }
        }
    }

    private Map<String, String> environment(String name, Path preloaded) throws IOException {
        set(name, 0);
        return Map.of(
                "LD_PRELOAD",
                preloaded.toString(),
                "FAKETIME_TIMESTAMP_FILE",
                fileOf(name).toString(),
                "FAKETIME_CACHE_DURATION",
                "1",
                "FAKETIME_DONT_FAKE_MONOTONIC",
                "1");
    }

    private Path fileOf(String name) {
        return environment.folder().resolve(name + ".clock");
    }

    /** Distributions put it in {@code lib/faketime}, {@code lib64/faketime} or {@code lib/ARCH/faketime}. */
    private static Path findLibrary(Path command) throws IOException {
        Path prefix =
                requireNonNull(requireNonNull(command.toRealPath().getParent()).getParent());
        String arch = Shell.run("uname", "-m").strip();
        return Stream.of("lib/" + arch + "-linux-gnu", "lib64", "lib")
                .map(folder -> prefix.resolve(folder).resolve("faketime").resolve(LIBRARY))
                .filter(Files::exists)
                .findFirst()
                .orElseThrow(
                        () -> new IOException("there is no " + LIBRARY + " under " + prefix + "; chaos needs Linux"));
    }
}
