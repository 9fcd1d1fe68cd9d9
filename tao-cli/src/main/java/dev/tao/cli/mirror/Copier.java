package dev.tao.cli.mirror;

import static java.util.Objects.requireNonNull;

import dev.tao.cli.source.SourceTable.Name;
import dev.tao.protocol.mirror.Moment;
import dev.tao.protocol.shard.Key;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Takes the copies of whole tables a step further. A step is short, so that the other types stay fresh. */
final class Copier {
    private static final long STEP_NANOS = TimeUnit.MILLISECONDS.toNanos(250);

    /** The search for the stored rows that tables lack. It reads all of tao's rows, so every copy that waits shares it. */
    private record Deletion(List<TableCopy> copies, StoredScan scan) {}

    private final SourceView source;
    private final Destination destination;
    private final Copies copies;
    private final Misfits misfits;
    private final MirrorLog log;
    private final long rowsPerSecond;
    private final Map<Integer, RangeSize> rangeSizes = new HashMap<>();
    private @Nullable Deletion deletion;
    private long turn;
    private long notBeforeNanos = System.nanoTime();

    Copier(
            SourceView source,
            Destination destination,
            Copies copies,
            Misfits misfits,
            MirrorLog log,
            long rowsPerSecond) {
        this.source = source;
        this.destination = destination;
        this.copies = copies;
        this.misfits = misfits;
        this.log = log;
        this.rowsPerSecond = rowsPerSecond;
    }

    /** Returns false if there was nothing to do yet. The rows that it finds to be gone are added to {@code gone}, for a {@link Refresher}. */
    boolean step(MirrorWriter writer, Changes gone) {
        long deadline = System.nanoTime() + STEP_NANOS;
        // Deleting, the smallest table and the one that has waited longest take turns, so none of them holds up the
        // others.
        turn++;
        boolean worked = false;
        while (System.nanoTime() - deadline < 0
                && System.nanoTime() - notBeforeNanos >= 0
                && gone.isEmpty()
                && work(writer, gone)) {
            worked = true;
        }
        writer.drain();
        return worked;
    }

    /** The log has been applied up to a head from after the last step. */
    void onCaughtUp() {
        for (TableCopy copy : inPhase(TableCopy.Phase.CATCHING_UP)) {
            if (copy.cause == TableCopy.Cause.EMPTY) {
                finish(copy);
            } else {
                copy.phase = TableCopy.Phase.READ;
            }
        }
    }

    private boolean work(MirrorWriter writer, Changes gone) {
        List<TableCopy> readable = readable();
        if ((readable.isEmpty() || turn % 3 == 0) && (deletion != null || beginDeleting())) {
            delete(requireNonNull(deletion), gone);
        } else if (!readable.isEmpty()) {
            read(
                    turn % 3 == 1
                            ? readable.get(0)
                            : Collections.min(
                                    readable,
                                    Comparator.comparingLong(
                                            copy -> tableOf(copy).source().rowsEstimate())),
                    writer);
        } else {
            return false;
        }
        return true;
    }

    /** A first copy waits for those of the tables that cascade to it, since a delete meanwhile would have it made again. */
    private List<TableCopy> readable() {
        Cascades cascades = source.cascades();
        Set<Name> unread =
                inPhase(TableCopy.Phase.WAITING, TableCopy.Phase.READING, TableCopy.Phase.CATCHING_UP).stream()
                        .filter(TableCopy::mayLackRows)
                        .map(copy -> tableOf(copy).name())
                        .collect(Collectors.toSet());
        return inPhase(TableCopy.Phase.WAITING, TableCopy.Phase.READING).stream()
                .filter(copy -> {
                    Name table = tableOf(copy).name();
                    return copy.phase == TableCopy.Phase.READING
                            || !Moment.NEVER.equals(copy.behindSince)
                            || unread.stream()
                                    .noneMatch(other -> cascades.descendantsOf(other)
                                                    .contains(table)
                                            && !cascades.descendantsOf(table).contains(other));
                })
                .toList();
    }

    private boolean beginDeleting() {
        List<TableCopy> read = inPhase(TableCopy.Phase.READ);
        read.forEach(copy -> copy.phase = TableCopy.Phase.DELETING);
        deletion = read.isEmpty()
                ? null
                : new Deletion(
                        read,
                        StoredScan.of(
                                destination,
                                read.stream().map(copy -> tableOf(copy).type()).toList()));
        return deletion != null;
    }

    /** The copies end a step after their last rows were found, so that those are deleted by then. */
    private void delete(Deletion running, Changes gone) {
        if (running.copies().stream().anyMatch(copy -> !copy.equals(copies.of(copy.type)))) {
            // One has been dropped or begun again, and its type may no longer be there to scan.
            running.copies().forEach(copy -> copy.phase = TableCopy.Phase.READ);
            deletion = null;
        } else if (running.scan().hasNext()) {
            List<Key> stored = running.scan().next();
            source.missing(stored).forEach(gone::addRow);
            pace(stored.size());
        } else {
            running.copies().forEach(this::finish);
            deletion = null;
        }
    }

    private void finish(TableCopy copy) {
        copies.finish(copy);
        log.onCopied(tableOf(copy), copy.rows);
    }

    private void read(TableCopy copy, MirrorWriter writer) {
        long beganNanos = System.nanoTime();
        if (copy.phase == TableCopy.Phase.WAITING) {
            copy.phase = TableCopy.Phase.READING;
            misfits.forgetTypes(type -> type == copy.type);
            // The table may have been replaced by one of larger rows.
            rangeSizes.remove(copy.type);
        }
        TableReader reader = source.readerOf(tableOf(copy));
        RangeSize size = rangeSizes.getOrDefault(copy.type, RangeSize.FIRST);
        OptionalLong last = reader.endOfRange(
                copy.nextId, rowsPerSecond == 0 ? size.rows() : (int) Math.min(size.rows(), 1 + rowsPerSecond / 10));
        long before = copy.rows;
        reader.read(copy.nextId, last, (key, row) -> {
            writer.put(key, row);
            copy.rows++;
        });
        pace(copy.rows - before);
        rangeSizes.put(copy.type, size.after(System.nanoTime() - beganNanos));
        if (last.isPresent()) {
            copy.nextId = last.getAsLong() + 1;
        } else {
            copy.phase = TableCopy.Phase.CATCHING_UP;
        }
    }

    private void pace(long rows) {
        if (rowsPerSecond > 0) {
            long earliest = System.nanoTime() - STEP_NANOS;
            notBeforeNanos = (notBeforeNanos - earliest < 0 ? earliest : notBeforeNanos)
                    + TimeUnit.SECONDS.toNanos(rows) / rowsPerSecond;
        }
    }

    private List<TableCopy> inPhase(TableCopy.Phase... phases) {
        return copies.all().stream()
                .filter(copy ->
                        List.of(phases).contains(copy.phase) && source.model().of(copy.type) != null)
                .toList();
    }

    private MirroredTable tableOf(TableCopy copy) {
        return requireNonNull(source.model().of(copy.type));
    }
}
