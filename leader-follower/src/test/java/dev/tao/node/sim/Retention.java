package dev.tao.node.sim;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tao.client.ChangeFeed;
import dev.tao.client.Op;
import dev.tao.client.Tao;
import dev.tao.client.TaoObject;
import dev.tao.protocol.async.Joins;
import dev.tao.schema.Fields;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;

/** A run is far shorter than a day, so its first request ids and its first cursor must outlive it, whatever a clock showed. */
final class Retention {
    private final SimCluster sim;
    private final Tao tao;
    private final String cursor;
    private final List<Long> ids;

    Retention(SimCluster sim, Tao tao) {
        this.sim = sim;
        this.tao = tao;
        this.cursor = sim.await(tao.callAsync(Op.changes(ChangeFeed.NOW, 1, Duration.ZERO)))
                .next();
        this.ids = addToEveryShard();
    }

    void checkRequestIds() {
        assertThat(addToEveryShard())
                .as("the objects that the first keyed writes make when sent again")
                .isEqualTo(ids);
    }

    /** Fails with {@code cursor_expired} if a log was trimmed. */
    void checkLogs() {
        sim.await(tao.callAsync(Op.changes(cursor, 10_000, Duration.ZERO)));
    }

    private List<Long> addToEveryShard() {
        return sim.await(Joins.all(IntStream.range(0, sim.cluster.shardCount())
                .mapToObj(shard -> tao.callAsync(
                                Op.objAdd("other", Fields.NONE, shard).requestId("first-" + shard))
                        .thenApply(TaoObject::id))
                .toList()));
    }
}
