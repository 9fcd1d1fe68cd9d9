package dev.tao.node.sim;

import static dev.tao.loadtest.history.SchemaText.edit;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tao.client.Job;
import dev.tao.client.Tao;
import dev.tao.client.internal.admin.Admin;
import dev.tao.loadtest.history.Traffic;
import dev.tao.protocol.wire.AdminCall;
import dev.tao.schema.Schema;
import dev.tao.schema.SchemaFile;
import dev.tao.sql.MoveState;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Changes a simulated cluster's schema and purges its tombstones, retrying until each change is accepted. */
final class Operator {
    private static final long RETRY_MS = 100;

    /** Each schema is the one before with some edits. It has a type more, whose name shows how far the cluster has come. */
    private static final String WITH_A_FIELD =
            edit(Traffic.SCHEMA, "item: {fields: {", "step_1:\n  item: {fields: {note: string, ");

    /** Stories often share an author, and that unique key is then called off. */
    private static final String WITH_INDEXES = edit(
            WITH_A_FIELD,
            "step_1:",
            "step_1:\n  step_2:",
            "limit: 3",
            "limit: 3, inverse: linked_by",
            "limit: 5",
            "limit: 5, sum: [mark]",
            "limit: 40",
            "limit: 40, sum: [mark]",
            "owner: id, size",
            "owner: {type: id, ref: item, on_erase: unset}, size",
            "serial: int",
            "serial: {type: int, unique: true}",
            "story: {fields: {author: {type: id,",
            "story: {expires: created, fields: {author: {unique: true, type: id,",
            "lists:",
            """
            lists:
              by_friend: {of: item, per: friend, by: size, unless: live}
              by_marks: {of: item, per: owner, by: followed_by.mark}
              by_links: {of: item, by: linked_by}""");

    private static final String WITH_OTHER_INDEXES = edit(
            WITH_INDEXES,
            "step_2:",
            "step_2:\n  step_3:",
            "limit: 40, sum: [mark]",
            "limit: 40",
            ", on_erase: unset}, size",
            "}, size",
            "serial: {type: int, unique: true}",
            "serial: int",
            "expires: created, fields: {author: {unique: true,",
            "fields: {author: {",
            "by_friend: {of: item, per: friend, by: size, unless: live}",
            "by_score: {of: item, per: wide, by: score}",
            "most_muted: {of: session, by: muted_by}",
            "");

    private static final List<Schema> SCHEMAS = Stream.of(WITH_A_FIELD, WITH_INDEXES, WITH_OTHER_INDEXES)
            .map(SchemaFile::parse)
            .toList();

    /** How far a move has come in one database. A move that keeps starting again repeats its steps. */
    private record MoveStep(String database, int shard, MoveState.State state, long rows) {}

    private final SimCluster sim;
    private int wantedSteps;
    private boolean sawKeyCalledOff;

    Operator(SimCluster sim) {
        this.sim = sim;
    }

    /** Applies two or three schemas, through whichever nodes are up. It does not wait for one's indexes to be filled. */
    void evolveSchema(long afterMs) {
        wantedSteps = 2 + sim.random.nextInt(2);
        sim.scheduler.after(afterMs, this::applyNextSchema);
    }

    boolean isSchemaSettled() {
        return stepsTaken() == wantedSteps
                && sim.schema().filling().isEmpty()
                && sim.schema().clearing().isEmpty();
    }

    boolean hasCalledOffAKey() {
        return sawKeyCalledOff || !sim.schema().calledOff().isEmpty();
    }

    boolean hasRemovedIndexes() {
        return wantedSteps == SCHEMAS.size();
    }

    /** Sets the databases' clocks right where they are behind, since rows wait for those to expire. */
    void advanceSlowClocks() {
        sim.databases.forEach(database ->
                database.stepClock(Math.max(0, (sim.scheduler.wallMicros() - database.clockMicros()) / 1000)));
    }

    /** Returns once some shard has begun to refuse imports. */
    Job beginPurge(Tao tao) {
        // Past the leases of the imports so far.
        sim.databases.forEach(database -> database.stepClock(11_000));
        Job job = sim.await(tao.callAsync(Admin.purgeTombstones()));
        sim.scheduler.runUntil(() -> sim.databases.stream()
                .flatMap(database -> database.tables().shards.values().stream())
                .anyMatch(row -> row.gates().purgeBegun() > 0));
        return job;
    }

    /** Waits for the moves to end. Runs {@code tao recover} only if a restore has disturbed one, and returns whether it did. */
    boolean settleShards() {
        for (int waitedMs = 0;
                sim.mixesMovesAndRestores && !sim.shardsAreSettled() && waitedMs < 8000;
                waitedMs += 100) {
            sim.scheduler.runFor(100);
        }
        boolean needed = sim.mixesMovesAndRestores && (!sim.shardsAreSettled() || hasSpares());
        if (needed) {
            recoverUntilSettled();
        } else {
            awaitMoves();
            assertThat(hasSpares()).as("a spare copy of a shard is left").isFalse();
        }
        return needed;
    }

    /** A slow move takes minutes, so each wait is only for a step that no move has made before. */
    private void awaitMoves() {
        Set<MoveStep> seen = new HashSet<>();
        while (!sim.shardsAreSettled()) {
            sim.scheduler.runUntil(() -> sim.shardsAreSettled() || seen.addAll(moveSteps()));
        }
    }

    /** A slow move that no restore disturbed goes on meanwhile. */
    private void recoverUntilSettled() {
        List<Integer> shards =
                IntStream.range(0, sim.cluster.shardCount()).boxed().toList();
        Set<MoveStep> seen = new HashSet<>();
        int fruitlessRuns = 0;
        while (!sim.shardsAreSettled() || hasSpares()) {
            fruitlessRuns = seen.addAll(moveSteps()) ? 0 : fruitlessRuns + 1;
            assertThat(fruitlessRuns).as("runs of tao recover with no progress").isLessThan(30);
            var unused = sim.nodes().get(0).send(new AdminCall.RecoverShards(false, shards));
            sim.scheduler.runFor(2000);
        }
    }

    private List<MoveStep> moveSteps() {
        return sim.databases.stream()
                .flatMap(database -> database.tables().shards.values().stream()
                        .map(row -> new MoveStep(
                                database.name,
                                row.shard(),
                                row.moveState().state(),
                                row.moveState().progress().rows())))
                .toList();
    }

    private boolean hasSpares() {
        return sim.databases.stream()
                .flatMap(database -> database.tables().shards.values().stream())
                .anyMatch(row -> row.moveState().state() == MoveState.State.SPARE);
    }

    private void applyNextSchema() {
        // The next schema forgets it.
        sawKeyCalledOff = hasCalledOffAKey();
        if (stepsTaken() < wantedSteps) {
            var unused = sim.nodes()
                    .get(sim.random.nextInt(sim.nodes().size()))
                    .send(new AdminCall.AlterSchema(sim.schema().version(), SCHEMAS.get(stepsTaken()), Set.of()));
            sim.scheduler.after(1 + sim.random.nextLong(10 * RETRY_MS), this::applyNextSchema);
        }
    }

    private int stepsTaken() {
        return (int) sim.schema().objectTypes().stream()
                .filter(type -> type.name().startsWith("step_"))
                .count();
    }
}
