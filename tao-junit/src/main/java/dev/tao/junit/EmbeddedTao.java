package dev.tao.junit;

import dev.tao.client.Tao;
import dev.tao.node.placement.Databases;
import dev.tao.schema.ErrorCode;
import dev.tao.schema.Schema;
import dev.tao.schema.SchemaFile;
import dev.tao.schema.TaoException;
import dev.tao.server.Server;
import dev.tao.server.ServerSettings;
import dev.tao.sql.Node;
import dev.tao.sql.jdbc.JdbcDatabases;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.OptionalInt;
import java.util.Set;
import org.apache.commons.io.FileUtils;

/** What {@code tao dev --ephemeral} runs, inside this JVM: an empty graph on free loopback ports. Thread-safe. */
public final class EmbeddedTao implements AutoCloseable {
    private static final long CACHE_BYTES = 32 << 20;
    private static final Duration STALENESS_MAX = Duration.ofMinutes(5);
    /** Far more than it needs, since a build machine can be very busy. */
    private static final Duration START_MAX = Duration.ofMinutes(1);

    private final Deque<Runnable> closers = new ArrayDeque<>();
    private final Path folder;
    private final Server server;
    private final Tao client;

    private EmbeddedTao(Schema schema, Path folder) {
        this.folder = folder;
        closers.push(() -> FileUtils.deleteQuietly(folder.toFile()));
        try {
            List<String> urls = List.of(JdbcDatabases.sqliteUrl(folder.resolve("tao.db")));
            JdbcDatabases.init(urls, schema, OptionalInt.empty());
            server = new Server(
                    Databases.of(JdbcDatabases.open(urls)),
                    new ServerSettings(
                            Set.of(Node.Role.LEADER, Node.Role.FOLLOWER),
                            "127.0.0.1",
                            0,
                            0,
                            "default",
                            CACHE_BYTES,
                            STALENESS_MAX.toMillis(),
                            false));
            closers.push(server::discard);
            awaitReady(server);
            client = Tao.connect(server.address());
            closers.push(client::close);
        } catch (RuntimeException | Error e) {
            close();
            throw e;
        }
    }

    /** Starts a tao and returns once it is ready. {@link SchemaFile} reads a schema. */
    public static EmbeddedTao start(Schema schema) {
        try {
            return new EmbeddedTao(schema, Files.createTempDirectory("tao-"));
        } catch (IOException e) {
            throw new TaoException(
                    ErrorCode.UNAVAILABLE,
                    "cannot create a folder at " + e.getMessage() + "; set java.io.tmpdir to one that you can write to",
                    e);
        }
    }

    /** Returns a client, which is closed with the server. */
    public Tao client() {
        return client;
    }

    /** Returns the binary port as host:port, for {@link Tao#connect}. */
    public String address() {
        return server.address();
    }

    /** Returns the URL of the gateway, such as {@code http://127.0.0.1:40123}. */
    public String httpUrl() {
        return server.httpUrl();
    }

    /** Stops the client and the server, and deletes the data. */
    @Override
    public synchronized void close() {
        // A test that timed out leaves its thread interrupted, which would cut the waits in here short.
        boolean interrupted = Thread.interrupted();
        while (!closers.isEmpty()) {
            closers.pop().run();
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }

    Path folder() {
        return folder;
    }

    private static void awaitReady(Server server) {
        long began = System.nanoTime();
        while (!server.isReady()) {
            if (System.nanoTime() - began > START_MAX.toNanos()) {
                throw TaoException.unavailable("the embedded tao was not ready after a minute; its log has the cause");
            }
            try {
                Thread.sleep(2);
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
                throw TaoException.unavailable("interrupted while the embedded tao was starting");
            }
        }
    }
}
