package dev.tao.node.job;

import dev.tao.node.placement.Databases;
import dev.tao.protocol.async.Callback;
import dev.tao.protocol.async.Loop;
import dev.tao.protocol.job.JobState;
import dev.tao.protocol.shard.KeyedRow;
import dev.tao.protocol.shard.ListKey;
import dev.tao.protocol.shard.ScanCursor;
import dev.tao.sql.Store;
import java.util.ArrayList;
import java.util.List;

/** Reads the edges of many lists a page at a time, without their fields. The lists that one database has in a row take one query. */
record ListWalker(Databases databases, Loop loop) {
    private static final int QUERY_LISTS_MAX = 500;

    /** Reads on from the job's cursor. The lists must be in order of type, and those of a type in the same order at each step. */
    void read(JobState job, List<ListKey> lists, int limit, Callback<JobPage> done) {
        ScanCursor after = job.progress().after();
        var resumed = new ListKey(after.id(), after.type());
        List<ListKey> left = lists.stream()
                .dropWhile(list -> list.typeIndex() <= after.type() && !list.equals(resumed))
                .toList();
        readOn(
                job,
                left,
                !left.isEmpty() && left.get(0).equals(resumed) ? after.id2() : -1,
                limit,
                new ArrayList<>(),
                done);
    }

    private void readOn(
            JobState job, List<ListKey> lists, long afterId2, int limit, List<KeyedRow> rows, Callback<JobPage> done) {
        if (rows.size() == limit) {
            done.succeed(new JobPage(
                    rows,
                    job.at(
                            job.progress().shard(),
                            ScanCursor.after(rows.get(limit - 1).key())),
                    false));
        } else if (lists.isEmpty()) {
            done.succeed(new JobPage(rows, job, true));
        } else {
            Store store = storeOf(lists.get(0));
            // The first is taken regardless, since its shard may have moved just now.
            int count = 1
                    + (int) lists.stream()
                            .skip(1)
                            .limit(QUERY_LISTS_MAX - 1)
                            .takeWhile(list -> storeOf(list).equals(store))
                            .count();
            loop.when(
                    store.inspector().edgesOf(lists.subList(0, count), afterId2, limit - rows.size()),
                    done.after(found -> {
                        rows.addAll(found);
                        readOn(job, lists.subList(count, lists.size()), -1, limit, rows, done);
                    }));
        }
    }

    private Store storeOf(ListKey list) {
        return databases.storeOf(databases.cluster().shardOf(list.id()));
    }
}
