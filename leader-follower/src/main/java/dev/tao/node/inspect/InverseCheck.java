package dev.tao.node.inspect;

import static java.util.Objects.requireNonNull;

import dev.tao.protocol.async.Callback;
import dev.tao.protocol.shard.EdgeKey;
import dev.tao.protocol.shard.Key;
import dev.tao.protocol.shard.KeyedRow;
import dev.tao.protocol.shard.Row;
import dev.tao.protocol.shard.ScanCursor;
import dev.tao.protocol.write.Write;
import dev.tao.schema.Schema;
import dev.tao.sql.OutboxEntry;
import dev.tao.sql.Store;
import java.util.Collection;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Compares one shard's edges with their inverses. Live writes make halves differ for a moment, so a difference counts
 * only if the winning half is not in the outbox and, after that, both halves are still as they were.
 */
record InverseCheck(ConsistencyChecker checks, ConsistencyChecker.Request call, FindingsCollector tally) {
    private static final int PAGE_EDGES = 1000;

    /** An edge as first seen, with its inverse's row or tombstone. */
    private record Pair(
            Key key, Row row, Key inverseKey, @Nullable Row inverse) {
        boolean inverseWins() {
            return inverse != null && inverse.outranks(row);
        }

        /** A live inverse that wins is reported by the scan of its own shard. */
        boolean isSuspect() {
            return !row.equals(inverse)
                    && !(inverseWins() && !requireNonNull(inverse).deleted());
        }
    }

    void scan(ScanCursor after, Callback<Boolean> end) {
        checks.locator()
                .ask(
                        call.shard(),
                        store -> store.inspector().edges(call.shard(), after, PAGE_EDGES),
                        end.after(edges -> {
                            if (edges.isEmpty()) {
                                end.succeed(true);
                                return;
                            }
                            Map<Key, KeyedRow> byInverse = new LinkedHashMap<>();
                            for (KeyedRow edge : edges) {
                                Schema schema = checks.databases().cluster().schema();
                                // A type that was declared during the check is left for the next one.
                                Key inverse = schema.predates(edge.key().type())
                                        ? null
                                        : edge.key().inverse(schema);
                                if (inverse != null && !schema.filling().contains(inverse.type())) {
                                    byInverse.put(inverse, edge);
                                }
                            }
                            tally.checked(byInverse.size());
                            checks.locator()
                                    .<Map<Key, Row>>ask(
                                            located -> checks.loop().when(rows(byInverse.keySet()), located),
                                            end.after(inverses -> {
                                                Iterator<Pair> suspects = byInverse.entrySet().stream()
                                                        .map(edge -> new Pair(
                                                                edge.getValue().key(),
                                                                edge.getValue().row(),
                                                                edge.getKey(),
                                                                inverses.get(edge.getKey())))
                                                        .filter(Pair::isSuspect)
                                                        .iterator();
                                                BoundedForEach.over(
                                                        checks.loop(),
                                                        suspects,
                                                        this::confirm,
                                                        end.after(done -> scan(
                                                                ScanCursor.after(edges.get(edges.size() - 1)
                                                                        .key()),
                                                                end)));
                                            }));
                        }));
    }

    private void confirm(Pair pair, Callback<Boolean> end) {
        Row winner = pair.inverseWins() ? requireNonNull(pair.inverse()) : pair.row();
        checks.locator().<Boolean>ask(located -> checks.loop().when(isOnItsWay(winner), located), end.after(owed -> {
            if (owed) {
                tally.pending();
                end.succeed(true);
                return;
            }
            checks.locator()
                    .<Map<Key, Row>>ask(
                            located -> checks.loop().when(rows(List.of(pair.key(), pair.inverseKey())), located),
                            end.after(now -> {
                                if (pair.row().equals(now.get(pair.key()))
                                        && Objects.equals(pair.inverse(), now.get(pair.inverseKey()))) {
                                    report(pair, end);
                                } else {
                                    end.succeed(true);
                                }
                            }));
        }));
    }

    /** The tombstone of an erasure is sent when a late half arrives, which can be long after its version. */
    private CompletableFuture<Boolean> isOnItsWay(Row winner) {
        Store origin = checks.databases().storeOf(winner.origin());
        return origin.inspector()
                .isInOutbox(winner.origin(), winner.version())
                .thenCompose(owed -> owed || !winner.deleted()
                        ? CompletableFuture.completedFuture(owed)
                        : origin.readOutbox(OutboxEntry.Id.after(winner.origin(), winner.version()), PAGE_EDGES)
                                .thenApply(outboxEntries -> outboxEntries.stream()
                                        .flatMap(outboxEntry -> outboxEntry.inverses().stream())
                                        .anyMatch(half -> half.row().equals(winner))));
    }

    private void report(Pair pair, Callback<Boolean> end) {
        Row inverse = pair.inverse();
        String state = inverse == null ? "is missing" : inverse.deleted() ? "is deleted" : "differs";
        tally.wrong(checks.describe(pair.key()) + " exists, but its inverse " + checks.describe(pair.inverseKey()) + " "
                + state);
        if (call.repair()) {
            checks.repair(
                    new Write.Resend((EdgeKey) (pair.inverseWins() ? pair.inverseKey() : pair.key())), tally, end);
        } else {
            end.succeed(true);
        }
    }

    private CompletableFuture<Map<Key, Row>> rows(Collection<Key> keys) {
        return UncachedReads.rows(checks.databases(), keys, Long.MAX_VALUE);
    }
}
