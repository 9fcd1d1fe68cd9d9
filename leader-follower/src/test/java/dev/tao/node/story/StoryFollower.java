package dev.tao.node.story;

import dev.tao.node.follower.Follower;
import dev.tao.node.leader.Leader;
import dev.tao.node.placement.Databases;
import dev.tao.node.role.Role;
import dev.tao.node.sim.Scheduler;
import dev.tao.sql.Node;
import java.util.Random;
import java.util.function.Function;

/** A follower, perhaps with a stand-in. */
public final class StoryFollower extends StoryNode {
    private final Follower follower;
    private final Leader standIn;

    StoryFollower(
            Scheduler scheduler, Databases databases, Node self, Function<String, StoryNode> nodeAt, boolean standsIn) {
        super(scheduler, databases, self, nodeAt);
        Databases inline = InlineStore.wrap(this.databases, store -> new InlineStore(reached(store)));
        var asLeader = self.as(Node.Role.STAND_IN, ownerId());
        standIn = standsIn
                ? new Leader(asLeader, inline, StoryCluster.CACHE_BYTES, loop, new Random(asLeader.id()), this::dial)
                : null;
        follower = new Follower(
                self, inline, StoryCluster.CACHE_BYTES, loop, this::dial, standsIn ? standIn::standIn : store -> {});
    }

    @Override
    Role role() {
        return follower;
    }

    @Override
    Leader leader() {
        return standIn;
    }

    @Override
    long ownerId() {
        return self.id() + 1000;
    }

    @Override
    void start() {
        super.start();
        if (standIn != null) {
            loop.execute(standIn::start);
        }
    }
}
