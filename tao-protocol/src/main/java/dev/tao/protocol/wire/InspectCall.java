package dev.tao.protocol.wire;

import static java.util.Objects.requireNonNull;

import dev.tao.protocol.AccessLevel;
import dev.tao.protocol.async.Callback;

/** The operator's calls that change nothing, which any token may make. */
public sealed interface InspectCall<R> extends JsonCall<R> {
    /** Serves them. */
    interface Handler {
        void getStatus(Callback<ClusterStatus> reply);

        void getStats(Callback<NodeStats> reply);

        void getHealth(Callback<NodeHealth> reply);

        void getReadActivity(Callback<ReadActivity> reply);

        void getOldestMessage(Callback<Long> reply);

        void check(Check call, Callback<CheckFindings> reply);
    }

    @Override
    default AccessLevel accessLevel() {
        return AccessLevel.READER;
    }

    /** Asks for the whole cluster, as the node finds it in the databases. */
    record GetStatus() implements InspectCall<ClusterStatus> {

        @Override
        public void dispatch(Handlers handlers, Callback<ClusterStatus> reply) {
            handlers.inspect().getStatus(reply);
        }
    }

    /** Asks for the node's own counters. */
    record GetStats() implements InspectCall<NodeStats> {

        @Override
        public void dispatch(Handlers handlers, Callback<NodeStats> reply) {
            handlers.inspect().getStats(reply);
        }
    }

    /** Asks what the node finds wrong. It answers from memory. */
    record GetHealth() implements InspectCall<NodeHealth> {

        @Override
        public void dispatch(Handlers handlers, Callback<NodeHealth> reply) {
            handlers.inspect().getHealth(reply);
        }
    }

    /** Asks which shards and keys the node's reads go to. */
    record GetReadActivity() implements InspectCall<ReadActivity> {

        @Override
        public void dispatch(Handlers handlers, Callback<ReadActivity> reply) {
            handlers.inspect().getReadActivity(reply);
        }
    }

    /** Asks for the lowest stamp in any outbox, or the greatest number if all are empty. */
    record GetOldestMessage() implements InspectCall<Long> {
        @Override
        public void dispatch(Handlers handlers, Callback<Long> reply) {
            handlers.inspect().getOldestMessage(reply);
        }
    }

    /** Runs one part of {@code tao check}. */
    record Check(CheckPart part, int shard) implements InspectCall<CheckFindings> {
        public Check {
            requireNonNull(part, "part");
        }

        @Override
        public void dispatch(Handlers handlers, Callback<CheckFindings> reply) {
            handlers.inspect().check(this, reply);
        }
    }
}
