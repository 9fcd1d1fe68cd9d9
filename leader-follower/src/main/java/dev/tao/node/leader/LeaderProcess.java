package dev.tao.node.leader;

import dev.tao.node.role.Subscribers;
import dev.tao.sql.Node;
import java.util.function.IntFunction;

/**
 * What the {@link Leader}s on the event loops of one process share. Each leads in some of the databases.
 *
 * @param leaderOf returns the one that has a shard's database
 */
public record LeaderProcess(Node self, Subscribers subscribers, IntFunction<Leader> leaderOf) {}
