package dev.tao.node.move;

import dev.tao.protocol.async.Joins;
import dev.tao.protocol.async.Loop;
import dev.tao.protocol.wire.Call;
import dev.tao.protocol.wire.Findings;
import static java.util.Objects.requireNonNull;

import dev.tao.sql.Custody;
import dev.tao.sql.Databases;
import dev.tao.sql.Freight;
import dev.tao.sql.ShardRow;
import dev.tao.sql.Whereabouts;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.LongFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * What {@code tao recover} does about each shard that a restore has left with two copies or none. The leaders leave these
 * to an operator, because each gives some data up.
 */
public record Recovery(Databases databases, Loop loop, Call.Recover call) {
    /**
     * One thing that is wrong with a shard.
     *
     * @param edit what to make of {@code copy}, given a new epoch; null if only the operator can choose
     */
    public record Remedy(
            String trouble,
            String cure,
            Whereabouts.Copy copy,
            @Nullable LongFunction<ShardRow> edit) {}

    /** Acts only on shards that two looks in a row show alike, since one look is not of one moment. */
    public CompletableFuture<Findings> run() {
        return look().thenCompose(first -> look().thenCompose(second -> {
            CompletableFuture<Findings> all =
                    CompletableFuture.completedFuture(new Findings(second.size(), 0, 0, 0, List.of()));
            for (Whereabouts seen : second) {
                boolean steady = custodies(seen).equals(custodies(first.get(seen.shard())));
                for (Remedy remedy : remedies(seen, call.empty().contains(seen.shard()))) {
                    all = all.thenCompose(found -> apply(
                                    steady
                                            ? remedy
                                            : new Remedy(
                                                    remedy.trouble(),
                                                    "it was changing just now, so run this again",
                                                    remedy.copy(),
                                                    null))
                            .thenApply(found::plus));
                }
            }
            return all;
        }));
    }

    public static List<Remedy> remedies(Whereabouts seen, boolean mayEmpty) {
        Whereabouts.Copy holder = seen.holder().orElse(null);
        if (holder == null) {
            return List.of(reinstate(seen, mayEmpty));
        }
        String shard = "shard " + seen.shard();
        int generation = holder.custody().generation();
        if (seen.destinationOf(holder)
                .filter(to -> to.custody().state() == Custody.State.GONE
                        && to.custody().generation() > generation)
                .isPresent()) {
            return List.of(new Remedy(
                    shard + " is leaving " + holder.store().name() + " in a move that a restore has brought back",
                    "it stays there",
                    holder,
                    epoch -> holder.custody().serves()
                            ? holder.row().with(Custody.serving(seen.highestGeneration() + 1))
                            : holder.row().activated(seen.highestGeneration() + 1, epoch)));
        }
        return seen.rest().stream()
                .filter(copy -> copy.custody().serves() || copy.custody().state() == Custody.State.SPARE)
                .map(copy -> new Remedy(
                        shard + " is in " + holder.store().name() + ", and "
                                + copy.store().name() + " has an older copy of it",
                        "the older copy is deleted",
                        copy,
                        epoch -> copy.row().with(copy.custody().clearing(generation))))
                .toList();
    }

    private static Remedy reinstate(Whereabouts seen, boolean mayEmpty) {
        String trouble = "no database serves shard " + seen.shard();
        Optional<Whereabouts.Copy> whole =
                seen.copies().stream().filter(copy -> copy.custody().isWhole()).max(Whereabouts.Copy.NEWER);
        Optional<Whereabouts.Copy> chosen = whole.or(() -> seen.copies().stream()
                .filter(copy -> mayEmpty)
                .min(Comparator.comparing(copy -> copy.custody().state() != Custody.State.GONE)));
        return chosen.map(copy -> new Remedy(
                        trouble,
                        whole.isPresent()
                                ? "the copy in " + copy.store().name() + " is put back in service"
                                : "it starts again in " + copy.store().name() + ", empty",
                        copy,
                        epoch -> copy.row().activated(seen.highestGeneration() + 1, epoch)))
                .orElseGet(() -> new Remedy(
                        trouble + ", and no copy of it is left",
                        "restore a backup that has it, which is its database's from after it moved there or the former one's from before, or give its rows up with --empty "
                                + seen.shard(),
                        seen.copies().get(0),
                        null));
    }

    private CompletableFuture<Findings> apply(Remedy remedy) {
        List<String> line = List.of(remedy.trouble() + ": " + remedy.cure());
        LongFunction<ShardRow> edit = remedy.edit();
        if (edit == null || call.dryRun()) {
            return CompletableFuture.completedFuture(new Findings(0, 1, 0, 0, line));
        }
        ShardRow next =
                edit.apply(loop.wallMicros() ^ remedy.copy().row().position().epoch());
        Freight freight = remedy.copy().store().freight();
        ShardRow seen = remedy.copy().row();
        boolean hasPart = !seen.custody().isWhole() && seen.custody().state() != Custody.State.GONE;
        return (hasPart ? emptied(freight, seen) : CompletableFuture.completedFuture(seen))
                // A copy that serves may have been written since it was seen.
                .thenCompose(
                        copy -> freight.change(copy, row -> row.custody().serves() ? row.with(next.custody()) : next))
                .thenApply(changed -> new Findings(0, 1, 1, 0, line));
    }

    private static CompletableFuture<ShardRow> emptied(Freight freight, ShardRow part) {
        var copy = new AtomicReference<>(part);
        return freight.change(
                        part,
                        row -> row.with(row.custody().clearing(row.custody().generation())))
                .thenAccept(copy::set)
                .thenCompose(begun -> Joins.repeat(
                        () -> freight.clear(requireNonNull(copy.get())).thenApply(next -> {
                            copy.set(next);
                            return next.custody().state() != Custody.State.GONE;
                        })))
                .thenApply(done -> requireNonNull(copy.get()));
    }

    private CompletableFuture<List<Whereabouts>> look() {
        return Joins.all(databases.stores().stream().map(databases::survey).toList())
                .thenApply(surveys -> IntStream.range(0, databases.cluster().shardCount())
                        .mapToObj(databases::whereabouts)
                        .toList());
    }

    private static List<Custody> custodies(Whereabouts seen) {
        return seen.copies().stream().map(Whereabouts.Copy::custody).toList();
    }
}
