package dev.tao.system.mirror;

import static java.util.Objects.requireNonNull;

import dev.tao.client.ReadOp;
import dev.tao.client.Result;
import dev.tao.client.Tao;
import dev.tao.schema.ErrorCode;
import dev.tao.schema.TaoException;
import dev.tao.system.testing.Repeater;
import java.time.Duration;
import java.time.Instant;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Reads all the time, and checks that no reply is staler than it says or than was asked for. */
final class Readers implements AutoCloseable {
    private static final long UNSAID_STALENESS_MS = 1000;
    private static final Duration BOUND = Duration.ofMillis(300);
    private static final Duration REST = Duration.ofMillis(10);
    private static final int IN_FLIGHT_MAX = 24;

    /** How many reads of each kind and freshness must have had just one right answer. */
    private static final int EXACT_READS_MIN = 5;

    private static final int READS_MIN = 1000;
    private static final String SAID_STALE = "said that they were stale";

    private enum Freshness {
        DEFAULT,
        BOUNDED,
        LATEST
    }

    private record Pending(long endedNanos, Runnable check) {}

    private final Tao tao;
    private final History history;
    private final Random random;
    private final Map<Freshness, Semaphore> room = new EnumMap<>(Freshness.class);
    private final Queue<Pending> pending = new ConcurrentLinkedQueue<>();
    private final Map<String, Integer> counts = new ConcurrentSkipListMap<>();
    private final Repeater repeater;

    Readers(Tao tao, History history, long seed) {
        this.tao = tao;
        this.history = history;
        this.random = new Random(seed);
        Stream.of(Freshness.values()).forEach(freshness -> room.put(freshness, new Semaphore(IN_FLIGHT_MAX)));
        this.repeater = new Repeater(REST, this::turn);
    }

    void assertNoFailure() {
        repeater.assertNoFailure();
    }

    /** Names what has been checked too seldom so far. */
    List<String> gaps() {
        Map<String, Integer> wanted = new TreeMap<>(Map.of("checked", READS_MIN, SAID_STALE, EXACT_READS_MIN));
        for (Freshness freshness : Freshness.values()) {
            Stream.of(Question.Kind.values()).forEach(kind -> wanted.put(freshness + " " + kind, EXACT_READS_MIN));
        }
        Step.HIDDEN.forEach(step -> wanted.put("LATEST after " + step, 1));
        return wanted.keySet().stream()
                .filter(name -> counts.getOrDefault(name, 0) < wanted.get(name))
                .toList();
    }

    @Override
    public String toString() {
        return counts.toString();
    }

    @Override
    public void close() {
        repeater.stop();
    }

    private void turn() {
        room.forEach((freshness, permits) -> {
            if (permits.tryAcquire()) {
                History.Key key = history.pick(random);
                ask(key, Question.about(key, random), freshness, permits::release);
            }
        });
        // At once, since a later step would soon have the mirror read those rows anyway.
        history.takeHidden().forEach(key -> ask(key, Question.about(key, random), Freshness.LATEST, () -> {}));
        while (!pending.isEmpty() && history.covers(pending.element().endedNanos())) {
            pending.remove().check().run();
        }
    }

    private <T> void ask(History.Key key, Question<T> question, Freshness freshness, Runnable onEnd) {
        ReadOp<T> read = switch (freshness) {
            case DEFAULT -> question.read();
            case BOUNDED -> question.read().maxStaleness(BOUND);
            case LATEST -> question.read().latest();
        };
        long began = System.nanoTime();
        var unused = tao.submit(read).whenComplete((reply, failure) -> {
            long ended = System.nanoTime();
            onEnd.run();
            pending.add(new Pending(
                    ended,
                    failure == null
                            ? () -> check(key, question, freshness, reply, began, ended)
                            : () -> onFailure(failure)));
        });
    }

    private <T> void check(
            History.Key key, Question<T> question, Freshness freshness, Result<T> reply, long began, long ended) {
        long staleMs = switch (freshness) {
            case DEFAULT -> Math.max(UNSAID_STALENESS_MS, reply.staleMs());
            case BOUNDED -> BOUND.toMillis();
            case LATEST -> 0;
        };
        List<History.Version> versions = history.between(key, began - TimeUnit.MILLISECONDS.toNanos(staleMs), ended);
        if (!question.allows()
                .test(
                        reply.value(),
                        versions.stream().map(History.Version::entries).toList())) {
            throw new AssertionError(
                    "at %s a %s read (%s) of %s, at most %d ms stale, gave %s after %d ms. The source had:%s"
                            .formatted(
                                    Instant.now().minusNanos(System.nanoTime() - began),
                                    freshness,
                                    question.kind(),
                                    key,
                                    staleMs,
                                    reply.value(),
                                    (ended - began) / 1_000_000,
                                    describe(
                                            history.between(
                                                    key, began - TimeUnit.MILLISECONDS.toNanos(staleMs + 1000), ended),
                                            began)));
        }
        count("checked");
        if (reply.staleMs() > UNSAID_STALENESS_MS) {
            count(SAID_STALE);
        }
        if (versions.size() == 1) {
            count(freshness + " " + question.kind());
        }
        Step step = versions.get(0).step();
        if (freshness == Freshness.LATEST && Step.HIDDEN.contains(step) && requireNonNull(step).changes == key.view()) {
            count("LATEST after " + step);
        }
    }

    private void onFailure(Throwable failure) {
        Throwable cause = failure instanceof CompletionException ? failure.getCause() : failure;
        if (!(cause instanceof TaoException refusal)
                || !(refusal.code().retryable() || refusal.code() == ErrorCode.TOO_STALE)) {
            throw new AssertionError("a read failed: " + cause, cause);
        }
        count("refused");
    }

    private void count(String name) {
        counts.merge(name, 1, Integer::sum);
    }

    private static String describe(List<History.Version> versions, long beganNanos) {
        return versions.stream()
                .map(version -> "\n%+d ms, %s: %s"
                        .formatted(
                                (version.acknowledgedNanos() - beganNanos) / 1_000_000,
                                version.step(),
                                version.entries()))
                .collect(Collectors.joining());
    }
}
