package dev.tao.node.service;

import dev.tao.node.timing.Timings;
import dev.tao.protocol.Address;
import dev.tao.sql.Node;

/**
 * How to run one node.
 *
 * @param port 0 for any free one
 * @param advertised where the catalog tells others to find it; port 0 stands for the one that it listens on
 * @param tier empty for a leader
 * @param region empty if it was given none
 * @param staleMsMax the bound for reads that name none
 * @param loops among how many event loops its misses and writes are partitioned, at most
 * @param standsIn whether a follower leads while no leader is alive
 */
public record NodeSettings(
        Node.Role role,
        int port,
        Address advertised,
        String tier,
        String region,
        long cacheBytes,

        long staleMsMax,
        int loops,
        boolean standsIn,
        Timings timings) {}
