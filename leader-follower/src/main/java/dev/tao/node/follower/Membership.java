package dev.tao.node.follower;

import dev.tao.client.async.Callback;
import dev.tao.client.async.Loop;
import dev.tao.client.wire.Roster;
import dev.tao.sql.Node;
import dev.tao.sql.Store;
import java.util.List;

/** A follower's heartbeat in the catalog, and the other followers there. While the catalog is down, the last list stands. */
final class Membership {
    private static final long ROUND_MS = 1000;

    private final Node self;
    private final Store catalog;
    private final Loop loop;
    private volatile List<Roster.Member> followers = List.of();
    private boolean announced;
    private boolean stopped;

    Membership(Node self, Store catalog, Loop loop) {
        this.self = self;
        this.catalog = catalog;
        this.loop = loop;
    }

    void round() {
        if (stopped) {
            return;
        }
        // A failure is left to the catalog's lookout to report.
        Callback<List<Node>> end = Callback.of(
                nodes -> {
                    followers = nodes.stream()
                            .filter(node -> node.role() == Node.Role.FOLLOWER)
                            .map(Membership::memberOf)
                            .distinct()
                            .toList();
                    announced = true;
                    loop.schedule(ROUND_MS, this::round);
                },
                failure -> loop.schedule(ROUND_MS, this::round));
        loop.when(catalog.heartbeat(self), end.after(beat -> loop.when(catalog.nodes(), end)));
    }

    void leave(Runnable then) {
        stopped = true;
        loop.when(catalog.leave(self.id()), left -> then.run(), leftToExpire -> then.run());
    }

    boolean isAnnounced() {
        return announced;
    }

    /** Safe on any thread. */
    Roster roster(int schemaVersion) {
        return new Roster(memberOf(self), followers, schemaVersion);
    }

    private static Roster.Member memberOf(Node node) {
        return new Roster.Member(node.address(), node.tier());
    }
}
