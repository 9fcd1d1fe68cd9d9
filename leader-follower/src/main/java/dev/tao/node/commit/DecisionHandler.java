package dev.tao.node.commit;

import dev.tao.protocol.Cluster;
import dev.tao.protocol.Limits;
import dev.tao.protocol.shard.Gates;
import dev.tao.protocol.write.DerivedStamps;
import dev.tao.protocol.write.OutboxMessage;
import dev.tao.protocol.write.Outcome;
import dev.tao.protocol.write.Resolution;
import dev.tao.protocol.write.WriteResult;
import dev.tao.schema.Schema;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * Decides a transaction across shards, on its coordinator's. It is the application's own write, so it stores the receipt, and a retry is
 * answered from that. Whatever the outcome, it leaves a resolution for each intent in the outbox.
 *
 * @param whole the handler of the write as it was sent, which is never applied
 * @param own the decision's own parts
 */
record DecisionHandler(WriteHandler whole, Decision decision, List<ParsedPart> own) implements WriteHandler {
    record ParsedPart(Decision.Part part, DraftingHandler handler, WriteSet writeSet) {}
    /** A part's result, and whether it is a refusal. */
    private record PartResult(Decision.Part part, WriteResult result, boolean isRefusal) {}

    /** One of the parts that this commit decides itself. */
    private record OwnPart(Decision.Part part, LockedShard shard, Draft draft) {}

    static DecisionHandler of(WriteHandler whole, Decision decision, Cluster cluster) {
        List<ParsedPart> own = new ArrayList<>();
        for (Decision.Part part : decision.own()) {
            DraftingHandler handler = WriteHandlers.ofPart(part.write(), cluster);
            own.add(new ParsedPart(part, handler, handler.writeSet(cluster.schema())));
        }
        return new DecisionHandler(whole, decision, own);
    }

    @Override
    public WriteSet writeSet(Schema schema) {
        return WriteSet.union(own.stream().map(ParsedPart::writeSet).toList());
    }

    @Override
    public boolean choosesItsRows() {
        return whole.choosesItsRows();
    }

    @Override
    public boolean waitsForIntents() {
        return decision.mayWait();
    }

    @Override
    public void validate(Cluster cluster) {
        whole.validate(cluster);
    }

    @Override
    public Optional<WriteDecision> apply(CommitContext commit, LockedShard shard, long minStamp) {
        var unprepared = Optional.of(WriteDecision.withoutRow(Outcome.NEEDS_PREPARING, null, shard));
        if (decision.equals(Decision.NONE)) {
            return unprepared;
        }
        long version =
                decision.votes().mapToLong(vote -> vote.stamp() + 1).reduce(shard.nextStamp(minStamp), Math::max);
        for (ParsedPart each : own) {
            LockedShard ofPart = commit.shards()
                    .get(commit.cluster().shardOf(each.part().write().routedBy()));
            WriteSet set = each.writeSet();
            if (ofPart == null || commit.intents().holderOfAny(set, ofPart.shard()) != null) {
                return unprepared;
            }
            version = commit.nextStamp(ofPart, set.rows(), version);
        }
        List<OwnPart> parts = new ArrayList<>(own.size());
        long resultBytes = decision.prepared().stream()
                .mapToLong(each -> each.vote().result().bytes())
                .sum();
        for (ParsedPart each : own) {
            if (resultBytes > Limits.TRANSACTION_BYTES) {
                break;
            }
            // Prepared parts are committed a few at a time, so their old rows are never all in memory.
            if (commit.batch().bytes() > Limits.REPLACED_BYTES) {
                return unprepared;
            }
            Decision.Part part = each.part();
            LockedShard ofPart = commit.shardOf(part.write());
            Optional<Draft> draft = each.handler().draft(commit, ofPart, version);
            if (draft.isEmpty()) {
                return Optional.empty();
            }
            if (!draft.get().claims().isEmpty()) {
                return unprepared;
            }
            parts.add(new OwnPart(part, ofPart, draft.get()));
            version = Math.max(version, draft.get().version());
            resultBytes += draft.get().result().bytes();
        }
        // This outranks any step's failure, since the parts past the limit were not tried: they could fill the heap.
        if (resultBytes > Limits.TRANSACTION_BYTES) {
            abort(commit, shard);
            return Optional.of(WriteDecision.withoutRow(Outcome.TRANSACTION_TOO_LARGE, null, shard));
        }
        return Optional.of(decide(commit, shard, parts, version));
    }

    @Override
    public WriteResult toStored(WriteResult result) {
        return whole.toStored(result);
    }

    @Override
    public WriteDecision replay(CommitContext commit, LockedShard shard, Receipt first) {
        abort(commit, shard);
        return whole.replay(commit, shard, first);
    }

    private WriteDecision decide(CommitContext commit, LockedShard shard, List<OwnPart> parts, long version) {
        Optional<WriteResult> refusal = refusal(parts);
        if (refusal.isPresent()) {
            abort(commit, shard);
            return WriteDecision.of(refusal.get());
        }
        if (parts.isEmpty()) {
            shard.tick(version);
        }
        List<PartResult> results = new ArrayList<>();
        decision.prepared()
                .forEach(each -> results.add(
                        new PartResult(each.part(), each.vote().result().withVersion(version, shard.shard()), false)));
        List<Resolution> ofIntents = decision.votes()
                .map(vote -> new Resolution(vote.intent(), version, shard.shard(), vote.keys()))
                .toList();
        List<Resolution> forRetry = new ArrayList<>(ofIntents);
        List<OutboxMessage> queued = new ArrayList<>();
        List<DerivedStamps.ShardStamp> stamps = new ArrayList<>();
        for (OwnPart each : parts) {
            WriteDecision written = write(commit, each);
            results.add(new PartResult(each.part(), written.result(), false));
            queued.addAll(written.queued());
            if (each.shard() != shard) {
                stamps.add(new DerivedStamps.ShardStamp(
                        each.shard().shard(), each.shard().stamp()));
            }
            // A retry finishes every shard in the same way, so these rows get a resolution too, of no intent.
            forRetry.add(new Resolution(
                    Intent.listOf(each.shard().shard()).edgeTo(0),
                    version,
                    shard.shard(),
                    Stream.concat(each.draft().rows().keySet().stream(), written.formerEntries().stream())
                            .toList()));
        }
        queued.addAll(commit.writer().resolve(shard, ofIntents));
        return new WriteDecision(merge(results).withParticipants(stamps), queued).withReceipt(List.of(), forRetry);
    }

    private static WriteDecision write(CommitContext commit, OwnPart part) {
        // Another part's inverse has taken the stamp, so these rows are written later than their version, as an
        // intent's are.
        if (part.draft().version() != 0 && part.shard().stamp() >= part.draft().version()) {
            part.shard().raise(Gates.INTENTS);
        }
        return part.draft().write(commit, part.shard());
    }

    /** Unique values are checked at the end, so a clash counts only if no step failed. */
    private Optional<WriteResult> refusal(List<OwnPart> parts) {
        List<PartResult> all = new ArrayList<>();
        decision.prepared()
                .forEach(each -> all.add(new PartResult(
                        each.part(), each.vote().result(), each.vote().isRefusal())));
        parts.forEach(each -> all.add(
                new PartResult(each.part(), each.draft().result(), each.draft().isRefused())));
        return lowest(all.stream()
                        .filter(PartResult::isRefusal)
                        .map(each -> each.part().renumber(each.result())))
                .or(() -> lowest(
                        decision.claims().stream().filter(Vote::isRefusal).map(Vote::result)));
    }

    private static Optional<WriteResult> lowest(Stream<WriteResult> refusals) {
        return refusals.min(
                Comparator.comparingInt(result -> result.whole().failedStep().orElse(0)));
    }

    /** Puts the parts' steps back in their order. A write that is no transaction has one part. */
    private static WriteResult merge(List<PartResult> parts) {
        Map<Integer, WriteResult> steps = new TreeMap<>();
        for (PartResult each : parts) {
            for (int i = 0; i < each.part().steps().size(); i++) {
                steps.put(each.part().steps().get(i), each.result().steps().get(i));
            }
        }
        return steps.isEmpty() ? parts.get(0).result() : WriteResult.committed(List.copyOf(steps.values()));
    }

    private void abort(CommitContext commit, LockedShard shard) {
        commit.writer()
                .resolve(
                        shard,
                        decision.votes()
                                .map(vote -> Resolution.abort(vote.intent()))
                                .toList());
    }
}
