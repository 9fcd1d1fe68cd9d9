package dev.tao.loadtest.history;

import dev.tao.client.Tao;
import dev.tao.client.async.Callback;
import dev.tao.client.async.Joins;
import dev.tao.client.async.Loop;
import dev.tao.schema.Cluster;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.random.RandomGenerator;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** Random reads and writes through some clients, all recorded with a {@link Checker}. It belongs to one loop. */
public final class Traffic {
    private static final int READS_PER_QUERY = 100;
    private static final int WRITES_PER_ERASURE = 100;

    /** Low limits make even short lists longer than a cache holds. */
    public static final String SCHEMA = """
      objects:
        item: {fields: {mark: int}}
        other:
      associations:
        link:    {from: item, to: item, limit: 3, fields: {mark: int}}
        wide:    {from: item, to: item, fields: {mark: int}}
        follows: {from: item, to: item, inverse: followed_by, limit: 5, fields: {mark: int}}
        friend:  {from: item, to: item, inverse: friend, fields: {mark: int}}
        likes:   {from: item, to: other, inverse: liked_by}
      """;

    /**
     * The rows in play, which nothing else may have written.
     *
     * @param fanOut about how long a list can grow
     */
    public record Shape(long firstId, int ids, int fanOut) {}

    private final Scene scene;
    private final Readers readers;
    private final WritePlans plans;
    private final FeedFollower feed;
    private final Erasures erasures;

    public Traffic(
            Cluster cluster, List<Tao> clients, Loop loop, RandomGenerator random, Checker checker, Shape shape) {
        this.scene = new Scene(cluster, clients, loop, random, checker, shape);
        this.feed = new FeedFollower(scene);
        this.erasures = new Erasures(scene);
        this.readers = new Readers(scene, feed);
        this.plans = new WritePlans(scene);
    }

    /** Starts one read, and now and then a query that spans shards or a page of the change feed. */
    public void read() {
        readers.readAny();
        feed.nudge();
        if (scene.oneIn(READS_PER_QUERY)) {
            Queries.start(scene);
        }
    }

    /** Starts one write, and now and then an erasure. */
    public void write() {
        Writing.start(scene, feed, plans);
        if (scene.oneIn(WRITES_PER_ERASURE)) {
            erasures.startUnlessRunning();
        }
    }

    /** Operations under way. A write with a key is under way until its outcome is known. */
    public int outstanding() {
        return scene.outstanding();
    }

    /** For telling why some never settle. */
    public String describeOutstanding() {
        return scene.describeOutstanding();
    }

    /** Reads every row through every client. Call it once the faults are over and no inverse is on its way. */
    public CompletableFuture<Boolean> sweep() {
        var caughtUp = new CompletableFuture<Boolean>();
        feed.catchUp(Callback.completing(caughtUp));
        return caughtUp.thenCompose(done -> erasures.verify()).thenCompose(done -> readEverything());
    }

    private CompletableFuture<Boolean> readEverything() {
        return Joins.all(scene.callers.stream()
                        .map(caller -> {
                            var done = new CompletableFuture<Boolean>();
                            sweep(caller, lists().iterator(), Callback.completing(done));
                            return done;
                        })
                        .toList())
                .thenApply(all -> true);
    }

    private void sweep(Caller caller, Iterator<Slot> lists, Callback<Boolean> then) {
        if (lists.hasNext()) {
            readers.readSettled(caller, lists.next(), then.after(done -> sweep(caller, lists, then)));
        } else {
            then.succeed(true);
        }
    }

    private Stream<Slot> lists() {
        return LongStream.range(0, scene.shape.ids())
                .boxed()
                .flatMap(i -> Stream.concat(Stream.of(Scene.ITEM), Scene.ATYPES.stream())
                        .map(type -> Slot.of(scene.shape.firstId() + i, type)));
    }
}
