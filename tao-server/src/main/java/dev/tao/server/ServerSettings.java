package dev.tao.server;

import dev.tao.node.service.NodeSettings;
import dev.tao.node.timing.Timings;
import dev.tao.protocol.Address;
import dev.tao.server.access.AccessSettings;
import dev.tao.sql.Node;
import java.util.List;
import java.util.Set;

/**
 * How to run a server process.
 *
 * @param roles one, or both for {@code tao dev}, where the ports are the follower's
 * @param port 0 for any free one, as for {@code httpPort}
 * @param advertised where others are told to find {@code port}; port 0 stands for that one
 * @param cacheBytes for the whole process
 * @param staleMsMax the bound for reads that name none
 * @param loops among how many event loops a node partitions its misses and writes
 * @param standsIn whether a follower leads while no leader is alive
 */
public record ServerSettings(
        Set<Node.Role> roles,
        String host,
        int port,
        int httpPort,
        Address advertised,
        String tier,
        String region,
        long cacheBytes,
        long staleMsMax,
        int loops,
        boolean standsIn,
        AccessSettings access,
        Timings timings) {
    /** Beside a follower in the same process, the leader's cache would mostly hold second copies. */
    private static final int SHARED_LEADER_CACHE_DIVISOR = 8;

    /** For a server that is reached where it listens, and is given no region, token or certificate. */
    public ServerSettings(
            Set<Node.Role> roles,
            String host,
            int port,
            int httpPort,
            String tier,
            long cacheBytes,
            long staleMsMax,
            boolean standsIn) {
        this(
                roles,
                host,
                port,
                httpPort,
                new Address(host, 0),
                tier,
                "",
                cacheBytes,
                staleMsMax,
                1,
                standsIn,
                AccessSettings.NONE,
                Timings.DEFAULT);
    }

    public ServerSettings with(Timings other) {
        return new ServerSettings(
                roles,
                host,
                port,
                httpPort,
                advertised,
                tier,
                region,
                cacheBytes,
                staleMsMax,
                loops,
                standsIn,
                access,
                other);
    }

    boolean follows() {
        return roles.contains(Node.Role.FOLLOWER);
    }

    /** Returns the name by which it reaches itself: where it listens, unless that is everywhere or is not what its certificate names. */
    String ownHost() {
        return access.usesTls() || host.matches("[0.:]+") ? advertised.host() : host;
    }

    /** Returns the settings of its nodes, with the leader first if there is one. */
    List<NodeSettings> nodes() {
        if (!follows()) {
            return List.of(leader(port, advertised, cacheBytes));
        }
        if (!roles.contains(Node.Role.LEADER)) {
            return List.of(follower(cacheBytes));
        }
        long leaderBytes = cacheBytes / SHARED_LEADER_CACHE_DIVISOR;
        return List.of(leader(0, new Address(ownHost(), 0), leaderBytes), follower(cacheBytes - leaderBytes));
    }

    private NodeSettings leader(int ownPort, Address address, long bytes) {
        return new NodeSettings(
                Node.Role.LEADER, ownPort, address, "", region, bytes, staleMsMax, loops, false, timings);
    }

    private NodeSettings follower(long bytes) {
        return new NodeSettings(
                Node.Role.FOLLOWER, port, advertised, tier, region, bytes, staleMsMax, loops, standsIn, timings);
    }
}
