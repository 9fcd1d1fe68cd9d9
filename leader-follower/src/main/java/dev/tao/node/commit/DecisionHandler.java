package dev.tao.node.commit;

import dev.tao.protocol.Cluster;
import dev.tao.protocol.Limits;
import dev.tao.protocol.write.Outcome;
import dev.tao.protocol.write.Resolution;
import dev.tao.protocol.write.WriteResult;
import dev.tao.schema.Schema;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Decides a transaction across shards, on its coordinator's. It is the application's own write, so it stores the receipt, and a retry is
 * answered from that. Whatever the outcome, it leaves a resolution for each intent in the outbox.
 *
 * @param whole the handler of the write as it was sent, which is never applied
 */
record DecisionHandler(
        WriteHandler whole, Decision decision, @Nullable DraftingHandler own) implements WriteHandler {
    /** A part's result, and whether it is a refusal. */
    private record PartResult(Decision.Part part, WriteResult result, boolean isRefusal) {}

    @Override
    public WriteSet writeSet(Schema schema) {
        return own == null ? WriteSet.EMPTY : own.writeSet(schema);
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
        long pastPrepares = decision.votes()
                .mapToLong(vote -> vote.stamp() + 1)
                .reduce(Math.max(minStamp, shard.stamp() + 1), Math::max);
        if (own == null) {
            return Optional.of(decide(commit, shard, null, pastPrepares));
        }
        WriteDecision unprepared = WriteDecision.withoutRow(Outcome.NEEDS_PREPARING, null, shard);
        if (commit.intents().holderOfAny(own.writeSet(commit.cluster().schema()), shard.shard()) != null) {
            return Optional.of(unprepared);
        }
        return own.draft(commit, shard, pastPrepares)
                .map(draft -> draft.claims().isEmpty()
                        ? decide(commit, shard, draft, Math.max(pastPrepares, draft.version()))
                        : unprepared);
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

    private WriteDecision decide(CommitContext commit, LockedShard shard, @Nullable Draft draft, long version) {
        Optional<WriteResult> refusal = refusal(draft, shard);
        if (refusal.isPresent()) {
            abort(commit, shard);
            return WriteDecision.of(refusal.get());
        }
        List<Resolution> resolutions = new ArrayList<>(decision.votes()
                .map(vote -> new Resolution(vote.intent(), version, shard.shard(), vote.keys()))
                .toList());
        WriteDecision written;
        if (draft == null) {
            shard.tick(version);
            written = WriteDecision.withoutRow(Outcome.REPLACED, null, shard);
        } else {
            written = draft.write(commit, shard);
        }
        WriteResult result = merge(results(
                draft == null ? null : written.result(), vote -> vote.result().withVersion(version, shard.shard())));
        WriteDecision decided =
                written.with(result).plusQueued(commit.writer().resolve(shard, List.copyOf(resolutions)));
        if (draft == null || resolutions.isEmpty()) {
            return decided.withReceipt(written.formerEntries(), resolutions);
        }
        // A retry finishes every shard in the same way, so the coordinator's rows get a resolution too, of no intent.
        resolutions.add(new Resolution(
                Intent.listOf(shard.shard()).edgeTo(0),
                version,
                shard.shard(),
                Stream.concat(draft.rows().keySet().stream(), written.formerEntries().stream())
                        .toList()));
        return decided.withReceipt(List.of(), resolutions);
    }

    /** Unique values are checked at the end, so a clash counts only if no step failed. */
    private Optional<WriteResult> refusal(@Nullable Draft draft, LockedShard shard) {
        List<PartResult> all = new ArrayList<>();
        decision.prepared()
                .forEach(each -> all.add(new PartResult(
                        each.part(), each.vote().result(), each.vote().isRefusal())));
        if (draft != null) {
            all.add(new PartResult(Objects.requireNonNull(decision.own()), draft.result(), draft.isRefused()));
        }
        return lowest(all.stream().filter(PartResult::isRefusal).map(DecisionHandler::renumbered))
                .or(() -> all.stream().mapToLong(each -> each.result().bytes()).sum() > Limits.TRANSACTION_BYTES
                        ? Optional.of(new WriteResult(Outcome.TRANSACTION_TOO_LARGE, null, null, shard.stamp()))
                        : Optional.empty())
                .or(() -> lowest(
                        decision.claims().stream().filter(Vote::isRefusal).map(Vote::result)));
    }

    private static Optional<WriteResult> lowest(Stream<WriteResult> refusals) {
        return refusals.min(
                Comparator.comparingInt(result -> result.whole().failedStep().orElse(0)));
    }

    private static WriteResult renumbered(PartResult refused) {
        OptionalInt step = refused.result().whole().failedStep();
        return step.isEmpty() || refused.part().steps().isEmpty()
                ? refused.result()
                : refused.result()
                        .withFailedStep(OptionalInt.of(refused.part().steps().get(step.getAsInt())));
    }

    private List<PartResult> results(@Nullable WriteResult ofOwn, Function<Vote, WriteResult> ofVote) {
        List<PartResult> all = new ArrayList<>();
        decision.prepared().forEach(each -> all.add(new PartResult(each.part(), ofVote.apply(each.vote()), false)));
        if (ofOwn != null) {
            all.add(new PartResult(Objects.requireNonNull(decision.own()), ofOwn, false));
        }
        return all;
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
