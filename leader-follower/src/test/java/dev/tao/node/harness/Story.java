package dev.tao.node.harness;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tao.client.Assoc;
import dev.tao.client.Op;
import dev.tao.client.Page;
import dev.tao.client.ReadOp;
import dev.tao.client.Result;
import dev.tao.client.Tao;
import dev.tao.client.TaoObject;
import dev.tao.client.WriteOp;
import dev.tao.node.commit.GroupCommit;
import dev.tao.protocol.wire.Stat;
import dev.tao.protocol.write.Write;
import dev.tao.schema.ErrorCode;
import dev.tao.schema.Fields;
import dev.tao.schema.TaoException;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import org.assertj.core.api.AbstractThrowableAssert;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;

/**
 * A test that tells one race or failure as a short story on a {@link VirtualCluster}. It chooses the order of messages and
 * moves the clock, and never sleeps. {@link SqlStory} sets up a cluster on real databases.
 */
public abstract class Story<C extends VirtualCluster> {
    protected static final long CACHE_BYTES = 1 << 20;

    protected static final String SCHEMA = """
            objects:
              user: {fields: {name: string, karma: int}}
              post: {fields: {name: string}}
            associations:
              friend: {from: user, to: user, inverse: friend}
              follows: {from: user, to: user, inverse: followed_by}
              likes: {from: user, to: post, inverse: liked_by, fields: {name: string}}
              viewed: {from: user, to: post}
              skimmed: {from: user, to: post, limit: 10}
            """;

    protected C cluster;

    /** The client that the story mostly uses. */
    protected Tao tao;

    protected <T> Result<T> run(Tao client, Op<T> op) {
        return cluster.await(client.submit(op));
    }

    /** Returns how long an operation took by the scheduler's clock. */
    protected long msTaken(Tao client, Op<?> op) {
        long start = cluster.scheduler.now();
        run(client, op);
        return (cluster.scheduler.now() - start) / Scheduler.MS;
    }

    protected long counter(String node, Stat stat) {
        return cluster.node(node).counters().getOrDefault(stat, 0L);
    }

    protected static WriteOp<TaoObject> rename(long id, String name) {
        return Op.objPut("user", id, named(name));
    }

    protected static ReadOp<Optional<TaoObject>> user(long id) {
        return Op.objGet("user", id);
    }

    protected static String name(Result<Optional<TaoObject>> read) {
        return read.value().map(Story::name).orElse(null);
    }

    protected void assertFails(ErrorCode code, String message, Tao client, Op<?> op) {
        assertFails(code, () -> run(client, op)).hasMessageContaining(message);
    }

    /** Matches the commits that hold a write of some class. */
    protected static Predicate<GroupCommit> holding(Class<? extends Write> kind) {
        return batch -> batch.writes().stream().anyMatch(write -> kind.isInstance(write.change()));
    }

    protected static Fields named(String name) {
        return Fields.of("name", name);
    }

    /** Returns a user's name as a new client of the node reads it, or null if there is no such user. */
    protected static String nameAt(VirtualNode node, long id) {
        return node.client().objGet("user", id).map(Story::name).orElse(null);
    }

    protected static String name(TaoObject object) {
        return object.fields().getString("name");
    }

    protected static List<Long> id2s(Page<Assoc> page) {
        return page.items().stream().map(Assoc::id2).toList();
    }

    protected static AbstractThrowableAssert<?, ?> assertFails(ErrorCode code, ThrowingCallable call) {
        return assertThatThrownBy(call)
                .isInstanceOfSatisfying(
                        TaoException.class,
                        e -> assertThat(e.code()).as(e.getMessage()).isEqualTo(code));
    }
}
