package dev.tao.protocol.wire;

import dev.tao.protocol.AccessLevel;
import dev.tao.protocol.async.Callback;
import dev.tao.protocol.read.Read;
import dev.tao.protocol.read.ScanFilter;
import dev.tao.protocol.read.ScanPage;
import dev.tao.protocol.shard.Key;
import dev.tao.protocol.shard.KeyedRow;
import dev.tao.protocol.shard.LogPage;
import dev.tao.protocol.shard.Position;
import dev.tao.protocol.shard.ScanCursor;
import dev.tao.protocol.write.WriteRequest;
import dev.tao.protocol.write.WriteResult;
import dev.tao.schema.Schema;
import dev.tao.schema.bytes.ByteReader;
import dev.tao.schema.bytes.ByteWriter;
import dev.tao.schema.bytes.MalformedException;
import java.util.List;

/** The calls that an application's client makes. */
public sealed interface ClientCall<R> extends Call<R> {
    /** Serves them. */
    interface Handler {
        void hello(Hello call, Callback<HandshakeResponse> reply);

        void ping(Callback<PingResponse> reply);

        void query(Query call, Callback<ReadResponse> reply);

        void apply(Apply call, Callback<WriteResult> reply);

        void listFollowers(Callback<FollowerList> reply);

        void getSchema(GetSchema call, Callback<Schema> reply);

        void getStampLimit(GetStampLimit call, Callback<Long> reply);

        void getPositions(Callback<List<Position>> reply);

        void readLog(ReadLog call, Callback<LogPage> reply);

        void scanShard(ScanShard call, Callback<ScanPage> reply);

        void scanStored(ScanStored call, Callback<ScanPage> reply);

        void readRows(ReadRows call, Callback<List<KeyedRow>> reply);
    }

    @Override
    default AccessLevel accessLevel() {
        return AccessLevel.READER;
    }

    /**
     * The first call on every connection.
     *
     * @param versions those that the caller speaks
     * @param token empty if there is none; from a node, the cluster's secret
     */
    record Hello(VersionRange versions, String token) implements ClientCall<HandshakeResponse> {
        public static final Kind<HandshakeResponse> KIND =
                new Kind<>(1, Hello::read, HandshakeResponse::write, HandshakeResponse::read);
        private static final int MAGIC = 0x54414F21;

        public Hello(String token) {
            this(VersionRange.SUPPORTED, token);
        }

        private static Hello read(ByteReader in) {
            if (in.i32() != MAGIC) {
                throw new MalformedException("this port speaks tao's binary protocol");
            }
            int newest = in.small();
            // Version 1 sent no range, so the rest of its body must not be read.
            int oldest = newest == 1 ? 1 : in.small();
            var versions = new VersionRange(oldest, newest);
            VersionRange.SUPPORTED.requireOverlap(versions);
            return new Hello(versions, in.string());
        }

        /** Leaves the token out. */
        @Override
        public String toString() {
            return "Hello";
        }

        @Override
        public Kind<HandshakeResponse> kind() {
            return KIND;
        }

        @Override
        public void dispatch(Handlers handlers, Callback<HandshakeResponse> reply) {
            handlers.client().hello(this, reply);
        }

        @Override
        public void write(ByteWriter out) {
            out.i32(MAGIC).varint(versions.newest()).varint(versions.oldest()).string(token);
        }
    }

    /** Asks whether the node is alive and ready. */
    record Ping() implements ClientCall<PingResponse> {
        static final Kind<PingResponse> KIND = new Kind<>(2, in -> new Ping(), PingResponse::write, PingResponse::read);

        @Override
        public Kind<PingResponse> kind() {
            return KIND;
        }

        @Override
        public void dispatch(Handlers handlers, Callback<PingResponse> reply) {
            handlers.client().ping(reply);
        }
    }

    /** Reads from a node's cache. */
    record Query(FreshnessBound freshness, Read read) implements ClientCall<ReadResponse> {
        static final int FRAME_TYPE = 3;
        static final Kind<ReadResponse> KIND =
                new Kind<>(FRAME_TYPE, Query::read, ReadResponse::write, ReadResponse::read);

        public Query(Read read) {
            this(FreshnessBound.NONE, read);
        }

        /** Returns about how much heap the ids of a read take. */
        static long bytesOf(Read read) {
            return read instanceof Read.Members members ? 24L * members.id2s().size() : 0;
        }

        static Query read(ByteReader in) {
            return new Query(FreshnessBound.read(in), Read.read(in));
        }

        @Override
        public boolean isOfOneShard() {
            return true;
        }

        @Override
        public long routedBy() {
            return read.key().id();
        }

        @Override
        public boolean isSheddable() {
            return true;
        }

        @Override
        public long payloadBytes() {
            return bytesOf(read);
        }

        @Override
        public Kind<ReadResponse> kind() {
            return KIND;
        }

        @Override
        public void dispatch(Handlers handlers, Callback<ReadResponse> reply) {
            handlers.client().query(this, reply);
        }

        @Override
        public void write(ByteWriter out) {
            read.write(freshness.write(out));
        }
    }

    /** Makes a write. */
    record Apply(WriteRequest request) implements ClientCall<WriteResult>, WriteCall {
        static final Kind<WriteResult> KIND =
                new Kind<>(4, in -> new Apply(WriteRequest.read(in)), WriteResult::write, WriteResult::read);

        @Override
        public AccessLevel accessLevel() {
            return request.change().accessLevel();
        }

        @Override
        public Kind<WriteResult> kind() {
            return KIND;
        }

        @Override
        public void dispatch(Handlers handlers, Callback<WriteResult> reply) {
            handlers.client().apply(this, reply);
        }
    }

    /** Asks a follower which followers there are. */
    record ListFollowers() implements ClientCall<FollowerList> {
        static final Kind<FollowerList> KIND =
                new Kind<>(5, in -> new ListFollowers(), FollowerList::write, FollowerList::read);

        @Override
        public Kind<FollowerList> kind() {
            return KIND;
        }

        @Override
        public void dispatch(Handlers handlers, Callback<FollowerList> reply) {
            handlers.client().listFollowers(reply);
        }
    }

    /** Asks for the node's schema, or with {@code latest} for the catalog's. */
    record GetSchema(boolean latest) implements ClientCall<Schema> {
        static final Kind<Schema> KIND = new Kind<>(6, in -> new GetSchema(in.bool()), Schema::write, Schema::read);

        @Override
        public Kind<Schema> kind() {
            return KIND;
        }

        @Override
        public void dispatch(Handlers handlers, Callback<Schema> reply) {
            handlers.client().getSchema(this, reply);
        }

        @Override
        public void write(ByteWriter out) {
            out.bool(latest);
        }
    }

    /** Asks for the highest stamp that a ticket may have, given one that looks too high by the caller's clock. */
    record GetStampLimit(long stamp) implements ClientCall<Long> {
        static final Kind<Long> KIND = new Kind<>(
                7, in -> new GetStampLimit(in.natural()), (limit, out) -> out.varint(limit), ByteReader::natural);

        @Override
        public Kind<Long> kind() {
            return KIND;
        }

        @Override
        public void dispatch(Handlers handlers, Callback<Long> reply) {
            handlers.client().getStampLimit(this, reply);
        }

        @Override
        public void write(ByteWriter out) {
            out.varint(stamp);
        }
    }

    /** Asks for every shard's position in its database, in order of shard. */
    record GetPositions() implements ClientCall<List<Position>> {
        static final Kind<List<Position>> KIND = new Kind<>(
                8,
                in -> new GetPositions(),
                (positions, out) -> out.list(positions, Position::write),
                in -> in.list(Position::read));

        @Override
        public Kind<List<Position>> kind() {
            return KIND;
        }

        @Override
        public void dispatch(Handlers handlers, Callback<List<Position>> reply) {
            handlers.client().getPositions(reply);
        }
    }

    /** Reads a shard's log from its database, without subscribing to it. */
    record ReadLog(int shard, long afterStamp, int entriesMax) implements ClientCall<LogPage> {
        static final Kind<LogPage> KIND =
                new Kind<>(9, in -> new ReadLog(in.small(), in.natural(), in.small()), LogPage::write, LogPage::read);

        @Override
        public long routedBy() {
            return shard;
        }

        @Override
        public Kind<LogPage> kind() {
            return KIND;
        }

        @Override
        public void dispatch(Handlers handlers, Callback<LogPage> reply) {
            handlers.client().readLog(this, reply);
        }

        @Override
        public void write(ByteWriter out) {
            out.varint(shard).varint(afterStamp).varint(entriesMax);
        }
    }

    /** Reads the next objects or edges of one type from a shard's database. */
    record ScanShard(int shard, int type, ScanCursor after, int rowsMax) implements ClientCall<ScanPage> {
        static final Kind<ScanPage> KIND = new Kind<>(
                10,
                in -> new ScanShard(in.small(), in.small(), ScanCursor.read(in), in.small()),
                ScanPage::write,
                ScanPage::read);

        @Override
        public Kind<ScanPage> kind() {
            return KIND;
        }

        @Override
        public void dispatch(Handlers handlers, Callback<ScanPage> reply) {
            handlers.client().scanShard(this, reply);
        }

        @Override
        public long routedBy() {
            return shard;
        }

        @Override
        public void write(ByteWriter out) {
            after.write(out.varint(shard).varint(type));
            out.varint(rowsMax);
        }
    }

    /** As {@link ScanShard}, for a mirror: it reads several types at once, even those that have not been copied yet. */
    record ScanStored(int shard, ScanFilter filter, ScanCursor after) implements ClientCall<ScanPage> {
        static final Kind<ScanPage> KIND = new Kind<>(
                12,
                in -> new ScanStored(in.small(), ScanFilter.read(in), ScanCursor.read(in)),
                ScanPage::write,
                ScanPage::read);

        @Override
        public AccessLevel accessLevel() {
            return AccessLevel.ADMIN;
        }

        @Override
        public long routedBy() {
            return shard;
        }

        @Override
        public Kind<ScanPage> kind() {
            return KIND;
        }

        @Override
        public void dispatch(Handlers handlers, Callback<ScanPage> reply) {
            handlers.client().scanStored(this, reply);
        }

        @Override
        public void write(ByteWriter out) {
            filter.write(out.varint(shard));
            after.write(out);
        }
    }

    /** Reads the live row or the tombstone of each key from its database. */
    record ReadRows(List<Key> keys) implements ClientCall<List<KeyedRow>> {
        static final Kind<List<KeyedRow>> KIND = new Kind<>(
                11,
                in -> new ReadRows(in.list(Key::read)),
                (rows, out) -> out.list(rows, KeyedRow::write),
                in -> in.list(KeyedRow::read));

        @Override
        public Kind<List<KeyedRow>> kind() {
            return KIND;
        }

        @Override
        public long payloadBytes() {
            return 40L * keys.size();
        }

        @Override
        public void dispatch(Handlers handlers, Callback<List<KeyedRow>> reply) {
            handlers.client().readRows(this, reply);
        }

        @Override
        public void write(ByteWriter out) {
            out.list(keys, Key::write);
        }
    }
}
