package dev.tao.client;

import static java.util.Objects.requireNonNull;

import dev.tao.protocol.Limits;
import dev.tao.protocol.async.Joins;
import dev.tao.protocol.read.ScanPage;
import dev.tao.protocol.shard.KeyedRow;
import dev.tao.protocol.shard.ScanCursor;
import dev.tao.protocol.wire.ClientCall;
import dev.tao.schema.ObjectType;
import dev.tao.schema.Schema;
import dev.tao.schema.bytes.Blob;
import dev.tao.schema.bytes.ByteWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A page of all the objects of a type, by shard and then by id. It is read from the primary databases, so it churns no cache and is never stale. */
final class ScanQuery {
    private static final int WAVE_SHARDS_MAX = 16;

    /** Where a scan goes on: at an id, or just after it. The lowest id of a shard is its number. */
    private record Place(long id, boolean isPassed) {
        String encode(String type) {
            return Cursor.encode(scopeOf(type), isPassed ? 1 : 0, id);
        }

        static Place decode(String type, String cursor) {
            long[] numbers = Cursor.find(scopeOf(type), cursor, 2).orElseThrow(() -> Cursor.foreign(cursor, "type"));
            return new Place(numbers[1], numbers[0] != 0);
        }

        private static Blob scopeOf(String type) {
            return ByteWriter.encode(out -> out.string("scan").string(type));
        }
    }

    private final QueryReader reader;
    private final ObjectType type;
    private final int limit;
    private final List<KeyedRow> rows = new ArrayList<>();
    private long bytes;
    private int waveShards = 1;

    /** Null once the last shard has ended. */
    private @Nullable Place next;

    private ScanQuery(QueryReader reader, ObjectType type, int limit, Place start) {
        this.reader = reader;
        this.type = type;
        this.limit = Math.min(limit, Limits.SCAN_OBJECTS);
        this.next = start;
    }

    static CompletableFuture<Page<TaoObject>> read(QueryReader reader, String type, int limit, @Nullable String after) {
        Range.checkLimit(limit);
        var scan = new ScanQuery(
                reader,
                reader.schema().objectType(type),
                limit,
                after == null ? new Place(0, false) : Place.decode(type, after));
        return Joins.repeat(scan::nextWave).thenCompose(done -> reader.decode(scan::toPage));
    }

    static String cursorAfter(TaoObject object) {
        return new Place(object.id(), true).encode(object.type());
    }

    /** The waves start small, since one shard may fill the page. It asks for a row more than it needs, to tell whether there is a next page. */
    private CompletableFuture<Boolean> nextWave() {
        Place from = requireNonNull(next);
        int first = reader.cluster.shardOf(from.id());
        var start = new ScanCursor(from.id(), from.isPassed() ? type.number() : 0, -1);
        return Joins.all(IntStream.range(first, Math.min(first + waveShards, reader.cluster.shardCount()))
                        .mapToObj(shard -> reader.call(
                                new ClientCall.ScanShard(
                                        shard,
                                        type.number(),
                                        shard == first ? start : ScanCursor.START,
                                        limit + 1 - rows.size()),
                                page -> page))
                        .toList())
                .thenApply(pages -> take(first, pages) && next != null && !reader.isHalfwayToDeadline());
    }

    /** Returns false if the page is full. */
    private boolean take(int firstShard, List<ScanPage> pages) {
        waveShards = Math.min(2 * waveShards, WAVE_SHARDS_MAX);
        for (int i = 0; i < pages.size(); i++) {
            for (KeyedRow row : pages.get(i).rows()) {
                bytes += row.row().data().size();
                if (rows.size() == limit || (bytes > Limits.PAGE_BYTES_BEFORE_JSON && !rows.isEmpty())) {
                    next = new Place(rows.get(rows.size() - 1).key().id(), true);
                    return false;
                }
                rows.add(row);
            }
            ScanCursor stopped = pages.get(i).next();
            if (stopped != null) {
                next = new Place(stopped.id(), stopped.type() >= type.number());
                waveShards = 1;
                return true;
            }
            int following = firstShard + i + 1;
            next = following == reader.cluster.shardCount() ? null : new Place(following, false);
        }
        return true;
    }

    private Page<TaoObject> toPage() {
        Schema schema = reader.schema();
        return new Page<>(
                rows.stream()
                        .map(each -> ReplyDecoder.toObject(schema, each.key(), each.row()))
                        .toList(),
                next == null ? null : next.encode(type.name()));
    }
}
