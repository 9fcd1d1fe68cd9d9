package dev.tao.system.mirror;

import static dev.tao.system.mirror.Patience.awaiting;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tao.client.Tao;
import dev.tao.loadtest.servers.ChildProcess;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.Callable;

/** Breaks one thing at a time while the workload and the readers run, and waits until the mirror has got over it. */
record Faults(Source source, Deployment deployment, Workload workload, Readers readers, Tao tao) {
    /** The steps after each recovery, and those that a purge or a failover takes out of the log. */
    private static final int CALM_STEPS = 20;

    private static final int MISSED_STEPS = 15;
    private static final String LOG_IS_LOST = "copying every table again";

    enum Fault {
        KILL_MIRROR_WITH_STANDBY,
        FREEZE_MIRROR,
        KILL_MIRROR_AND_PURGE_LOG,
        KILL_LEADER,
        KILL_FOLLOWER,
        KILL_SOURCE,
        FAILOVER,
        LOSSY_FAILOVER
    }

    /** Returns each fault once a round. The lossy failover leaves no replica, so it comes once, after all that need one. */
    static List<Fault> schedule(int rounds, Random random) {
        List<Fault> all = new ArrayList<>();
        for (int i = 0; i < rounds; i++) {
            List<Fault> round = new ArrayList<>(EnumSet.complementOf(EnumSet.of(Fault.LOSSY_FAILOVER)));
            Collections.shuffle(round, random);
            all.addAll(round);
        }
        int needsReplica = Math.max(all.lastIndexOf(Fault.FAILOVER), all.lastIndexOf(Fault.KILL_MIRROR_AND_PURGE_LOG));
        all.add(random.nextInt(needsReplica, all.size()) + 1, Fault.LOSSY_FAILOVER);
        return all;
    }

    void inject(Fault fault) throws Exception {
        long logsLost = deployment.mirrorsSaid(LOG_IS_LOST);
        switch (fault) {
            case KILL_MIRROR_WITH_STANDBY -> killMirror();
            case FREEZE_MIRROR -> freezeMirrors();
            case KILL_MIRROR_AND_PURGE_LOG -> purgeLog();
            case KILL_LEADER -> deployment.killAndRestart(Deployment.Role.LEADER);
            case KILL_FOLLOWER -> deployment.killAndRestart(Deployment.Role.FOLLOWER);
            case KILL_SOURCE -> {
                workload.whileCrashSafe(source::killPrimary);
                source.restartPrimary();
            }
            case FAILOVER -> {
                source.awaitReplica();
                workload.pauseFor(() -> {
                    source.awaitReplica();
                    source.failOver();
                });
                source.rejoin();
            }
            case LOSSY_FAILOVER -> loseCommits();
        }
        awaitMirror();
        assertThat(deployment.mirrorsSaid(LOG_IS_LOST) > logsLost)
                .as("whether the mirror lost its place in the log after %s", fault)
                .isEqualTo(fault == Fault.KILL_MIRROR_AND_PURGE_LOG || fault == Fault.LOSSY_FAILOVER);
        awaitSteps(CALM_STEPS);
    }

    /** Waits until a latest read of every view has passed. */
    void awaitMirror() {
        Set<View> behind = EnumSet.allOf(View.class);
        await("a latest read of every view", () -> {
            behind.retainAll(Question.viewsBehind(tao, behind).join());
            return behind.isEmpty();
        });
    }

    /** Waits, and fails at once if anything else has. */
    void await(String what, Callable<Boolean> condition) {
        awaiting(what).until(() -> {
            workload.assertNoFailure();
            readers.assertNoFailure();
            deployment.assertAlive();
            return condition.call();
        });
    }

    /** The newer of two mirrors took over from the older one while that was frozen. */
    private void killMirror() throws IOException {
        List<ChildProcess> mirrors = deployment.mirrors();
        if (mirrors.size() == 1) {
            Deployment.awaitOutput(deployment.startMirror(source), "standing by");
        }
        deployment.kill(mirrors.get(mirrors.size() - 1));
    }

    private void freezeMirrors() throws IOException {
        List<ChildProcess> frozen = deployment.mirrors();
        for (ChildProcess mirror : frozen) {
            mirror.setFrozen(true);
        }
        deployment.startMirror(source);
        awaitMirror();
        for (ChildProcess mirror : frozen) {
            mirror.setFrozen(false);
        }
        frozen.subList(1, frozen.size()).forEach(deployment::kill);
    }

    private void purgeLog() throws Exception {
        deployment.mirrors().forEach(deployment::kill);
        awaitSteps(MISSED_STEPS);
        source.awaitReplica();
        workload.pauseFor(() -> {
            source.awaitReplica();
            source.purgeLog();
        });
        deployment.startMirror(source);
    }

    /** The mirror has applied the commits that the replica lacks, so it must take them back. */
    private void loseCommits() throws Exception {
        source.awaitReplica();
        workload.pauseFor(() -> {
            source.awaitReplica();
            source.cutOffReplica();
        });
        awaitSteps(MISSED_STEPS);
        awaitMirror();
        source.failOver();
    }

    private void awaitSteps(int count) {
        long wanted = workload.steps() + count;
        await(count + " more steps", () -> workload.steps() >= wanted);
    }
}
