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
 * A model of what a step does, written from the manual and with none of the product's code. What depends on the
 * previous row, such as the fields that a patch leaves alone, is taken from the reply and becomes a {@link
 * Precondition} for the checker to verify.
 */
record WriteModel(Cluster cluster) {
    /**
     * What an answered step did.
     *
     * @param reply what it should have answered
     */
    record Expected(StepReply reply, List<Effect> effects, List<Precondition> preconditions) {}

    /**
     * Returns what the step may have done if no reply comes. Null means that this cannot be known, so the step must be
     * retried under an idempotency key until it is answered.
     */
    @Nullable
    List<Effect> ifUnanswered(WriteStep step) {
        return switch (step.kind()) {
            case PUT -> step.omitsTime() ? null : List.of(new Effect(step.rowKey(), given(step, 0), false));
            case IMPORT -> List.of(new Effect(step.rowKey(), given(step, 0), true));
            case ALLOCATE -> List.of();
            case PATCH, DELETE, CHANGE_TYPE, REQUIRE, ADD, ERASE -> null;
        };
    }

    /** Returns the preconditions that a refusal with this code says were not met. */
    Stream<Precondition> needs(WriteStep step, ErrorCode refusal) {
        boolean needsRow = step.kind() == WriteStep.Kind.PATCH || step.kind() == WriteStep.Kind.CHANGE_TYPE;
        return refusal == ErrorCode.CONDITION_FAILED
                ? Stream.ofNullable(step.condition())
                : refusal == ErrorCode.NOT_FOUND && needsRow
                        ? Stream.of(new Precondition.Exists(step.rowKey(), true))
                        : Stream.empty();
    }

    Expected expect(WriteStep step, StepReply reply, long stamp) {
        RowKey rowKey = step.rowKey();
        var found = new Precondition.Exists(rowKey, reply.outcome() != Outcome.ABSENT);
        return switch (step.kind()) {
            case PUT -> put(step, reply, stamp);
            case ALLOCATE -> {
                long id = requireNonNull(reply.row()).rowKey().id();
                RowKey made =
                        cluster.shardOf(id) == cluster.shardOf(rowKey.id()) ? RowKey.of(id, rowKey.type()) : rowKey;
                yield storing(Outcome.CREATED, made, given(step, stamp), new Precondition.Exists(made, false));
            }
            case PATCH -> {
                Set<String> kept = namesOf(rowKey);
                kept.removeAll(step.fields().names());
                yield keeping(step, kept, reply, stamp);
            }
            case CHANGE_TYPE -> {
                Set<String> kept = namesOf(rowKey);
                kept.retainAll(namesOf(step.target()));
                Expected moved = keeping(step, kept, reply, stamp);
                yield new Expected(
                        moved.reply(),
                        List.of(new Effect(rowKey, null, false), moved.effects().get(0)),
                        moved.preconditions());
            }
            case DELETE -> new Expected(reply, List.of(new Effect(rowKey, null, false)), List.of(found));
            case REQUIRE -> new Expected(reply, List.of(), List.of(found));
            case IMPORT -> importRow(step, reply, stamp);
            case ADD, ERASE -> throw new IllegalArgumentException(step + " belongs to a scenario");
        };
    }

    private Expected put(WriteStep step, StepReply reply, long stamp) {
        boolean existed = reply.outcome() != Outcome.CREATED;
        var before = new Precondition.Exists(step.rowKey(), existed);
        if (!step.omitsTime()) {
            return storing(reply.outcome(), step.rowKey(), given(step, stamp), before);
        }
        // A new edge gets the database's time, which WriteRun checks against the clock.
        return existed
                ? keeping(step, Set.of(), reply, stamp)
                : storing(
                        Outcome.CREATED,
                        step.rowKey(),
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
                new Precondition.Kept(step.rowKey(), kept, step.time().isEmpty(), value));
    }

    private Expected importRow(WriteStep step, StepReply reply, long stamp) {
        Outcome outcome = reply.outcome();
        boolean stored = outcome == Outcome.CREATED || outcome == Outcome.REPLACED;
        RowValue value = given(step, stored ? stamp : 0);
        return new Expected(
                reply,
                List.of(new Effect(step.rowKey(), value, true)),
                List.of(
                        stored
                                ? new Precondition.Exists(step.rowKey(), outcome == Outcome.REPLACED)
                                : new Precondition.MadeBy(step.rowKey(), value.mark(), outcome == Outcome.UNCHANGED)));
    }

    private static Expected storing(Outcome outcome, RowKey rowKey, RowValue value, Precondition precondition) {
        return new Expected(
                new StepReply(outcome, new Row(rowKey, value)),
                List.of(new Effect(rowKey, value, false)),
                List.of(precondition));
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

    private Set<String> namesOf(RowKey rowKey) {
        return rowKey.typeIn(cluster.schema()).fields().stream()
                .map(Field::name)
                .collect(Collectors.toCollection(TreeSet::new));
    }

    private static RowValue shown(StepReply reply) {
        return requireNonNull(reply.row()).value();
    }
}
