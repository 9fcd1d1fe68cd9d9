package dev.tao.cli.command;

import dev.tao.client.internal.admin.Admin;
import dev.tao.protocol.mirror.Mark;
import dev.tao.protocol.mirror.MirrorStatus;
import dev.tao.schema.Schema;
import dev.tao.schema.Type;
import java.io.PrintWriter;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;

/** Follows the filling and clearing that a change of the schema has begun. */
final class SchemaWatcher {
    private static final long POLL_MS = 100;

    private static final Duration MIRROR_GRACE = Mark.LEASE.plusSeconds(1);

    private final Admin admin;
    private final PrintWriter err;

    /** A removed index no longer has its name, so names are kept from the earliest schema that has them. */
    private final Map<Integer, String> names = new HashMap<>();

    private final Set<Integer> filling = new TreeSet<>();
    private final Set<Integer> clearing = new HashSet<>();
    private final List<String> failures = new ArrayList<>();

    /** {@code before} is the schema that was changed. */
    SchemaWatcher(Admin admin, Schema before, PrintWriter err) {
        this.admin = admin;
        this.err = err;
        keepNames(before);
    }

    /** Returns the first schema, from this one on, in which nothing is being filled or cleared. */
    Schema await(Schema applied) throws InterruptedException {
        Schema schema = applied;
        note(schema);
        while (!schema.filling().isEmpty() || !schema.clearing().isEmpty()) {
            Thread.sleep(POLL_MS);
            schema = admin.schema();
            note(schema);
        }
        return schema;
    }

    /** Waits for the copies that a change calls for, for as long as a mirror is making them. */
    void awaitCopies(Schema before, Schema after) throws InterruptedException {
        Set<String> awaited = after.tables().mirroredTypes().stream()
                .filter(type -> after.tables().of(type).versions().extended() > before.version())
                .map(Type::name)
                .collect(Collectors.toCollection(TreeSet::new));
        if (awaited.isEmpty()) {
            return;
        }
        err.printf(
                "Copying the tables of %s. The mirror goes on with it if this command is stopped.%n",
                String.join(", ", awaited));
        Set<String> said = new HashSet<>();
        for (long seenNanos = System.nanoTime(); ; Thread.sleep(POLL_MS)) {
            MirrorStatus mirror = admin.mirror();
            List<String> left = mirror.types().stream()
                    .filter(type -> awaited.contains(type.name()) && (type.isCopying() || !type.isReadable()))
                    .map(MirrorStatus.MirroredType::name)
                    .toList();
            seenNanos = mirror.isRunning() ? System.nanoTime() : seenNanos;
            // A mirror takes a moment to go on after a cut-over, or to take over from another.
            if (System.nanoTime() - seenNanos > MIRROR_GRACE.toNanos()) {
                err.println("No mirror is running; tao mirror will make the copy.");
                return;
            }
            mirror.problems().stream()
                    .filter(problem ->
                            left.stream().anyMatch(name -> problem.startsWith(MirrorStatus.cannotMirror(name))))
                    .forEach(failures::add);
            if (left.isEmpty() || !failures.isEmpty()) {
                return;
            }
            mirror.problems().stream()
                    .filter(said::add)
                    .forEach(problem -> err.println("The mirror reports: " + problem));
        }
    }

    /** Returns a sentence for each thing that was removed before it was filled, or cannot be mirrored. */
    List<String> failures() {
        return List.copyOf(failures);
    }

    private void note(Schema schema) {
        keepNames(schema);
        for (int number : filling.stream().filter(schema::isRemoved).toList()) {
            filling.remove(number);
            failures.add(schema.calledOff()
                    .getOrDefault(
                            number,
                            nameOf(number, schema) + " was not added, as the schema was changed again meanwhile"));
        }
        filling.retainAll(schema.filling());
        for (int number : schema.filling()) {
            if (filling.add(number)) {
                announce("Filling " + nameOf(number, schema));
            }
        }
        for (int number : schema.clearing()) {
            if (clearing.add(number)) {
                announce("Deleting the rows of " + nameOf(number, schema));
            }
        }
    }

    private void keepNames(Schema schema) {
        schema.indexes().all().forEach(index -> names.putIfAbsent(index.number(), index.name()));
    }

    private String nameOf(int number, Schema schema) {
        return names.getOrDefault(number, schema.nameOf(number));
    }

    private void announce(String work) {
        err.printf("%s. The cluster goes on with it if this command is stopped.%n", work);
    }
}
