package dev.tao.node.move;

import dev.tao.node.placement.Databases;
import dev.tao.node.placement.ShardLocation;
import dev.tao.protocol.async.Callback;
import dev.tao.protocol.async.Loop;
import dev.tao.protocol.wire.AdminCall;
import dev.tao.schema.TaoException;
import dev.tao.sql.MoveState;
import dev.tao.sql.Node;
import dev.tao.sql.Store;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** Records an operator's order to move a shard in the shard's row. The leaders' {@link ShardMover}s do the rest. */
public record MoveOrder(Databases databases, Loop loop, AdminCall.MoveShard call) {
    /** The holder's row as it was read, and the state that the order gives it. */
    private record Edit(ShardLocation.Copy holder, MoveState next) {}

    /** Yields whether anything changed. */
    public void place(Callback<Boolean> callback) {
        Store to = databases.stores().stream()
                .filter(store -> store.name().equals(call.database()))
                .findFirst()
                .orElseThrow(
                        () -> TaoException.invalid("this node knows no database " + TaoException.quote(call.database())
                                + ", only "
                                + databases.stores().stream().map(Store::name).collect(Collectors.joining(", "))
                                + "; tao init adds one, and every node must then be restarted with its URL"));
        Callback<Edit> onDecided = callback.after(edit -> store(edit, callback));
        // Cancelling a move must work while its destination is down.
        databases.findOutages(loop, onDecided.mapping(outages -> decide(to, outages)));
    }

    private Edit decide(Store to, Map<Store, TaoException> outages) {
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
            if (outages.containsKey(to)) {
                throw outages.get(to);
            }
            return new Edit(holder, moveState.isDeparting() ? MoveTransition.CANCEL.apply(moveState) : moveState);
        }
        if (moveState.state() == MoveState.State.SEALED) {
            return new Edit(holder, moveState);
        }
        if (moveState.isDeparting() && moveState.move().to() == number) {
            return order(holder, moveState.generation(), moveState.move().id(), number);
        }
        if (!outages.isEmpty()) {
            throw outages.values().iterator().next();
        }
        requireKnownToAll(to, number);
        // The id need only differ from those of this shard's other moves.
        return order(
                holder,
                seen.highestGeneration(),
                loop.wallMicros() ^ holder.row().position().epoch(),
                number);
    }

    private Edit order(ShardLocation.Copy holder, int generation, long id, int to) {
        var move = new MoveState.Move(id, to, call.rowsPerSecond(), call.keepMs());
        return new Edit(holder, MoveTransition.ORDER.apply(holder.moveState(), generation, move));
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

    private void store(Edit edit, Callback<Boolean> callback) {
        ShardLocation.Copy holder = edit.holder();
        if (edit.next().equals(holder.moveState())) {
            callback.succeed(false);
        } else {
            loop.when(
                    holder.store().copier().change(holder.row(), row -> row.with(edit.next())),
                    callback.mapping(changed -> true));
        }
    }
}
