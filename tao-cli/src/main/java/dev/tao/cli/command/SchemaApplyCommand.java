package dev.tao.cli.command;

import dev.tao.cli.flags.ClientSubcommand;
import dev.tao.cli.mirror.CutOver;
import dev.tao.cli.mirror.Destination;
import dev.tao.client.internal.admin.Admin;
import dev.tao.client.internal.route.RemoteTransport;
import dev.tao.protocol.wire.ClusterStatus;
import dev.tao.protocol.wire.Stat;
import dev.tao.schema.Schema;
import dev.tao.schema.SchemaChange;
import dev.tao.schema.SchemaFile;
import dev.tao.schema.TaoException;
import dev.tao.schema.Type;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.Callable;
import java.util.function.Supplier;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code tao schema apply}. */
@Command(name = "apply", description = "Change the stored schema to what a file declares, with no restart.")
@SuppressWarnings("NullAway.Init")
final class SchemaApplyCommand extends ClientSubcommand implements Callable<Integer> {
    private static final long POLL_MS = 100;
    private static final Duration NODES_LEARN_WITHIN = Duration.ofSeconds(10);

    /** Clients ask a follower about once a second. */
    private static final long CLIENTS_LEARN_WITHIN_MS = 1200;

    @Parameters(paramLabel = "FILE", description = "The whole schema, as it should be.")
    private Path file;

    @Option(names = "--dry-run", description = "Show the difference and change nothing.")
    private boolean dryRun;

    @Option(
            names = "--delete",
            paramLabel = "TYPE",
            description = "Remove this type, which the file leaves out, with all of its rows. Repeatable.")
    private Set<String> toDelete = new TreeSet<>();

    @Option(
            names = "--without-mirror",
            description = "Cut over although no mirror has caught up, and keep the rows as they are.")
    private boolean withoutMirror;

    @Override
    public Integer call() throws InterruptedException {
        Schema declared = SchemaFile.read(file);
        try (Admin admin = server.admin()) {
            Schema stored = admin.schema();
            checkNamesToDelete(stored, declared);
            SchemaChange change = SchemaChange.between(stored, declared, toDelete);
            List<String> differences = change.differences();
            differences.forEach(out()::println);
            if (differences.isEmpty()) {
                out().println("The stored schema is already the same.");
            } else if (dryRun) {
                out().println("Nothing was changed.");
            }
            if (dryRun
                    || (differences.isEmpty()
                            && stored.filling().isEmpty()
                            && stored.clearing().isEmpty())) {
                return 0;
            }
            var watcher = new SchemaWatcher(admin, stored, err());
            Schema schema =
                    watcher.await(differences.isEmpty() ? stored : alter(admin, stored, declared, change.result()));
            awaitNodes(admin, schema.version());
            watcher.awaitCopies(stored, schema);
            out().printf("The schema is at version %d.%n", schema.version());
            watcher.failures().forEach(failure -> err().println("tao: " + failure));
            if (!watcher.failures().isEmpty()) {
                err().println("The rest of the change stands. Correct the cause, and apply the file again.");
                return 1;
            }
            return 0;
        }
    }

    private Schema alter(Admin admin, Schema stored, Schema declared, Schema next) {
        Supplier<Schema> change = () -> admin.alter(stored.version(), declared, toDelete);
        List<Type> types = CutOver.typesOf(stored, next);
        if (types.isEmpty()) {
            return change.get();
        }
        try (RemoteTransport transport = RemoteTransport.connect(
                List.of(server.endpoint().address()), server.endpoint().access())) {
            var cutOver = new CutOver(new Destination(transport.cluster(), transport), types);
            if (!withoutMirror) {
                cutOver.awaitMirror().forEach(problem -> err().println("The mirror reports: " + problem));
            }
            return cutOver.run(change);
        }
    }

    /** A name that is already gone is no error, so that the command can be run again. */
    private void checkNamesToDelete(Schema stored, Schema declared) {
        for (String name : toDelete) {
            if (isIn(declared.lists(), name) && !isIn(stored.types(), name)) {
                throw TaoException.invalid(name + " is a list, which is removed by leaving it out of the file");
            }
            if (!isIn(stored.types(), name) && !isIn(stored.lists(), name)) {
                err().printf("The stored schema has no type %s to delete.%n", TaoException.quote(name));
            }
        }
    }

    private static boolean isIn(List<? extends Type> types, String name) {
        return types.stream().anyMatch(type -> type.name().equals(name));
    }

    /** Waits until nodes and clients have the new schema, so that a script can use it at once. */
    private void awaitNodes(Admin admin, int version) throws InterruptedException {
        long deadline = System.nanoTime() + NODES_LEARN_WITHIN.toNanos();
        for (String address : admin.status().nodes().stream()
                .map(ClusterStatus.Member::address)
                .distinct()
                .toList()) {
            try (Admin node = server.endpoint().at(address).admin()) {
                while (node.stats().get(Stat.SCHEMA_VERSION) < version) {
                    if (System.nanoTime() - deadline > 0) {
                        throw TaoException.unavailable("it has not read the catalog");
                    }
                    Thread.sleep(POLL_MS);
                }
            } catch (TaoException e) {
                err().printf("%s may not have the new schema yet: %s%n", address, e.getMessage());
            }
        }
        Thread.sleep(CLIENTS_LEARN_WITHIN_MS);
    }
}
