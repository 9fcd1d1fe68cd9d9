package dev.tao.system.failover;

import static dev.tao.system.failover.Setting.PATIENCE;
import static dev.tao.system.failover.Setting.SHARDS;
import static dev.tao.system.failover.Setting.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tao.client.access.Access;
import dev.tao.client.internal.route.RemoteTransport;
import dev.tao.protocol.async.Callback;
import dev.tao.protocol.async.Futures;
import dev.tao.protocol.read.Answer;
import dev.tao.protocol.read.Read;
import dev.tao.protocol.shard.ObjectKey;
import dev.tao.protocol.wire.ClientCall;
import dev.tao.protocol.wire.ReadResponse;
import dev.tao.schema.TaoException;
import dev.tao.system.testing.Repeater;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;

/** Keeps reading the landmarks from one follower. It neither retries nor turns to another, so it sees every refusal. */
final class CachedReader implements AutoCloseable {
    private final RemoteTransport follower;
    private final List<Answer> warm;
    private final Repeater repeater;
    private final AtomicLong staleMsWorst = new AtomicLong();

    CachedReader(String address) {
        follower = RemoteTransport.connectToAnyRole(address, Access.NONE);
        warm = eventually().ignoreException(TaoException.class).until(this::readAll, answers -> true);
        repeater = new Repeater(
                Duration.ofMillis(100),
                () -> assertThat(readAll()).as("cached at %s", address).isEqualTo(warm));
    }

    long staleMsWorst() {
        repeater.assertNoFailure();
        return staleMsWorst.get();
    }

    /** Fails if any read was refused or wrong. */
    @Override
    public void close() {
        repeater.stop();
        follower.close();
        repeater.assertNoFailure();
    }

    private List<Answer> readAll() {
        int landmark = follower.cluster().schema().objectType("landmark").number();
        List<CompletableFuture<ReadResponse>> replies = new ArrayList<>();
        for (int shard = 0; shard < SHARDS; shard++) {
            var reply = new CompletableFuture<ReadResponse>();
            follower.send(
                    new ClientCall.Query(new Read.Get(new ObjectKey(shard, landmark))),
                    follower.loop().nanoTime() + PATIENCE.toNanos(),
                    Callback.completing(reply));
            replies.add(reply);
        }
        List<ReadResponse> answered = replies.stream().map(Futures::await).toList();
        answered.forEach(reply -> staleMsWorst.accumulateAndGet(reply.staleMs(), Math::max));
        return answered.stream().map(ReadResponse::answer).toList();
    }
}
