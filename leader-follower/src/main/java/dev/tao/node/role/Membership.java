package dev.tao.node.role;

import dev.tao.protocol.async.Callback;
import dev.tao.protocol.async.Loop;
import dev.tao.protocol.wire.FollowerList;
import dev.tao.sql.Node;
import dev.tao.sql.Store;
import java.util.List;
import java.util.stream.Stream;

/** The heartbeat in the catalog of a node that needs no lease, and the others there. While that is down, the last list stands. */
public final class Membership {
    private static final long ROUND_MS = 1000;

    private final Node self;
    private final Store catalog;
    private final Loop loop;
    private volatile List<Node> nodes = List.of();
    private boolean announced;
    private boolean stopped;

    public Membership(Node self, Store catalog, Loop loop) {
        this.self = self;
        this.catalog = catalog;
        this.loop = loop;
    }

    public void round() {
        if (stopped) {
            return;
        }
        // A failure is left to those who survey the catalog to report.
        Callback<List<Node>> end = Callback.of(
                found -> {
                    nodes = found;
                    announced = true;
                    loop.schedule(ROUND_MS, this::round);
                },
                failure -> {
                    announced = true;
                    loop.schedule(ROUND_MS, this::round);
                });
        loop.when(catalog.heartbeat(self), end.after(heartbeat -> loop.when(catalog.nodes(), end)));
    }

    public void leave(Runnable then) {
        stopped = true;
        loop.when(catalog.leave(self.id()), left -> then.run(), leftToExpire -> then.run());
    }

    /** Whether it is listed in the catalog, or has found that it cannot be for now. */
    public boolean isAnnounced() {
        return announced;
    }

    /** Itself, and the live nodes when the catalog was last read. */
    public Stream<Node> known() {
        return Stream.concat(Stream.of(self), nodes.stream());
    }

    /** The live nodes of this region that have a role. */
    public Stream<Node> neighbours(Node.Role role) {
        return nodes.stream()
                .filter(node -> node.role() == role && node.region().equals(self.region()));
    }

    /** Safe on any thread. */
    public FollowerList roster(int schemaVersion) {
        return new FollowerList(
                memberOf(self),
                nodes.stream()
                        .filter(node -> node.role() == Node.Role.FOLLOWER)
                        .map(Membership::memberOf)
                        .distinct()
                        .toList(),
                schemaVersion);
    }

    private static FollowerList.Member memberOf(Node node) {
        return new FollowerList.Member(node.address(), node.tier(), node.region());
    }
}
