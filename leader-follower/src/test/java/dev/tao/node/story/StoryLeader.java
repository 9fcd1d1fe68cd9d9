package dev.tao.node.story;

import dev.tao.node.commit.GroupCommit;
import dev.tao.node.commit.Takeover;
import dev.tao.node.leader.Leader;
import dev.tao.node.placement.Databases;
import dev.tao.node.role.Role;
import dev.tao.node.sim.Scheduler;
import dev.tao.protocol.async.Callback;
import dev.tao.protocol.async.Loop;
import dev.tao.protocol.read.Read;
import dev.tao.protocol.read.Snapshot;
import dev.tao.schema.TaoException;
import dev.tao.sql.Node;
import dev.tao.sql.ShardCopier;
import dev.tao.sql.Store;
import dev.tao.sql.Transaction;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.LongUnaryOperator;
import java.util.function.Supplier;

/** A leader, with taps between it and its databases. */
public final class StoryLeader extends StoryNode {
    /** Queries, before they run. */
    public final Tap<Read> queries;
    /** Queries that have run. */
    public final Tap<Read> queryReplies;
    /** Batches of writes, before their transaction begins. */
    public final Tap<GroupCommit> commits;
    /** Batches that have committed. */
    public final Tap<GroupCommit> commitReplies;

    /** Takeovers, before their transaction begins. */
    public final Tap<Takeover> takeovers;

    /** The steps of moves, by the name of the method, before they run. */
    public final Tap<String> moveSteps;

    private final Leader leader;
    private boolean rollBackNext;
    private LongUnaryOperator clock = LongUnaryOperator.identity();

    StoryLeader(Scheduler scheduler, Databases databases, Node self, Function<String, StoryNode> nodeAt) {
        super(scheduler, databases, self, nodeAt);
        takeovers = new Tap<>(scheduler);
        moveSteps = new Tap<>(scheduler);
        queries = new Tap<>(scheduler);
        queryReplies = new Tap<>(scheduler);
        commits = new Tap<>(scheduler);
        commitReplies = new Tap<>(scheduler);
        leader = new Leader(
                self,
                InlineStore.wrap(this.databases, Tapped::new),
                StoryCluster.CACHE_BYTES,
                new BentLoop(),
                new Random(self.id()),
                this::dial);
    }

    @Override
    Role role() {
        return leader;
    }

    @Override
    Leader leader() {
        return leader;
    }

    @Override
    long ownerId() {
        return self.id();
    }

    /** The next batch fails after it has written all of its rows. */
    public void rollBackNextCommit() {
        rollBackNext = true;
    }

    /** Changes what batches take the time, in microseconds, to be: by the database's clock and by this leader's alike. */
    public void bendClock(LongUnaryOperator bent) {
        clock = bent;
    }

    private final class BentLoop implements Loop {
        @Override
        public void execute(Runnable task) {
            loop.execute(task);
        }

        @Override
        public void schedule(long delayMs, Runnable task) {
            loop.schedule(delayMs, task);
        }

        @Override
        public long nanoTime() {
            return loop.nanoTime();
        }

        @Override
        public long wallMicros() {
            return clock.applyAsLong(loop.wallMicros());
        }
    }

    private final class Tapped extends InlineStore {
        Tapped(Store real) {
            super(reached(real));
        }

        @Override
        public CompletableFuture<Snapshot> read(Read read) {
            return between(queries, queryReplies, read, () -> super.read(read));
        }

        @Override
        public <T> CompletableFuture<T> transact(
                Set<Integer> shards, boolean skipLocked, Function<Transaction, T> body) {
            if (body instanceof Takeover takeover) {
                return between(
                        takeovers, new Tap<>(scheduler), takeover, () -> super.transact(shards, skipLocked, body));
            }
            return body instanceof GroupCommit batch
                    ? between(
                            commits,
                            commitReplies,
                            batch,
                            () -> super.transact(shards, skipLocked, open -> run(body, open)))
                    : super.transact(shards, skipLocked, body);
        }

        @Override
        public ShardCopier copier() {
            ShardCopier real = super.copier();
            return (ShardCopier) Proxy.newProxyInstance(
                    ShardCopier.class.getClassLoader(),
                    new Class<?>[] {ShardCopier.class},
                    (proxy, method, arguments) -> between(moveSteps, new Tap<>(scheduler), method.getName(), () -> {
                        try {
                            return (CompletableFuture<?>) method.invoke(real, arguments);
                        } catch (ReflectiveOperationException e) {
                            throw new LinkageError(method.getName(), e);
                        }
                    }));
        }

        private <T> T run(Function<Transaction, T> body, Transaction real) {
            T result = body.apply((Transaction) Proxy.newProxyInstance(
                    Transaction.class.getClassLoader(),
                    new Class<?>[] {Transaction.class},
                    (proxy, method, arguments) -> {
                        try {
                            return method.getName().equals("clockMicros")
                                    ? clock.applyAsLong(real.clockMicros())
                                    : method.invoke(real, arguments);
                        } catch (InvocationTargetException e) {
                            throw e.getCause();
                        }
                    }));
            if (rollBackNext) {
                rollBackNext = false;
                throw TaoException.unavailable("the story rolled it back");
            }
            return result;
        }

        private <M, T> CompletableFuture<T> between(
                Tap<M> before, Tap<M> after, M message, Supplier<CompletableFuture<T>> work) {
            var result = new CompletableFuture<T>();
            Callback<T> caller = Callback.completing(result);
            before.pass(
                    message,
                    () -> loop.when(
                            work.get(),
                            caller.after(value -> after.pass(message, () -> caller.succeed(value), caller::fail))),
                    caller::fail);
            return result;
        }
    }
}
