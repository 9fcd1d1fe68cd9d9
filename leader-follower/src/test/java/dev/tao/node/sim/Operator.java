package dev.tao.node.sim;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tao.client.Job;
import dev.tao.client.Tao;
import dev.tao.client.internal.admin.Admin;
import dev.tao.loadtest.history.Traffic;
import dev.tao.protocol.shard.ListKey;
import dev.tao.protocol.wire.AdminCall;
import dev.tao.schema.Schema;
import dev.tao.schema.SchemaFile;
import dev.tao.schema.SystemTypes;
import dev.tao.sql.MoveState;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Changes a simulated cluster's schema and purges its tombstones, retrying until each change is accepted. */
final class Operator {
    private static final long RETRY_MS = 100;

    /** The traffic's schema with a field and a type more, and then with an inverse for its one-way type too. */
    private static final List<Schema> SCHEMAS = Stream.of(
                    Traffic.SCHEMA.replace("item: {fields: {", "extra:\n  item: {fields: {note: string, "),
                    Traffic.SCHEMA
                            .replace("item: {fields: {", "extra:\n  item: {fields: {note: string, ")
                            .replace("limit: 3", "limit: 3, inverse: linked_by"))
            .map(SchemaFile::parse)
            .toList();

    private final SimCluster sim;

    Operator(SimCluster sim) {
        this.sim = sim;
    }

    /** Applies the schemas one after the other, through whichever nodes are up. */
    void evolveSchema() {
        int version = sim.schema().version();
        if (version <= SCHEMAS.size()) {
            var unused = sim.nodes()
                    .get(sim.random.nextInt(sim.nodes().size()))
                    .send(new AdminCall.AlterSchema(version, SCHEMAS.get(version - 1)));
            sim.scheduler.after(1 + sim.random.nextLong(10 * RETRY_MS), this::evolveSchema);
        }
    }

    boolean isSchemaSettled() {
        return sim.schema().version() > SCHEMAS.size() && sim.schema().filling().isEmpty();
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
        sim.scheduler.runUntil(() -> needed || sim.shardsAreSettled());
        for (int runs = 0; !sim.shardsAreSettled() || hasSpares(); runs++) {
            assertThat(runs).as("runs of tao recover").isLessThan(30);
            var unused = sim.nodes()
                    .get(0)
                    .send(new AdminCall.RecoverShards(
                            false,
                            IntStream.range(0, sim.cluster.shardCount()).boxed().toList()));
            sim.scheduler.runFor(2000);
        }
        return needed;
    }

    private boolean hasSpares() {
        return sim.databases.stream()
                .flatMap(database -> database.tables().shards.values().stream())
                .anyMatch(row -> row.moveState().state() == MoveState.State.SPARE);
    }

    boolean hasNoJobs() {
        return IntStream.range(0, sim.cluster.shardCount())
                .allMatch(shard -> sim.databaseOf(shard)
                        .tables()
                        .edgesOf(new ListKey(shard, SystemTypes.JOBS))
                        .isEmpty());
    }
}
