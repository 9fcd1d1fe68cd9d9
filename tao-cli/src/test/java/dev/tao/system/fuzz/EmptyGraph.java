package dev.tao.system.fuzz;

import dev.tao.client.Tao;
import dev.tao.client.internal.Internals;
import dev.tao.protocol.Cluster;
import dev.tao.protocol.ClusterHolder;
import dev.tao.protocol.async.Callback;
import dev.tao.protocol.async.Loop;
import dev.tao.protocol.read.Answer;
import dev.tao.protocol.read.Read;
import dev.tao.protocol.read.StoredObject;
import dev.tao.protocol.wire.Call;
import dev.tao.protocol.wire.ClientCall;
import dev.tao.protocol.wire.Frames;
import dev.tao.protocol.wire.ReadResponse;
import dev.tao.protocol.wire.Transport;
import dev.tao.schema.ErrorCode;
import dev.tao.schema.TaoException;
import dev.tao.schema.bytes.Blob;
import dev.tao.schema.bytes.ByteReader;
import dev.tao.schema.bytes.ByteWriter;
import dev.tao.schema.bytes.MalformedException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;

/**
 * A real client on the caller's thread, whose node has every object, with no fields, and no edges. It refuses all but reads.
 * Whatever the client sends it must be a call that a node can decode.
 */
public final class EmptyGraph {
    public static final int SHARDS = 4;

    private final List<Call<?>> calls = Collections.synchronizedList(new ArrayList<>());
    private final Tao tao = Internals.get()
            .newSession(
                    new ClusterHolder(new Cluster(1, SHARDS, Samples.SCHEMA)),
                    new Node(),
                    new StoppedClock(),
                    new Random(1),
                    Tao.DEFAULT_DEADLINE);

    public Tao tao() {
        return tao;
    }

    /** What the client has sent, in order. */
    public List<Call<?>> calls() {
        return calls;
    }

    private static Answer answerTo(Read read) {
        return switch (read.kind()) {
            case GET ->
                new Answer.Objects(
                        List.of(new StoredObject(((Read.Get) read).key().type(), 1, Blob.EMPTY)));
            case GET_ANY -> new Answer.Objects(List.of(new StoredObject(Samples.THING.number(), 1, Blob.EMPTY)));
            case RANGE, MEMBERS -> new Answer.Edges(0, List.of(), false);
            case COUNT -> new Answer.Length(0);
        };
    }

    private final class Node implements Transport {
        @Override
        @SuppressWarnings("unchecked") // A query's reply is a ReadResponse.
        public <R> void send(Call<R> call, long deadline, Callback<R> callback) {
            calls.add(call);
            try {
                Frames.readCall(call.kind().frameType(), new ByteReader(ByteWriter.encode(call::write)));
            } catch (MalformedException e) {
                throw new AssertionError("a node would refuse " + call, e);
            }
            if (call instanceof ClientCall.Query query) {
                callback.succeed((R) new ReadResponse(1, 0, answerTo(query.read())));
            } else {
                callback.fail(new TaoException(ErrorCode.FORBIDDEN, "this node only reads"));
            }
        }

        @Override
        public void close() {}
    }

    private static final class StoppedClock implements Loop {
        @Override
        public void execute(Runnable task) {
            task.run();
        }

        @Override
        public void schedule(long delayMs, Runnable task) {
            if (delayMs <= 0) {
                task.run();
            }
        }

        @Override
        public long nanoTime() {
            return 0;
        }
    }
}
