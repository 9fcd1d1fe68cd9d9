package dev.tao.node.role;

import dev.tao.node.timing.Timing;
import dev.tao.node.timing.Timings;
import dev.tao.protocol.async.Callback;
import dev.tao.protocol.async.Loop;
import dev.tao.protocol.async.Periodic;
import dev.tao.protocol.wire.FollowerList;
import dev.tao.sql.Node;
import dev.tao.sql.Store;
import java.util.List;
import java.util.stream.Stream;

/**
 * The catalog heartbeat of a node that needs no lease, and the list of the other nodes there. While the catalog is
 * down, the last list is kept. Any thread may read it.
 */
public final class Membership {
    private final Node self;
    private final Store catalog;
    private final Loop loop;
    private final Timings timings;
    private final Periodic rounds;
    private volatile List<Node> nodes = List.of();
    private volatile boolean announced;

    public Membership(Node self, Store catalog, Loop loop, Timings timings) {
        this.self = self;
        this.catalog = catalog;
        this.loop = loop;
        this.timings = timings;
        this.rounds = new Periodic(loop, this::announce);
    }

    public void start() {
        rounds.start();
    }

    /** Deletes the heartbeat. If that fails, it is left to expire. */
    public void leave(Runnable then) {
        rounds.cancel();
        loop.when(catalog.leave(self.id()), Callback.always(then));
    }

    /** Returns whether the node is listed in the catalog, or has tried and failed to be. */
    public boolean isAnnounced() {
        return announced;
    }

    /** Returns this node, and the nodes that were alive when the catalog was last read. */
    public Stream<Node> known() {
        return Stream.concat(Stream.of(self), nodes.stream());
    }

    /** Returns the live nodes of this region that have a role. */
    public Stream<Node> neighbours(Node.Role role) {
        return nodes.stream()
                .filter(node -> node.role() == role && node.region().equals(self.region()));
    }

    public FollowerList followers(int schemaVersion) {
        return new FollowerList(
                memberOf(self),
                nodes.stream()
                        .filter(node -> node.role() == Node.Role.FOLLOWER)
                        .map(Membership::memberOf)
                        .distinct()
                        .toList(),
                schemaVersion);
    }

    /** A failure is not logged here, since the reads of the catalog's state report it. */
    private void announce(Periodic.Round round) {
        Callback<List<Node>> done = Callback.always(() -> {
            announced = true;
            round.repeatAfter(timings.ms(Timing.MEMBERSHIP_POLL));
        });
        loop.when(
                catalog.heartbeat(self),
                done.after(stored -> loop.when(catalog.nodes(), done.mapping(found -> nodes = found))));
    }

    private static FollowerList.Member memberOf(Node node) {
        return new FollowerList.Member(node.address(), node.tier(), node.region());
    }
}
