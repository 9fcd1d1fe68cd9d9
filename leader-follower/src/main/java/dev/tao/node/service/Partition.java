package dev.tao.node.service;

import dev.tao.node.role.LeaderRole;
import dev.tao.node.role.Role;
import dev.tao.node.role.RoleLoop;
import dev.tao.protocol.wire.Stat;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The part of a node that one event loop runs: a role of its own, with a cache of its own, for some of the shards.
 *
 * @param leader the role itself on a leader. On a follower it is the stand-in, which only the first partition has.
 */
public record Partition(RoleLoop loop, Role role, @Nullable LeaderRole leader) {
    public List<Role> roles() {
        return leader == null || leader.equals(role) ? List.of(role) : List.of(role, leader);
    }

    /** Counts a stand-in's work too. The figures of a cache are the role's alone, or a read would count in both caches. */
    public Map<Stat, Long> counters() {
        Map<Stat, Long> sums = new EnumMap<>(role.cache().counters());
        roles().forEach(each -> each.counters().forEach((stat, count) -> sums.merge(stat, count, Long::sum)));
        return sums;
    }
}
