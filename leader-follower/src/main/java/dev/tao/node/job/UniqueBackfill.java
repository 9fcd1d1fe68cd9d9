package dev.tao.node.job;

import dev.tao.node.inspect.ClusterReader;
import dev.tao.node.role.SchemaManager;
import dev.tao.protocol.ClusterHolder;
import dev.tao.protocol.async.Callback;
import dev.tao.protocol.index.Claims;
import dev.tao.protocol.job.JobState;
import dev.tao.protocol.read.ScanFilter;
import dev.tao.protocol.shard.EdgeKey;
import dev.tao.protocol.shard.Key;
import dev.tao.protocol.shard.KeyedRow;
import dev.tao.protocol.shard.ObjectKey;
import dev.tao.protocol.shard.Row;
import dev.tao.protocol.write.IndexRepair;
import dev.tao.protocol.write.Outcome;
import dev.tao.protocol.write.Write;
import dev.tao.schema.Schema;
import dev.tao.schema.UniqueIndex;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Claims the value of each object for a new unique key, or calls the key off if two objects have one value. The scan goes on
 * past the first clashes, so that it can name several. Each is tried again before it is named, since either object may
 * have changed meanwhile, and since a restore can leave a claim whose object does not have its value.
 */
record UniqueBackfill(
        UniqueIndex index, ClusterHolder cluster, ClusterReader reader, ShardWalker walker, SchemaManager schemas) {
    private static final int PAIRS_MAX = 10;

    /** An object whose value is claimed for another. */
    private record Clash(ObjectKey object, EdgeKey claim, ObjectKey holder) {}

    void step(JobState job, Callback<StepResult> done) {
        walker.read(
                job, walker.lastShard(), ScanFilter.ofType(index.source(), ShardWalker.STEP_ROWS), done.after(page -> {
                    List<Long> suspects = new ArrayList<>(job.clashes());
                    // Writes of one claim would wait for each other in turn, so only the first is sent.
                    Map<EdgeKey, Long> claimants = new LinkedHashMap<>();
                    for (KeyedRow row : page.rows()) {
                        EdgeKey claim = Claims.keyIn(index, row.row().data());
                        if (claim != null
                                && claimants.putIfAbsent(claim, row.key().id()) != null) {
                            suspects.add(row.key().id());
                        }
                    }
                    JobState next = page.reached().plusRows(claimants.size());
                    claim(List.copyOf(claimants.values()), done.after(clashes -> {
                        clashes.forEach(clash -> suspects.add(clash.object().id()));
                        if (suspects.size() < PAIRS_MAX && !page.isLast()) {
                            done.succeed(StepResult.phaseContinues(next.withClashes(suspects)));
                        } else {
                            settle(
                                    suspects,
                                    done.mapping(calledOff ->
                                            new StepResult(next.withClashes(List.of()), calledOff || page.isLast())));
                        }
                    }));
                }));
    }

    private void claim(List<Long> ids, Callback<List<Clash>> done) {
        walker.writeAll(
                ids.stream()
                        .<Write>map(id -> new IndexRepair.Claim(objectOf(id), index.number(), null))
                        .toList(),
                0,
                done.mapping(results -> IntStream.range(0, ids.size())
                        .filter(i -> results.get(i).outcome() == Outcome.NOT_UNIQUE)
                        .mapToObj(i -> new Clash(
                                objectOf(ids.get(i)),
                                (EdgeKey) results.get(i).key(),
                                objectOf(Objects.requireNonNull(results.get(i).row())
                                        .time())))
                        .toList()));
    }

    /** Gets each of these objects its claim, or else calls the key off and yields true. */
    private void settle(List<Long> ids, Callback<Boolean> done) {
        if (ids.isEmpty()) {
            done.succeed(false);
            return;
        }
        int count = Math.min(PAIRS_MAX, ids.size());
        claim(
                ids.subList(0, count),
                done.after(clashes -> findDuplicates(clashes, done.after(duplicates -> {
                    if (!duplicates.isEmpty()) {
                        schemas.update(
                                schema -> schema.callOff(index.number(), describe(duplicates)),
                                done.mapping(changed -> true));
                        return;
                    }
                    List<Long> left = Stream.concat(
                                    clashes.stream().map(clash -> clash.object().id()),
                                    ids.stream().skip(count))
                            .toList();
                    walker.writeAll(
                            clashes.stream()
                                    .<Write>map(clash ->
                                            new IndexRepair.Claim(clash.holder(), index.number(), clash.claim()))
                                    .toList(),
                            0,
                            done.after(released -> settle(left, done)));
                }))));
    }

    /** Yields those of the clashes in which both objects have the value. */
    private void findDuplicates(List<Clash> clashes, Callback<List<Clash>> done) {
        reader.rows(
                clashes.stream()
                        .<Key>flatMap(clash -> Stream.of(clash.object(), clash.holder()))
                        .distinct()
                        .toList(),
                Long.MAX_VALUE,
                done.mapping(rows -> clashes.stream()
                        .filter(clash -> hasValue(rows.get(clash.object()), clash.claim())
                                && hasValue(rows.get(clash.holder()), clash.claim()))
                        .toList()));
    }

    private boolean hasValue(@Nullable Row row, EdgeKey claim) {
        return row != null && !row.deleted() && claim.equals(Claims.keyIn(index, row.data()));
    }

    /** Every client gets the schema, and the reason with it, so that must not show a value. */
    private String describe(List<Clash> duplicates) {
        Schema schema = cluster.schema();
        return index.name() + " was not added, because these objects have the same value: "
                + duplicates.stream()
                        .map(pair -> pair.holder().describe(schema) + " and "
                                + pair.object().describe(schema))
                        .collect(Collectors.joining("; "))
                + (duplicates.size() == PAIRS_MAX ? "; and perhaps more" : "");
    }

    private ObjectKey objectOf(long id) {
        return new ObjectKey(id, index.source().number());
    }
}
