package dev.tao.loadtest.history;

import dev.tao.client.Tao;
import dev.tao.client.async.Callback;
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
    /** Low limits make even short lists longer than a cache holds. */
    public static final String SCHEMA = """
      objects:
        item: {fields: {mark: int}}
      associations:
        link:    {from: item, to: item, limit: 3, fields: {mark: int}}
        wide:    {from: item, to: item, fields: {mark: int}}
        follows: {from: item, to: item, inverse: followed_by, limit: 5, fields: {mark: int}}
        friend:  {from: item, to: item, inverse: friend, fields: {mark: int}}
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

    public Traffic(
            Cluster cluster, List<Tao> clients, Loop loop, RandomGenerator random, Checker checker, Shape shape) {
        this.scene = new Scene(cluster, clients, loop, random, checker, shape);
        this.readers = new Readers(scene);
        this.plans = new WritePlans(scene);
    }

    /** Starts one read. */
    public void read() {
        readers.readAny();
    }

    /** Starts one write. */
    public void write() {
        Writing.start(scene, plans);
    }

    /** Operations under way. A write with a key is under way until its outcome is known. */
    public int outstanding() {
        return scene.outstanding;
    }

    /** Reads every row through every client. Call it once the faults are over and no inverse is on its way. */
    public CompletableFuture<Boolean> sweep() {
        return CompletableFuture.allOf(scene.callers.stream()
                        .map(caller -> {
                            var done = new CompletableFuture<Boolean>();
                            sweep(caller, lists().iterator(), Callback.completing(done));
                            return done;
                        })
                        .toArray(CompletableFuture<?>[]::new))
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
