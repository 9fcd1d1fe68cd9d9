package dev.tao.loadtest.servers;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** This process's cores, split into one for the servers and the rest for the driver, in the notation of taskset. */
record Cores(String all, String server, String driver) {
    private static final String ALLOWED = "Cpus_allowed_list:";
    private static final int PIN_TRIES = 50;
    private static final long PIN_PAUSE_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

    /** Empty where nothing can be pinned: with one core, or without Linux's taskset. */
    static Optional<Cores> ofThisProcess() throws IOException {
        if (Program.installed("taskset").isEmpty()) {
            return Optional.empty();
        }
        return Files.readAllLines(Path.of("/proc/self/status")).stream()
                .filter(line -> line.startsWith(ALLOWED))
                .findFirst()
                .flatMap(line -> split(line.substring(ALLOWED.length()).strip()));
    }

    static Optional<Cores> split(String list) {
        List<String> cores = Stream.of(list.split(",", -1))
                .map(range -> range.split("-", -1))
                .flatMapToInt(ends ->
                        IntStream.rangeClosed(Integer.parseInt(ends[0]), Integer.parseInt(ends[ends.length - 1])))
                .mapToObj(Integer::toString)
                .toList();
        int last = cores.size() - 1;
        return last == 0
                ? Optional.empty()
                : Optional.of(new Cores(list, cores.get(last), String.join(",", cores.subList(0, last))));
    }

    /** Moves every thread of a process, unless it has ended. */
    static void pin(long pid, String cores) throws IOException {
        for (int tries = 1; ProcessHandle.of(pid).isPresent(); tries++) {
            try {
                Shell.run("taskset", "--all-tasks", "--cpu-list", "--pid", cores, Long.toString(pid));
                return;
            } catch (IOException e) {
                if (tries == PIN_TRIES) {
                    throw new IOException("taskset could not move process " + pid + " to cores " + cores, e);
                }
                // taskset gives up when a thread ends under it, and a server ends many when a pool is closed.
                LockSupport.parkNanos(PIN_PAUSE_NANOS);
            }
        }
    }
}
