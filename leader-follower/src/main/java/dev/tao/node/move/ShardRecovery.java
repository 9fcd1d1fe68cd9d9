package dev.tao.node.move;

import dev.tao.node.placement.Databases;
import dev.tao.node.placement.ShardLocation;
import dev.tao.protocol.async.Callback;
import dev.tao.protocol.async.Callbacks;
import dev.tao.protocol.async.Loop;
import dev.tao.protocol.wire.AdminCall;
import dev.tao.protocol.wire.CheckFindings;
import dev.tao.sql.MoveState;
import dev.tao.sql.ShardCopier;
import dev.tao.sql.ShardRow;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.LongFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What {@code tao recover} does about each shard that a restore has left with two copies or none. The leaders leave
 * these cases to an operator, because each gives up some data.
 */
public record ShardRecovery(Databases databases, Loop loop, AdminCall.RecoverShards call) {
    /**
     * One thing that is wrong with a shard, and what is done about it.
     *
     * @param edit returns the new row of {@code copy}, given a new epoch; null if only the operator can choose
     */
    public record Remedy(
            String trouble,
            String cure,
            ShardLocation.Copy copy,
            @Nullable LongFunction<ShardRow> edit) {}

    /** The databases are not read at one moment, so a shard is changed only if two readings in a row agree on it. */
    public void run(Callback<CheckFindings> callback) {
        locateAll(callback.after(first -> locateAll(callback.after(second -> {
            List<Remedy> remedies = second.stream()
                    .flatMap(location -> remediesIfStable(first.get(location.shard()), location))
                    .toList();
            var found = new ArrayList<CheckFindings>();
            Callbacks.forEach(
                    loop,
                    remedies.iterator(),
                    1,
                    (remedy, done) -> apply(remedy, done.mapping(found::add)),
                    callback.mapping(all -> found.stream()
                            .reduce(new CheckFindings(second.size(), 0, 0, 0, List.of()), CheckFindings::plus)));
        }))));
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
                    epoch -> forceServe(holder, seen, epoch)));
        }
        return seen.rest().stream()
                .filter(copy -> copy.moveState().serves() || copy.moveState().state() == MoveState.State.SPARE)
                .map(copy -> new Remedy(
                        shard + " is in " + holder.store().name() + ", and "
                                + copy.store().name() + " has an older copy of it",
                        "the older copy is deleted",
                        copy,
                        epoch -> copy.row().with(MoveTransition.FORCE_DISCARD.apply(copy.moveState(), generation))))
                .toList();
    }

    private static Remedy reinstate(ShardLocation seen, boolean mayEmpty) {
        String trouble = "no database serves shard " + seen.shard();
        if (seen.hasUnknownCopy()) {
            return new Remedy(
                    trouble,
                    "a copy of it uses features of a newer tao; upgrade tao",
                    seen.copies().get(0),
                    null);
        }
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
                        epoch -> forceServe(copy, seen, epoch)))
                .orElseGet(() -> new Remedy(
                        trouble + ", and no copy of it is left",
                        "restore a backup that has it, which is its database's from after it moved there or the former one's from before, or give its rows up with --empty "
                                + seen.shard(),
                        seen.copies().get(0),
                        null));
    }

    private Stream<Remedy> remediesIfStable(ShardLocation before, ShardLocation now) {
        Stream<Remedy> remedies = remedies(now, call.empty().contains(now.shard())).stream();
        return moveStates(before).equals(moveStates(now))
                ? remedies
                : remedies.map(remedy -> new Remedy(
                        remedy.trouble(), "it was changing just now, so run this again", remedy.copy(), null));
    }

    private void apply(Remedy remedy, Callback<CheckFindings> done) {
        List<String> line = List.of(remedy.trouble() + ": " + remedy.cure());
        LongFunction<ShardRow> edit = remedy.edit();
        if (edit == null || call.dryRun()) {
            done.succeed(new CheckFindings(0, 1, 0, 0, line));
            return;
        }
        ShardRow seen = remedy.copy().row();
        ShardRow next = edit.apply(loop.wallMicros() ^ seen.position().epoch());
        ShardCopier copier = remedy.copy().store().copier();
        // A copy that serves keeps its position, since it may have been written after it was read.
        emptyIfPartial(
                copier,
                seen,
                done.after(copy -> loop.when(
                        copier.change(copy, row -> row.moveState().serves() ? row.with(next.moveState()) : next),
                        done.mapping(changed -> new CheckFindings(0, 1, 1, 0, line)))));
    }

    private void emptyIfPartial(ShardCopier copier, ShardRow copy, Callback<ShardRow> done) {
        if (copy.moveState().isWhole() || copy.moveState().state() == MoveState.State.GONE) {
            done.succeed(copy);
        } else {
            MoveState clearing = MoveTransition.FORCE_DISCARD.apply(copy.moveState());
            loop.when(copier.change(copy, row -> row.with(clearing)), done.after(begun -> clear(copier, begun, done)));
        }
    }

    private void clear(ShardCopier copier, ShardRow copy, Callback<ShardRow> done) {
        if (copy.moveState().state() == MoveState.State.GONE) {
            done.succeed(copy);
        } else {
            loop.when(copier.clear(copy), done.after(next -> clear(copier, next, done)));
        }
    }

    /**
     * Returns the row of a copy that serves in a generation above all others. One that was not serving gets the epoch.
     */
    private static ShardRow forceServe(ShardLocation.Copy copy, ShardLocation location, long epoch) {
        MoveState serving = MoveTransition.FORCE_SERVE.apply(copy.moveState(), location.highestGeneration() + 1);
        return copy.moveState().serves() ? copy.row().with(serving) : copy.row().activated(serving.generation(), epoch);
    }

    private void locateAll(Callback<List<ShardLocation>> done) {
        databases.readStates(
                loop,
                done.mapping(states -> IntStream.range(0, databases.cluster().shardCount())
                        .mapToObj(databases::location)
                        .toList()));
    }

    private static List<MoveState> moveStates(ShardLocation location) {
        return location.copies().stream().map(ShardLocation.Copy::moveState).toList();
    }
}
