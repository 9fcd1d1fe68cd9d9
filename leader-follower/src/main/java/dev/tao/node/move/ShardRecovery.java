package dev.tao.node.move;

import static java.util.Objects.requireNonNull;

import dev.tao.node.placement.Databases;
import dev.tao.node.placement.ShardLocation;
import dev.tao.protocol.async.Joins;
import dev.tao.protocol.async.Loop;
import dev.tao.protocol.wire.AdminCall;
import dev.tao.protocol.wire.CheckFindings;
import dev.tao.sql.MoveState;
import dev.tao.sql.ShardCopier;
import dev.tao.sql.ShardRow;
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
public record ShardRecovery(Databases databases, Loop loop, AdminCall.RecoverShards call) {
    /**
     * One thing that is wrong with a shard.
     *
     * @param edit what to make of {@code copy}, given a new epoch; null if only the operator can choose
     */
    public record Remedy(
            String trouble,
            String cure,
            ShardLocation.Copy copy,
            @Nullable LongFunction<ShardRow> edit) {}

    /** Acts only on shards that two looks in a row show alike, since one look is not of one moment. */
    public CompletableFuture<CheckFindings> run() {
        return look().thenCompose(first -> look().thenCompose(second -> {
            CompletableFuture<CheckFindings> all =
                    CompletableFuture.completedFuture(new CheckFindings(second.size(), 0, 0, 0, List.of()));
            for (ShardLocation seen : second) {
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

    public static List<Remedy> remedies(ShardLocation seen, boolean mayEmpty) {
        ShardLocation.Copy holder = seen.holder().orElse(null);
        if (holder == null) {
            return List.of(reinstate(seen, mayEmpty));
        }
        String shard = "shard " + seen.shard();
        int generation = holder.moveState().generation();
        if (seen.destinationOf(holder)
                .filter(to -> to.moveState().state() == MoveState.State.GONE
                        && to.moveState().generation() > generation)
                .isPresent()) {
            return List.of(new Remedy(
                    shard + " is leaving " + holder.store().name() + " in a move that a restore has brought back",
                    "it stays there",
                    holder,
                    epoch -> holder.moveState().serves()
                            ? holder.row().with(MoveState.serving(seen.highestGeneration() + 1))
                            : holder.row().activated(seen.highestGeneration() + 1, epoch)));
        }
        return seen.rest().stream()
                .filter(copy -> copy.moveState().serves() || copy.moveState().state() == MoveState.State.SPARE)
                .map(copy -> new Remedy(
                        shard + " is in " + holder.store().name() + ", and "
                                + copy.store().name() + " has an older copy of it",
                        "the older copy is deleted",
                        copy,
                        epoch -> copy.row().with(copy.moveState().clearing(generation))))
                .toList();
    }

    private static Remedy reinstate(ShardLocation seen, boolean mayEmpty) {
        String trouble = "no database serves shard " + seen.shard();
        Optional<ShardLocation.Copy> whole = seen.copies().stream()
                .filter(copy -> copy.moveState().isWhole())
                .max(ShardLocation.Copy.NEWER);
        Optional<ShardLocation.Copy> chosen = whole.or(() -> seen.copies().stream()
                .filter(copy -> mayEmpty)
                .min(Comparator.comparing(copy -> copy.moveState().state() != MoveState.State.GONE)));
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

    private CompletableFuture<CheckFindings> apply(Remedy remedy) {
        List<String> line = List.of(remedy.trouble() + ": " + remedy.cure());
        LongFunction<ShardRow> edit = remedy.edit();
        if (edit == null || call.dryRun()) {
            return CompletableFuture.completedFuture(new CheckFindings(0, 1, 0, 0, line));
        }
        ShardRow next =
                edit.apply(loop.wallMicros() ^ remedy.copy().row().position().epoch());
        ShardCopier copier = remedy.copy().store().copier();
        ShardRow seen = remedy.copy().row();
        boolean hasPart = !seen.moveState().isWhole() && seen.moveState().state() != MoveState.State.GONE;
        return (hasPart ? emptied(copier, seen) : CompletableFuture.completedFuture(seen))
                // A copy that serves may have been written since it was seen.
                .thenCompose(copy ->
                        copier.change(copy, row -> row.moveState().serves() ? row.with(next.moveState()) : next))
                .thenApply(changed -> new CheckFindings(0, 1, 1, 0, line));
    }

    private static CompletableFuture<ShardRow> emptied(ShardCopier copier, ShardRow part) {
        var copy = new AtomicReference<>(part);
        return copier.change(
                        part,
                        row -> row.with(row.moveState().clearing(row.moveState().generation())))
                .thenAccept(copy::set)
                .thenCompose(begun -> Joins.repeat(
                        () -> copier.clear(requireNonNull(copy.get())).thenApply(next -> {
                            copy.set(next);
                            return next.moveState().state() != MoveState.State.GONE;
                        })))
                .thenApply(done -> requireNonNull(copy.get()));
    }

    private CompletableFuture<List<ShardLocation>> look() {
        return Joins.all(databases.stores().stream().map(databases::readState).toList())
                .thenApply(
                        databaseStates -> IntStream.range(0, databases.cluster().shardCount())
                                .mapToObj(databases::location)
                                .toList());
    }

    private static List<MoveState> custodies(ShardLocation seen) {
        return seen.copies().stream().map(ShardLocation.Copy::moveState).toList();
    }
}
