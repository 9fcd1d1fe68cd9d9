package dev.tao.node.commit;

import dev.tao.protocol.shard.Change;
import dev.tao.protocol.shard.Gates;
import dev.tao.protocol.shard.LogEntry;
import dev.tao.protocol.shard.Position;
import dev.tao.protocol.write.OutboxMessage;
import dev.tao.schema.SystemTypes;
import dev.tao.sql.Mutations;
import dev.tao.sql.OutboxEntry;
import dev.tao.sql.ShardRow;
import java.util.ArrayList;
import java.util.List;

/** One locked shard during a commit: its stamp, id counter and gates, and what the commit adds to its log and outbox. */
final class LockedShard {
    private final ShardRow locked;
    private final List<Change> changes = new ArrayList<>();
    private final List<OutboxMessage> outbox = new ArrayList<>();
    private long stamp;
    private long idTick;
    private long firstOutboxStamp;
    private Gates gates;

    LockedShard(ShardRow locked, int schemaVersion) {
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

    /** Returns the stamp that {@link #tick} would take. */
    long nextStamp(long minStamp) {
        return Math.max(stamp + 1, minStamp);
    }

    /** Takes the next stamp, which is at least {@code minStamp}. */
    long tick(long minStamp) {
        stamp = nextStamp(minStamp);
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

    boolean raisesSchema() {
        return gates.schemaVersion() > locked.gates().schemaVersion();
    }

    void raise(Gates higher) {
        gates = gates.and(higher);
    }

    void record(Change change) {
        if (change instanceof Change.OfRow written && written.key().type() == SystemTypes.ERASED) {
            raise(Gates.ERASURES);
        }
        changes.add(change);
    }

    void addToOutbox(OutboxMessage message) {
        if (outbox.isEmpty()) {
            firstOutboxStamp = stamp;
        }
        outbox.add(message);
    }

    /** Whether the outbox entry that this commit adds covers the write at a stamp. */
    boolean addsToOutboxAt(long writeStamp) {
        return !outbox.isEmpty() && writeStamp >= firstOutboxStamp;
    }

    /** A move learns of new request ids from the log, so even a commit that only records a refusal must add an entry. */
    void onIdempotencyRecord(long clockMicros) {
        if (locked.moveState().isDeparting() && !addsToLog()) {
            tick(clockMicros);
        }
    }

    /** Whether the commit has moved the shard's position so far. */
    boolean addsToLog() {
        return stamp != locked.position().stamp();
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
        if (!outbox.isEmpty()) {
            mutations
                    .outboxEntries()
                    .add(new OutboxEntry(new OutboxEntry.Id(shard(), stamp, token), firstOutboxStamp, outbox));
        }
    }
}
