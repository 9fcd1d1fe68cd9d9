package dev.tao.loadtest.history;

import dev.tao.client.Batch;
import dev.tao.client.Op;
import dev.tao.client.Result;
import dev.tao.client.WriteOp;
import dev.tao.loadtest.history.WriteEvent.Effect;
import dev.tao.loadtest.history.WriteEvent.Premise;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A write to make, and what each way that it can end tells about the rows.
 *
 * @param id an id on its shard
 * @param needs what must hold for it to be made; if it is refused, one of them did not
 * @param ifUnanswered what it may have done if no reply comes; null if that cannot be told, so that it must be sent
 *     under a key until one does
 */
record WritePlan<T>(
        String text,
        long id,
        WriteOp<T> op,
        List<Premise> needs,
        @Nullable List<Effect> ifUnanswered,
        Function<Result<T>, Told> ifApplied) {
    record Told(String text, List<Effect> effects, List<Premise> premises) {}

    WritePlan(
            String text,
            long id,
            WriteOp<T> op,
            @Nullable List<Effect> ifUnanswered,
            Function<Result<T>, Told> ifApplied) {
        this(text, id, op, List.of(), ifUnanswered, ifApplied);
    }

    /** Steps on one shard, none of which touches another's rows. */
    static WritePlan<Batch> transaction(List<WritePlan<?>> steps) {
        return new WritePlan<>(
                steps.stream().map(WritePlan::text).collect(Collectors.joining("; ", "transaction [", "]")),
                steps.get(0).id(),
                Op.transaction(steps.stream().map(WritePlan::op).toList()),
                steps.stream().flatMap(step -> step.needs().stream()).toList(),
                null,
                result -> {
                    List<Told> told = steps.stream()
                            .map(step -> step.told(result.value()))
                            .toList();
                    return new Told(
                            told.stream().map(Told::text).toList().toString(),
                            told.stream()
                                    .flatMap(each -> each.effects().stream())
                                    .toList(),
                            told.stream()
                                    .flatMap(each -> each.premises().stream())
                                    .toList());
                });
    }

    WritePlan<T> needing(Premise premise) {
        return new WritePlan<>(
                text, id, op, Stream.concat(needs.stream(), Stream.of(premise)).toList(), ifUnanswered, ifApplied);
    }

    /** The same write, only if a row exists or not, or is at a version. */
    WritePlan<T> onlyIf(Premise condition) {
        Long version = condition.version();
        return new WritePlan<>(
                        text + (version == null ? " if_exists=" + condition.exists() : " if_version=" + version),
                        id,
                        version == null ? op.ifExists(condition.exists()) : op.ifVersion(version),
                        needs,
                        ifUnanswered,
                        ifApplied)
                .needing(condition);
    }

    /** What an answer says, with what held for it to be given. */
    Told told(Result<T> result) {
        Told told = ifApplied.apply(result);
        return new Told(
                told.text(),
                told.effects(),
                Stream.concat(told.premises().stream(), needs.stream()).toList());
    }

    private Told told(Batch results) {
        return told(results.result(op));
    }
}
