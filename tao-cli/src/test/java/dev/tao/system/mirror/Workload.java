package dev.tao.system.mirror;

import dev.tao.client.Tao;
import dev.tao.system.testing.Repeater;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Takes the application's steps in a seeded order, one at a time, and adds what each leaves to the history. They come in bursts. With
 * no rest, some table would always be due for a copy, and readers would see little but old marks.
 */
final class Workload implements AutoCloseable {
    private static final Duration PAUSE = Duration.ofMillis(2);
    private static final int BURST_STEPS_MAX = 40;
    private static final long REST_MS_MAX = 1000;
    private static final int STEPS_BEFORE_THE_MIRROR = 40;

    /** Something to do to the source. */
    interface Interruption {
        void run() throws Exception;
    }

    private final Supplier<String> url;
    private final Tao tao;
    private final History history;
    private final Random random;
    private final List<Step> deck = new ArrayList<>();
    private final Map<Step, Integer> done = new ConcurrentSkipListMap<>();
    private final AtomicLong steps = new AtomicLong();
    private final AtomicLong statements = new AtomicLong();
    private final ReentrantLock stepping = new ReentrantLock(true);
    private final ReentrantLock crashUnsafe = new ReentrantLock(true);
    private final Repeater repeater;
    private @Nullable Session session;
    private int leftInBurst;

    /** Returns once the tables have rows. {@code url} gives that of the present primary. */
    Workload(Supplier<String> url, Tao tao, History history, long seed) {
        this.tao = tao;
        this.url = url;
        this.history = history;
        this.random = new Random(seed);
        try (var first = new Session(url.get())) {
            var application = new Application(first, random);
            application.writeEveryLiteral();
            for (int i = 0; i < STEPS_BEFORE_THE_MIRROR; i++) {
                List.of(Step.THREAD, Step.FOLLOW, Step.SYMMETRIC, Step.TAG)
                        .get(i % 4)
                        .action
                        .accept(application);
            }
            history.add(first, null, System.nanoTime());
        }
        this.repeater = new Repeater(PAUSE, this::turn);
    }

    long steps() {
        return steps.get();
    }

    /** Keeps the application between two steps meanwhile. */
    void pauseFor(Interruption interruption) throws Exception {
        holding(stepping, interruption);
    }

    /** Lets it go on meanwhile, but only with steps in which the source can crash. */
    void whileCrashSafe(Interruption interruption) throws Exception {
        holding(crashUnsafe, interruption);
    }

    void assertNoFailure() {
        repeater.assertNoFailure();
    }

    /** Returns the kinds of step that have had no effect so far. */
    List<Step> gaps() {
        return Stream.of(Step.values()).filter(step -> !done.containsKey(step)).toList();
    }

    @Override
    public String toString() {
        return "%s steps of %s statements; with an effect: %s".formatted(steps, statements, done);
    }

    @Override
    public void close() {
        repeater.stop();
        Optional.ofNullable(session).ifPresent(Session::close);
    }

    private void turn() {
        if (leftInBurst-- == 0) {
            leftInBurst = random.nextInt(BURST_STEPS_MAX);
            Question.viewsBehind(tao, EnumSet.allOf(View.class))
                    .completeOnTimeout(Set.of(), REST_MS_MAX, TimeUnit.MILLISECONDS)
                    .join();
        }
        Step step = draw();
        stepping.lock();
        try {
            if (session == null) {
                session = new Session(url.get());
                // The last step's outcome is unknown, and a failover may have lost others.
                history.add(session, null, System.nanoTime());
            }
            take(step, session);
        } catch (Session.Failure e) {
            if (!e.isDisconnection()) {
                throw e;
            }
            session = null;
        } finally {
            stepping.unlock();
        }
    }

    private void take(Step step, Session in) {
        long before = in.statements();
        boolean isRefused = false;
        if (Step.NOT_CRASH_SAFE.contains(step)) {
            crashUnsafe.lock();
        }
        try {
            step.action.accept(new Application(in, random));
        } catch (Session.Failure e) {
            if (!e.isOfConstraint()) {
                throw e;
            }
            in.run("ROLLBACK");
            isRefused = true;
        } finally {
            if (crashUnsafe.isHeldByCurrentThread()) {
                crashUnsafe.unlock();
            }
        }
        if (history.add(in, step, System.nanoTime()) || (step.changes == null && !isRefused)) {
            done.merge(step, 1, Integer::sum);
        }
        statements.addAndGet(in.statements() - before);
        steps.incrementAndGet();
    }

    /** Deals from a shuffled deck, so that even a short run has the rare steps. */
    private Step draw() {
        if (deck.isEmpty()) {
            Stream.of(Step.values()).forEach(step -> deck.addAll(Collections.nCopies(step.weight, step)));
            Collections.shuffle(deck, random);
        }
        return deck.remove(deck.size() - 1);
    }

    private static void holding(ReentrantLock lock, Interruption interruption) throws Exception {
        lock.lock();
        try {
            interruption.run();
        } finally {
            lock.unlock();
        }
    }
}
