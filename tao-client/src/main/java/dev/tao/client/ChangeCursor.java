package dev.tao.client;

import static java.util.Objects.requireNonNull;

import dev.tao.schema.Cluster;
import dev.tao.schema.bytes.Blob;
import dev.tao.schema.bytes.ByteReader;
import dev.tao.schema.bytes.ByteWriter;
import dev.tao.schema.bytes.MalformedException;
import dev.tao.schema.shard.Position;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A position in each shard's log. A shard that has none yet starts with the oldest entry kept. */
final class ChangeCursor {
    private final Blob scope;
    private final @Nullable Position[] positions;

    private ChangeCursor(Blob scope, @Nullable Position[] positions) {
        this.scope = scope;
        this.positions = positions;
    }

    static ChangeCursor oldest(Cluster cluster) {
        return new ChangeCursor(scopeOf(cluster), new Position[cluster.shardCount()]);
    }

    static Blob scopeOf(Cluster cluster) {
        return ByteWriter.encode(out -> out.string("changes").i64(cluster.id()));
    }

    static ChangeCursor parse(Cluster cluster, String text) {
        ChangeCursor cursor = oldest(cluster);
        return Cursor.open(cursor.scope, text, cursor::read)
                .orElseThrow(() -> Cursor.foreign(text, "cluster's change feed"));
    }

    @Nullable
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
            if (position == null) {
                out.varint(0);
                continue;
            }
            boolean isNew = epochs.putIfAbsent(position.epoch(), epochs.size() + 1) == null;
            out.varint(requireNonNull(epochs.get(position.epoch()))).signed(position.stamp() - stamp);
            if (isNew) {
                out.i64(position.epoch());
            }
            stamp = position.stamp();
        }
        return Cursor.seal(scope, out);
    }

    private ChangeCursor read(ByteReader in) {
        List<Long> epochs = new ArrayList<>();
        long stamp = 0;
        for (int shard = 0; shard < positions.length; shard++) {
            int epoch = in.small();
            if (epoch > 0) {
                stamp += in.signed();
                if (epoch > epochs.size() + 1 || stamp < 0) {
                    throw new MalformedException("not a position");
                }
                if (epoch > epochs.size()) {
                    epochs.add(in.i64());
                }
                positions[shard] = new Position(epochs.get(epoch - 1), stamp);
            }
        }
        return this;
    }
}
