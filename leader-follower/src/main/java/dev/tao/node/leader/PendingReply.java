package dev.tao.node.leader;

import dev.tao.node.commit.WriteDecision;
import dev.tao.node.timing.Timing;
import dev.tao.protocol.Cluster;
import dev.tao.protocol.async.Callback;
import dev.tao.protocol.write.DerivedRow;
import dev.tao.protocol.write.DerivedStamps;
import dev.tao.protocol.write.OutboxMessage;
import dev.tao.protocol.write.Resolution;
import dev.tao.protocol.write.Write;
import dev.tao.protocol.write.WriteResult;
import dev.tao.schema.write.Inverse;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A committed write whose sender is waiting, and what has become of the messages that it left in the outbox. */
final class PendingReply {
    private final Cluster cluster;
    private final Write write;
    private final WriteDecision decision;
    private final Arrivals inverses = new Arrivals();
    private final Arrivals entries = new Arrivals();

    /** The results of a transaction's resolutions, by shard. A shard may have one for its rows and one for its claims. */
    private final Map<Integer, List<WriteResult>> resolved = new HashMap<>(2);

    /** The entries that the write's inverses and resolutions have moved in their turn. */
    private DerivedStamps furtherEntries = DerivedStamps.NONE;

    /** Null once the reply has been sent. */
    private @Nullable Callback<WriteResult> callback;

    private int unanswered;
    private int unresolved;

    /** The derived rows of one kind, by the shard that they go to. */
    private static final class Arrivals {
        final Map<Integer, Integer> missing = new HashMap<>(2);
        final Map<Integer, Set<DerivedStamps.ShardStamp>> stamps = new HashMap<>(2);

        /** A delivered row may be sent back, so its delivery can itself be pending, or name more shards. */
        void add(int shard, WriteResult stored) {
            if (stored.inverse() != Inverse.PENDING) {
                missing.merge(shard, -1, Integer::sum);
                Set<DerivedStamps.ShardStamp> all = stamps.computeIfAbsent(shard, first -> new LinkedHashSet<>(2));
                all.add(new DerivedStamps.ShardStamp(shard, stored.stamp()));
                all.addAll(stored.derived().stored());
            }
        }

        Collection<DerivedStamps.ShardStamp> on(int shard) {
            return missing.getOrDefault(shard, 0) > 0 ? Set.of() : stamps.getOrDefault(shard, Set.of());
        }
    }

    PendingReply(Cluster cluster, Write write, WriteDecision decision, Callback<WriteResult> callback) {
        this.cluster = cluster;
        this.write = write;
        this.decision = decision;
        this.callback = callback;
        this.unanswered = decision.queued().size();
        for (OutboxMessage message : decision.queued()) {
            if (message instanceof DerivedRow row) {
                arrivalsOf(row).missing.merge(cluster.shardOf(row.key().id()), 1, Integer::sum);
            } else {
                unresolved++;
            }
        }
    }

    Write write() {
        return write;
    }

    WriteDecision decision() {
        return decision;
    }

    /** Returns how long it may wait. */
    Timing patience() {
        return unresolved > 0 ? Timing.RESOLUTION_WAIT : QueuePolicy.of(write).derivedWait();
    }

    boolean isWaiting() {
        return unanswered > 0 && callback != null;
    }

    /** Whether every shard of a transaction has written its rows. */
    boolean isResolved() {
        return unresolved == 0;
    }

    /** Returns the callback the first time, and null after that. */
    @Nullable
    Callback<WriteResult> takeCallback() {
        Callback<WriteResult> taken = callback;
        callback = null;
        return taken;
    }

    /** {@code stored} is the result of the message's delivery, or null if that failed. */
    void onAnswered(OutboxMessage message, @Nullable WriteResult stored) {
        unanswered--;
        if (stored == null) {
            return;
        }
        furtherEntries = stored.whole().entries().equals(DerivedStamps.NONE)
                ? furtherEntries
                : furtherEntries.and(stored.whole().entries());
        if (message instanceof DerivedRow row) {
            arrivalsOf(row).add(cluster.shardOf(row.key().id()), stored);
        } else {
            unresolved--;
            resolved.computeIfAbsent(
                            cluster.shardOf(((Resolution) message).intent().id()), first -> new ArrayList<>(1))
                    .add(stored);
        }
    }

    /** Returns the write's result with the stamps of all that has arrived. */
    WriteResult result() {
        WriteResult first = decision.result();
        if (decision.queued().isEmpty()) {
            return first;
        }
        WriteResult result =
                first.map(step -> step.withDerived(step.derived().after(target -> inversesOn(target, step))));
        DerivedStamps own = first.whole().entries();
        if (!own.equals(DerivedStamps.NONE) || !resolved.isEmpty()) {
            // A write that has moved no entry itself has no stamp for any, and is pending only while its inverses are.
            boolean wasPendingOnInverses = own.stored().isEmpty() && result.inverse() != Inverse.PENDING;
            result = result.withEntries(
                    wasPendingOnInverses
                            ? furtherEntries
                            : own.after(entries::on).and(furtherEntries));
        }
        return resolved.isEmpty() ? result : result.withParticipants(participants());
    }

    /** A step's inverse is sent by the shard that wrote the step, which for a prepared one is not this commit's. */
    private Collection<DerivedStamps.ShardStamp> inversesOn(int target, WriteResult step) {
        List<WriteResult> ofItsShard = step.target() == null
                ? null
                : resolved.get(cluster.shardOf(step.target().id()));
        if (ofItsShard == null) {
            return inverses.on(target);
        }
        return ofItsShard.stream()
                        .anyMatch(each -> each.derived().pendingShards().contains(target))
                ? List.of()
                : ofItsShard.stream()
                        .flatMap(each -> each.derived().stored().stream())
                        .toList();
    }

    private List<DerivedStamps.ShardStamp> participants() {
        List<DerivedStamps.ShardStamp> stamps = new ArrayList<>();
        resolved.forEach((shard, results) -> results.forEach(each -> {
            stamps.add(new DerivedStamps.ShardStamp(shard, each.stamp()));
            stamps.addAll(each.whole().participants());
        }));
        return stamps;
    }

    private Arrivals arrivalsOf(DerivedRow row) {
        return row.kind() == DerivedRow.Kind.ENTRY ? entries : inverses;
    }
}
