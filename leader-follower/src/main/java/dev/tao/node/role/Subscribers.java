package dev.tao.node.role;

import dev.tao.protocol.shard.Push;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** The followers that want each shard's log entries. */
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

    public void push(Push entry) {
        of(entry.shard()).forEach(subscriber -> subscriber.push(entry));
    }

    private Set<Subscriber> of(int shard) {
        Set<Subscriber> all = byShard.get(shard);
        all.removeIf(Subscriber::isClosed);
        return all;
    }
}
