package dev.tao.node.inspect;

import dev.tao.node.placement.ShardLocator;
import dev.tao.protocol.ClusterHolder;
import dev.tao.protocol.async.Callback;
import dev.tao.protocol.async.Callbacks;
import dev.tao.protocol.async.Loop;
import dev.tao.protocol.read.ScanFilter;
import dev.tao.protocol.shard.Key;
import dev.tao.protocol.shard.KeyedRow;
import dev.tao.protocol.shard.Row;
import dev.tao.protocol.shard.ScanCursor;
import dev.tao.protocol.write.DerivedRow;
import dev.tao.protocol.write.Write;
import dev.tao.schema.Schema;
import dev.tao.sql.OutboxEntry;
import java.util.List;
import java.util.Objects;

/**
 * Compares one shard's edges with their derived rows. Live writes make the two differ for a moment, so a difference counts
 * only if the newer row is not in the outbox and, after that, both rows are still as they were.
 */
record DerivedRowCheck(ClusterHolder cluster, ShardLocator locator, ClusterReader reader, Loop loop, CheckRun run) {
    private static final int PAGE_ROWS = 1000;

    void scan(int shard, ScanCursor after, Callback<Boolean> done) {
        Schema schema = cluster.schema();
        var sources = ScanFilter.all(ScanFilter.Source.EDGES, schema.twoWayTypes(), PAGE_ROWS);
        locator.ask(shard, store -> store.inspector().scan(shard, sources, after), done.after(page -> {
            ScanCursor next = page.next();
            compare(page.rows(), next == null ? done : done.after(compared -> scan(shard, next, done)));
        }));
    }

    /** A type that is still being filled is left for the next check. */
    private void compare(List<KeyedRow> edges, Callback<Boolean> done) {
        Schema schema = cluster.schema();
        DerivedComparison.read(edges, schema, reader, done.after(all -> {
            List<DerivedComparison> pairs = all.stream()
                    .filter(pair ->
                            !schema.filling().contains(pair.expected().key().type()))
                    .toList();
            run.addChecked(pairs.size());
            Callbacks.forEach(
                    loop,
                    pairs.stream().filter(DerivedRowCheck::isSuspect).iterator(),
                    CheckRun.PARALLEL_STEPS,
                    this::confirm,
                    done);
        }));
    }

    /** If another live row is the one to derive from, the scan of its own shard reports the difference. */
    private static boolean isSuspect(DerivedComparison pair) {
        return pair.repairSource()
                .filter(winner -> winner.equals(pair.source()) || winner.row().deleted())
                .isPresent();
    }

    private void confirm(DerivedComparison pair, Callback<Boolean> done) {
        KeyedRow winner = pair.repairSource().orElseThrow();
        Key source = pair.source().key();
        Key derived = pair.expected().key();
        isInOutbox(winner.row(), done.after(pending -> {
            if (pending) {
                run.addPending();
                done.succeed(true);
                return;
            }
            reader.rows(List.of(source, derived), Long.MAX_VALUE, done.after(now -> {
                if (pair.source().row().equals(now.get(source)) && Objects.equals(pair.stored(), now.get(derived))) {
                    run.addWrong(describe(pair), new Write.Resend(winner.key()), done);
                } else {
                    done.succeed(true);
                }
            }));
        }));
    }

    private void isInOutbox(Row winner, Callback<Boolean> done) {
        int origin = winner.origin();
        locator.ask(origin, store -> store.inspector().isInOutbox(origin, winner.version()), done.after(covered -> {
            if (covered || !winner.deleted()) {
                done.succeed(covered);
                return;
            }
            // An erasure's tombstone is sent when a late row arrives, which can be long after its version.
            locator.ask(
                    origin,
                    store -> store.readOutbox(OutboxEntry.Id.after(origin, winner.version()), PAGE_ROWS),
                    done.mapping(entries -> entries.stream()
                            .flatMap(entry -> entry.messages().stream())
                            .anyMatch(message -> message instanceof DerivedRow sent
                                    && sent.row().equals(winner))));
        }));
    }

    private String describe(DerivedComparison pair) {
        Row stored = pair.stored();
        return "%s exists, but its inverse %s %s"
                .formatted(
                        pair.source().key().describe(cluster.schema()),
                        pair.expected().key().describe(cluster.schema()),
                        stored == null ? "is missing" : stored.deleted() ? "is deleted" : "differs");
    }
}
