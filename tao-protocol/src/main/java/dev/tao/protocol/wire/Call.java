package dev.tao.protocol.wire;

import dev.tao.protocol.read.Read;
import dev.tao.protocol.read.ScanPage;
import dev.tao.protocol.read.Snapshot;
import dev.tao.protocol.shard.Key;
import dev.tao.protocol.shard.KeyedRow;
import dev.tao.protocol.shard.LogPage;
import dev.tao.protocol.shard.Position;
import dev.tao.protocol.write.RequestId;
import dev.tao.protocol.write.Write;
import dev.tao.protocol.write.WriteResult;
import dev.tao.schema.Schema;
import dev.tao.schema.bytes.ByteReader;
import dev.tao.schema.bytes.ByteWriter;
import dev.tao.schema.bytes.MalformedException;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.BiConsumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A request, with the encoding of its reply {@code R}. */
public sealed interface Call<R> {
    Kind<R> kind();

    default void write(ByteWriter out) {}

    /** The call as it must be sent on a later attempt. */
    default Call<R> again() {
        return this;
    }

    /** An id on the shard whose follower should get it. */
    default long routedBy() {
        return 0;
    }

    /** Whether it may have taken effect even if no reply comes. */
    default boolean writes() {
        return false;
    }

    /** A request's frame type, and how it and its reply are decoded. */
    record Kind<R>(
            int number,
            Function<ByteReader, Call<R>> readCall,
            BiConsumer<R, ByteWriter> writeReply,
            Function<ByteReader, R> readReply) {}

    /** The first call on every connection. The token is empty if there is none, and from a node it is the cluster's secret. */
    record Hello(String token) implements Call<HandshakeResponse> {
        public static final Kind<HandshakeResponse> KIND =
                new Kind<>(1, Hello::read, HandshakeResponse::write, HandshakeResponse::read);
        public static final int VERSION = 1;
        private static final int MAGIC = 0x54414F21;

        @Override
        public Kind<HandshakeResponse> kind() {
            return KIND;
        }

        @Override
        public void write(ByteWriter out) {
            out.i32(MAGIC).varint(VERSION).string(token);
        }

        @Override
        public String toString() {
            return "Hello";
        }

        private static Hello read(ByteReader in) {
            if (in.i32() != MAGIC) {
                throw new MalformedException("this port speaks tao's binary protocol");
            }
            int version = in.small();
            if (version != VERSION) {
                throw new MalformedException("this node speaks protocol version " + VERSION + ", not " + version);
            }
            return new Hello(in.string());
        }
    }

    /** Shows that the peer is alive. */
    record Ping() implements Call<PingResponse> {
        static final Kind<PingResponse> KIND = new Kind<>(2, in -> new Ping(), PingResponse::write, PingResponse::read);

        @Override
        public Kind<PingResponse> kind() {
            return KIND;
        }
    }

    /**
     * A client's read of a follower.
     *
     * @param minStamp the least stamp to answer at, or {@link #LATEST}
     * @param staleMsMax how stale the answer may be, or {@link #NODE_DEFAULT}
     */
    record Query(long minStamp, long staleMsMax, Read read) implements Call<ReadResponse> {
        public static final long LATEST = Long.MAX_VALUE;
        public static final long NODE_DEFAULT = -1;
        /** A century, which still fits in nanoseconds. */
        public static final long UNLIMITED = TimeUnit.DAYS.toMillis(36_500);

        static final Kind<ReadResponse> KIND = new Kind<>(3, Query::decode, ReadResponse::write, ReadResponse::read);

        public Query(long minStamp, Read read) {
            this(minStamp, NODE_DEFAULT, read);
        }

        /** For a query that names its own bound. */
        public boolean allows(long ageNanos) {
            return ageNanos <= staleMsMax * 1_000_000;
        }

        @Override
        public long routedBy() {
            return read.key().id();
        }

        @Override
        public Kind<ReadResponse> kind() {
            return KIND;
        }

        @Override
        public void write(ByteWriter out) {
            read.write(out.varint(minStamp).varint(staleMsMax + 1));
        }

        private static Query decode(ByteReader in) {
            return new Query(in.natural(), Math.min(UNLIMITED, in.natural() - 1), Read.read(in));
        }
    }

    /**
     * A client's write. Only writes that are safe to repeat lack a request id.
     *
     * @param firstAttempt whether its request id has never been sent before, which spares the leader looking it up
     * @param after a stamp that the write's own must pass
     */
    record Apply(@Nullable RequestId requestId, boolean firstAttempt, long after, Write change)
            implements Call<WriteResult> {
        static final Kind<WriteResult> KIND = new Kind<>(4, Apply::read, WriteResult::write, WriteResult::read);

        public Apply(@Nullable RequestId requestId, Write change) {
            this(requestId, false, 0, change);
        }

        @Override
        public long routedBy() {
            return change.key().id();
        }

        @Override
        public Apply again() {
            return new Apply(requestId, false, after, change);
        }

        @Override
        public Kind<WriteResult> kind() {
            return KIND;
        }

        @Override
        public boolean writes() {
            return true;
        }

        @Override
        public void write(ByteWriter out) {
            out.bool(requestId != null);
            if (requestId != null) {
                requestId.write(out);
            }
            change.write(out.bool(firstAttempt).varint(after));
        }

        private static Apply read(ByteReader in) {
            return new Apply(in.bool() ? RequestId.read(in) : null, in.bool(), in.natural(), Write.read(in));
        }
    }

    /** A write for a node's leader role, which a follower that stands in has beside its own. */
    record Commit(Apply apply) implements Call<WriteResult> {
        static final Kind<WriteResult> KIND =
                new Kind<>(10, in -> new Commit(Apply.read(in)), WriteResult::write, WriteResult::read);

        @Override
        public Kind<WriteResult> kind() {
            return KIND;
        }

        @Override
        public boolean writes() {
            return true;
        }

        @Override
        public void write(ByteWriter out) {
            apply.write(out);
        }
    }

    /** Asks a follower which followers there are. */
    record Members() implements Call<FollowerList> {
        static final Kind<FollowerList> KIND =
                new Kind<>(11, in -> new Members(), FollowerList::write, FollowerList::read);

        @Override
        public Kind<FollowerList> kind() {
            return KIND;
        }
    }

    /** Asks a leader how fresh its pushes have kept this connection. */
    record Pulse() implements Call<Watermarks> {
        static final Kind<Watermarks> KIND = new Kind<>(12, in -> new Pulse(), Watermarks::write, Watermarks::read);

        @Override
        public Kind<Watermarks> kind() {
            return KIND;
        }
    }

    /** A follower's miss, asked of the leader. */
    record Fill(long minStamp, Read read) implements Call<Snapshot> {
        static final Kind<Snapshot> KIND =
                new Kind<>(5, in -> new Fill(in.natural(), Read.read(in)), Snapshot::write, Snapshot::read);

        @Override
        public Kind<Snapshot> kind() {
            return KIND;
        }

        @Override
        public void write(ByteWriter out) {
            read.write(out.varint(minStamp));
        }
    }

    /** Subscribes the connection to a shard's new log entries, and reads the log past a stamp. */
    record Follow(int shard, long afterStamp) implements Call<SubscribeResponse> {
        static final Kind<SubscribeResponse> KIND = new Kind<>(
                6, in -> new Follow(in.small(), in.natural()), SubscribeResponse::write, SubscribeResponse::read);

        @Override
        public Kind<SubscribeResponse> kind() {
            return KIND;
        }

        @Override
        public void write(ByteWriter out) {
            out.varint(shard).varint(afterStamp);
        }
    }

    /** Asks for the schema: the node's own, or with {@code latest} the catalog's. */
    record Describe(boolean latest) implements Call<Schema> {
        static final Kind<Schema> KIND = new Kind<>(13, in -> new Describe(in.bool()), Schema::write, Schema::read);

        @Override
        public Kind<Schema> kind() {
            return KIND;
        }

        @Override
        public void write(ByteWriter out) {
            out.bool(latest);
        }
    }

    /** Changes the stored schema to what a file declares, if it is still at the version that its author compared with. */
    record Alter(int fromVersion, Schema declared) implements Call<Schema> {
        static final Kind<Schema> KIND =
                new Kind<>(14, in -> new Alter(in.small(), Schema.read(in)), Schema::write, Schema::read);

        @Override
        public Kind<Schema> kind() {
            return KIND;
        }

        @Override
        public boolean writes() {
            return true;
        }

        @Override
        public void write(ByteWriter out) {
            declared.write(out.varint(fromVersion));
        }
    }

    /** Asks where every shard stands in its database, in order of shard. */
    record Heads() implements Call<List<Position>> {
        static final Kind<List<Position>> KIND = new Kind<>(
                15, in -> new Heads(), (heads, out) -> out.list(heads, Position::write), in -> in.list(Position::read));

        @Override
        public Kind<List<Position>> kind() {
            return KIND;
        }
    }

    /** Reads a shard's log from its database, without subscribing to it. */
    record Log(int shard, long afterStamp, int entriesMax) implements Call<LogPage> {
        static final Kind<LogPage> KIND =
                new Kind<>(16, in -> new Log(in.small(), in.natural(), in.small()), LogPage::write, LogPage::read);

        @Override
        public Kind<LogPage> kind() {
            return KIND;
        }

        @Override
        public long routedBy() {
            return shard;
        }

        @Override
        public void write(ByteWriter out) {
            out.varint(shard).varint(afterStamp).varint(entriesMax);
        }
    }

    /** Reads the next objects or edges of one type from a shard's database. */
    record Scan(int shard, int type, Key after) implements Call<ScanPage> {
        static final Kind<ScanPage> KIND =
                new Kind<>(17, in -> new Scan(in.small(), in.small(), Key.read(in)), ScanPage::write, ScanPage::read);

        @Override
        public Kind<ScanPage> kind() {
            return KIND;
        }

        @Override
        public void write(ByteWriter out) {
            after.write(out.varint(shard).varint(type));
        }
    }

    /** Reads the live row or the tombstone of each key from its database. */
    record Rows(List<Key> keys) implements Call<List<KeyedRow>> {
        static final Kind<List<KeyedRow>> KIND = new Kind<>(
                18,
                in -> new Rows(in.list(Key::read)),
                (rows, out) -> out.list(rows, KeyedRow::write),
                in -> in.list(KeyedRow::read));

        @Override
        public Kind<List<KeyedRow>> kind() {
            return KIND;
        }

        @Override
        public void write(ByteWriter out) {
            out.list(keys, Key::write);
        }
    }

    record Status() implements Call<ClusterStatus> {
        static final Kind<ClusterStatus> KIND =
                new Kind<>(7, in -> new Status(), ClusterStatus::write, ClusterStatus::read);

        @Override
        public Kind<ClusterStatus> kind() {
            return KIND;
        }
    }

    record Stats() implements Call<NodeStats> {
        static final Kind<NodeStats> KIND = new Kind<>(8, in -> new Stats(), NodeStats::write, NodeStats::read);

        @Override
        public Kind<NodeStats> kind() {
            return KIND;
        }
    }

    /** One part of {@code tao check}: a shard's counts or inverses, or the whole of this node's cache. */
    record Check(Part part, int shard, boolean repair) implements Call<CheckFindings> {
        static final Kind<CheckFindings> KIND = new Kind<>(
                9,
                in -> new Check(in.constant(List.of(Part.values())), in.small(), in.bool()),
                CheckFindings::write,
                CheckFindings::read);

        /** It is sent by ordinal. */
        public enum Part {
            COUNTS,
            INVERSES,
            CACHE
        }

        @Override
        public Kind<CheckFindings> kind() {
            return KIND;
        }

        @Override
        public void write(ByteWriter out) {
            out.constant(part).varint(shard).bool(repair);
        }
    }

    /** A read that a region of replicas cannot answer, on its way to the shard's leader in the primary region. */
    record Forward(Query query) implements Call<ReadResponse> {
        static final Kind<ReadResponse> KIND =
                new Kind<>(19, in -> new Forward(Query.decode(in)), ReadResponse::write, ReadResponse::read);

        @Override
        public Kind<ReadResponse> kind() {
            return KIND;
        }

        @Override
        public void write(ByteWriter out) {
            query.write(out);
        }
    }

    /**
     * Has a shard moved to a database, or its move called off if it is there still. The reply is whether anything changed.
     *
     * @param rowsPerSecond 0 for no limit
     * @param keepMs how long the source keeps its rows afterwards
     */
    record Move(int shard, String database, long rowsPerSecond, long keepMs) implements Call<Boolean> {
        static final Kind<Boolean> KIND = new Kind<>(
                20,
                in -> new Move(in.small(), in.string(), in.natural(), in.natural()),
                (changed, out) -> out.bool(changed),
                ByteReader::bool);

        @Override
        public Kind<Boolean> kind() {
            return KIND;
        }

        @Override
        public boolean writes() {
            return true;
        }

        @Override
        public void write(ByteWriter out) {
            out.varint(shard).string(database).varint(rowsPerSecond).varint(keepMs);
        }
    }

    /**
     * Settles the shards that two databases or none claim.
     *
     * @param empty those that may start again with no rows, if no copy of them is left
     */
    record Recover(boolean dryRun, List<Integer> empty) implements Call<CheckFindings> {
        static final Kind<CheckFindings> KIND = new Kind<>(
                21,
                in -> new Recover(in.bool(), in.list(ByteReader::small)),
                CheckFindings::write,
                CheckFindings::read);

        @Override
        public Kind<CheckFindings> kind() {
            return KIND;
        }

        @Override
        public boolean writes() {
            return true;
        }

        @Override
        public void write(ByteWriter out) {
            out.bool(dryRun).list(empty, (shard, to) -> to.varint(shard));
        }
    }

    /** Asks a node where its reads go. */
    record Watch() implements Call<ReadActivity> {
        static final Kind<ReadActivity> KIND =
                new Kind<>(22, in -> new Watch(), ReadActivity::write, ReadActivity::read);

        @Override
        public Kind<ReadActivity> kind() {
            return KIND;
        }
    }

    /** Asks for the highest stamp that a ticket of this cluster can have, given one that looks too high by the caller's clock. */
    record Limit(long stamp) implements Call<Long> {
        static final Kind<Long> KIND =
                new Kind<>(23, in -> new Limit(in.natural()), (limit, out) -> out.varint(limit), ByteReader::natural);

        @Override
        public Kind<Long> kind() {
            return KIND;
        }

        @Override
        public void write(ByteWriter out) {
            out.varint(stamp);
        }
    }

    /** Asks a node what it finds wrong. It is answered from memory. */
    record Diagnose() implements Call<NodeHealth> {
        static final Kind<NodeHealth> KIND = new Kind<>(24, in -> new Diagnose(), NodeHealth::write, NodeHealth::read);

        @Override
        public Kind<NodeHealth> kind() {
            return KIND;
        }
    }
}
