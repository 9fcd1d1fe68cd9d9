package dev.tao.loadtest.history;

import static java.util.Objects.requireNonNull;

import dev.tao.loadtest.history.CheckedClient.Row;
import dev.tao.loadtest.history.CheckedClient.StepReply;
import dev.tao.loadtest.history.WriteEvent.Effect;
import dev.tao.protocol.Cluster;
import dev.tao.protocol.write.Outcome;
import dev.tao.schema.ErrorCode;
import dev.tao.schema.Field;
import dev.tao.schema.Fields;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Works out what a step does, by the manual and with none of the product's code. What depends on the row before, such
 * as the fields that a patch leaves alone, is taken from the reply and becomes a {@link Precondition} for the checker to prove.
 */
record WriteModel(Cluster cluster) {
    /**
     * What an answered step did.
     *
     * @param reply what it should have answered
     */
    record Expected(StepReply reply, List<Effect> effects, List<Precondition> premises) {}

    /** What it may have done if no reply comes. Null if that cannot be told, so that it must be sent under a key until one does. */
    @Nullable
    List<Effect> ifUnanswered(WriteStep step) {
        return switch (step.kind()) {
            case PUT -> step.omitsTime() ? null : List.of(new Effect(step.slot(), given(step, 0), false));
            case IMPORT -> List.of(new Effect(step.slot(), given(step, 0), true));
            case ALLOCATE -> List.of();
            case PATCH, DELETE, CHANGE_TYPE, REQUIRE -> null;
        };
    }

    /** What the step needs, as far as a refusal with this code says that it was not so. */
    Stream<Precondition> needs(WriteStep step, ErrorCode refusal) {
        boolean needsRow = step.kind() == WriteStep.Kind.PATCH || step.kind() == WriteStep.Kind.CHANGE_TYPE;
        return refusal == ErrorCode.CONDITION_FAILED
                ? Stream.ofNullable(step.condition())
                : refusal == ErrorCode.NOT_FOUND && needsRow
                        ? Stream.of(new Precondition.Exists(step.slot(), true))
                        : Stream.empty();
    }

    Expected expect(WriteStep step, StepReply reply, long stamp) {
        RowKey slot = step.slot();
        var found = new Precondition.Exists(slot, reply.outcome() != Outcome.ABSENT);
        return switch (step.kind()) {
            case PUT -> put(step, reply, stamp);
            case ALLOCATE -> {
                long id = requireNonNull(reply.row()).slot().id();
                RowKey made = cluster.shardOf(id) == cluster.shardOf(slot.id()) ? RowKey.of(id, slot.type()) : slot;
                yield storing(Outcome.CREATED, made, given(step, stamp), new Precondition.Exists(made, false));
            }
            case PATCH -> {
                Set<String> kept = namesOf(slot);
                kept.removeAll(step.fields().names());
                yield keeping(step, kept, reply, stamp);
            }
            case CHANGE_TYPE -> {
                Set<String> kept = namesOf(slot);
                kept.retainAll(namesOf(step.target()));
                Expected moved = keeping(step, kept, reply, stamp);
                yield new Expected(
                        moved.reply(),
                        List.of(new Effect(slot, null, false), moved.effects().get(0)),
                        moved.premises());
            }
            case DELETE -> new Expected(reply, List.of(new Effect(slot, null, false)), List.of(found));
            case REQUIRE -> new Expected(reply, List.of(), List.of(found));
            case IMPORT -> backfill(step, reply, stamp);
        };
    }

    private Expected put(WriteStep step, StepReply reply, long stamp) {
        boolean existed = reply.outcome() != Outcome.CREATED;
        var before = new Precondition.Exists(step.slot(), existed);
        if (!step.omitsTime()) {
            return storing(reply.outcome(), step.slot(), given(step, stamp), before);
        }
        // A new edge's time is the database's, which Writing holds against the clock.
        return existed
                ? keeping(step, Set.of(), reply, stamp)
                : storing(
                        Outcome.CREATED,
                        step.slot(),
                        given(step, stamp).at(shown(reply).time(), stamp),
                        before);
    }

    private Expected keeping(WriteStep step, Set<String> kept, StepReply reply, long stamp) {
        RowValue value = given(step, stamp)
                .with(kept, shown(reply))
                .at(step.time().orElse(shown(reply).time()), stamp);
        return storing(
                Outcome.REPLACED,
                step.target(),
                value,
                new Precondition.Kept(step.slot(), kept, step.time().isEmpty(), value));
    }

    private Expected backfill(WriteStep step, StepReply reply, long stamp) {
        Outcome outcome = reply.outcome();
        boolean stored = outcome == Outcome.CREATED || outcome == Outcome.REPLACED;
        RowValue value = given(step, stored ? stamp : 0);
        return new Expected(
                reply,
                List.of(new Effect(step.slot(), value, true)),
                List.of(
                        stored
                                ? new Precondition.Exists(step.slot(), outcome == Outcome.REPLACED)
                                : new Precondition.MadeBy(step.slot(), value.mark(), outcome == Outcome.UNCHANGED)));
    }

    private static Expected storing(Outcome outcome, RowKey slot, RowValue value, Precondition premise) {
        return new Expected(
                new StepReply(outcome, new Row(slot, value)),
                List.of(new Effect(slot, value, false)),
                List.of(premise));
    }

    /** The row that the step's own fields make, with defaults for the rest. */
    private RowValue given(WriteStep step, long version) {
        Fields fields = step.fields();
        for (Field field : step.target().typeIn(cluster.schema()).fields()) {
            if (field.defaultValue() != null && !fields.has(field.name())) {
                fields = fields.with(field.name(), field.defaultValue());
            }
        }
        return RowValue.of(fields, step.time().orElse(0), version);
    }

    private Set<String> namesOf(RowKey slot) {
        return slot.typeIn(cluster.schema()).fields().stream()
                .map(Field::name)
                .collect(Collectors.toCollection(TreeSet::new));
    }

    private static RowValue shown(StepReply reply) {
        return requireNonNull(reply.row()).value();
    }
}
