package dev.tao.node.inspect;

import dev.tao.node.role.WriteRouter;
import dev.tao.protocol.async.Callback;
import dev.tao.protocol.async.Loop;
import dev.tao.protocol.wire.CheckFindings;
import dev.tao.protocol.write.Write;
import dev.tao.protocol.write.WriteRequest;
import java.util.ArrayList;
import java.util.List;

/** One run of one part of {@code tao check}. It collects the findings and, if asked to, makes their repairs. */
final class CheckRun {
    /** How many counts are repaired, or cached entries compared, at a time. */
    static final int PARALLEL_STEPS = 8;

    private final boolean repairs;
    private final WriteRouter leaders;
    private final Loop loop;
    private final List<String> examples = new ArrayList<>();
    private long checked;
    private long wrong;
    private long repaired;
    private long pending;
    private long duplicates;

    CheckRun(boolean repairs, WriteRouter leaders, Loop loop) {
        this.loop = loop;
        this.repairs = repairs;
        this.leaders = leaders;
    }

    void addChecked(int count) {
        checked += count;
    }

    void addPending(int count) {
        pending += count;
    }

    void addWrong(List<Discrepancy> confirmed, Callback<Boolean> done) {
        for (Discrepancy each : confirmed) {
            addWrong(each.description(), false);
            duplicates += each.repairs().isEmpty() ? 1 : 0;
        }
        new Repairer(leaders, loop).repair(repairs ? confirmed : List.of(), done.after(count -> {
            repaired += count;
            done.succeed(true);
        }));
    }

    /** Records a fault that a write can repair. The write goes through the leader, so caches follow it. */
    void addWrong(String sentence, Write repair, Callback<Boolean> done) {
        addWrong(sentence, false);
        if (!repairs) {
            done.succeed(true);
            return;
        }
        leaders.route(new WriteRequest(null, repair), done.after(result -> {
            repaired++;
            done.succeed(true);
        }));
    }

    void addWrong(String sentence, boolean isRepaired) {
        wrong++;
        repaired += isRepaired ? 1 : 0;
        if (examples.size() < CheckFindings.EXAMPLES_MAX) {
            examples.add(sentence);
        }
    }

    CheckFindings findings() {
        return new CheckFindings(checked, wrong, repaired, pending, duplicates, List.copyOf(examples));
    }
}
