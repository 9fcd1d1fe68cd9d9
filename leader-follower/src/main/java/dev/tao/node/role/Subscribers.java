package dev.tao.node.role;

import dev.tao.protocol.shard.Push;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArraySet;
import java.util.stream.Stream;

/**
 * The followers that subscribe to each shard's log. Safe on any thread: a leader's partitions share one, because a move can
 * take a shard from one to another while its followers stay connected.
 */
public final class Subscribers {
    private final List<Set<Subscriber>> byShard;

    public Subscribers(int shardCount) {
        byShard = Stream.<Set<Subscriber>>generate(CopyOnWriteArraySet::new)
                .limit(shardCount)
                .toList();
    }

    public void add(int shard, Subscriber subscriber) {
        byShard.get(shard).removeIf(Subscriber::isClosed);
        byShard.get(shard).add(subscriber);
    }

    public void push(Push push) {
        Set<Subscriber> all = byShard.get(push.shard());
        all.forEach(subscriber -> {
            if (subscriber.isClosed()) {
                all.remove(subscriber);
            } else {
                subscriber.push(push);
            }
        });
    }
}
