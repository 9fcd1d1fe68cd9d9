package dev.tao.loadtest.history;

import dev.tao.client.Tao;
import dev.tao.client.Ticket;
import dev.tao.protocol.Cluster;
import dev.tao.protocol.async.Loop;
import dev.tao.schema.ErrorCode;
import dev.tao.schema.TaoException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.random.RandomGenerator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What the readers and writers of one {@link Traffic} share: the clients, the rows in use, and the recent writes. */
final class TrafficState {

    static final List<String> ATYPES = List.of("link", "wide", "follows", "followed_by", "friend");

    /** The types of the long lists: one that a cache holds whole, one that it trims, and one of which it holds little. */
    private static final List<String> LONG_TYPES = List.of("wide", "friend", "followed_by");

    /** So few that ties are common. */
    private static final int TIMES = 12;

    static final Set<ErrorCode> OUTAGES =
            Set.of(ErrorCode.UNAVAILABLE, ErrorCode.OVERLOADED, ErrorCode.TOO_STALE, ErrorCode.OUTCOME_UNKNOWN);

    private static final int RECENT_WRITES = 16;

    /** Far from the ids of any {@link Traffic.Shape}, and below those that are allocated. */
    private static final long FIRST_FRESH_ID = 1L << 44;

    private static final long FRESH_IDS_PER_SHAPE_ID = 1L << 20;

    /** An acknowledged write, and the ticket that it answered with. */
    record Written(WriteEvent event, Ticket ticket) {}

    final Cluster cluster;
    final Loop loop;
    final RandomGenerator random;
    final HistoryChecker checker;
    final List<Tao> clients;
    final List<ClientState> javaCallers;
    final List<ClientState> gateways;
    final List<RowKey> longLists;
    final List<Integer> allShards;
    final Traffic.Shape shape;
    private final List<Written> recent = new ArrayList<>();
    private final Map<String, Integer> underWay = new TreeMap<>();
    private int outstanding;
    private long lastFreshId;

    /** Whether the random writes may have entries of lists, which can be on any shard. */
    boolean rowsAreListed;

    /** Why a write was last sent again. */
    String lastRetryReason = "none";

    TrafficState(
            Cluster cluster,
            Traffic.Clients clients,
            Loop loop,
            RandomGenerator random,
            HistoryChecker checker,
            Traffic.Shape shape) {
        this.cluster = cluster;
        this.loop = loop;
        this.random = random;
        this.checker = checker;
        this.shape = shape;
        this.lastFreshId = FIRST_FRESH_ID + shape.firstId() * FRESH_IDS_PER_SHAPE_ID;
        this.clients = clients.java();
        this.javaCallers = named(
                "client",
                clients.java().stream()
                        .<CheckedClient>map(tao -> new JavaClient(tao, random))
                        .toList());
        this.gateways = named("gateway", clients.gateways());
        this.allShards = IntStream.range(0, cluster.shardCount()).boxed().toList();
        int firstType = random.nextInt(LONG_TYPES.size());
        this.longLists = IntStream.range(0, shape.longLists())
                .mapToObj(i -> RowKey.of(
                        shape.firstId() + i % shape.ids(), LONG_TYPES.get((firstType + i) % LONG_TYPES.size())))
                .toList();
    }

    void begin(String kind) {
        outstanding++;
        underWay.merge(kind, 1, Integer::sum);
    }

    void end(String kind) {
        outstanding--;
        underWay.merge(kind, -1, Integer::sum);
    }

    int outstanding() {
        return outstanding;
    }

    String describeOutstanding() {
        return underWay + ", and the last retry was of " + lastRetryReason;
    }

    boolean uses(Traffic.Feature feature) {
        return shape.features().contains(feature);
    }

    long nowMs() {
        return loop.wallMicros() / 1000;
    }

    /** Returns an id that nothing has used, on a random shard. */
    long freshId() {
        lastFreshId += 1 + random.nextInt(cluster.shardCount());
        return lastFreshId;
    }

    List<Long> freshIds(int count) {
        return Stream.generate(this::freshId).limit(count).toList();
    }

    boolean spansShards(List<WriteStep> steps) {
        return steps.stream()
                        .map(step -> cluster.shardOf(step.rowKey().id()))
                        .distinct()
                        .count()
                > 1;
    }

    boolean oneIn(int times) {
        return random.nextInt(times) == 0;
    }

    <T> T anyOf(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }

    /** Low ids are picked more often, so that operations collide. */
    long anyId() {
        return shape.firstId() + random.nextInt(1 + random.nextInt(shape.ids()));
    }

    /** One of the ids near this one. Being near is mutual, so both ends of an edge get written. */
    long neighbourOf(long id) {
        return shape.firstId()
                + Math.floorMod(
                        id - shape.firstId() + random.nextInt(shape.fanOut() + 1) - shape.fanOut() / 2, shape.ids());
    }

    RowKey anyObject() {
        return RowKey.of(anyId(), Traffic.ITEM);
    }

    RowKey anyEdge() {
        RowKey list =
                !longLists.isEmpty() && oneIn(shape.longShare()) ? anyOf(longLists) : RowKey.of(anyId(), anyOf(ATYPES));
        return list.to(partnerOf(list));
    }

    /** An id that the list may point at. */
    long partnerOf(RowKey list) {
        return longLists.contains(list) && !oneIn(8)
                ? farId(random.nextInt(shape.longLength()))
                : neighbourOf(list.id());
    }

    /** One of the ids that only the long lists point at. */
    long farId(int index) {
        return shape.firstId() + shape.ids() + index;
    }

    long anyTime(RowKey list) {
        return random.nextInt(longLists.contains(list) ? shape.longLength() / 4 : TIMES);
    }

    RowKey eitherEnd(RowKey rowKey) {
        RowKey inverse = rowKey.inverseIn(cluster.schema());
        return inverse == null || random.nextBoolean() ? rowKey : inverse;
    }

    /** HTTP costs more, so it gets the smaller share. */
    ClientState anyCaller() {
        return anyOf(!gateways.isEmpty() && oneIn(5) ? gateways : javaCallers);
    }

    /** Imports and erasures go through the Java client alone. */
    ClientState anyCallerOf(List<WriteStep> steps) {
        WriteStep.Kind kind = steps.get(0).kind();
        return kind == WriteStep.Kind.IMPORT || kind == WriteStep.Kind.ERASE ? anyOf(javaCallers) : anyCaller();
    }

    boolean isChecked(RowKey rowKey) {
        return rowKey.id() >= shape.firstId()
                && rowKey.id() < farId(shape.longLength())
                && (rowKey.type().equals(Traffic.ITEM) || ATYPES.contains(rowKey.type()));
    }

    void answeredBy(ClientState caller) {
        if (gateways.contains(caller)) {
            checker.count(CoverageCounter.GATEWAY_CALLS);
        }
    }

    void readFailed(String what, TaoException failure, long sentNanos, Collection<Integer> shards) {
        checker.count(CoverageCounter.READS_FAILED);
        failed(what, failure, sentNanos, shards);
    }

    /** Checks a failed call: its error must be one that an outage causes, during a fault on one of its shards. */
    void failed(String what, TaoException failure, long sentNanos, Collection<Integer> shards) {
        boolean outage = OUTAGES.contains(failure.code());
        if (!outage || !checker.faults().explains(sentNanos, loop.nanoTime(), shards)) {
            checker.violated(
                    Violation.Rule.ERROR,
                    what + " failed with " + failure.code().code() + " after "
                            + TimeUnit.NANOSECONDS.toMillis(loop.nanoTime() - sentNanos) + " ms"
                            + (outage ? ", which no fault explains: " : ": ") + failure.getMessage());
        }
    }

    void remember(Written write) {
        if (recent.size() == RECENT_WRITES) {
            recent.remove(0);
        }
        recent.add(write);
    }

    /** Most often the very latest, which is the likeliest to be still on its way. */
    @Nullable
    Written recentWrite() {
        return recent.isEmpty() ? null : random.nextBoolean() ? recent.get(recent.size() - 1) : anyOf(recent);
    }

    private static List<ClientState> named(String kind, List<CheckedClient> clients) {
        return IntStream.range(0, clients.size())
                .mapToObj(i -> new ClientState(kind + " " + i, clients.get(i)))
                .toList();
    }
}
