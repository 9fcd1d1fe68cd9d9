package dev.tao.loadtest.history;

import static java.util.Objects.requireNonNull;

import dev.tao.client.Op;
import dev.tao.client.WriteOp;
import dev.tao.loadtest.history.WriteEvent.Effect;
import dev.tao.loadtest.history.WriteEvent.Premise;
import dev.tao.loadtest.history.WritePlan.Told;
import dev.tao.schema.Fields;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** Draws writes of every kind. Each stores its own number, so a read shows which write it saw. */
final class WritePlans {
    /** Prime, so that multiplying by anything less scatters the numbers below it without a repeat. */
    private static final long IMPORT_TIMES = 2_147_483_647;

    private final Scene scene;
    private final Set<Slot> importedObjects = new HashSet<>();

    WritePlans(Scene scene) {
        this.scene = scene;
    }

    WritePlan<?> draw(long mark) {
        if (scene.oneIn(8)) {
            return transaction(mark);
        }
        // Writes that follow one another to a row are the ones that race.
        Scene.Written recent = scene.oneIn(4) ? scene.recentWrite() : null;
        Effect last = recent == null ? null : scene.anyOf(recent.event().effects());
        Slot slot = last != null ? last.slot() : scene.oneIn(4) ? scene.anyObject() : scene.anyEdge();
        boolean object = slot.id2() == Slot.NO_ID2;
        int kind = scene.random.nextInt(20);
        if (kind < 3 && (!object || importedObjects.add(slot))) {
            return backfill(slot, mark);
        }
        if (kind == 3 && object) {
            return allocate(slot.id(), mark);
        }
        WritePlan<?> plan = kind < 13
                ? put(slot, mark)
                : kind < 18
                        ? delete(slot)
                        : (object ? update(slot, mark).needing(new Premise(slot, true, null, null)) : changeType(slot));
        if (last != null && !last.imported() && scene.oneIn(3)) {
            return plan.onlyIf(
                    new Premise(slot, true, requireNonNull(recent).event().stamp(), null));
        }
        return scene.oneIn(10) ? plan.onlyIf(new Premise(slot, scene.random.nextBoolean(), null, null)) : plan;
    }

    /** Its edges often share a far end, where their inverses must then arrive together. */
    private WritePlan<?> transaction(long mark) {
        long home = scene.anyId();
        long far = scene.neighbourOf(home);
        List<Long> sameShard = LongStream.range(scene.shape.firstId(), scene.shape.firstId() + scene.shape.ids())
                .filter(id -> scene.cluster.shardOf(id) == scene.cluster.shardOf(home))
                .boxed()
                .toList();
        Set<Slot> touched = new HashSet<>();
        List<WritePlan<?>> steps = new ArrayList<>();
        for (int tries = 2 + scene.random.nextInt(4); tries > 0; tries--) {
            long id = scene.anyOf(sameShard);
            Slot slot = scene.oneIn(4)
                    ? Slot.of(id, Scene.ITEM)
                    : new Slot(id, scene.anyOf(Scene.ATYPES), scene.oneIn(3) ? scene.neighbourOf(id) : far);
            if (touched.add(slot)) {
                Stream.ofNullable(slot.inverseIn(scene.cluster.schema())).forEach(touched::add);
                steps.add(
                        !steps.isEmpty() && scene.oneIn(5)
                                ? require(slot)
                                : scene.oneIn(3) ? delete(slot) : put(slot, mark));
            }
        }
        return WritePlan.transaction(steps);
    }

    private WritePlan<?> require(Slot slot) {
        return new WritePlan<>(
                        "require " + slot,
                        slot.id(),
                        slot.id2() == Slot.NO_ID2
                                ? Op.requireObject(slot.type(), slot.id())
                                : Op.requireAssoc(slot.id(), slot.type(), slot.id2()),
                        null,
                        result -> new Told("holds", List.of(), List.of()))
                .onlyIf(new Premise(slot, scene.random.nextBoolean(), null, null));
    }

    private WritePlan<?> put(Slot slot, long mark) {
        return slot.id2() == Slot.NO_ID2
                ? storing(
                        "obj_put",
                        slot,
                        new Value(mark, 0, 0),
                        Op.objPut(slot.type(), slot.id(), fields(mark)),
                        Scene::valueOf)
                : putEdge(slot, new Value(mark, scene.random.nextInt(Scene.TIMES), 0));
    }

    private static WritePlan<?> putEdge(Slot slot, Value value) {
        return storing(
                "assoc_add",
                slot,
                value,
                Op.assocAdd(slot.id(), slot.type(), slot.id2(), value.time(), fields(value.mark())),
                Scene::valueOf);
    }

    private static WritePlan<?> update(Slot slot, long mark) {
        return storing(
                "obj_update",
                slot,
                new Value(mark, 0, 0),
                Op.objUpdate(slot.type(), slot.id(), fields(mark)),
                Scene::valueOf);
    }

    private static <T> WritePlan<T> storing(
            String name, Slot slot, Value value, WriteOp<T> op, Function<T, Value> stored) {
        return new WritePlan<>(
                name + " " + slot + " (" + value + ")",
                slot.id(),
                op,
                List.of(new Effect(slot, value, false)),
                result -> new Told(
                        result.created() ? "created" : "replaced",
                        List.of(new Effect(
                                slot,
                                new Value(
                                        value.mark(),
                                        value.time(),
                                        stored.apply(result.value()).version()),
                                false)),
                        List.of(new Premise(slot, !result.created(), null, null))));
    }

    private static WritePlan<?> allocate(long near, long mark) {
        return new WritePlan<>(
                "obj_add near " + near, near, Op.objAdd(Scene.ITEM, fields(mark), near), List.of(), result -> {
                    Slot slot = Slot.of(result.value().id(), Scene.ITEM);
                    return new Told(
                            "id " + slot.id(),
                            List.of(new Effect(
                                    slot, new Value(mark, 0, result.value().version()), false)),
                            List.of(new Premise(slot, false, null, null)));
                });
    }

    private static WritePlan<?> delete(Slot slot) {
        return new WritePlan<>(
                "delete " + slot,
                slot.id(),
                slot.id2() == Slot.NO_ID2
                        ? Op.objDelete(slot.type(), slot.id())
                        : Op.assocDelete(slot.id(), slot.type(), slot.id2()),
                null,
                result -> new Told(
                        result.value() ? "deleted" : "absent",
                        List.of(new Effect(slot, null, false)),
                        List.of(new Premise(slot, result.value(), null, null))));
    }

    private WritePlan<?> changeType(Slot slot) {
        // A self-edge's old and new halves can be one row.
        if (slot.id() == slot.id2()) {
            return delete(slot);
        }
        var target = new Slot(
                slot.id(),
                scene.anyOf(Scene.ATYPES.stream()
                        .filter(type -> !type.equals(slot.type()))
                        .toList()),
                slot.id2());
        return new WritePlan<>(
                        "assoc_change_type " + slot + " to " + target.type(),
                        slot.id(),
                        Op.assocChangeType(slot.id(), slot.type(), slot.id2(), target.type()),
                        null,
                        result -> {
                            Value moved = Scene.valueOf(result.value());
                            return new Told(
                                    moved.toString(),
                                    List.of(new Effect(slot, null, false), new Effect(target, moved, false)),
                                    List.of(new Premise(slot, true, null, moved.mark())));
                        })
                .needing(new Premise(slot, true, null, null));
    }

    /** No two imports of a row tie in time, as then the order of their arrival would decide, which no reply tells. */
    private static WritePlan<?> backfill(Slot slot, long mark) {
        boolean object = slot.id2() == Slot.NO_ID2;
        var value = new Value(mark, object ? 0 : mark * 1_103_515_245 % IMPORT_TIMES - IMPORT_TIMES / 2, 0);
        List<Effect> effects = List.of(new Effect(slot, value, true));
        return new WritePlan<>(
                "import " + slot + " (" + value + ")",
                slot.id(),
                object
                        ? Op.importObject(slot.type(), slot.id(), fields(mark))
                        : Op.importAssoc(slot.id(), slot.type(), slot.id2(), value.time(), fields(mark)),
                effects,
                result -> new Told(result.value().name().toLowerCase(Locale.ROOT), effects, List.of()));
    }

    private static Fields fields(long mark) {
        return Fields.of(Scene.MARK, mark);
    }
}
