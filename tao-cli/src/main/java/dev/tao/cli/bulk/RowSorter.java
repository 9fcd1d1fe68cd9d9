package dev.tao.cli.bulk;

import dev.tao.protocol.shard.Key;
import dev.tao.protocol.shard.KeyedRow;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.stream.Collectors;

/** Sorts any number of rows by key in bounded memory. Rows with one key stay in the order that they were added. */
public final class RowSorter implements AutoCloseable {
    private static final long HELD_BYTES_MAX = 32 << 20;
    private static final int ROW_OVERHEAD_BYTES = 140;

    /** A merge holds a row and a buffer for each run, so this many of one size are merged into one. */
    private static final int RUNS_MERGED = 32;

    /** @param level how many merges its rows have been through */
    private record Run(Spool spool, int level) {}

    private record Head(RowStream rows, int age) {}

    private final Comparator<Key> order;
    private final long heldBytesMax;
    private final List<KeyedRow> held = new ArrayList<>();
    private final List<Run> runs = new ArrayList<>();
    private long heldBytes;

    public RowSorter(Comparator<Key> order) {
        this(order, HELD_BYTES_MAX);
    }

    RowSorter(Comparator<Key> order, long heldBytesMax) {
        this.order = order;
        this.heldBytesMax = heldBytesMax;
    }

    public void add(KeyedRow row) {
        held.add(row);
        heldBytes += ROW_OVERHEAD_BYTES + row.row().data().size();
        if (heldBytes > heldBytesMax) {
            spill(sortHeld(), 0);
            held.clear();
            heldBytes = 0;
            mergeFullLevels();
        }
    }

    /** Ends the adding. */
    public RowStream sorted() {
        List<RowStream> all = read(runs);
        all.add(sortHeld());
        return merge(all);
    }

    @Override
    public void close() {
        runs.forEach(run -> run.spool.close());
    }

    private RowStream sortHeld() {
        held.sort(Comparator.comparing(KeyedRow::key, order));
        return RowStream.of(held.iterator());
    }

    private void spill(RowStream rows, int level) {
        var spool = new Spool();
        runs.add(new Run(spool, level));
        while (rows.hasNext()) {
            spool.add(rows.next());
        }
    }

    private void mergeFullLevels() {
        for (int level = 0; runs.size() >= RUNS_MERGED && runs.get(runs.size() - RUNS_MERGED).level == level; level++) {
            List<Run> full = List.copyOf(runs.subList(runs.size() - RUNS_MERGED, runs.size()));
            spill(merge(read(full)), level + 1);
            runs.removeAll(full);
            full.forEach(run -> run.spool.close());
        }
    }

    private static List<RowStream> read(List<Run> runs) {
        return runs.stream().map(run -> run.spool.read()).collect(Collectors.toCollection(ArrayList::new));
    }

    private RowStream merge(List<RowStream> oldestFirst) {
        Queue<Head> heads = new PriorityQueue<>(
                Comparator.comparing((Head head) -> head.rows.peek().key(), order)
                        .thenComparingInt(Head::age));
        for (int age = 0; age < oldestFirst.size(); age++) {
            if (oldestFirst.get(age).hasNext()) {
                heads.add(new Head(oldestFirst.get(age), age));
            }
        }
        return new RowStream(() -> {
            Head least = heads.poll();
            if (least == null) {
                return null;
            }
            KeyedRow row = least.rows.next();
            if (least.rows.hasNext()) {
                heads.add(least);
            }
            return row;
        });
    }
}
