package dev.tao.node.move;

import dev.tao.node.placement.Databases;
import dev.tao.node.placement.ShardLocation;
import dev.tao.protocol.async.Joins;
import dev.tao.protocol.async.Loop;
import dev.tao.protocol.wire.AdminCall;
import dev.tao.schema.TaoException;
import dev.tao.sql.MoveState;
import dev.tao.sql.Node;
import dev.tao.sql.Store;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;

/** Takes an operator's order to move a shard, by marking its row. The leaders' {@link ShardMover}s do the rest. */
public record MoveOrder(Databases databases, Loop loop, AdminCall.MoveShard call) {
    /** Gives whether anything changed. */
    public CompletableFuture<Boolean> place() {
        Store to = databases.stores().stream()
                .filter(store -> store.name().equals(call.database()))
                .findFirst()
                .orElseThrow(
                        () -> TaoException.invalid("this node knows no database " + TaoException.quote(call.database())
                                + ", only "
                                + databases.stores().stream().map(Store::name).collect(Collectors.joining(", "))
                                + "; tao init adds one, and every node must then be restarted with its URL"));
        // Calling a move off must work with its destination down.
        return Joins.all(databases.stores().stream()
                        .map(store -> databases
                                .readState(store)
                                .handle((databaseState, failure) ->
                                        Optional.ofNullable(failure).map(TaoException::from)))
                        .toList())
                .thenCompose(outages -> decide(to, outages));
    }

    private CompletableFuture<Boolean> decide(Store to, List<Optional<TaoException>> outages) {
        ShardLocation seen = databases.location(call.shard());
        ShardLocation.Copy holder = seen.holder()
                .orElseThrow(() -> TaoException.unavailable(
                        "no database serves shard " + call.shard() + " just now; if that lasts, run tao recover"));
        MoveState moveState = holder.moveState();
        int number = databases.stores().indexOf(to) + 1;
        if (moveState.state() == MoveState.State.SEALED && moveState.move().to() != number) {
            throw TaoException.unavailable("shard " + call.shard() + " is switching over to db"
                    + moveState.move().to() + ", which is too late to call off; try again when it has");
        }
        if (holder.store().equals(to)) {
            outages.get(number - 1).ifPresent(outage -> {
                throw outage;
            });
            return moveState.isDeparting()
                    ? change(holder, MoveState.serving(moveState.generation()))
                    : CompletableFuture.completedFuture(false);
        }
        if (moveState.state() == MoveState.State.SEALED) {
            return CompletableFuture.completedFuture(false);
        }
        if (moveState.isDeparting() && moveState.move().to() == number) {
            MoveState paced = leaving(moveState.generation(), moveState.move().id(), number);
            return paced.equals(moveState) ? CompletableFuture.completedFuture(false) : change(holder, paced);
        }
        outages.stream().flatMap(Optional::stream).findFirst().ifPresent(outage -> {
            throw outage;
        });
        requireKnownToAll(to, number);
        // The id need only differ from those of this shard's other moves.
        long id = loop.wallMicros() ^ holder.row().position().epoch();
        return change(holder, leaving(seen.highestGeneration(), id, number));
    }

    private MoveState leaving(int generation, long id, int to) {
        return new MoveState(
                MoveState.State.LEAVING,
                generation,
                new MoveState.Move(id, to, call.rowsPerSecond(), call.keepMs()),
                MoveState.Progress.NONE);
    }

    private void requireKnownToAll(Store to, int number) {
        List<String> unaware = databases.stores().stream()
                .flatMap(store -> databases.nodesIn(store).stream())
                .filter(node -> node.knownDatabases() < number)
                .map(Node::address)
                .distinct()
                .sorted()
                .toList();
        if (!unaware.isEmpty()) {
            throw TaoException.invalid(to.name() + " is not known to the " + (unaware.size() == 1 ? "node" : "nodes")
                    + " at " + String.join(", ", unaware)
                    + ", so nothing was moved; restart each with its URL in one more --mysql");
        }
    }

    private static CompletableFuture<Boolean> change(ShardLocation.Copy holder, MoveState next) {
        return holder.store()
                .copier()
                .change(holder.row(), row -> row.with(next))
                .thenApply(changed -> true);
    }
}
