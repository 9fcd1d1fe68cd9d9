package dev.tao.node.harness;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tao.client.Job;
import dev.tao.client.Op;
import dev.tao.client.Range;
import dev.tao.client.Tao;
import dev.tao.client.WriteOp;
import dev.tao.client.internal.ImportOps;
import dev.tao.node.commit.GroupCommit;
import dev.tao.node.commit.ParsedWrite;
import dev.tao.protocol.shard.Key;
import dev.tao.protocol.wire.AdminCall;
import dev.tao.protocol.wire.CheckFindings;
import dev.tao.protocol.wire.CheckPart;
import dev.tao.protocol.wire.InspectCall;
import dev.tao.protocol.write.Outcome;
import dev.tao.protocol.write.TwoPhase;
import dev.tao.protocol.write.Write;
import dev.tao.schema.ErrorCode;
import dev.tao.schema.Fields;
import dev.tao.schema.Schema;
import dev.tao.schema.SchemaFile;
import dev.tao.schema.SystemTypes;
import dev.tao.sql.MoveState;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Predicate;

/** Adds to {@link SqlStory} the steps of stories about jobs, moves and schema changes. */
public abstract class JobStory extends SqlStory {
    protected static final String WITH_INVERSE = SCHEMA.replace("viewed: {", "viewed: {inverse: viewed_by, ");

    /** Changes the schema through the follower. The leader is not told. */
    protected Schema apply(String file) {
        return cluster.await(
                follower.send(new AdminCall.AlterSchema(cluster.schema().version(), SchemaFile.parse(file), Set.of())));
    }

    protected boolean isDone(Job job) {
        return tao.job(job.id()).orElseThrow().done();
    }

    protected Job finish(Job job) {
        cluster.runUntil(this::noJobIsQueued);
        Job finished = tao.job(job.id()).orElseThrow();
        assertThat(finished.done()).isTrue();
        return finished;
    }

    protected boolean noJobIsQueued() {
        return rowsIn("tao_assocs WHERE type = " + SystemTypes.JOBS) == 0;
    }

    /** Runs until a batch with such a write has committed, and holds the database's reply back. */
    protected Tap<GroupCommit>.Hold runUntilCommitted(Predicate<Write> wanted) {
        var caught = new AtomicBoolean();
        var hold = leader.commitReplies.holdNext(batch -> writes(batch, wanted) && caught.compareAndSet(false, true));
        cluster.runUntil(caught::get);
        return hold;
    }

    /** Holds back the next batch with an inverse for this id, and so every later one to its database. */
    protected Tap<GroupCommit>.Hold holdDeliveryTo(long id) {
        return leader.commits.holdNext(batch ->
                writes(batch, write -> write instanceof Write.Deliver && write.routedBy() == id));
    }

    /**
     * Kills one leader after another until no job is left. Each stores one step, and dies when it has done the work of
     * the next but not stored that. Returns how many died.
     */
    protected int killLeadersUntilDone(Runnable betweenLeaders) {
        for (int killed = 0; ; killed++) {
            var saves = new AtomicInteger();
            var unused = leader.commits.holdNext(
                    batch -> writes(batch, write -> savesJob(write)) && saves.incrementAndGet() == 2);
            cluster.runUntil(() -> saves.get() == 2 || (saves.get() == 1 && noJobIsQueued()));
            if (saves.get() < 2) {
                return killed;
            }
            leader.crash();
            leader = cluster.addLeader();
            leader.refreshSchema();
            betweenLeaders.run();
        }
    }

    /** Commits a transaction across shards, whose other shards keep their intents until the outbox is walked again. */
    protected void commitLeavingIntents(WriteOp<?>... steps) {
        var caught = new AtomicBoolean();
        var resolution = leader.commits.holdNext(
                batch -> writes(batch, TwoPhase.Resolve.class::isInstance) && caught.compareAndSet(false, true));
        var unused = follower.clientWithoutRetries().submit(Op.transaction(List.of(steps)));
        cluster.runUntil(caught::get);
        resolution.fail(ErrorCode.UNAVAILABLE);
        assertThat(rowsIn("tao_assocs WHERE type = " + SystemTypes.INTENTS)).isPositive();
    }

    /** Whether a write stores a step of a job that is already queued, or finishes it. */
    protected static boolean savesJob(Write write) {
        if (!(write instanceof Write.JobSteps job)) {
            return false;
        }
        Write.Step first = job.steps().get(0);
        Key row = first instanceof Write.Put put ? put.key() : ((Write.Delete) first).key();
        return row.type() == SystemTypes.JOBS && first.condition().exists() == null;
    }

    private static boolean writes(GroupCommit batch, Predicate<Write> wanted) {
        return batch.writes().stream().map(ParsedWrite::change).anyMatch(wanted);
    }

    protected boolean orderMove(int shard, String to) {
        return cluster.await(follower.send(new AdminCall.MoveShard(shard, to, 0, 0)));
    }

    protected void move(int shard, String to) {
        assertThat(orderMove(shard, to)).isTrue();
        awaitOnlyIn(shard, to);
    }

    /** Runs until a shard is in one database alone. At no moment may two serve it. */
    protected void awaitOnlyIn(int shard, String database) {
        cluster.runUntil(() -> isOnlyIn(shard, database));
    }

    protected boolean isOnlyIn(int shard, String database) {
        List<MoveState.State> states = statesOf(shard);
        assertThat(states)
                .filteredOn(List.of(MoveState.State.SERVING, MoveState.State.LEAVING)::contains)
                .hasSizeLessThan(2);
        return states.equals(
                database.equals("db1")
                        ? List.of(MoveState.State.SERVING, MoveState.State.GONE)
                        : List.of(MoveState.State.GONE, MoveState.State.SERVING));
    }

    /** Returns the states of the shard's copies in db1 and in db2. */
    protected List<MoveState.State> statesOf(int shard) {
        return cluster.location(shard).copies().stream()
                .map(copy -> copy.moveState().state())
                .toList();
    }

    /** Runs a move until its copy in db2 is in a state, and holds its next step back. */
    protected Tap<String>.Hold runMoveUntil(int shard, MoveState.State copy) {
        var caught = new AtomicBoolean();
        var hold =
                leader.moveSteps.holdNext(step -> statesOf(shard).get(1) == copy && caught.compareAndSet(false, true));
        cluster.runUntil(caught::get);
        return hold;
    }

    /** Returns what {@code tao check} finds. */
    protected CheckFindings check() {
        CheckFindings all = cluster.await(follower.send(new InspectCall.Check(CheckPart.CACHE, 0)));
        for (int shard = 0; shard < SHARDS; shard++) {
            for (var part : EnumSet.complementOf(EnumSet.of(CheckPart.CACHE))) {
                all = all.plus(cluster.await(follower.send(new InspectCall.Check(part, shard))));
            }
        }
        return all;
    }

    protected void assertSettledAndClean() {
        cluster.runUntil(() -> cluster.pendingMessages() == 0);
        assertThat(check().examples()).isEmpty();
    }

    /** Returns a list's ids as the database has them, after checking its count. */
    protected List<Long> list(long id, String atype) {
        Tao client = follower.client();
        List<Long> ids = id2s(client.call(Op.assocRange(id, atype, Range.ALL).latest()));
        assertThat(client.assocCount(id, atype)).isEqualTo(ids.size());
        return ids;
    }

    protected Outcome importEdge(long id1, String atype, long id2) {
        return tao.call(ImportOps.importAssoc(id1, atype, id2, 5, Fields.NONE));
    }
}
