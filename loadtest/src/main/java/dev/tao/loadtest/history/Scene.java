package dev.tao.loadtest.history;

import dev.tao.client.Assoc;
import dev.tao.client.Tao;
import dev.tao.client.TaoObject;
import dev.tao.client.Ticket;
import dev.tao.client.async.Loop;
import dev.tao.schema.Cluster;
import dev.tao.schema.ErrorCode;
import dev.tao.schema.TaoException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.random.RandomGenerator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** What the readers and writers of one {@link Traffic} share: the clients, the rows in play, and the latest news. */
final class Scene {
    static final String ITEM = "item";
    static final String OTHER = "other";
    static final String LIKES = "likes";
    static final String MARK = "mark";
    static final List<String> ATYPES = List.of("link", "wide", "follows", "followed_by", "friend");

    /** So few that ties are common. */
    static final int TIMES = 12;

    private static final int RECENT_WRITES = 16;

    /** An acknowledged write, and the ticket that it answered with. */
    record Written(WriteEvent event, Ticket ticket) {}

    final Cluster cluster;
    final Loop loop;
    final RandomGenerator random;
    final Checker checker;
    final List<Caller> callers;
    final Traffic.Shape shape;
    private final List<Written> recent = new ArrayList<>();
    private final Map<String, Integer> underWay = new TreeMap<>();
    private int outstanding;

    /** Why a write was last sent again. */
    String lastSetback = "none";

    Scene(Cluster cluster, List<Tao> clients, Loop loop, RandomGenerator random, Checker checker, Traffic.Shape shape) {
        this.cluster = cluster;
        this.loop = loop;
        this.random = random;
        this.checker = checker;
        this.shape = shape;
        this.callers = IntStream.range(0, clients.size())
                .mapToObj(i -> new Caller(i, clients.get(i)))
                .toList();
    }

    static Value valueOf(TaoObject object) {
        return new Value(object.fields().getLong(MARK), 0, object.version());
    }

    static Value valueOf(Assoc edge) {
        return new Value(edge.fields().getLong(MARK), edge.time(), edge.version());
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
        return underWay + ", and the last retry was of " + lastSetback;
    }

    boolean oneIn(int times) {
        return random.nextInt(times) == 0;
    }

    <T> T anyOf(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }

    /** Low ids are hotter, so that operations meet. */
    long anyId() {
        return shape.firstId() + random.nextInt(1 + random.nextInt(shape.ids()));
    }

    /** One of the ids near this one. Being near is mutual, so both ends of an edge get written. */
    long neighbourOf(long id) {
        return shape.firstId()
                + Math.floorMod(
                        id - shape.firstId() + random.nextInt(shape.fanOut() + 1) - shape.fanOut() / 2, shape.ids());
    }

    Slot anyObject() {
        return Slot.of(anyId(), ITEM);
    }

    Slot anyEdge() {
        long id = anyId();
        return new Slot(id, anyOf(ATYPES), neighbourOf(id));
    }

    boolean isInPlay(Slot slot) {
        return slot.id() >= shape.firstId()
                && slot.id() < shape.firstId() + shape.ids()
                && (slot.type().equals(ITEM) || ATYPES.contains(slot.type()));
    }

    void readFailed(String what, TaoException failure) {
        checker.readFailed();
        if (!Set.of(ErrorCode.UNAVAILABLE, ErrorCode.OVERLOADED, ErrorCode.TOO_STALE)
                .contains(failure.code())) {
            checker.violated(
                    Violation.Rule.ERROR,
                    what + " failed with " + failure.code().code() + ": " + failure.getMessage());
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
}
