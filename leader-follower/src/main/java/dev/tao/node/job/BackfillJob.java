package dev.tao.node.job;

import dev.tao.node.inspect.ClusterReader;
import dev.tao.node.role.SchemaManager;
import dev.tao.protocol.ClusterHolder;
import dev.tao.protocol.async.Callback;
import dev.tao.protocol.job.JobState;
import dev.tao.protocol.read.ScanFilter;
import dev.tao.protocol.shard.ObjectKey;
import dev.tao.protocol.write.IndexRepair;
import dev.tao.protocol.write.Write;
import dev.tao.schema.AssocType;
import dev.tao.schema.ExpiryIndex;
import dev.tao.schema.Index;
import dev.tao.schema.ListIndex;
import dev.tao.schema.Schema;
import dev.tao.schema.SumIndex;
import dev.tao.schema.TaoException;
import dev.tao.schema.Type;
import dev.tao.schema.UniqueIndex;
import java.util.List;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Fills a new inverse or index from the rows that already exist, and then opens it. The gates are raised first, so that
 * from then on no leader can write or prepare a source row without deriving from it. Once the type is no longer being
 * filled, as when it has been removed, the phases that are left do nothing.
 */
record BackfillJob(
        ClusterHolder cluster,
        ClusterReader reader,
        ShardWalker walker,
        IntentDrain intents,
        OutboxDrain outboxes,
        SchemaManager schemas) {
    List<JobPhase> phases() {
        return Stream.of(
                        new JobPhase("raise_schema", walker.raisingSchema()),
                        JobPhase.unstored("await_intents", intents),
                        JobPhase.unstored("await_sources", this::awaitSources),
                        JobPhase.unstored("fill_index", this::fillIndex),
                        new JobPhase("send_edges", (job, done) -> send(job, ScanFilter.Source.EDGES, done)),
                        new JobPhase("send_tombstones", (job, done) -> send(job, ScanFilter.Source.TOMBSTONES, done)),
                        new JobPhase("drain", outboxes),
                        new JobPhase("drain_again", outboxes),
                        new JobPhase("open_type", this::openType))
                .map(phase -> phase.onlyIf(this::isFilling))
                .toList();
    }

    /** It throws for a type that the catalog has lost in a restore, and for an index that only a later release can fill. */
    private boolean isFilling(JobState job) {
        Schema schema = cluster.schema();
        Type type = schema.type(job.subject().type());
        boolean isFilling = schema.filling().contains(type.number());
        if (isFilling && indexOf(job) == null && !schema.declares(type.number())) {
            throw TaoException.unavailable(type.name() + " uses features of a newer tao than this one; upgrade tao");
        }
        return isFilling;
    }

    private void awaitSources(JobState job, Callback<StepResult> done) {
        done.succeed(new StepResult(
                job, sourcesOf(indexOf(job)).noneMatch(cluster.schema().filling()::contains)));
    }

    /** Returns the numbers of the types and the sum that an index is kept from. An inverse has none that could be new. */
    private static Stream<Integer> sourcesOf(@Nullable Index index) {
        if (index instanceof ListIndex list) {
            return Stream.concat(
                    Stream.of(list.perList(), list.byList())
                            .filter(Objects::nonNull)
                            .map(AssocType::number),
                    Stream.ofNullable(list.bySum()).map(SumIndex::number));
        }
        return Stream.ofNullable(index).map(other -> other.source().number());
    }

    private void fillIndex(JobState job, Callback<StepResult> done) {
        Index index = indexOf(job);
        if (index instanceof UniqueIndex unique) {
            new UniqueBackfill(unique, cluster, reader, walker, schemas).step(job, done);
        } else if (index instanceof SumIndex sum) {
            new SumBackfill(sum, cluster, walker).step(job, done);
        } else if (index instanceof ListIndex list) {
            walker.scan(
                    job,
                    ScanFilter.ofType(list.source(), ShardWalker.STEP_ROWS),
                    rows -> rows.map(
                            row -> new IndexRepair.Entries((ObjectKey) row.key(), list.number(), OptionalLong.empty())),
                    done);
        } else if (index instanceof ExpiryIndex expiry) {
            walker.scan(
                    job,
                    ScanFilter.ofType(expiry.source(), ShardWalker.STEP_ROWS),
                    rows -> rows.filter(row -> expiry.dueIn(row.row().data()).isPresent())
                            .map(row -> new IndexRepair.DueTime(row.key(), expiry.number())),
                    done);
        } else {
            done.succeed(StepResult.phaseEnded(job));
        }
    }

    private void send(JobState job, ScanFilter.Source table, Callback<StepResult> done) {
        AssocType type = cluster.schema().assocType(job.subject().type());
        walker.scan(
                job,
                ScanFilter.all(table, type.hasInverse() ? List.of(type.inverse()) : List.of(), ShardWalker.STEP_ROWS),
                rows -> rows.map(row -> new Write.Resend(row.key())),
                done);
    }

    private void openType(JobState job, Callback<StepResult> done) {
        schemas.update(
                schema -> schema.filled(job.subject().type()), done.mapping(opened -> StepResult.phaseEnded(job)));
    }

    private @Nullable Index indexOf(JobState job) {
        return cluster.schema().indexes().get(job.subject().type());
    }
}
