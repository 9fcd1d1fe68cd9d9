package dev.tao.client;

import static java.util.Objects.requireNonNull;

import dev.tao.protocol.Cluster;
import dev.tao.protocol.shard.Position;
import dev.tao.schema.bytes.Blob;
import dev.tao.schema.bytes.ByteReader;
import dev.tao.schema.bytes.ByteWriter;
import dev.tao.schema.bytes.MalformedException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** A position in each shard's log. */
final class ChangeCursor {
    private final Blob scope;
    private final Position[] positions;

    private ChangeCursor(Blob scope, Position[] positions) {
        this.scope = scope;
        this.positions = positions;
    }

    static ChangeCursor at(Cluster cluster, List<Position> positions) {
        return new ChangeCursor(scopeOf(cluster), positions.toArray(Position[]::new));
    }

    static Blob scopeOf(Cluster cluster) {
        return ByteWriter.encode(out -> out.string("changes").i64(cluster.id()));
    }

    static ChangeCursor parse(Cluster cluster, String text) {
        ChangeCursor cursor = at(cluster, Collections.nCopies(cluster.shardCount(), Position.START));
        return Cursor.verify(cursor.scope, text, cursor::read)
                .orElseThrow(() -> Cursor.foreign(text, "cluster's change feed"));
    }

    Position get(int shard) {
        return positions[shard];
    }

    void set(int shard, Position position) {
        positions[shard] = position;
    }

    ChangeCursor copy() {
        return new ChangeCursor(scope, positions.clone());
    }

    /** Shards that were taken over together share an epoch, and neighbours' stamps are close, so each takes a few bytes. */
    @Override
    public String toString() {
        Map<Long, Integer> epochs = new HashMap<>();
        var out = new ByteWriter();
        long stamp = 0;
        for (Position position : positions) {

            boolean isNew = epochs.putIfAbsent(position.epoch(), epochs.size()) == null;
            out.varint(requireNonNull(epochs.get(position.epoch()))).signed(position.stamp() - stamp);
            if (isNew) {
                out.i64(position.epoch());
            }
            stamp = position.stamp();
        }
        return Cursor.withChecksum(scope, out);
    }

    private ChangeCursor read(ByteReader in) {
        List<Long> epochs = new ArrayList<>();
        long stamp = 0;
        for (int shard = 0; shard < positions.length; shard++) {
            int epoch = in.small();
            stamp += in.signed();
            if (epoch > epochs.size() || stamp < 0) {
                throw new MalformedException("not a position");
            }
            if (epoch == epochs.size()) {
                epochs.add(in.i64());
            }
            positions[shard] = new Position(epochs.get(epoch), stamp);
        }
        return this;
    }
}
