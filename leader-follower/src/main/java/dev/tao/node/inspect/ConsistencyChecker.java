package dev.tao.node.inspect;

import dev.tao.node.cache.GraphCache;
import dev.tao.node.cache.ShardLocator;
import dev.tao.node.cache.StoreUpstream;
import dev.tao.node.placement.Databases;
import dev.tao.node.role.Role;
import dev.tao.protocol.async.Callback;
import dev.tao.protocol.async.Loop;
import dev.tao.protocol.shard.GraphKey;
import dev.tao.protocol.shard.ScanCursor;
import dev.tao.protocol.wire.CheckFindings;
import dev.tao.protocol.wire.CheckPart;
import dev.tao.protocol.write.Write;
import dev.tao.protocol.write.WriteRequest;
import dev.tao.schema.write.Inverse;
import dev.tao.sql.Inspector;
import java.util.Collections;
import java.util.List;

/** Runs the parts of {@code tao check} on a node's loop. Repairs are writes through the leader, so caches follow them. */
public record ConsistencyChecker(Databases databases, ShardLocator locator, Role role, Loop loop) {
    private static final int PAGE_LISTS = 1000;

    /** What to compare, and whether to repair what differs. */
    public record Request(CheckPart part, int shard, boolean repair) {}

    public void run(Request call, Callback<CheckFindings> callback) {
        var listCount = new FindingsCollector();
        Callback<Boolean> end = callback.after(done -> callback.succeed(listCount.findings()));
        switch (call.part()) {
            case COUNTS -> checkCounts(call, ScanCursor.START, listCount, end);
            case INVERSES -> new InverseCheck(this, call, listCount).scan(ScanCursor.START, end);
            case CACHE -> checkCache(call, listCount, end);
        }
    }

    void repair(Write write, FindingsCollector listCount, Callback<Boolean> end) {
        role.apply(new WriteRequest(null, write), end.after(result -> {
            if (result.inverse() != Inverse.PENDING) {
                listCount.repaired();
            }
            end.succeed(true);
        }));
    }

    private void checkCounts(Request call, ScanCursor after, FindingsCollector listCount, Callback<Boolean> end) {
        locator.ask(
                call.shard(),
                store -> store.inspector().compareCounts(call.shard(), after, PAGE_LISTS),
                end.after(page -> {
                    listCount.checked(page.lists().size());
                    List<Inspector.ListCount> wrong = page.lists().stream()
                            .filter(list -> list.stored() != list.actual())
                            .toList();
                    wrong.forEach(list -> listCount.wrong("the count of %s is %d, but it has %d edges"
                            .formatted(describe(list.list()), list.stored(), list.actual())));
                    ScanCursor next = page.next();
                    BoundedForEach.over(
                            loop,
                            call.repair() ? wrong.iterator() : Collections.<Inspector.ListCount>emptyIterator(),
                            (list, done) -> repair(new Write.Recount(list.list()), listCount, done),
                            next == null ? end : end.after(done -> checkCounts(call, next, listCount, end)));
                }));
    }

    private void checkCache(Request call, FindingsCollector listCount, Callback<Boolean> end) {
        var truth = new StoreUpstream(databases.local(), loop);
        BoundedForEach.over(
                loop,
                role.cache().keys(),
                (key, done) -> role.cache().audit(key, truth, call.repair(), done.after(verdict -> {
                    listCount.checked(verdict == GraphCache.Verdict.GONE ? 0 : 1);
                    if (verdict == GraphCache.Verdict.DIFFERS) {
                        listCount.wrong("the cached " + describe(key) + " differs from the database");
                        if (call.repair()) {
                            listCount.repaired();
                        }
                    }
                    done.succeed(true);
                })),
                end);
    }

    String describe(GraphKey key) {
        return key.describe(databases.cluster().schema());
    }
}
