package dev.tao.node.transaction;

import dev.tao.node.commit.Decision;
import dev.tao.node.commit.ParsedWrite;
import dev.tao.node.commit.Vote;
import dev.tao.node.timing.Timing;
import dev.tao.protocol.Limits;
import dev.tao.protocol.async.Callback;
import dev.tao.protocol.write.Outcome;
import dev.tao.protocol.write.TwoPhase;
import dev.tao.protocol.write.WriteRequest;
import dev.tao.protocol.write.WriteResult;
import dev.tao.schema.ErrorCode;
import dev.tao.schema.TaoException;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.NavigableMap;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One try at a transaction across shards. It prepares the write's parts in order of shard, and then its claims in order of shard, so no two
 * transactions can wait for each other.
 *
 * <p>The coordinator's own part can save a commit by going with the decision. That takes its rows out of order, so it does not wait for them
 * unless its shard is the last. If it cannot have them, or if any part changes a claim, the attempt ends as {@code NEEDS_PREPARING}. Where all the shards have one leader and one database, every part goes with the decision in this way.
 */
final class Attempt {
    private final Coordinator coordinator;
    private final long id;
    private final ParsedWrite write;
    private final Callback<WriteResult> callback;
    private final @Nullable Long epoch;
    private final long beganNanos;
    private final List<Decision.Prepared> prepared = new ArrayList<>();
    private final List<Vote> claims = new ArrayList<>();
    private List<Decision.Part> own = List.of();
    private boolean mayWait;
    private long preparedBytes;

    Attempt(Coordinator coordinator, long id, ParsedWrite write, Callback<WriteResult> callback) {
        this.coordinator = coordinator;
        this.id = id;
        this.write = write;
        this.callback = callback;
        this.epoch = coordinator.host.epochOf(write.shard());
        this.beganNanos = coordinator.loop.nanoTime();
    }

    void start(NavigableMap<Integer, Decision.Part> parts, boolean preparesAll) {
        mayWait = preparesAll || parts.lastKey() == write.shard();
        if (!preparesAll
                && parts.entrySet().stream().allMatch(part -> canGoWithDecision(part.getKey(), part.getValue()))) {
            own = List.copyOf(parts.values());
            parts.clear();
        } else if (!preparesAll) {
            own = Stream.ofNullable(parts.remove(write.shard())).toList();
        }
        prepareRest(parts.values().iterator());
    }

    /** A commit gives new ids only on a write's own shard. */
    private boolean canGoWithDecision(int shard, Decision.Part part) {
        return shard == write.shard()
                || (coordinator.host.commitsTogether(write.shard(), shard) && !Parts.allocates(part.write()));
    }

    private void prepareRest(Iterator<Decision.Part> parts) {
        if (preparedBytes > Limits.TRANSACTION_BYTES) {
            // The decision adds up the same sizes, and so refuses the transaction without its other parts.
            decide();
        } else if (parts.hasNext()) {
            Decision.Part part = parts.next();
            prepare(part, vote -> {
                prepared.add(new Decision.Prepared(part, vote));
                preparedBytes += vote.result().bytes();
                prepareRest(parts);
            });
        } else if (prepared.stream().anyMatch(each -> each.vote().isRefusal())
                || prepared.stream().allMatch(each -> each.vote().claims().isEmpty())) {
            decide();
        } else if (own.isEmpty()) {
            claimRest(Parts.claimsOf(prepared, coordinator.cluster.current())
                    .values()
                    .iterator());
        } else {
            abort();
            callback.succeed(new WriteResult(Outcome.NEEDS_PREPARING, null, null, 0));
        }
    }

    private void claimRest(Iterator<Parts.ShardClaims> parts) {
        if (!parts.hasNext()) {
            decide();
            return;
        }
        Parts.ShardClaims part = parts.next();
        prepare(new Decision.Part(part.toWrite(), List.of()), vote -> {
            claims.add(part.renumber(vote));
            claimRest(parts);
        });
    }

    private void prepare(Decision.Part part, Consumer<Vote> then) {
        TaoException hindrance = hindrance();
        if (hindrance != null) {
            giveUp(hindrance);
            return;
        }
        coordinator.leaders.route(
                new WriteRequest(null, new TwoPhase.Prepare(write.shard(), id, part.write())),
                Callback.of(result -> then.accept(Vote.in(result)), failure -> giveUp(part.renumber(failure))));
    }

    private void decide() {
        TaoException hindrance = hindrance();
        if (hindrance != null) {
            giveUp(hindrance);
            return;
        }
        coordinator.host.submit(
                write.deciding(decision()),
                Callback.of(
                        result -> {
                            // Any other result has left resolutions in the outbox.
                            if (result.outcome() == Outcome.NEEDS_PREPARING || result.outcome() == Outcome.KEY_REUSED) {
                                abort();
                            }
                            callback.succeed(result);
                        },
                        failure -> {
                            // After an unknown outcome only the outbox can tell, so the intents' shards will ask.
                            if (failure.code() == ErrorCode.OUTCOME_UNKNOWN) {
                                callback.fail(failure);
                            } else {
                                giveUp(failure);
                            }
                        }));
    }

    private @Nullable TaoException hindrance() {
        if (epoch == null || !epoch.equals(coordinator.host.epochOf(write.shard()))) {
            return TaoException.unavailable("shard " + write.shard() + " is between leaders");
        }
        return coordinator.loop.nanoTime() - beganNanos > coordinator.timings.nanos(Timing.ATTEMPT_MAX)
                ? TaoException.unavailable("the transaction waited too long for its rows")
                : null;
    }

    private void giveUp(TaoException failure) {
        abort();
        callback.fail(failure);
    }

    /** This only frees the rows sooner. A shard that it does not reach asks later. */
    private void abort() {
        decision()
                .votes()
                .forEach(vote -> coordinator.leaders.route(
                        new WriteRequest(null, TwoPhase.Resolve.abort(vote.intent())), Callback.ignoring()));
    }

    private Decision decision() {
        return new Decision(List.copyOf(prepared), List.copyOf(claims), own, mayWait);
    }
}
