package dev.tao.loadtest.history;

import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One client, with its latest acknowledged write to each shard, which its reads must see. */
final class ClientState {
    final CheckedClient client;
    private final String name;
    private final Map<Integer, RequiredStamp> written = new HashMap<>();

    ClientState(String name, CheckedClient client) {
        this.name = name;
        this.client = client;
    }

    void wrote(int shard, RequiredStamp write) {
        written.merge(shard, write, ClientState::later);
    }

    Map<Integer, RequiredStamp> requiredStamps() {
        return new HashMap<>(written);
    }

    /** Returns the stamp that a read of a shard must reach: the later of the client's own write and the ticket's. */
    @Nullable
    RequiredStamp requiredStamp(int shard, @Nullable RequiredStamp ticket) {
        RequiredStamp own = written.get(shard);
        return own == null ? ticket : ticket == null ? own : later(own, ticket);
    }

    @Override
    public String toString() {
        return name;
    }

    private static RequiredStamp later(RequiredStamp one, RequiredStamp other) {
        return one.stamp() >= other.stamp() ? one : other;
    }
}
