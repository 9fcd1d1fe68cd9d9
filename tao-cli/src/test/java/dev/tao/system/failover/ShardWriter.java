package dev.tao.system.failover;

import static dev.tao.system.failover.Setting.SHARDS;
import static dev.tao.system.failover.Setting.value;
import static dev.tao.system.failover.Setting.valued;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tao.client.Assoc;
import dev.tao.client.Op;
import dev.tao.client.ReadOp;
import dev.tao.client.Result;
import dev.tao.client.Tao;
import dev.tao.client.TaoObject;
import dev.tao.client.WriteOp;
import dev.tao.protocol.async.Futures;
import dev.tao.schema.Fields;
import dev.tao.schema.write.Inverse;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Predicate;

/**
 * Writes to one shard, one write at a time, and reads each back elsewhere with its ticket. Every write would show if it
 * were applied twice: the counter's and the edge's conditions would fail, and there would be a post too many.
 */
final class ShardWriter {
    private final long counter;
    private final Tao writer;
    private final List<Tao> readers;
    private final List<TaoObject> posts = new ArrayList<>();
    private final List<Assoc> likes = new ArrayList<>();
    private final List<Long> acknowledgedNanos = new CopyOnWriteArrayList<>();
    private final List<CompletableFuture<?>> readsBack = new ArrayList<>();
    private TaoObject counted;

    /** The ids from {@code counter} up are its own on that shard. The readers must be clients that never write. */
    ShardWriter(long counter, Tao writer, List<Tao> readers) {
        this.counter = counter;
        this.writer = writer;
        this.readers = readers;
        this.counted = writer.objPut("counter", counter, valued(0));
    }

    void writeOnce() {
        switch (acknowledged() % 3) {
            case 0 -> count();
            case 1 -> post();
            default -> like();
        }
    }

    long counter() {
        return counter;
    }

    int acknowledged() {
        return acknowledgedNanos.size();
    }

    List<TaoObject> posts() {
        return posts;
    }

    List<Assoc> likes() {
        return likes;
    }

    /** The longest time between two acknowledgements, leaving out what lies before {@code sinceNanos}. */
    long longestPauseNanos(long sinceNanos) {
        long longest = 0;
        long previous = sinceNanos;
        for (long at : acknowledgedNanos) {
            if (at - previous > 0) {
                longest = Math.max(longest, at - previous);
                previous = at;
            }
        }
        return longest;
    }

    void assertTicketsWereHonoured() {
        assertThat(readsBack).isNotEmpty();
        readsBack.forEach(CompletableFuture::join);
    }

    void assertNothingIsLost(Tao tao) {
        assertThat(tao.call(Op.objGet("counter", counter).latest())).contains(counted);
        var storedPosts =
                posts.stream().map(post -> tao.objGetAsync("post", post.id())).toList();
        assertThat(storedPosts.stream().flatMap(post -> post.join().stream())).containsExactlyElementsOf(posts);
        var storedLikes = likes.stream()
                .map(like -> tao.assocGetAsync(like.id1(), "likes", like.id2()))
                .toList();
        assertThat(storedLikes.stream().flatMap(like -> like.join().stream())).containsExactlyElementsOf(likes);
    }

    private void count() {
        long next = counted.fields().getLong("value") + 1;
        Result<TaoObject> result =
                write(Op.objUpdate("counter", counter, valued(next)).ifVersion(counted.version()));
        counted = result.value();
        readBack(result, Op.objGet("counter", counter), found -> value(found) >= next);
    }

    private void post() {
        Result<TaoObject> result = write(Op.objAdd("post", valued(posts.size()), counter));
        posts.add(result.value());
        readBack(result, Op.objGet("post", result.value().id()), Optional.of(result.value())::equals);
    }

    private void like() {
        long fan = counter + (long) likes.size() * SHARDS;
        long landmark = (counter + likes.size()) % SHARDS;
        Result<Assoc> result =
                write(Op.assocAdd(fan, "likes", landmark, Fields.NONE).ifExists(false));
        likes.add(result.value());
        if (result.inverse() == Inverse.DONE) {
            readBack(result, Op.assocGet(landmark, "liked_by", fan), Optional::isPresent);
        } else {
            readBack(result, Op.assocGet(fan, "likes", landmark), Optional::isPresent);
        }
    }

    private <T> Result<T> write(WriteOp<T> op) {
        Result<T> result = Futures.await(writer.submit(op));
        acknowledgedNanos.add(System.nanoTime());
        return result;
    }

    /** It does not wait, so that a slow read is not taken for a pause in the writes. */
    private <T> void readBack(Result<?> written, ReadOp<T> read, Predicate<T> showsTheWrite) {
        for (Tao reader : readers) {
            readsBack.add(reader.callAsync(read.ticket(written.ticket()))
                    .thenAccept(found -> assertThat(found)
                            .as("read with the ticket of %s", written)
                            .matches(showsTheWrite)));
        }
    }
}
