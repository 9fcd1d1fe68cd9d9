package dev.tao.cli.command;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.tao.cli.flags.Subcommand;
import dev.tao.cli.mirror.Destination;
import dev.tao.cli.mirror.MirrorOptions;
import dev.tao.node.placement.Databases;
import dev.tao.schema.ErrorCode;
import dev.tao.schema.FieldType;
import dev.tao.schema.Schema;
import dev.tao.schema.SchemaFile;
import dev.tao.schema.TaoException;
import dev.tao.server.Server;
import dev.tao.server.ServerSettings;
import dev.tao.sql.Node;
import dev.tao.sql.jdbc.DatabaseUrl;
import dev.tao.sql.jdbc.JdbcDatabases;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintWriter;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code tao dev}. */
@Command(name = "dev", description = "Run a leader and a follower in one process, and set up their store.")
@SuppressWarnings("NullAway.Init")
public final class DevCommand extends Subcommand implements Callable<Integer> {
    private enum Storage {
        DATA,
        EPHEMERAL,
        MYSQL
    }

    @Mixin
    private MysqlOption mysql;

    @Mixin
    private LossyOption lossy;

    @Mixin
    private NodeOptions node;

    @Option(
            names = "--data",
            paramLabel = "DIR",
            description = "Keep the data in SQLite in this folder (default: ./tao-data).")
    private @Nullable Path data;

    @Option(names = "--ephemeral", description = "Keep the data only until the process stops.")
    private boolean ephemeral;

    @Option(
            names = "--schema",
            paramLabel = "FILE",
            description = "The schema of a new store (default: an example social schema).")
    private @Nullable Path schemaFile;

    @Option(
            names = "--mirror",
            paramLabel = "URL",
            description =
                    "Also mirror this MySQL or MariaDB database. Without --schema, a new store's schema is drafted from its tables.")
    private @Nullable String mirrorUrl;

    @Mixin
    private MirrorOptions mirrorOptions;

    @Override
    public Integer call() throws InterruptedException {
        ServerSettings settings =
                node.settings(Set.of(Node.Role.LEADER, Node.Role.FOLLOWER), NodeOptions.DEFAULT_TIER, false);
        if (node.hasReplicas()) {
            throw usageError("tao dev takes no --replica; run tao leader and tao follower in that region");
        }
        Storage storage = storage();
        DevMirror mirror = mirrorUrl == null
                ? null
                : new DevMirror(
                        mirrorOptions.settings(DatabaseUrl.parseAll(List.of(mirrorUrl), mysql.caFile())
                                .get(0)),
                        err());
        Schema schema =
                schemaFile != null ? SchemaFile.read(schemaFile) : mirror == null ? exampleSchema() : mirror.draft();
        if (mirror != null) {
            mirror.check(schema);
        }
        // Before a store is created, so that a start that fails leaves nothing behind.
        requireFree(settings.host(), settings.port(), "--port");
        requireFree(settings.host(), settings.httpPort(), "--http-port");
        Path folder = storage == Storage.MYSQL ? null : createFolder(storage);
        Runnable cleanUp = () -> {
            if (storage == Storage.EPHEMERAL) {
                FileUtils.deleteQuietly(requireNonNull(folder).toFile());
            }
        };
        try {
            List<String> urls =
                    folder == null ? mysql.urls() : List.of(JdbcDatabases.sqliteUrl(folder.resolve("tao.db")));
            Path caFile = folder == null ? mysql.caFile() : null;
            Databases databases = setUp(urls, caFile, schema);
            Schema stored = databases.cluster().schema();
            if (schemaFile != null && !schema.declaresSameAs(stored)) {
                stored.calledOff().values().forEach(err()::println);
                err().printf(
                                "%s differs from the stored schema, which is the one in use; to change it, run tao schema apply %s while this is up.%n",
                                schemaFile, schemaFile);
            }
            if (mirror != null) {
                mirror.checkStored(stored, schema);
            }
            var server = new Server(databases, settings);
            return Foreground.serve(
                    server,
                    () -> {
                        if (mirror != null) {
                            mirror.start(new Destination(databases.cluster(), server.localTransport()));
                        }
                        printWelcome(server, stored, settings);
                    },
                    Duration.ZERO,
                    () -> Optional.ofNullable(mirror).ifPresent(DevMirror::stop),
                    cleanUp);
        } catch (TaoException e) {
            cleanUp.run();
            throw e;
        }
    }

    /** Initialising needs every database, but an existing store can open while some are down. */
    private Databases setUp(List<String> urls, @Nullable Path caFile, Schema schema) {
        try {
            JdbcDatabases.init(urls, caFile, schema, OptionalInt.empty(), lossy.isAccepted());
        } catch (TaoException outage) {
            if (outage.code() != ErrorCode.UNAVAILABLE || urls.size() == 1) {
                throw outage;
            }
            try {
                return Databases.of(JdbcDatabases.open(urls, List.of(), caFile));
            } catch (TaoException needsSettingUp) {
                outage.addSuppressed(needsSettingUp);
                throw outage;
            }
        }
        return Databases.of(JdbcDatabases.open(urls, List.of(), caFile));
    }

    /** A flag on the command line wins over one from a variable or a file. */
    private Storage storage() {
        List<Storage> set = Stream.of(Storage.values())
                .filter(storage -> switch (storage) {
                    case DATA -> data != null;
                    case EPHEMERAL -> ephemeral;
                    case MYSQL -> mysql.isGiven();
                })
                .toList();
        List<Storage> typed = set.stream()
                .filter(storage -> isTyped("--" + storage.name().toLowerCase(Locale.ROOT)))
                .toList();
        List<Storage> chosen = typed.isEmpty() ? set : typed;
        if (chosen.size() > 1) {
            throw usageError("give only one of --data, --ephemeral and --mysql");
        }
        return chosen.isEmpty() ? Storage.DATA : chosen.get(0);
    }

    private static void requireFree(String host, int port, String flag) {
        try {
            new ServerSocket(port, 1, InetAddress.getByName(host)).close();
        } catch (IOException e) {
            throw TaoException.unavailable("cannot listen on %s:%d (%s); stop what uses it or pick another %s"
                    .formatted(host, port, e.getMessage(), flag));
        }
    }

    private Path createFolder(Storage storage) {
        Path folder = data == null ? Path.of("tao-data") : data;
        try {
            return storage == Storage.EPHEMERAL ? Files.createTempDirectory("tao-") : Files.createDirectories(folder);
        } catch (IOException e) {
            throw TaoException.invalid("cannot create a folder for the data at " + e.getMessage()
                    + "; give --data a folder that you can write to");
        }
    }

    private static Schema exampleSchema() {
        try (InputStream file = requireNonNull(DevCommand.class.getResourceAsStream("social.yaml"))) {
            return SchemaFile.parse(new String(file.readAllBytes(), UTF_8));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private void printWelcome(Server server, Schema schema, ServerSettings settings) {
        PrintWriter out = out();
        String base = server.httpUrl() + "/v1";
        out.printf("%s%n%nThe console is at %s/%n", Foreground.readyLine("tao", server), server.httpUrl());
        out.printf(
                "Try%s:%n  curl %s/schema%n",
                !settings.access().asksForTokens() ? "" : ", each with -H \"Authorization: Bearer $TOKEN\"", base);
        if (!schema.tables().isEmpty()) {
            printReads(schema, base);
            return;
        }
        schema.objectTypes().stream().findFirst().ifPresent(type -> {
            String fields = type.fields().stream()
                    .filter(field -> field.type() == FieldType.STRING)
                    .findFirst()
                    .map(field -> "\"" + field.name() + "\": \"Ada\"")
                    .orElse("");
            out.printf("  curl %s/objects/%s -d '{\"fields\": {%s}}'%n", base, type.name(), fields);
        });
        schema.assocTypes().stream().findFirst().ifPresent(type -> {
            String list = base + "/assocs/1/" + type.name();
            out.printf("  curl -X PUT %s/2%n  curl %s%n  curl %s/count%n", list, list, list);
        });
    }

    /** A mirrored type takes no writes. */
    private void printReads(Schema schema, String base) {
        out().printf("  curl %s/status%n", base);
        schema.objectTypes().stream()
                .findFirst()
                .ifPresent(type -> out().printf("  curl %s/objects/%s/1%n", base, type.name()));
        schema.assocTypesAndLists().stream()
                .findFirst()
                .ifPresent(type -> out().printf("  curl %s/assocs/1/%s%n", base, type.name()));
    }
}
