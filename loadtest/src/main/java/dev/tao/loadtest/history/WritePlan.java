package dev.tao.loadtest.history;

import dev.tao.client.Result;
import dev.tao.client.WriteOp;
import dev.tao.loadtest.history.WriteEvent.Effect;
import dev.tao.loadtest.history.WriteEvent.Premise;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A write to make, and what each way that it can end tells about the rows.
 *
 * @param id an id on its shard
 * @param ifUnanswered what it may have done if no reply comes; null if that cannot be told, so that it must be sent
 *     under a key until one does
 */
record WritePlan<T>(
        String text, long id, WriteOp<T> op, @Nullable List<Effect> ifUnanswered, Function<Result<T>, Told> ifApplied) {
    record Told(String text, List<Effect> effects, List<Premise> premises) {}

    /** The same write, only if a row exists or not, or is at a version. */
    WritePlan<T> onlyIf(Premise condition) {
        Long version = condition.version();
        return new WritePlan<>(
                text + (version == null ? " if_exists=" + condition.exists() : " if_version=" + version),
                id,
                version == null ? op.ifExists(condition.exists()) : op.ifVersion(version),
                ifUnanswered,
                result -> {
                    Told told = ifApplied.apply(result);
                    return new Told(
                            told.text(),
                            told.effects(),
                            Stream.concat(told.premises().stream(), Stream.of(condition))
                                    .toList());
                });
    }
}
