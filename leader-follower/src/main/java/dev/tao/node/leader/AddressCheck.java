package dev.tao.node.leader;

import dev.tao.protocol.async.Callback;
import dev.tao.protocol.async.Loop;
import dev.tao.protocol.wire.Dialer;
import dev.tao.protocol.wire.NodeProblem;
import dev.tao.protocol.wire.PeerCall;
import dev.tao.protocol.wire.Transport;
import dev.tao.sql.Node;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Finds out whether a leader's advertised address leads to it. Until then its shards would be out of everyone's reach. */
final class AddressCheck {
    private static final Logger LOG = LoggerFactory.getLogger(AddressCheck.class);
    private static final long RETRY_MS = 200;
    private static final long TIMEOUT_NANOS = TimeUnit.SECONDS.toNanos(3);

    /** A name often takes a moment to follow its node. */
    private static final long QUIET_NANOS = TimeUnit.SECONDS.toNanos(2);

    private final Node self;
    private final Loop loop;
    private final Dialer dialer;
    private final List<Runnable> waiting = new ArrayList<>();
    private boolean passed;
    private @Nullable NodeProblem problem;

    AddressCheck(Node self, Loop loop, Dialer dialer) {
        this.self = self;
        this.loop = loop;
        this.dialer = dialer;
    }

    void whenPassed(Runnable then) {
        if (passed) {
            then.run();
            return;
        }
        waiting.add(then);
        if (waiting.size() == 1) {
            attempt(loop.nanoTime());
        }
    }

    Optional<NodeProblem> problem() {
        return Optional.ofNullable(problem);
    }

    private void attempt(long beganNanos) {
        Transport link = dialer.dial(self.address(), entry -> {}, () -> {});
        link.send(
                new PeerCall.GetLeaderId(),
                loop.nanoTime() + TIMEOUT_NANOS,
                Callback.of(
                        leaderId -> {
                            link.close();
                            if (leaderId == self.id()) {
                                pass();
                            } else {
                                retry("another node answers there", beganNanos);
                            }
                        },
                        failure -> {
                            link.close();
                            retry(failure.getMessage(), beganNanos);
                        }));
    }

    private void pass() {
        if (problem != null) {
            LOG.info("{} now leads to this node", self.address());
        }
        passed = true;
        problem = null;
        waiting.forEach(Runnable::run);
        waiting.clear();
    }

    private void retry(String why, long beganNanos) {
        if (problem == null && loop.nanoTime() - beganNanos > QUIET_NANOS) {
            problem = new NodeProblem(
                    NodeProblem.ADDRESS,
                    "",
                    "",
                    "the node that advertises %s takes no shards until that address leads to it (%s); check --advertise and the name's DNS record"
                            .formatted(self.address(), why));
            LOG.warn("{}", problem.message());
        }
        loop.schedule(RETRY_MS, () -> attempt(beganNanos));
    }
}
