package dev.tao.loadtest.history;

import dev.tao.client.Tao;
import dev.tao.protocol.Cluster;
import dev.tao.protocol.async.Callback;
import dev.tao.protocol.async.Joins;
import dev.tao.protocol.async.Loop;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntFunction;
import java.util.random.RandomGenerator;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** Random reads and writes through some clients, all recorded with a {@link HistoryChecker}. It belongs to one loop. */
public final class Traffic {
    private static final int READS_PER_QUERY = 100;
    private static final int WRITES_PER_ERASURE = 100;

    /** After each write, each scenario in use starts something with one chance in this many. */
    private static final int WRITES_PER_SCENARIO = 16;

    /** Low limits make even short lists longer than a cache holds. No two types have the same fields or order of fields. */
    public static final String SCHEMA = """
      objects:
        item: {fields: {mark: int, name: string, score: {type: float, default: 0.5}, live: bool, owner: id, size: int, body: bytes}}
        other:
        account: {fields: {balance: int, writes: {type: int, default: 0}}}
        member: {expires: until, fields: {name: {type: string, unique: ignore_case}, serial: int, until: time}}
        reader:
        story: {fields: {author: {type: id, ref: reader}, created: time, hotness: float, removed: {type: bool, default: false}}}
        session: {expires: until, fields: {until: time}}
        folder:
          fields:
            parent: {type: id, ref: folder, on_erase: erase}
            shortcut: {type: id, ref: folder, on_erase: unset}
            name: {type: string, unique: true}
      associations:
        link:    {from: item, to: item, limit: 3, fields: {mark: int, name: string, owner: id}}
        wide:    {from: item, to: item, fields: {body: bytes, score: {type: float, default: 0.5}, mark: int, name: string}}
        follows: {from: item, to: item, inverse: followed_by, limit: 5, fields: {live: bool, mark: int, owner: id, body: bytes}}
        friend:  {from: item, to: item, inverse: friend, limit: 40, fields: {name: string, body: bytes, live: bool, mark: int}}
        likes:   {from: item, to: other, inverse: liked_by}
        receipts: {from: account, to: account, fields: {amount: int}}
        voted:   {from: reader, to: story, inverse: voted_by, fields: {vote: int}, sum: [vote]}
        tagged:  {from: story, to: reader, inverse: tags}
        mutes:   {from: session, to: session, inverse: muted_by, fields: {until: time}, expires: until}
      lists:
        submitted:  {of: story, per: author, by: created, unless: removed}
        hottest:    {of: story, by: hotness, unless: removed}
        top:        {of: story, by: voted_by.vote}
        tag_top:    {of: story, per: tagged, by: voted_by}
        most_muted: {of: session, by: muted_by}
      """;

    /** The type of the objects that the random reads and writes use. */
    public static final String ITEM = "item";

    /** The traffic that can be left out. */
    public enum Feature {
        /** Some of the random transactions span shards. */
        ACROSS_SHARDS,
        TRANSFERS,
        NAMES,
        LISTS,
        EXPIRY,
        CASCADES
    }

    /**
     * The rows that the traffic uses, which nothing else may have written. They take {@code ids + longLength} ids.
     *
     * @param fanOut about how long most lists can grow
     * @param longLists how many lists, up to 3, grow to about three quarters of {@code longLength}
     * @param longShare one in this many operations on edges goes to the long lists
     */
    public record Shape(
            long firstId,
            int ids,
            int fanOut,
            int longLists,
            int longLength,
            int longShare,
            boolean largeRows,
            Set<Feature> features) {}

    /** The clients to send through. {@code gateways} may be empty. */
    public record Clients(List<Tao> java, List<CheckedClient> gateways) {}

    private final TrafficState traffic;
    private final RandomReads reads;
    private final RandomWrites writes;
    private final FeedFollower feed;
    private final ErasureTraffic erasures;
    private final List<Scenario> scenarios;

    public Traffic(
            Cluster cluster, Clients clients, Loop loop, RandomGenerator random, HistoryChecker checker, Shape shape) {
        this.traffic = new TrafficState(cluster, clients, loop, random, checker, shape);
        this.feed = new FeedFollower(traffic);
        this.erasures = new ErasureTraffic(traffic);
        this.reads = new RandomReads(traffic, feed);
        this.writes = new RandomWrites(traffic);
        this.scenarios = Stream.of(Feature.values())
                .filter(traffic::uses)
                .flatMap(this::scenarioOf)
                .toList();
    }

    /** Starts one read, and now and then a query that spans shards or a page of the change feed. */
    public void read() {
        reads.readAny();
        feed.pollIfDue();
        if (traffic.oneIn(READS_PER_QUERY)) {
            QueryRun.start(traffic);
        }
    }

    /** {@code clientOfShard} gives clients that write nothing, so that they have no ticket to wait for. */
    public SimpleReads simpleReads(IntFunction<Tao> clientOfShard) {
        return new SimpleReads(traffic, reads, clientOfShard);
    }

    /** Starts one write, and now and then an erasure or a step of a scenario. */
    public void write() {
        WriteRun.start(traffic, feed, writes::draw);
        if (traffic.oneIn(WRITES_PER_ERASURE)) {
            erasures.start();
        }
        for (Scenario scenario : scenarios) {
            if (traffic.oneIn(WRITES_PER_SCENARIO)) {
                scenario.start();
            }
        }
    }

    /** Call it before declaring lists of the random writes' rows, since a reply then waits for shards that the write does not name. */
    public void expectLists() {
        traffic.rowsAreListed = true;
    }

    /** Operations under way. A write with a key is under way until its outcome is known. */
    public int outstanding() {
        return traffic.outstanding();
    }

    /** Describes the operations under way, to show why some never finish. */
    public String describeOutstanding() {
        return traffic.describeOutstanding();
    }

    /** Reads every row through every Java client and one gateway. Call it once the faults are over and no inverse is on its way. */
    public CompletableFuture<Boolean> sweep() {
        var caughtUp = new CompletableFuture<Boolean>();
        feed.catchUp(Callback.completing(caughtUp));
        return caughtUp.thenCompose(done -> erasures.verify())
                .thenCompose(done -> ScenarioClient.inTurn(scenarios, Scenario::verify))
                .thenCompose(done -> readEverything());
    }

    private Stream<Scenario> scenarioOf(Feature feature) {
        return switch (feature) {
            case ACROSS_SHARDS -> Stream.empty();
            case TRANSFERS -> Stream.of(new TransferTraffic(traffic));
            case NAMES -> Stream.of(new NameTraffic(traffic));
            case LISTS -> Stream.of(new ListTraffic(traffic));
            case EXPIRY -> Stream.of(new ExpiryTraffic(traffic));
            case CASCADES -> Stream.of(new CascadeTraffic(traffic));
        };
    }

    private CompletableFuture<Boolean> readEverything() {
        Iterator<RowKey> shared = lists().iterator();
        return Joins.all(Stream.concat(
                                traffic.javaCallers.stream().map(caller -> sweep(caller, lists().iterator())),
                                traffic.gateways.stream().map(caller -> sweep(caller, shared)))
                        .toList())
                .thenApply(all -> {
                    // These reads must see every write so far, so they are checked before another write is made.
                    traffic.checker.advance();
                    return true;
                });
    }

    private CompletableFuture<Boolean> sweep(ClientState caller, Iterator<RowKey> lists) {
        return Joins.repeat(() -> {
            if (!lists.hasNext()) {
                return CompletableFuture.completedFuture(false);
            }
            var read = new CompletableFuture<Boolean>();
            reads.readSettled(caller, lists.next(), Callback.completing(read));
            return read;
        });
    }

    private Stream<RowKey> lists() {
        return LongStream.range(0, traffic.shape.ids())
                .boxed()
                .flatMap(i -> Stream.concat(Stream.of(ITEM), TrafficState.ATYPES.stream())
                        .map(type -> RowKey.of(traffic.shape.firstId() + i, type)));
    }
}
