package dev.tao.node.placement;

import dev.tao.sql.DatabaseState;
import dev.tao.sql.MoveState;
import dev.tao.sql.Node;
import dev.tao.sql.ShardRow;
import dev.tao.sql.Store;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Which database holds each shard, by the latest state read from each. Safe on any thread. */
final class Placement {
    /** What one database last showed. */
    private static final class Seen {
        final @Nullable ShardRow[] rows;
        List<Node> nodes = List.of();
        long sequence = -1;

        Seen(int shardCount) {
            rows = new ShardRow[shardCount];
        }
    }

    private final List<Store> stores;
    private final List<Seen> seen;

    /** A shard that no database holds stays where it was last. */
    private final AtomicIntegerArray homes;

    private final Set<Integer> unsettled = new TreeSet<>();
    private volatile long highestStamp;

    Placement(int shardCount, List<Store> stores) {
        this.stores = stores;
        this.seen = stores.stream().map(store -> new Seen(shardCount)).toList();
        this.homes = new AtomicIntegerArray(shardCount);
        IntStream.range(0, shardCount).forEach(unsettled::add);
    }

    long highestStamp() {
        return highestStamp;
    }

    int homeOf(int shard) {
        return homes.get(shard);
    }

    /**
     * Records a state, unless a later one arrived first. Returns it without the shards on which another database has a
     * better claim.
     */
    synchronized DatabaseState learn(int database, long sequence, DatabaseState databaseState) {
        Seen known = seen.get(database);
        if (sequence > known.sequence) {
            known.sequence = sequence;
            known.nodes = databaseState.nodes();
            @Nullable ShardRow[] rows = new ShardRow[homes.length()];
            databaseState.shards().forEach(row -> rows[row.shard()] = row);
            highestStamp = databaseState.shards().stream()
                    .mapToLong(row -> row.position().stamp())
                    .reduce(highestStamp, Math::max);
            databaseState.others().forEach(row -> rows[row.shard()] = row);
            for (int shard = 0; shard < rows.length; shard++) {
                MoveState before = moveStateOf(known.rows[shard]);
                known.rows[shard] = rows[shard];
                if (!before.equals(moveStateOf(rows[shard]))) {
                    place(shard);
                }
            }
        }
        return databaseState.serving(row -> homes.get(row.shard()) == database);
    }

    synchronized ShardLocation location(int shard) {
        return new ShardLocation(
                shard,
                IntStream.range(0, stores.size())
                        .mapToObj(database -> new ShardLocation.Copy(
                                stores.get(database),
                                Objects.requireNonNullElseGet(
                                        seen.get(database).rows[shard], () -> ShardRow.absent(shard))))
                        .toList());
    }

    synchronized List<Integer> unsettled() {
        // A shard that no database was seen to hold is presumably in one that has not been seen.
        boolean seenAll = seen.stream().allMatch(known -> known.sequence >= 0);
        return unsettled.stream()
                .filter(shard -> seenAll || location(shard).holder().isPresent())
                .toList();
    }

    synchronized boolean hasSeen(int database) {
        return seen.get(database).sequence >= 0;
    }

    /**
     * Assigns the shards that no database has shown to the databases that have not answered, so that errors name those.
     */
    synchronized void presumeHomes() {
        List<Integer> unseen = IntStream.range(0, seen.size())
                .filter(database -> !hasSeen(database))
                .boxed()
                .toList();
        for (int shard = 0; shard < homes.length() && !unseen.isEmpty(); shard++) {
            if (location(shard).holder().isEmpty()) {
                int first = shard % seen.size();
                homes.set(shard, unseen.contains(first) ? first : unseen.get(0));
            }
        }
    }

    synchronized List<Node> nodesIn(int database) {
        return seen.get(database).nodes;
    }

    private void place(int shard) {
        ShardLocation now = location(shard);
        now.holder().ifPresent(holder -> homes.set(shard, now.copies().indexOf(holder)));
        if (now.isSettled()) {
            unsettled.remove(shard);
        } else {
            unsettled.add(shard);
        }
    }

    private static MoveState moveStateOf(@Nullable ShardRow row) {
        return row == null ? MoveState.NONE : row.moveState();
    }
}
