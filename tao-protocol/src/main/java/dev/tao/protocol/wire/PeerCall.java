package dev.tao.protocol.wire;

import dev.tao.protocol.AccessLevel;
import dev.tao.protocol.async.Callback;
import dev.tao.protocol.read.Read;
import dev.tao.protocol.read.Snapshot;
import dev.tao.protocol.write.Write;
import dev.tao.protocol.write.WriteRequest;
import dev.tao.protocol.write.WriteResult;
import dev.tao.schema.bytes.ByteReader;
import dev.tao.schema.bytes.ByteWriter;

/** The calls that one node makes to the leader role of another. A follower has that role too, if it may stand in. */
public sealed interface PeerCall<R> extends Call<R> {
    /** Serves them. */
    interface Handler {
        void fill(Fill call, Callback<Snapshot> reply);

        void subscribe(Subscribe call, Callback<SubscribeResponse> reply);

        void getWatermarks(Callback<Watermarks> reply);

        void commit(Commit call, Callback<WriteResult> reply);

        void forwardQuery(ForwardQuery call, Callback<ReadResponse> reply);

        void getLeaderId(Callback<Long> reply);
    }

    @Override
    default AccessLevel accessLevel() {
        return AccessLevel.NODE;
    }

    /** Asks for what a follower's cache missed, as of {@code minStamp} or later. */
    record Fill(long minStamp, Read read) implements PeerCall<Snapshot> {
        static final Kind<Snapshot> KIND =
                new Kind<>(32, in -> new Fill(in.natural(), Read.read(in)), Snapshot::write, Snapshot::read);

        @Override
        public boolean isOfOneShard() {
            return true;
        }

        @Override
        public long routedBy() {
            return read.key().id();
        }

        @Override
        public long payloadBytes() {
            return ClientCall.Query.bytesOf(read);
        }

        @Override
        public Kind<Snapshot> kind() {
            return KIND;
        }

        @Override
        public void dispatch(Handlers handlers, Callback<Snapshot> reply) {
            handlers.peer().fill(this, reply);
        }

        @Override
        public void write(ByteWriter out) {
            read.write(out.varint(minStamp));
        }
    }

    /** Subscribes the connection to a shard's new log entries, and reads the log past a stamp. */
    record Subscribe(int shard, long afterStamp) implements PeerCall<SubscribeResponse> {
        static final Kind<SubscribeResponse> KIND = new Kind<>(
                33, in -> new Subscribe(in.small(), in.natural()), SubscribeResponse::write, SubscribeResponse::read);

        @Override
        public boolean isOfOneShard() {
            return true;
        }

        @Override
        public long routedBy() {
            return shard;
        }

        @Override
        public Kind<SubscribeResponse> kind() {
            return KIND;
        }

        @Override
        public void dispatch(Handlers handlers, Callback<SubscribeResponse> reply) {
            handlers.peer().subscribe(this, reply);
        }

        @Override
        public void write(ByteWriter out) {
            out.varint(shard).varint(afterStamp);
        }
    }

    /** Asks how fresh the leader's pushes have kept this connection. */
    record GetWatermarks() implements PeerCall<Watermarks> {
        static final Kind<Watermarks> KIND =
                new Kind<>(34, in -> new GetWatermarks(), Watermarks::write, Watermarks::read);

        @Override
        public Kind<Watermarks> kind() {
            return KIND;
        }

        @Override
        public void dispatch(Handlers handlers, Callback<Watermarks> reply) {
            handlers.peer().getWatermarks(reply);
        }
    }

    /** Passes a write to its shard's leader. */
    record Commit(WriteRequest request) implements PeerCall<WriteResult>, WriteCall {
        static final Kind<WriteResult> KIND =
                new Kind<>(35, in -> new Commit(WriteRequest.read(in)), WriteResult::write, WriteResult::read);

        @Override
        public boolean isSheddable() {
            return !(request.change() instanceof Write.Deliver);
        }

        @Override
        public Kind<WriteResult> kind() {
            return KIND;
        }

        @Override
        public void dispatch(Handlers handlers, Callback<WriteResult> reply) {
            handlers.peer().commit(this, reply);
        }
    }

    /** Passes a read that a region of replicas cannot answer to the shard's leader in the primary region. */
    record ForwardQuery(ClientCall.Query query) implements PeerCall<ReadResponse> {
        static final Kind<ReadResponse> KIND = new Kind<>(
                36, in -> new ForwardQuery(ClientCall.Query.read(in)), ReadResponse::write, ReadResponse::read);

        @Override
        public boolean isOfOneShard() {
            return true;
        }

        @Override
        public long routedBy() {
            return query.routedBy();
        }

        @Override
        public boolean isSheddable() {
            return true;
        }

        @Override
        public long payloadBytes() {
            return query.payloadBytes();
        }

        @Override
        public Kind<ReadResponse> kind() {
            return KIND;
        }

        @Override
        public void dispatch(Handlers handlers, Callback<ReadResponse> reply) {
            handlers.peer().forwardQuery(this, reply);
        }

        @Override
        public void write(ByteWriter out) {
            query.write(out);
        }
    }

    /** Asks for the id under which the role owns shards. A leader asks its own address, to check that it leads there. */
    record GetLeaderId() implements PeerCall<Long> {
        static final Kind<Long> KIND =
                new Kind<>(37, in -> new GetLeaderId(), (id, out) -> out.i64(id), ByteReader::i64);

        @Override
        public Kind<Long> kind() {
            return KIND;
        }

        @Override
        public void dispatch(Handlers handlers, Callback<Long> reply) {
            handlers.peer().getLeaderId(reply);
        }
    }
}
