package dev.tao.node.follower;

import dev.tao.node.role.LeaderLinks;
import dev.tao.schema.TaoException;
import dev.tao.sql.Node;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Logs once when a leader has been unreachable for longer than a handover takes, and once when that is over. */
final class UnreachableLeaderLog {
    private static final Logger LOG = LoggerFactory.getLogger(UnreachableLeaderLog.class);

    private static final int SHARDS_NAMED_MAX = 8;

    private final LeaderLinks links;
    private final long delayNanos;
    private final Map<Node, Long> sinceNanos = new HashMap<>();
    private final Set<Node> logged = new HashSet<>();

    UnreachableLeaderLog(LeaderLinks links, long delayNanos) {
        this.delayNanos = delayNanos;
        this.links = links;
    }

    void onFailure(Node leader, TaoException cause, long nowNanos) {
        long count = links.shardsOf(leader).count();
        if (count > 0
                && nowNanos - sinceNanos.computeIfAbsent(leader, first -> nowNanos) > delayNanos
                && logged.add(leader)) {
            LOG.warn(
                    "shards {}{} cannot be written from here, as their leader does not answer: {}",
                    links.shardsOf(leader)
                            .limit(SHARDS_NAMED_MAX)
                            .mapToObj(String::valueOf)
                            .collect(Collectors.joining(", ")),
                    count > SHARDS_NAMED_MAX ? " and " + (count - SHARDS_NAMED_MAX) + " more" : "",
                    cause.getMessage());
        }
    }

    void onAnswer(Node leader) {
        sinceNanos.keySet().removeIf(silent -> {
            boolean over = silent.equals(leader) || !links.leaders().contains(silent);
            if (over && logged.remove(silent)) {
                LOG.info("the shards that {} led can be written again", silent.address());
            }
            return over;
        });
    }
}
