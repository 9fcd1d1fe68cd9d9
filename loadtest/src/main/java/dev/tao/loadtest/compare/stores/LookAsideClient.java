package dev.tao.loadtest.compare.stores;

import static java.util.Objects.requireNonNull;

import dev.tao.loadtest.compare.check.Oracle;
import dev.tao.loadtest.compare.check.WrongReply;
import dev.tao.loadtest.compare.stores.LookAsideKey.Kind;
import dev.tao.loadtest.workload.Operation;
import dev.tao.loadtest.workload.Request;
import dev.tao.protocol.read.Edge;
import dev.tao.schema.bytes.ByteReader;
import java.io.IOException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletionException;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.stream.Collectors;

/**
 * One application's look-aside logic, for one run on one thread. Each round trip to Redis carries all that is waiting: an
 * {@code MSET} of what misses fetched, a {@code DEL} of what committed writes outdated, and an {@code MGET} of the reads.
 * Misses and writes go to the database meanwhile, so they hold up no hit. The misses of one {@code MGET} share statements.
 */
final class LookAsideClient {
    private final LookAsideStore store;
    private final RedisConnection redis;
    private final WorkSource<Request> source;
    private final Oracle oracle;

    /** What to do next on this thread, for each piece of the database's work that has ended. */
    private final BlockingQueue<Runnable> fromDatabase = new LinkedBlockingQueue<>();

    private final List<byte[]> keysAndValues = new ArrayList<>();
    private final List<Oracle.Call> committed = new ArrayList<>();
    private List<LookUp> lookUps = new ArrayList<>();
    private int inFlight;

    /** A read, at the key that it needs next. */
    private record LookUp(Oracle.Call call, LookAsideKey key, boolean hasMissed) {
        LookUp at(LookAsideKey next) {
            return new LookUp(call, next, hasMissed);
        }

        boolean asksForMoreThanHead() {
            return call.request().operation() == Operation.ASSOC_RANGE
                    && call.request().limit() > LookAsideKey.HEAD_EDGES;
        }
    }

    /** The keys that one statement can fetch. */
    private record Group(Kind kind, int type) {}

    /** Runs on a connection to the database, and returns the next step. */
    private interface DatabaseWork {
        Runnable run(PlainSession session) throws SQLException;
    }

    LookAsideClient(LookAsideStore store, RedisConnection redis, WorkSource<Request> source, Oracle oracle) {
        this.store = store;
        this.redis = redis;
        this.source = source;
        this.oracle = oracle;
    }

    void run(int inFlightMax) throws IOException, InterruptedException {
        while (true) {
            for (Runnable step = fromDatabase.poll(); step != null; step = fromDatabase.poll()) {
                step.run();
            }
            startRequests(inFlightMax);
            if (inFlight == 0) {
                exchange();
                return;
            } else if (lookUps.isEmpty() && committed.isEmpty()) {
                fromDatabase.take().run();
            } else {
                exchange();
            }
        }
    }

    private void startRequests(int inFlightMax) {
        while (inFlight < inFlightMax) {
            Request request = source.next();
            if (request == null) {
                return;
            }
            inFlight++;
            Oracle.Call call = oracle.sending(request);
            if (request.operation().writes()) {
                inDatabase(session -> {
                    session.write(request);
                    return () -> committed.add(call);
                });
            } else {
                lookUps.add(new LookUp(call, LookAsideKey.of(request), false));
            }
        }
    }

    private void exchange() throws IOException {
        List<LookUp> asked = lookUps;
        lookUps = new ArrayList<>();
        int statuses = send("MSET", keysAndValues)
                + send(
                        "DEL",
                        committed.stream()
                                .flatMap(write -> LookAsideKey.outdatedBy(write.request(), store.pageEdges()).stream())
                                .map(LookAsideKey::toBytes)
                                .toList());
        send("MGET", asked.stream().map(lookUp -> lookUp.key.toBytes()).toList());
        for (int i = 0; i < statuses; i++) {
            redis.read();
        }
        for (Oracle.Call write : committed) {
            write.acknowledged();
            finish(write);
        }
        keysAndValues.clear();
        committed.clear();
        if (!asked.isEmpty() && redis.readLength() != asked.size()) {
            throw new WrongReply("Redis did not answer each key of an MGET");
        }
        Map<LookAsideKey, List<LookUp>> misses = new LinkedHashMap<>();
        for (LookUp lookUp : asked) {
            byte[] value = redis.read();
            if (value == null) {
                misses.computeIfAbsent(lookUp.key, key -> new ArrayList<>())
                        .add(new LookUp(lookUp.call, lookUp.key, true));
            } else {
                found(lookUp, value);
            }
        }
        fill(misses);
    }

    /** Returns how many commands it sent. */
    private int send(String command, List<byte[]> arguments) {
        if (arguments.isEmpty()) {
            return 0;
        }
        redis.send(command, arguments);
        return 1;
    }

    private void fill(Map<LookAsideKey, List<LookUp>> misses) {
        Map<Group, List<LookAsideKey>> groups =
                misses.keySet().stream().collect(Collectors.groupingBy(key -> new Group(key.kind(), key.type())));
        groups.forEach((group, keys) -> {
            if (keys.size() > 1 && group.kind == Kind.OBJECT) {
                fillObjects(keys, misses);
            } else if (keys.size() > 1 && group.kind == Kind.HEAD) {
                fillLists(group.type, keys, misses);
            } else {
                keys.forEach(key -> fillOne(key, requireNonNull(misses.get(key))));
            }
        });
    }

    private void fillObjects(List<LookAsideKey> keys, Map<LookAsideKey, List<LookUp>> misses) {
        inDatabase(session -> {
            Map<Long, byte[]> objects = session.objects(idsOf(keys));
            return () -> keys.forEach(key ->
                    filled(key, LookAsideKey.valueOfObject(objects.get(key.id())), requireNonNull(misses.get(key))));
        });
    }

    private void fillLists(int type, List<LookAsideKey> keys, Map<LookAsideKey, List<LookUp>> misses) {
        inDatabase(session -> {
            Map<Long, List<Edge>> lists = session.shortLists(type, idsOf(keys));
            return () -> keys.forEach(key -> {
                List<Edge> edges = lists.get(key.id());
                List<LookUp> waiting = requireNonNull(misses.get(key));
                if (edges == null) {
                    fillOne(key, waiting);
                } else {
                    filledList(key, LookAsideKey.head(edges.size(), edges), edges, waiting);
                }
            });
        });
    }

    private void fillOne(LookAsideKey key, List<LookUp> waiting) {
        inDatabase(session -> {
            if (key.kind() == Kind.HEAD && waiting.stream().anyMatch(LookUp::asksForMoreThanHead)) {
                // One query gives both the head and the page.
                List<Edge> edges = session.range(key.id(), key.type(), store.pageEdges());
                PackedPage head = key.head(edges, store.pageEdges(), session);
                return () -> filledList(key, head, edges, waiting);
            }
            byte[] value = key.fetch(session);
            return () -> filled(key, value, waiting);
        });
    }

    private void filled(LookAsideKey key, byte[] value, List<LookUp> waiting) {
        set(key, value);
        waiting.forEach(miss -> found(miss, value));
    }

    /** The edges are at least a page, or the whole list. */
    private void filledList(LookAsideKey key, PackedPage head, List<Edge> edges, List<LookUp> waiting) {
        Map<Boolean, List<LookUp>> byUseOfPage = waiting.stream()
                .collect(Collectors.partitioningBy(miss -> !head.isWholeList()
                        && (miss.asksForMoreThanHead()
                                || (edges.size() == head.count()
                                        && miss.call.request().operation() != Operation.ASSOC_COUNT))));
        filled(key, head.toBytes(), requireNonNull(byUseOfPage.get(false)));
        var page = new PackedPage(head.count(), edges);
        for (LookUp miss : requireNonNull(byUseOfPage.get(true))) {
            if (miss.asksForMoreThanHead()) {
                set(key.page(store.pageEdges()), LookAsideKey.valueOf(page.first(store.pageEdges())));
            }
            answer(miss, select(miss.call.request(), page));
        }
    }

    private static List<Long> idsOf(List<LookAsideKey> keys) {
        return keys.stream().map(LookAsideKey::id).toList();
    }

    private void found(LookUp lookUp, byte[] value) {
        Request request = lookUp.call.request();
        if (request.operation() == Operation.OBJ_GET) {
            lookUp.call.checkObject(
                    value.length == 0 ? null : new ByteReader(value).blob().array());
            finishRead(lookUp);
            return;
        }
        PackedPage page = PackedPage.read(new ByteReader(value));
        if (request.operation() == Operation.ASSOC_COUNT) {
            lookUp.call.checkCount(page.count());
            finishRead(lookUp);
            return;
        }
        List<Edge> edges = select(request, page);
        if (page.isWholeList() || isSettled(request, page, edges)) {
            answer(lookUp, edges);
        } else {
            lookUps.add(lookUp.at(
                    request.operation() == Operation.ASSOC_GET
                            ? lookUp.key.edge(request.id2())
                            : lookUp.key.page(store.pageEdges())));
        }
    }

    private static List<Edge> select(Request read, PackedPage page) {
        return switch (read.operation()) {
            case ASSOC_GET ->
                page.edges().stream().filter(edge -> edge.id2() == read.id2()).toList();
            case ASSOC_TIME_RANGE ->
                page.edges().stream()
                        .filter(edge -> edge.time() >= read.low() && edge.time() <= read.time())
                        .limit(read.limit())
                        .toList();
            default -> page.first(read.limit());
        };
    }

    /** Whether the edges past a list's head could add nothing to those that were selected from it. */
    private static boolean isSettled(Request read, PackedPage head, List<Edge> selected) {
        return switch (read.operation()) {
            case ASSOC_GET -> !selected.isEmpty();
            case ASSOC_TIME_RANGE ->
                selected.size() == read.limit()
                        || head.edges().get(head.edges().size() - 1).time() < read.low();
            default -> selected.size() == read.limit();
        };
    }

    private void set(LookAsideKey key, byte[] value) {
        keysAndValues.add(key.toBytes());
        keysAndValues.add(value);
    }

    private void answer(LookUp read, List<Edge> edges) {
        read.call.checkEdges(edges);
        finishRead(read);
    }

    private void finishRead(LookUp read) {
        store.countRead(read.hasMissed);
        finish(read.call);
    }

    private void finish(Oracle.Call call) {
        store.latencies().recordValue(call.elapsedNanos());
        inFlight--;
    }

    private void inDatabase(DatabaseWork work) {
        store.pool()
                .execute(
                        session -> fromDatabase.add(work.run(session)),
                        failure -> fromDatabase.add(() -> {
                            throw new CompletionException(failure);
                        }));
    }
}
