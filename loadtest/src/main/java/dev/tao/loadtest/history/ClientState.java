package dev.tao.loadtest.history;

import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One client, with the latest write to each shard that it has been told of and must therefore see. */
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

    Map<Integer, RequiredStamp> allOwed() {
        return new HashMap<>(written);
    }

    /** What a read of a shard is owed, given what its ticket adds. */
    @Nullable
    RequiredStamp owed(int shard, @Nullable RequiredStamp ticket) {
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
