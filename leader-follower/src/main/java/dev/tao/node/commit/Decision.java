package dev.tao.node.commit;

import dev.tao.protocol.write.Write;
import dev.tao.protocol.write.WriteResult;
import dev.tao.schema.TaoException;
import java.util.List;
import java.util.OptionalInt;
import java.util.stream.Stream;

/**
 * All that a coordinator brings to the commit that decides a transaction.
 *
 * @param prepared the parts of the write that are held by intents
 * @param claims the votes on its unique values. The failed step of a refusal is the write's own.
 * @param own the parts that the commit decides itself: none, the coordinator's, or all if their shards can commit together
 * @param mayWait whether the coordinator's part may be parked, which is safe only if its shard comes after all the prepared ones
 */
public record Decision(List<Prepared> prepared, List<Vote> claims, List<Part> own, boolean mayWait) {
    /**
     * What a write does on one shard.
     *
     * @param steps for a transaction, the numbers that its steps have in the whole; otherwise empty
     */
    public record Part(Write write, List<Integer> steps) {
        /** Makes a refusal name the step by its number in the whole write. */
        WriteResult renumber(WriteResult refusal) {
            OptionalInt step = numberOf(refusal.whole().failedStep());
            return step.isEmpty() ? refusal : refusal.withFailedStep(step);
        }

        /** Does the same for a failure. */
        public TaoException renumber(TaoException failure) {
            OptionalInt step = numberOf(failure.step());
            return step.isEmpty() ? failure : failure.atStep(step.getAsInt());
        }

        private OptionalInt numberOf(OptionalInt place) {
            return place.stream().filter(i -> i < steps.size()).map(steps::get).findFirst();
        }
    }

    public record Prepared(Part part, Vote vote) {}

    /** It decides nothing: the write is answered from its receipt if it has one, and otherwise with {@code NEEDS_PREPARING}. */
    public static final Decision NONE = new Decision(List.of(), List.of(), List.of(), false);

    public Stream<Vote> votes() {
        return Stream.concat(prepared.stream().map(Prepared::vote), claims.stream());
    }
}
