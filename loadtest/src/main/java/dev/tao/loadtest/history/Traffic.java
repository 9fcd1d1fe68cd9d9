package dev.tao.loadtest.history;

import dev.tao.protocol.Cluster;
import dev.tao.protocol.async.Callback;
import dev.tao.protocol.async.Joins;
import dev.tao.protocol.async.Loop;
import dev.tao.client.Tao;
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

    /** Low limits make even short lists longer than a cache holds. No two types have the same fields or order of fields. */
    public static final String SCHEMA = """
      objects:
        item: {fields: {mark: int, name: string, score: {type: float, default: 0.5}, live: bool, owner: id, size: int, body: bytes}}
        other:
      associations:
        link:    {from: item, to: item, limit: 3, fields: {mark: int, name: string, owner: id}}
        wide:    {from: item, to: item, fields: {body: bytes, score: {type: float, default: 0.5}, mark: int, name: string}}
        follows: {from: item, to: item, inverse: followed_by, limit: 5, fields: {live: bool, mark: int, owner: id, body: bytes}}
        friend:  {from: item, to: item, inverse: friend, limit: 40, fields: {name: string, body: bytes, live: bool, mark: int}}
        likes:   {from: item, to: other, inverse: liked_by}
      """;

    /**
     * The rows in play, which nothing else may have written. They take {@code ids + longLength} ids.
     *
     * @param fanOut about how long most lists can grow
     * @param longLists how many lists, up to 3, grow to about three quarters of {@code longLength}
     * @param longShare one in so many operations on edges goes to those
     */
    public record Shape(
            long firstId, int ids, int fanOut, int longLists, int longLength, int longShare, boolean largeRows) {}

    /** The ways into the cluster. There need be no gateway. */
    public record Clients(List<Tao> java, List<Client> gateways) {}

    private final Scene scene;
    private final Readers readers;
    private final RandomWrites writes;
    private final FeedFollower feed;
    private final Erasures erasures;

    public Traffic(Cluster cluster, Clients clients, Loop loop, RandomGenerator random, Checker checker, Shape shape) {
        this.scene = new Scene(cluster, clients, loop, random, checker, shape);
        this.feed = new FeedFollower(scene);
        this.erasures = new Erasures(scene);
        this.readers = new Readers(scene, feed);
        this.writes = new RandomWrites(scene);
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
        Writing.start(scene, feed, writes::draw);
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

    /** Reads every row through every Java client and one gateway. Call it once the faults are over and no inverse is on its way. */
    public CompletableFuture<Boolean> sweep() {
        var caughtUp = new CompletableFuture<Boolean>();
        feed.catchUp(Callback.completing(caughtUp));
        return caughtUp.thenCompose(done -> erasures.verify()).thenCompose(done -> readEverything());
    }

    private CompletableFuture<Boolean> readEverything() {
        Iterator<Slot> shared = lists().iterator();
        return Joins.all(Stream.concat(
                                scene.javaCallers.stream().map(caller -> sweep(caller, lists().iterator())),
                                scene.gateways.stream().map(caller -> sweep(caller, shared)))
                        .toList())
                .thenApply(all -> {
                    // These reads are owed every write so far, so they are judged before another is made.
                    scene.checker.advance();
                    return true;
                });
    }

    private CompletableFuture<Boolean> sweep(Caller caller, Iterator<Slot> lists) {
        var done = new CompletableFuture<Boolean>();
        sweep(caller, lists, Callback.completing(done));
        return done;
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
