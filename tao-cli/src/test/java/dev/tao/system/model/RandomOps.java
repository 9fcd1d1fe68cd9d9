package dev.tao.system.model;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tao.client.Assoc;
import dev.tao.client.Batch;
import dev.tao.client.Op;
import dev.tao.client.Page;
import dev.tao.client.Range;
import dev.tao.client.Result;
import dev.tao.client.Tao;
import dev.tao.client.TaoObject;
import dev.tao.client.WriteOp;
import dev.tao.protocol.async.Futures;
import dev.tao.schema.ErrorCode;
import dev.tao.schema.Fields;
import dev.tao.schema.TaoException;
import dev.tao.schema.write.Inverse;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.TreeSet;
import java.util.stream.LongStream;

/** Runs random operations against a cluster and the model, and asserts that they agree. */
final class RandomOps {
    static final String SCHEMA = """
            objects:
              user: {fields: {name: string, karma: {type: int, default: 7}}}
              post: {fields: {name: string, karma: int}}
            associations:
              friend: {from: user, to: user, inverse: friend, fields: {note: string}}
              follows: {from: user, to: user, inverse: followed_by, limit: 90, fields: {weight: float, note: string}}
              viewed: {from: user, to: any, limit: 5}
            """;
    static final List<String> TYPES = List.of("user", "post");
    static final List<String> ATYPES = List.of("friend", "follows", "followed_by", "viewed");
    static final int HUBS = 3;
    private static final int FEW_IDS = 10;
    private static final int MANY_IDS = 400;
    private static final int TIMES = 60;

    private final Tao tao;
    private final Model model;
    private final Random random;
    private final Runnable awaitInverses;
    private final List<Long> allocated = new ArrayList<>();

    RandomOps(Tao tao, Model model, long seed, Runnable awaitInverses) {
        this.awaitInverses = awaitInverses;
        this.tao = tao;
        this.model = model;
        this.random = new Random(seed);
    }

    /** Gives a few ids lists that are shorter than, near to and far past what a cache holds of them. */
    void growHubs() {
        for (int hub = 0; hub < HUBS; hub++) {
            for (String atype : List.of("friend", "follows", "viewed")) {
                List<WriteOp<Assoc>> adds = new ArrayList<>();
                for (int id2 = HUBS; id2 < List.of(40, 92, 330).get(hub); id2++) {
                    adds.add(Op.assocAdd(hub, atype, id2, random.nextInt(TIMES), edgeFields(atype)));
                }
                Batch added = tao.batch(adds);
                adds.stream()
                        .map(added::get)
                        .forEach(edge -> model.putEdge(
                                edge.id1(), atype, edge.id2(), edge.time(), edge.version(), edge.fields()));
            }
        }
        awaitInverses.run();
    }

    void step() {
        long id1 = random.nextInt(random.nextBoolean() ? HUBS : FEW_IDS);
        String atype = pick(ATYPES);
        switch (random.nextInt(25)) {
            case 0 -> addObject();
            case 1 -> putObject(pick(TYPES), objectId());
            case 2 -> updateObject(pick(TYPES), objectId());
            case 3 -> deleteObject(pick(TYPES), objectId());
            case 4, 5, 6 -> addEdge(id1, atype, id2(id1, atype));
            case 7, 8 -> deleteEdge(id1, atype, id2(id1, atype));
            case 24 -> updateEdge(id1, atype, id2(id1, atype));
            case 9 -> changeType(id1, atype, id2(id1, atype), pick(ATYPES));
            case 10, 11 -> getObject(pick(TYPES), objectId());
            case 12 -> getUntyped(objectId());
            case 13, 14 ->
                assertThat(tao.assocCount(id1, atype))
                        .isEqualTo(model.newestFirst(id1, atype).size());
            case 15, 16 -> getEdge(id1, atype, id2(id1, atype));
            case 17, 18 ->
                readPages(
                        id1,
                        atype,
                        LongStream.range(0, 1 + random.nextInt(60))
                                .map(i -> id2(id1, atype))
                                .boxed()
                                .toList());
            default -> readPages(id1, atype, null);
        }
    }

    private void addObject() {
        String type = pick(TYPES);
        Fields fields = objectFields();
        TaoObject added = random.nextBoolean() ? tao.objAdd(type, fields) : tao.objAdd(type, fields, objectId());
        assertThat(added.id()).isBetween(1L << 52, (1L << 53) - 1).isNotIn(allocated);
        allocated.add(added.id());
        model.putObject(type, added.id(), added.version(), fields);
        assertThat(model.object(type, added.id())).contains(added);
    }

    private void putObject(String type, long id) {
        Fields fields = objectFields();
        Optional<Long> version = model.stored(type, id).map(TaoObject::version);
        write(Op.objPut(type, id, fields), version, false).ifPresent(put -> {
            assertThat(put.created()).isEqualTo(version.isEmpty());
            model.putObject(type, id, put.stamp(), fields);
            assertThat(model.object(type, id)).contains(put.value());
        });
    }

    private void updateObject(String type, long id) {
        Fields patch = objectFields();
        Optional<TaoObject> old = model.stored(type, id);
        write(Op.objUpdate(type, id, patch), old.map(TaoObject::version), true).ifPresent(update -> {
            Fields merged = old.orElseThrow().fields();
            for (String name : patch.names()) {
                merged = merged.with(name, patch.get(name));
            }
            model.putObject(type, id, update.stamp(), merged);
            assertThat(model.object(type, id)).contains(update.value());
        });
    }

    private void deleteObject(String type, long id) {
        write(Op.objDelete(type, id), model.stored(type, id).map(TaoObject::version), false)
                .ifPresent(delete -> assertThat(delete.value()).isEqualTo(model.deleteObject(type, id)));
    }

    private void addEdge(long id1, String atype, long id2) {
        Fields fields = edgeFields(atype);
        Optional<Assoc> old = model.edge(id1, atype, id2);
        Optional<Long> time = random.nextInt(5) == 0 ? Optional.empty() : Optional.of(time());
        WriteOp<Assoc> op = time.map(given -> Op.assocAdd(id1, atype, id2, given, fields))
                .orElse(Op.assocAdd(id1, atype, id2, fields));
        write(op, old.map(Assoc::version), false).ifPresent(add -> {
            assertThat(add.created()).isEqualTo(old.isEmpty());
            model.putEdge(
                    id1,
                    atype,
                    id2,
                    time.or(() -> old.map(Assoc::time)).orElse(add.value().time()),
                    add.stamp(),
                    fields);
            assertThat(model.edge(id1, atype, id2)).contains(add.value());
        });
    }

    private void updateEdge(long id1, String atype, long id2) {
        Optional<Assoc> old = model.edge(id1, atype, id2);
        Fields patch = edgeFields(atype);
        Optional<Long> time = random.nextBoolean() ? Optional.of(time()) : Optional.empty();
        WriteOp<Assoc> op = time.map(given -> Op.assocUpdate(id1, atype, id2, given, patch))
                .orElseGet(() -> Op.assocUpdate(id1, atype, id2, patch));
        write(op, old.map(Assoc::version), true).ifPresent(update -> {
            Fields merged = old.orElseThrow().fields();
            for (String name : patch.names()) {
                merged = merged.with(name, patch.get(name));
            }
            model.putEdge(id1, atype, id2, time.orElse(old.orElseThrow().time()), update.stamp(), merged);
            assertThat(model.edge(id1, atype, id2)).contains(update.value());
        });
    }

    private void deleteEdge(long id1, String atype, long id2) {
        write(Op.assocDelete(id1, atype, id2), model.edge(id1, atype, id2).map(Assoc::version), false)
                .ifPresent(delete -> assertThat(delete.value()).isEqualTo(model.deleteEdge(id1, atype, id2)));
    }

    private void changeType(long id1, String atype, long id2, String to) {
        Optional<Assoc> old = model.edge(id1, atype, id2);
        write(Op.assocChangeType(id1, atype, id2, to), old.map(Assoc::version), true)
                .ifPresent(change -> {
                    model.deleteEdge(id1, atype, id2);
                    model.putEdge(
                            id1,
                            to,
                            id2,
                            old.orElseThrow().time(),
                            change.stamp(),
                            old.orElseThrow().fields());
                    assertThat(model.edge(id1, to, id2)).contains(change.value());
                });
    }

    /** Sends a write, at times with a condition or twice under one key. Gives nothing if it was rightly refused. */
    private <T> Optional<Result<T>> write(WriteOp<T> plain, Optional<Long> version, boolean needsRow) {
        boolean holds = random.nextBoolean();
        int kind = random.nextInt(8);
        WriteOp<T> op = switch (kind) {
            case 0 -> plain.ifExists(holds == version.isPresent());
            case 1 -> plain.ifVersion(version.orElse(1L) - (holds ? 0 : 1));
            case 2 -> plain.requestId("key " + random.nextLong());
            default -> plain;
        };
        boolean conditionFails = (kind == 0 && !holds) || (kind == 1 && (!holds || version.isEmpty()));
        if (conditionFails || (needsRow && version.isEmpty())) {
            assertRefused(op, conditionFails ? ErrorCode.CONDITION_FAILED : ErrorCode.NOT_FOUND);
            return Optional.empty();
        }
        Result<T> result = Futures.await(tao.submit(op));
        assertThat(result.stamp()).isGreaterThan(version.orElse(0L));
        if (result.inverse() == Inverse.PENDING) {
            awaitInverses.run();
        }
        if (kind == 2) {
            assertThat(tao.call(op)).isEqualTo(result.value());
        }
        return Optional.of(result);
    }

    private void getObject(String type, long id) {
        assertThat(tao.objGet(type, id)).isEqualTo(model.object(type, id));
    }

    private void getUntyped(long id) {
        List<TaoObject> found = model.objects(id);
        if (found.size() > 1) {
            assertRefused(Op.objGet(id), ErrorCode.AMBIGUOUS_ID);
        } else {
            assertThat(tao.objGet(id)).isEqualTo(found.stream().findFirst());
        }
    }

    private void getEdge(long id1, String atype, long id2) {
        assertThat(tao.assocGet(id1, atype, id2)).isEqualTo(model.edge(id1, atype, id2));
    }

    /** Reads the first few pages of a random range, of the whole list or of the edges to some ids. */
    private void readPages(long id1, String atype, List<Long> id2s) {
        int limit = 1 + random.nextInt(pick(List.of(3, 40, 400)));
        boolean ascending = random.nextInt(4) == 0;
        long high = random.nextInt(4) == 0 ? time() : Long.MAX_VALUE;
        long low = random.nextInt(4) == 0 ? time() : Long.MIN_VALUE;
        int pos = random.nextInt(4) == 0 ? random.nextInt(pick(List.of(5, 200))) : 0;
        Range range = (ascending ? Range.oldest(limit) : Range.newest(limit))
                .high(high)
                .low(low)
                .pos(pos);

        List<Assoc> matching = new ArrayList<>(model.newestFirst(id1, atype));
        matching.removeIf(
                edge -> edge.time() > high || edge.time() < low || (id2s != null && !id2s.contains(edge.id2())));
        if (ascending) {
            Collections.reverse(matching);
        }
        int size = Math.min(limit, tao.schema().assocType(atype).limit());
        String next = null;
        for (int from = pos, pages = 1 + random.nextInt(4); pages > 0; pages--, from += size) {
            Page<Assoc> page = id2s == null
                    ? tao.assocRange(id1, atype, range.after(next))
                    : tao.assocGet(id1, atype, id2s, range.after(next));
            assertThat(page.items())
                    .isEqualTo(matching.stream().skip(from).limit(size).toList());
            assertThat(page.next() != null).as("there is more").isEqualTo(from + size < matching.size());
            next = page.next();
            if (next == null) {
                return;
            }
        }
    }

    private void assertRefused(Op<?> op, ErrorCode code) {
        assertThatThrownBy(() -> tao.call(op))
                .isInstanceOfSatisfying(
                        TaoException.class,
                        refusal -> assertThat(refusal.code()).isEqualTo(code));
    }

    private long objectId() {
        return allocated.isEmpty() || random.nextInt(4) > 0 ? random.nextInt(FEW_IDS) : pick(allocated);
    }

    private long id2(long id1, String atype) {
        List<Assoc> edges = model.newestFirst(id1, atype);
        return switch (random.nextInt(5)) {
            case 0 -> random.nextInt(MANY_IDS);
            case 1 -> random.nextInt(20) == 0 ? Long.MAX_VALUE : id1;
            case 2 -> random.nextInt(FEW_IDS);
            default -> edges.isEmpty() ? 0 : pick(edges).id2();
        };
    }

    private long time() {
        return random.nextInt(30) == 0 ? pick(List.of(Long.MIN_VALUE, -1L, Long.MAX_VALUE)) : random.nextInt(TIMES);
    }

    private Fields objectFields() {
        return someOf(Map.of("name", text(), "karma", random.nextLong()));
    }

    private Fields edgeFields(String atype) {
        return switch (atype) {
            case "friend" -> someOf(Map.of("note", text()));
            case "viewed" -> Fields.NONE;
            default -> someOf(Map.of("note", text(), "weight", random.nextDouble()));
        };
    }

    private Fields someOf(Map<String, Object> values) {
        Fields fields = Fields.NONE;
        for (String name : new TreeSet<>(values.keySet())) {
            int choice = random.nextInt(4);
            fields = choice == 0 ? fields : fields.with(name, choice == 1 ? null : values.get(name));
        }
        return fields;
    }

    private String text() {
        return "é😀\0'" + "x".repeat(random.nextInt(random.nextInt(40) == 0 ? 6000 : 8));
    }

    private <T> T pick(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }
}
