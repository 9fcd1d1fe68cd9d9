package dev.tao.node.role;

import dev.tao.protocol.shard.Push;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** The followers that subscribe to each shard's log. */
public final class Subscribers {
    private final List<Set<Subscriber>> byShard;

    public Subscribers(int shardCount) {
        byShard = Stream.<Set<Subscriber>>generate(LinkedHashSet::new)
                .limit(shardCount)
                .toList();
    }

    public void add(int shard, Subscriber subscriber) {
        of(shard).add(subscriber);
    }

    public void push(Push push) {
        of(push.shard()).forEach(subscriber -> subscriber.push(push));
    }

    private Set<Subscriber> of(int shard) {
        Set<Subscriber> all = byShard.get(shard);
        all.removeIf(Subscriber::isClosed);
        return all;
    }
}
