package dev.tao.node.sim;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tao.client.Op;
import dev.tao.client.ReadOp;
import dev.tao.client.Result;
import dev.tao.client.Tao;
import dev.tao.client.TaoObject;
import dev.tao.client.WriteOp;
import dev.tao.schema.ErrorCode;
import dev.tao.schema.Fields;
import dev.tao.schema.SchemaFile;
import dev.tao.schema.TaoException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/** A story on a simulated cluster, whose clock makes it a matter of fact how long something took. */
abstract class SimStory {
    static final long CACHE_BYTES = 1 << 20;
    static final Duration DEADLINE = Duration.ofSeconds(10);
    static final String SCHEMA = """
            objects:
              user: {fields: {name: string}}
              post:
            associations:
              follows: {from: user, to: user, inverse: followed_by}
            """;

    SimCluster sim;

    void create(String schema, int shards, int databases) {
        sim = new SimCluster(1, SchemaFile.parse(schema), shards, databases);
        sim.network.keepNear();
    }

    Tao clientOf(String follower) {
        Tao tao = sim.client(follower + "-client", List.of(follower), DEADLINE);
        sim.scheduler.runFor(1500);
        return tao;
    }

    <T> Result<T> run(Tao tao, Op<T> op) {
        return sim.await(tao.submit(op));
    }

    long msTaken(Tao tao, Op<?> op) {
        long start = sim.scheduler.now();
        run(tao, op);
        return (sim.scheduler.now() - start) / Scheduler.MS;
    }

    long counter(String node, String name) {
        return sim.node(node).counters().getOrDefault(name, 0L);
    }

    static WriteOp<TaoObject> rename(long id, String name) {
        return Op.objPut("user", id, Fields.of("name", name));
    }

    static ReadOp<Optional<TaoObject>> user(long id) {
        return Op.objGet("user", id);
    }

    static String name(Result<Optional<TaoObject>> read) {
        return read.value().map(object -> object.fields().getString("name")).orElse(null);
    }

    void assertFails(ErrorCode code, String words, Tao tao, Op<?> op) {
        assertThatThrownBy(() -> run(tao, op))
                .hasMessageContaining(words)
                .isInstanceOfSatisfying(
                        TaoException.class, e -> assertThat(e.code()).isEqualTo(code));
    }
}
