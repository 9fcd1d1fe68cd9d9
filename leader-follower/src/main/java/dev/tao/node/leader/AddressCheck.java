package dev.tao.node.leader;

import dev.tao.node.timing.Timing;
import dev.tao.node.timing.Timings;
import dev.tao.protocol.async.Callback;
import dev.tao.protocol.async.Loop;
import dev.tao.protocol.async.Periodic;
import dev.tao.protocol.wire.Dialer;
import dev.tao.protocol.wire.NodeProblem;
import dev.tao.protocol.wire.PeerCall;
import dev.tao.protocol.wire.Transport;
import dev.tao.sql.Node;
import java.util.LinkedHashSet;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Dials a leader's advertised address until the leader itself answers. Until then nobody could reach the shards it
 * took.
 */
final class AddressCheck {
    private static final Logger LOG = LoggerFactory.getLogger(AddressCheck.class);

    private final Node self;
    private final Loop loop;
    private final Timings timings;
    private final Dialer dialer;
    private final Set<LeaseManager> waiting = new LinkedHashSet<>();
    private boolean passed;
    private @Nullable NodeProblem problem;

    AddressCheck(Node self, Loop loop, Timings timings, Dialer dialer) {
        this.self = self;
        this.loop = loop;
        this.timings = timings;
        this.dialer = dialer;
    }

    void startWhenPassed(LeaseManager lease) {
        if (passed) {
            lease.start();
        } else if (waiting.add(lease) && waiting.size() == 1) {
            long beganNanos = loop.nanoTime();
            new Periodic(loop, round -> attempt(round, beganNanos)).start();
        }
    }

    Optional<NodeProblem> problem() {
        return Optional.ofNullable(problem);
    }

    private void attempt(Periodic.Round round, long beganNanos) {
        Transport link = dialer.dial(self.address(), entry -> {}, () -> {});
        link.send(
                new PeerCall.GetLeaderId(),
                loop.nanoTime() + timings.nanos(Timing.ADDRESS_TIMEOUT),
                Callback.of(
                        leaderId -> {
                            link.close();
                            if (leaderId == self.id()) {
                                pass(round);
                            } else {
                                retry(round, "another node answers there", beganNanos);
                            }
                        },
                        failure -> {
                            link.close();
                            retry(round, failure.getMessage(), beganNanos);
                        }));
    }

    private void pass(Periodic.Round round) {
        round.stop();
        if (problem != null) {
            LOG.info("{} now leads to this node", self.address());
        }
        passed = true;
        problem = null;
        waiting.forEach(LeaseManager::start);
        waiting.clear();
    }

    private void retry(Periodic.Round round, String why, long beganNanos) {
        if (problem == null && loop.nanoTime() - beganNanos > timings.nanos(Timing.ADDRESS_LOG_DELAY)) {
            problem = new NodeProblem(
                    NodeProblem.ADDRESS,
                    "",
                    "",
                    "the node that advertises %s takes no shards until that address leads to it (%s); check --advertise and the name's DNS record"
                            .formatted(self.address(), why));
            LOG.warn("{}", problem.message());
        }
        round.repeatAfter(timings.ms(Timing.ADDRESS_RETRY));
    }
}
