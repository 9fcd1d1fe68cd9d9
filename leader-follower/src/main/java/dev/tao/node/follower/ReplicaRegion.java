package dev.tao.node.follower;

import dev.tao.node.role.CachedRead;
import dev.tao.node.role.Role;
import dev.tao.protocol.async.Callback;
import dev.tao.protocol.shard.Position;
import dev.tao.protocol.wire.ClientCall;
import dev.tao.protocol.wire.PeerCall;
import dev.tao.protocol.wire.ReadResponse;
import dev.tao.protocol.wire.Stat;
import dev.tao.protocol.write.Write;
import dev.tao.protocol.write.WriteResult;
import dev.tao.schema.ErrorCode;
import dev.tao.schema.TaoException;
import dev.tao.sql.Node;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A follower beside replicas. Its cache never runs ahead of them, so it can always be filled without the primary region. A
 * read that they cannot answer is passed on, and its answer is not kept.
 */
final class ReplicaRegion implements Region {
    /** A replica that is further behind than this is not asked for what the cache lacks. */
    private static final long FAR_BEHIND_NANOS = TimeUnit.SECONDS.toNanos(5);

    private static final long FORWARD_TIMEOUT_NANOS = TimeUnit.SECONDS.toNanos(8);
    private static final long PROBE_NANOS = TimeUnit.MILLISECONDS.toNanos(500);

    private final FollowerParts parts;
    private final Node standIn;
    private final Set<Node> ready = new TreeSet<>(Comparator.comparingLong(Node::id));
    private List<Node> assigned = List.of();
    private long probeDueNanos;

    /** {@code standIn} is in this process, and leads for this follower alone while the region has no leader. */
    ReplicaRegion(FollowerParts parts, Node standIn) {
        this.parts = parts;
        this.standIn = standIn;
        this.probeDueNanos = parts.loop().nanoTime();
    }

    @Override
    public void round() {
        long now = parts.loop().nanoTime();
        if (now - probeDueNanos >= 0) {
            probeDueNanos = now + PROBE_NANOS;
            Stream.concat(parts.membership().neighbours(Node.Role.REPLICA_LEADER), ready.stream())
                    .distinct()
                    .toList()
                    .forEach(this::probe);
        }
        reassign();
    }

    @Override
    public void onSilent(Node leader) {
        if (ready.remove(leader)) {
            parts.loop().execute(this::reassign);
        }
    }

    @Override
    public void onRefused(int shard) {}

    @Override
    public @Nullable TaoException outageOf(int shard) {
        return null;
    }

    /** At once, since replication may have stopped. The writer's next read names the stamp, and is passed on if it must be. */
    @Override
    public void beforeReply(Write write, WriteResult result, Callback<Boolean> then) {
        then.succeed(true);
    }

    @Override
    public void answer(Role follower, ClientCall.Query query, Callback<ReadResponse> callback) {
        int shard = parts.cluster().shardOf(query.routedBy());
        long arrivedNanos = parts.loop().nanoTime();
        Position held = parts.cache().position(shard);
        if (query.freshness().latest()) {
            forward(query, callback);
        } else if (held != null && parts.cache().ageNanos(shard, arrivedNanos) > ReadResponse.FRESH_MS * 1_000_000) {
            // Waiting for such a replica would be in vain.
            answerAt(held, query, arrivedNanos, callback);
        } else {
            parts.cache()
                    .reach(
                            shard,
                            query.freshness().minStamp(),
                            Callback.of(
                                    reached -> answerAt(reached, query, arrivedNanos, callback),
                                    failure -> forwardAfter(failure, query, callback)));
        }
    }

    private void answerAt(
            Position reached, ClientCall.Query query, long arrivedNanos, Callback<ReadResponse> callback) {
        int shard = parts.cluster().shardOf(query.routedBy());
        long ageNanos = parts.cache().ageNanos(shard, arrivedNanos);
        if (reached.stamp() < query.freshness().minStamp()) {
            forward(query, callback);
        } else if (!query.freshness().allows(ageNanos)) {
            forward(
                    query,
                    Callback.of(
                            callback::succeed,
                            failure -> callback.fail(CachedRead.tooStale(shard, ageNanos, failure))));
        } else if (ageNanos > FAR_BEHIND_NANOS && !parts.cache().holds(query.read())) {
            forward(query, Callback.of(callback::succeed, failure -> readHere(query, arrivedNanos, callback)));
        } else {
            readHere(
                    query,
                    arrivedNanos,
                    Callback.of(callback::succeed, failure -> forwardAfter(failure, query, callback)));
        }
    }

    /** The shard may be dropped meanwhile, for an older state of a replica that was set up anew. */
    private void readHere(ClientCall.Query query, long arrivedNanos, Callback<ReadResponse> callback) {
        int shard = parts.cluster().shardOf(query.routedBy());
        long ageBefore = parts.cache().ageNanos(shard, arrivedNanos);
        parts.cache().read(query.read(), 0, callback.after(found -> {
            long ageNanos = Math.max(ageBefore, parts.cache().ageNanos(shard, arrivedNanos));
            if (query.freshness().allows(ageNanos)
                    && found.position().stamp() >= query.freshness().minStamp()) {
                callback.succeed(
                        new ReadResponse(found.position().stamp(), ReadResponse.staleMs(ageNanos), found.answer()));
            } else {
                callback.fail(TaoException.unavailable("the replica of shard " + shard + " has gone back"));
            }
        }));
    }

    /** Going round a leader that is shedding load would only put that load on the primary region. */
    private void forwardAfter(TaoException failure, ClientCall.Query query, Callback<ReadResponse> callback) {
        if (failure.code() == ErrorCode.UNAVAILABLE) {
            forward(query, callback);
        } else {
            callback.fail(failure);
        }
    }

    /** Changing a shard's leader closes the link to the last one, which is no reason for the read to fail. */
    private void forward(ClientCall.Query query, Callback<ReadResponse> callback) {
        int shard = parts.cluster().shardOf(query.routedBy());
        Node asked = parts.links().leaderOf(shard);
        parts.counters().increment(Stat.FORWARDED_READS);
        parts.links()
                .send(
                        shard,
                        new PeerCall.ForwardQuery(query),
                        parts.loop().nanoTime() + FORWARD_TIMEOUT_NANOS,
                        Callback.of(callback::succeed, failure -> {
                            if (Objects.equals(asked, parts.links().leaderOf(shard))) {
                                callback.fail(failure);
                            } else {
                                forwardAfter(failure, query, callback);
                            }
                        }));
    }

    private void probe(Node leader) {
        parts.links()
                .linkTo(leader)
                .send(
                        new ClientCall.Ping(),
                        parts.loop().nanoTime() + 2 * PROBE_NANOS,
                        Callback.of(
                                pong -> {
                                    // The catalog lists a leader for a moment after another has taken its address.
                                    ready.removeIf(other -> other.address().equals(leader.address())
                                            && other.startedMicros() <= leader.startedMicros());
                                    if (pong.ready()
                                            && ready.stream()
                                                    .noneMatch(other ->
                                                            other.address().equals(leader.address()))) {
                                        ready.add(leader);
                                    }
                                },
                                failure -> onSilent(leader)));
    }

    private void reassign() {
        List<Node> wanted = ready.isEmpty() ? List.of(standIn) : List.copyOf(ready);
        if (!wanted.equals(assigned)) {
            assigned = wanted;
            parts.links().assign(wanted);
            parts.subscriptions().askLeaders();
        }
    }
}
