package dev.tao.loadtest.run;

import dev.tao.client.internal.admin.Admin;
import dev.tao.client.internal.admin.Endpoint;
import dev.tao.protocol.wire.ClusterStatus;
import dev.tao.protocol.wire.NodeStats;
import dev.tao.protocol.wire.Stat;
import dev.tao.schema.TaoException;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Reads the counters of the nodes that were live at its start. If one is lost, these figures are left out but the run
 * goes on.
 */
public final class ServerMeter implements AutoCloseable {
    private final Map<ClusterStatus.Member, Admin> nodes = new LinkedHashMap<>();
    private final Consumer<String> warn;
    private @Nullable ServerWork before;

    public ServerMeter(Endpoint server, Consumer<String> warn) {
        this.warn = warn;
        try (Admin follower = server.admin()) {
            follower.status()
                    .nodes()
                    .forEach(node -> nodes.put(node, server.at(node.address()).admin()));
            before = read();
        } catch (TaoException e) {
            giveUp(e);
        }
    }

    /** The work since the start, or null if some node could not be asked. */
    @Nullable
    public ServerWork finish() {
        try {
            return before == null ? null : read().since(before);
        } catch (TaoException e) {
            giveUp(e);
            return null;
        }
    }

    @Override
    public void close() {
        nodes.values().forEach(Admin::close);
    }

    private void giveUp(TaoException cause) {
        warn.accept("The servers' own figures are left out: " + cause.getMessage());
    }

    private ServerWork read() {
        Map<String, Long> cpuByProcess = new HashMap<>();
        long hits = 0;
        long misses = 0;
        long queries = 0;
        long commits = 0;
        for (Map.Entry<ClusterStatus.Member, Admin> entry : nodes.entrySet()) {
            ClusterStatus.Member node = entry.getKey();
            NodeStats stats = entry.getValue().stats();
            String host = node.address().substring(0, node.address().lastIndexOf(':'));
            cpuByProcess.put(host + " " + stats.get(Stat.PID), stats.get(Stat.CPU_NANOS));
            if (node.role().equals("follower")) {
                hits += stats.get(Stat.HITS);
                misses += stats.get(Stat.MISSES);
            } else {
                queries += stats.get(Stat.FILLS);
            }
            commits += stats.get(Stat.COMMITS);
        }
        return new ServerWork(
                cpuByProcess.values().stream().mapToLong(Long::longValue).sum(), hits, misses, queries, commits);
    }
}
