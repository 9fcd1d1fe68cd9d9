package dev.tao.protocol.wire;

import static java.util.Objects.requireNonNull;

import dev.tao.protocol.AccessLevel;
import dev.tao.protocol.async.Callback;
import dev.tao.schema.Schema;
import dev.tao.schema.TaoException;
import java.util.List;
import java.util.Set;

/** The operator's calls that change the cluster. */
public sealed interface AdminCall<R> extends JsonCall<R> {
    /** Serves them. */
    interface Handler {
        void alterSchema(AlterSchema call, Callback<Schema> reply);

        void moveShard(MoveShard call, Callback<Boolean> reply);

        void recoverShards(RecoverShards call, Callback<CheckFindings> reply);

        void repair(Repair call, Callback<CheckFindings> reply);
    }

    @Override
    default AccessLevel accessLevel() {
        return AccessLevel.ADMIN;
    }

    @Override
    default boolean writes() {
        return true;
    }

    /**
     * Changes the stored schema to what a file declares, if it is still at the version that the caller compared with.
     *
     * @param toDelete the types that the file may leave out, which are then removed with all of their rows
     */
    record AlterSchema(int fromVersion, Schema declared, Set<String> toDelete) implements AdminCall<Schema> {
        public AlterSchema {
            requireNonNull(declared, "declared");
        }

        @Override
        public void dispatch(Handlers handlers, Callback<Schema> reply) {
            handlers.admin().alterSchema(this, reply);
        }
    }

    /**
     * Starts moving a shard to a database, or cancels its move if it is still there. The reply is whether anything changed.
     *
     * @param rowsPerSecond 0 for no limit
     * @param keepMs how long the source keeps its rows afterwards
     */
    record MoveShard(int shard, String database, long rowsPerSecond, long keepMs) implements AdminCall<Boolean> {
        public MoveShard {
            if (rowsPerSecond < 0 || keepMs < 0) {
                throw TaoException.invalid("a move's rate and the time to keep its source must not be negative");
            }
        }

        @Override
        public void dispatch(Handlers handlers, Callback<Boolean> reply) {
            handlers.admin().moveShard(this, reply);
        }
    }

    /**
     * Settles the shards that two databases claim, or none.
     *
     * @param empty the shards that may start again with no rows, if no copy of them is left
     */
    record RecoverShards(boolean dryRun, List<Integer> empty) implements AdminCall<CheckFindings> {

        @Override
        public void dispatch(Handlers handlers, Callback<CheckFindings> reply) {
            handlers.admin().recoverShards(this, reply);
        }
    }

    /** Runs one part of {@code tao check}, and repairs what is wrong. */
    record Repair(CheckPart part, int shard) implements AdminCall<CheckFindings> {
        public Repair {
            requireNonNull(part, "part");
        }

        @Override
        public void dispatch(Handlers handlers, Callback<CheckFindings> reply) {
            handlers.admin().repair(this, reply);
        }
    }
}
