package dev.tao.node.inspect;

import dev.tao.node.cache.GraphCache;
import dev.tao.node.cache.StoreUpstream;
import dev.tao.node.commit.CommitClock;
import dev.tao.node.placement.Databases;
import dev.tao.node.placement.ShardLocator;
import dev.tao.node.role.RoleLoop;
import dev.tao.node.role.SchemaManager;
import dev.tao.node.role.WriteRouter;
import dev.tao.protocol.async.Callback;
import dev.tao.protocol.async.Callbacks;
import dev.tao.protocol.shard.GraphKey;
import dev.tao.protocol.shard.ScanCursor;
import dev.tao.protocol.wire.CheckFindings;
import dev.tao.protocol.wire.CheckPart;
import dev.tao.protocol.write.Write;
import java.util.List;
import java.util.function.Consumer;

/** Runs the parts of {@code tao check} on a node's loop. */
public record ConsistencyChecker(
        Databases databases,
        ShardLocator locator,
        SchemaManager schemas,
        WriteRouter leaders,
        List<GraphCache> caches,
        RoleLoop loop) {
    private static final int PAGE_LISTS = 1000;

    public void run(CheckPart part, int shard, boolean repair, Callback<CheckFindings> callback) {
        var run = new CheckRun(repair, leaders, loop);
        Callback<Boolean> done = callback.mapping(ended -> run.findings());
        var reader = new AuditReader(databases, loop, false);
        Consumer<Audit> runAudit = audit ->
                new DerivedRowCheck(audit, shard, locator, new ClusterReader(databases, loop), schemas, run).run(done);
        switch (part) {
            case COUNTS -> checkCounts(shard, ScanCursor.START, run, done);
            case INVERSES ->
                runAudit.accept(new InverseAudit(
                        reader, Long.MAX_VALUE, () -> (loop.wallMicros() + CommitClock.TOLERANCE_MICROS) / 1000));
            case SUMS -> runAudit.accept(new SumAudit(reader, true));
            case LISTS -> runAudit.accept(new ListAudit(reader));
            case UNIQUE_KEYS -> runAudit.accept(new ClaimAudit(reader));
            case DUE_TIMES -> runAudit.accept(new DueTimeAudit(reader));
            // One at a time, since they share the run.
            case CACHE ->
                Callbacks.forEach(
                        loop,
                        caches.iterator(),
                        1,
                        (cache, checked) ->
                                cache.loop().runFor(loop, ended -> checkCache(cache, repair, run, ended), checked),
                        done);
        }
    }

    /** A type that was declared during the check is left for the next check. */
    private void checkCounts(int shard, ScanCursor after, CheckRun run, Callback<Boolean> done) {
        locator.ask(shard, store -> store.inspector().compareCounts(shard, after, PAGE_LISTS), done.after(page -> {
            run.addChecked(page.lists().size());
            ScanCursor next = page.next();
            Callbacks.forEach(
                    loop,
                    page.lists().stream()
                            .filter(list -> list.stored() != list.actual())
                            .filter(list -> !databases
                                    .cluster()
                                    .schema()
                                    .predates(list.list().type()))
                            .iterator(),
                    CheckRun.PARALLEL_STEPS,
                    (list, reported) -> run.addWrong(
                            "the count of %s is %d, but it has %d edges"
                                    .formatted(describe(list.list()), list.stored(), list.actual()),
                            new Write.Recount(list.list()),
                            reported),
                    next == null ? done : done.after(pageEnded -> checkCounts(shard, next, run, done)));
        }));
    }

    private void checkCache(GraphCache cache, boolean repair, CheckRun run, Callback<Boolean> done) {
        var stores = new StoreUpstream(databases.local(), cache.loop());
        Callbacks.forEach(
                cache.loop(),
                cache.keys(),
                CheckRun.PARALLEL_STEPS,
                (key, audited) -> cache.audit(key, stores, repair, audited.after(verdict -> {
                    run.addChecked(verdict == GraphCache.Verdict.GONE ? 0 : 1);
                    if (verdict == GraphCache.Verdict.DIFFERS) {
                        run.addWrong("the cached " + describe(key) + " differs from the database", repair);
                    }
                    audited.succeed(true);
                })),
                done);
    }

    private String describe(GraphKey key) {
        return key.describe(databases.cluster().schema());
    }
}
