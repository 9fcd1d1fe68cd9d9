package dev.tao.sql.testing;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.awaitility.Awaitility;

/** A {@code mariadbd} or {@code mysqld} of this JVM's own, on loopback and in a temporary folder. */
public final class PrivateServer {
    /** Careless defaults on purpose: the store must not depend on the server's. */
    static final List<String> OPTIONS = List.of(
            "--character-set-server=latin1",
            "--collation-server=latin1_swedish_ci",
            "--sql-mode=",
            "--max-allowed-packet=16M",
            "--max-connections=500",
            "--skip-name-resolve");

    /** Kills the server when its input closes, which it does however the JVM ends. */
    private static final String WATCHDOG =
            "exec 3<&0; \"$@\" & server=$!; (read -r line <&3; kill -9 $server) & watcher=$!; wait $server; kill $watcher 2>/dev/null";

    private final Path binary = findBinary();
    private final Path base = binary.getParent().getParent();
    private final Path folder = TempFolders.create();
    private final Path log = folder.resolve("log");
    private final int port = freePort();
    private final List<String> settings = new ArrayList<>();
    private volatile Process running;

    private PrivateServer() throws IOException {}

    /** Returns once it answers. */
    public static PrivateServer start(String... options) {
        try {
            var server = new PrivateServer();
            server.install();
            server.settings.addAll(List.of(options));
            server.run();
            return server;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public static boolean isInstalled() {
        return installed().isPresent();
    }

    /** Stops it cleanly and starts it with one more option. The accounts are made already, and it may be read-only. */
    public void restartWith(String option) throws IOException {
        TestDatabases.execute(url(), "SHUTDOWN");
        running.onExit().join();
        settings.removeIf(setting -> setting.startsWith("--init-file="));
        settings.add(option);
        run();
    }

    private void install() throws IOException {
        List<String> common = new ArrayList<>(List.of(
                "--no-defaults", "--basedir=" + base, "--datadir=" + folder.resolve("data"), "--tmpdir=" + folder));
        if (System.getProperty("user.name").equals("root")) {
            common.add("--user=root");
        }
        Process installer = binary.endsWith("mariadbd")
                ? launch(
                        List.of(base.resolve("bin/mariadb-install-db").toString()),
                        common,
                        List.of("--auth-root-authentication-method=normal", "--skip-test-db", "--skip-name-resolve"))
                : launch(List.of(binary.toString()), common, List.of("--initialize-insecure"));
        if (installer.onExit().join().exitValue() != 0) {
            throw failure();
        }
        // MySQL's only account is root@localhost, which a TCP connection does not match without name resolution.
        Path accounts = Files.writeString(folder.resolve("accounts.sql"), """
                CREATE USER IF NOT EXISTS tester@'127.0.0.1' IDENTIFIED BY 'tester-password';
                GRANT ALL ON *.* TO tester@'127.0.0.1' WITH GRANT OPTION;
                """);
        settings.addAll(common);
        settings.addAll(OPTIONS);
        settings.addAll(List.of(
                "--bind-address=127.0.0.1",
                "--port=" + port,
                "--socket=" + folder.resolve("socket"),
                "--pid-file=" + folder.resolve("pid"),
                "--init-file=" + accounts,
                // Some builds allow no files by default, and the importer's tests write dumps.
                "--secure-file-priv=" + Files.createDirectory(folder.resolve("files")),
                "--loose-mysqlx=OFF",
                "--innodb-buffer-pool-size=256M"));
        Runtime.getRuntime().addShutdownHook(new Thread(() -> {
            crash();
            TempFolders.delete(folder);
        }));
    }

    public String url() {
        return "jdbc:mysql://127.0.0.1:" + port + "/?user=tester&password=tester-password";
    }

    /** Starts it unless it is running, and returns once it answers. */
    void run() throws IOException {
        if (running == null || !running.isAlive()) {
            running = launch(List.of("sh", "-c", WATCHDOG, "sh", binary.toString()), settings);
        }
        Awaitility.await()
                .pollInterval(Duration.ofMillis(20))
                .atMost(Duration.ofMinutes(2))
                .until(() -> answers(running, url()));
    }

    private boolean answers(Process server, String url) throws IOException {
        if (!server.isAlive()) {
            throw failure();
        }
        try {
            TestDatabases.connect(url).close();
            return true;
        } catch (SQLException notYet) {
            return false;
        }
    }

    /** kill -9. */
    public void crash() {
        try {
            running.getOutputStream().close();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        running.onExit().join();
    }

    @SafeVarargs
    private Process launch(List<String>... parts) throws IOException {
        List<String> command = new ArrayList<>();
        for (List<String> part : parts) {
            command.addAll(part);
        }
        return withLibraries(binary, new ProcessBuilder(command))
                .redirectErrorStream(true)
                .redirectOutput(log.toFile())
                .start();
    }

    /** Lets a program that was unpacked find the libraries that came with it. */
    static ProcessBuilder withLibraries(Path program, ProcessBuilder builder) throws IOException {
        if (program.startsWith(unpacked())) {
            try (Stream<Path> files = Files.walk(unpacked())) {
                builder.environment()
                        .put(
                                "LD_LIBRARY_PATH",
                                files.filter(file ->
                                                file.getFileName().toString().matches("lib.*\\.so\\..*"))
                                        .map(file -> file.getParent().toString())
                                        .distinct()
                                        .collect(Collectors.joining(File.pathSeparator)));
            }
        }
        return builder;
    }

    private IllegalStateException failure() throws IOException {
        return new IllegalStateException(binary + " did not start:\n" + Files.readString(log));
    }

    /** Where scripts/unpack puts it. */
    static Path unpacked() {
        String home = System.getenv().getOrDefault("HOME", System.getProperty("user.home"));
        String cache = System.getenv().getOrDefault("XDG_CACHE_HOME", "");
        return Path.of(cache.isEmpty() ? home + "/.cache" : cache, "tao", "mariadb");
    }

    private static Optional<Path> installed() {
        List<String> folders =
                new ArrayList<>(List.of(System.getenv().getOrDefault("PATH", "").split(File.pathSeparator)));
        folders.addAll(List.of(
                "/usr/sbin", "/usr/local/sbin", "/usr/libexec", "/usr/local/mysql/bin", unpacked() + "/usr/sbin"));
        return folders.stream()
                .flatMap(folder -> Stream.of(Path.of(folder, "mariadbd"), Path.of(folder, "mysqld")))
                .filter(Files::isExecutable)
                .findFirst();
    }

    private static Path findBinary() throws IOException {
        Path found = installed()
                .orElseThrow(
                        () -> new IllegalStateException(
                                "The tests need a MySQL server. Run ./check, which unpacks one on Debian and"
                                        + " Ubuntu; or install MySQL 8 or MariaDB 10.11, start Docker, or set TAO_TEST_MYSQL to a test server's JDBC URL."));
        // Homebrew's is a link into the folder that holds the rest of the installation.
        return found.startsWith(unpacked()) ? found : found.toRealPath();
    }

    private static int freePort() throws IOException {
        try (var socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            return socket.getLocalPort();
        }
    }
}
