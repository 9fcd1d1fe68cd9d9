package dev.tao.node.commit;

import dev.tao.protocol.shard.Change;
import dev.tao.protocol.shard.Gates;
import dev.tao.protocol.shard.KeyedRow;
import dev.tao.protocol.shard.LogEntry;
import dev.tao.protocol.shard.Position;
import dev.tao.schema.SystemTypes;
import dev.tao.sql.Mutations;
import dev.tao.sql.OutboxEntry;
import dev.tao.sql.ShardRow;
import java.util.ArrayList;
import java.util.List;

/** One locked shard as a transaction changes it: its clock, its id counter, its changes and the inverses it owes. */
final class ShardWrites {
    private final ShardRow locked;
    private final List<Change> changes = new ArrayList<>();
    private final List<KeyedRow> owed = new ArrayList<>();
    private long stamp;
    private long idTick;
    private long firstOwingStamp;
    private Gates gates;

    ShardWrites(ShardRow locked, int schemaVersion) {
        this.gates = locked.gates().and(Gates.schema(schemaVersion));
        this.locked = locked;
        this.stamp = locked.position().stamp();
        this.idTick = locked.idTick();
    }

    int shard() {
        return locked.shard();
    }

    long stamp() {
        return stamp;
    }

    /** Takes the next stamp, which is at least {@code floor}. */
    long tick(long floor) {
        stamp = Math.max(stamp + 1, floor);
        return stamp;
    }

    long idTick() {
        return idTick;
    }

    void useIdTick() {
        idTick++;
    }

    Gates gates() {
        return gates;
    }

    void raise(Gates higher) {
        gates = gates.and(higher);
    }

    void record(Change change) {
        if (change.key().type() == SystemTypes.ERASED) {
            raise(Gates.ERASURES);
        }
        changes.add(change);
    }

    void owe(KeyedRow half) {
        if (owed.isEmpty()) {
            firstOwingStamp = stamp;
        }
        owed.add(half);
    }

    /** A move learns of new request ids from the log, so a commit that only refuses must leave an entry too. */
    void onIdempotencyRecord(long clockMicros) {
        if (locked.moveState().isDeparting() && stamp == locked.position().stamp()) {
            tick(clockMicros);
        }
    }

    void addTo(Mutations mutations, long token) {
        var position = new Position(locked.position().epoch(), stamp);
        var row = new ShardRow(shard(), locked.owner(), position, idTick, gates, locked.moveState());
        if (!row.equals(locked)) {
            mutations.shards().add(row);
        }
        if (!position.equals(locked.position())) {
            mutations.log().add(new LogEntry(shard(), locked.position(), position, changes));
        }
        if (!owed.isEmpty()) {
            mutations
                    .outboxEntries()
                    .add(new OutboxEntry(new OutboxEntry.Id(shard(), stamp, token), firstOwingStamp, owed));
        }
    }
}
