package dev.tao.server;

import dev.tao.client.net.Address;
import dev.tao.sql.Node;
import java.util.Set;

/**
 * How to run a server process.
 *
 * @param roles one, or both for {@code tao dev}, where the ports are the follower's
 * @param port 0 for any free one, as for {@code httpPort}
 * @param advertised where others are told to find {@code port}; port 0 stands for that one
 * @param cacheBytes for the whole process
 * @param staleMsMax the bound for reads that name none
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
        boolean standsIn) {
    /** For a server that is reached where it listens, and is given no region. */
    public ServerSettings(
            Set<Node.Role> roles,
            String host,
            int port,
            int httpPort,
            String tier,
            long cacheBytes,
            long staleMsMax,
            boolean standsIn) {
        this(roles, host, port, httpPort, new Address(host, 0), tier, "", cacheBytes, staleMsMax, standsIn);
    }
}
