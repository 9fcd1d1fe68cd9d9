package dev.tao.node.inspect;

import dev.tao.node.role.WriteRouter;
import dev.tao.protocol.async.Callback;
import dev.tao.protocol.async.Callbacks;
import dev.tao.protocol.async.Loop;
import dev.tao.protocol.write.IndexRepair;
import dev.tao.protocol.write.Outcome;
import dev.tao.protocol.write.WriteRequest;
import dev.tao.schema.TaoException;
import dev.tao.schema.write.Inverse;
import java.util.ArrayList;
import java.util.List;

/** Makes the repairs of discrepancies. They go through the leaders, so caches follow, and each derives from the rows as they are by then. */
public record Repairer(WriteRouter leaders, Loop loop) {
    /** Few enough that other writers hardly notice. */
    private static final int PARALLEL_REPAIRS = 200;

    /** Yields how many are known to be repaired. */
    public void repair(List<Discrepancy> discrepancies, Callback<Integer> done) {
        List<Discrepancy> repaired = new ArrayList<>();
        Callbacks.forEach(
                loop,
                discrepancies.stream().filter(each -> !each.repairs().isEmpty()).iterator(),
                PARALLEL_REPAIRS,
                (each, ended) -> make(each.repairs(), ended.after(isMade -> {
                    if (isMade) {
                        repaired.add(each);
                    }
                    ended.succeed(true);
                })),
                done.mapping(ended -> repaired.size()));
    }

    private void make(List<WriteRequest> repairs, Callback<Boolean> done) {
        WriteRequest first = repairs.get(0);
        leaders.route(first, done.after(result -> {
            if (result.outcome().refusesTicket()) {
                done.fail(TaoException.unavailable("a repair must follow a stamp that its leader cannot confirm"));
            } else if (first.change() instanceof IndexRepair.Sum sum && result.outcome() == Outcome.UNFINISHED) {
                make(List.of(new WriteRequest(null, new IndexRepair.Sum(sum.key(), sum.index(), false))), done);
            } else if (repairs.size() > 1) {
                make(repairs.subList(1, repairs.size()), done);
            } else {
                done.succeed(result.outcome() != Outcome.NOT_UNIQUE
                        && result.inverse() != Inverse.PENDING
                        && result.entries() != Inverse.PENDING);
            }
        }));
    }
}
