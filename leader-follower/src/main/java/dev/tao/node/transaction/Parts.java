package dev.tao.node.transaction;

import dev.tao.node.commit.Decision;
import dev.tao.node.commit.Vote;
import dev.tao.protocol.Cluster;
import dev.tao.protocol.write.ClaimChange;
import dev.tao.protocol.write.TwoPhase;
import dev.tao.protocol.write.Write;
import dev.tao.protocol.write.WriteResult;
import dev.tao.schema.FieldCodec;
import dev.tao.schema.Index;
import dev.tao.schema.Schema;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.NavigableMap;
import java.util.OptionalInt;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Divides a write, and then its claims, among their shards. */
final class Parts {
    private Parts() {}

    /** A change of a claim, and the last step that wrote its object if the write has steps. */
    private record Numbered(ClaimChange change, OptionalInt step) {}

    /** One shard's claims, in the order of their steps. */
    static final class ShardClaims {
        private final List<Numbered> changes = new ArrayList<>();

        Write toWrite() {
            return new TwoPhase.Claim(changes.stream().map(Numbered::change).toList());
        }

        /** Makes a refusal name the write's step, and not the claim's place. */
        Vote renumber(Vote vote) {
            OptionalInt place = vote.result().whole().failedStep();
            return place.isEmpty()
                    ? vote
                    : new Vote(
                            vote.intent(),
                            vote.stamp(),
                            vote.result()
                                    .withFailedStep(
                                            changes.get(place.getAsInt()).step()),
                            vote.isRefusal(),
                            vote.keys(),
                            vote.claims());
        }
    }

    static boolean spansShards(Write write, Cluster cluster) {
        return write instanceof Write.OfSteps transaction
                && transaction.steps().stream()
                        .anyMatch(step -> cluster.shardOf(step.routedBy()) != cluster.shardOf(write.routedBy()));
    }

    static boolean allocates(Write part) {
        return part instanceof Write.OfSteps transaction
                && transaction.steps().stream().anyMatch(Write.Allocate.class::isInstance);
    }

    /** A wrong guess only costs commits. */
    static boolean mayChangeClaims(Write write, Schema schema) {
        return write instanceof Write.OfSteps transaction
                && transaction.steps().stream().anyMatch(step -> mayChangeClaims(step, schema));
    }

    static NavigableMap<Integer, Decision.Part> of(Write write, Cluster cluster) {
        NavigableMap<Integer, Decision.Part> parts = new TreeMap<>();
        if (!(write instanceof Write.OfSteps transaction)) {
            parts.put(cluster.shardOf(write.routedBy()), new Decision.Part(write, List.of()));
            return parts;
        }
        List<Write.Step> all = transaction.steps();
        IntStream.range(0, all.size())
                .boxed()
                .collect(Collectors.groupingBy(
                        step -> cluster.shardOf(all.get(step).routedBy())))
                .forEach((shard, numbers) -> {
                    List<Write.Step> steps = numbers.stream().map(all::get).toList();
                    parts.put(
                            shard,
                            new Decision.Part(
                                    write instanceof Write.JobSteps
                                            ? new Write.JobSteps(steps)
                                            : new Write.Transaction(steps),
                                    numbers));
                });
        return parts;
    }

    static NavigableMap<Integer, ShardClaims> claimsOf(List<Decision.Prepared> prepared, Cluster cluster) {
        NavigableMap<Integer, ShardClaims> parts = new TreeMap<>();
        prepared.stream()
                .flatMap(each -> each.vote().claims().stream()
                        .map(change -> new Numbered(change, lastStepOn(change, each, cluster.schema()))))
                .sorted(Comparator.comparingInt(change -> change.step().orElse(0)))
                .forEach(change -> parts.computeIfAbsent(
                                cluster.shardOf(change.change().claim().id()), first -> new ShardClaims())
                        .changes
                        .add(change));
        return parts;
    }

    private static boolean mayChangeClaims(Write.Step step, Schema schema) {

        boolean isPatch = step instanceof Write.Update || step instanceof Write.Add;
        return !(step instanceof Write.Require)
                && schema.indexes().uniqueKeysOf(step.row().type()).stream()
                        .anyMatch(key -> !isPatch || FieldCodec.valueOf(key.field(), step.data()) != null);
    }

    private static OptionalInt lastStepOn(ClaimChange change, Decision.Prepared part, Schema schema) {
        Index index = schema.indexes().get(change.claim().type());
        List<WriteResult> results = part.vote().result().steps();
        return IntStream.range(0, part.part().steps().size())
                .filter(i -> results.get(i).row() != null
                        && results.get(i).key().id() == change.owner()
                        && (index == null
                                || results.get(i).key().type() == index.source().number()))
                .map(part.part().steps()::get)
                .max();
    }
}
