package dev.tao.loadtest.history;

import static java.util.Objects.requireNonNull;

import dev.tao.loadtest.history.CheckedClient.Row;
import dev.tao.loadtest.history.WriteStep.Kind;
import dev.tao.schema.ErrorCode;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Who held each name, found by replaying the acknowledged writes in order of version. That order is a valid one, since a write's version passes those of the
 * object and the names that it touches. No reply says when a member expired, so one that is due counts as gone once another takes its name.
 */
final class NameHistory {
    private static final long NEVER = Long.MAX_VALUE;

    /**
     * A find by name, and what it found.
     *
     * @param after the write whose ticket it carried; null if it was {@code latest}
     */
    record Lookup(
            String name,
            @Nullable WriteReply after,
            long startNanos,
            long endNanos,
            long endMs,
            @Nullable Row found) {}

    private record Member(long id, @Nullable String name, long dueMs) {}

    /** What a write made of a name. The owner is null if it left the name free.
     *
     * @param isChange false if the owner had it already. Such a write does not wait for the one that took the name.
     */
    private record Holding(@Nullable Member owner, boolean isChange, WriteReply write) {}

    private final TrafficState traffic;
    private final ScenarioClient client;
    private final Map<Long, Member> members = new TreeMap<>();
    private final Map<String, List<Holding>> holdings = new HashMap<>();

    /** Replays the writes, and checks those that were refused. Each must have a known outcome. */
    NameHistory(TrafficState traffic, ScenarioClient client, List<WriteReply> writes) {
        this.traffic = traffic;
        this.client = client;
        writes.stream()
                .filter(WriteReply::isApplied)
                .sorted(Comparator.comparingLong(write -> write.applied().stamp()))
                .forEach(this::replay);
        writes.stream().filter(write -> write.failedWith(ErrorCode.NOT_UNIQUE)).forEach(this::checkClash);
    }

    /** Returns the name that a step gives its member, in lower case. */
    static Optional<String> nameIn(WriteStep step) {
        return step.fields().findString(NameTraffic.NAME).map(NameHistory::fold);
    }

    /** Returns when each member that expires is due, by its id. */
    Map<Long, Long> dueTimes() {
        Map<Long, Long> times = new TreeMap<>();
        members.values().stream()
                .filter(member -> member.dueMs() != NEVER)
                .forEach(member -> times.put(member.id(), member.dueMs()));
        return times;
    }

    /** A find is two reads, so it may miss a name that changes hands meanwhile. */
    void check(Lookup lookup) {
        traffic.checker.count(CoverageCounter.NAMES_LOOKED_UP);
        List<Holding> all = holdings.getOrDefault(lookup.name(), List.of());
        Predicate<Holding> mustSee = holding -> holding.isChange()
                && (lookup.after() == null
                        ? holding.write().endNanos() < lookup.startNanos()
                        : holding.write().equals(lookup.after()));
        List<Holding> possible = since(all, mustSee, lookup.endNanos());
        Row found = lookup.found();
        boolean fits = found == null
                ? possible.stream().noneMatch(mustSee)
                        || possible.stream().anyMatch(holding -> mayBeFree(holding.owner(), lookup.endMs()))
                        || possible.stream().filter(Holding::isChange).count() > 1
                : found.value().get(NameTraffic.NAME) instanceof String name
                        && fold(name).equals(lookup.name())
                        && owners(possible).anyMatch(id -> id == found.rowKey().id());
        client.expect(fits, () -> lookup + " does not fit " + possible);
    }

    private void replay(WriteReply write) {
        Map<String, Long> released = new TreeMap<>();
        List<Member> written = new ArrayList<>();
        for (int i = 0; i < write.steps().size(); i++) {
            WriteStep step = write.steps().get(i);
            long id = step.kind() == Kind.ALLOCATE
                    ? requireNonNull(write.applied().value().get(i).row())
                            .rowKey()
                            .id()
                    : step.rowKey().id();
            Member old = members.remove(id);
            client.expect(
                    old != null || step.kind() != Kind.PATCH,
                    () -> "a member that was gone, or had lost its name, is there for " + write);
            if (old != null && old.name() != null) {
                released.put(old.name(), id);
            }
            if (step.kind() != Kind.DELETE && step.kind() != Kind.ERASE) {
                long dueMs = step.kind() == Kind.PATCH && old != null
                        ? old.dueMs()
                        : step.fields()
                                .findInstant(NameTraffic.UNTIL)
                                .map(Instant::toEpochMilli)
                                .orElse(NEVER);
                written.add(new Member(id, nameIn(step).orElse(null), dueMs));
            }
        }
        if (written.size() == 2
                && written.stream()
                        .allMatch(member -> released.getOrDefault(member.name(), member.id()) != member.id())) {
            traffic.checker.count(CoverageCounter.NAMES_SWAPPED);
        }
        for (Member member : written) {
            if (member.name() != null) {
                boolean hadIt = Objects.equals(released.remove(member.name()), member.id());
                take(member.name(), new Holding(member, !hadIt, write));
            }
            members.put(member.id(), member);
        }
        released.keySet().forEach(name -> holdingsOf(name).add(new Holding(null, true, write)));
    }

    private void take(String name, Holding holding) {
        traffic.checker.count(CoverageCounter.NAMES_TAKEN);
        List<Holding> all = holdingsOf(name);
        members.values().stream()
                .filter(other -> name.equals(other.name()))
                .findFirst()
                .ifPresent(other -> {
                    client.expect(
                            mayBeFree(other, holding.write().endMs()),
                            () -> name + " has two owners: " + all.get(all.size() - 1) + " and " + holding);
                    members.remove(other.id());
                });
        all.add(holding);
    }

    /** Another member must have had the name at some moment of the call. */
    private void checkClash(WriteReply write) {
        traffic.checker.count(CoverageCounter.NAMES_REFUSED);
        if (!client.expect(
                write.failedStep().isPresent()
                        && requireNonNull(write.failure()).field().equals(Optional.of(NameTraffic.NAME)),
                () -> "a clash does not name its step and its field: " + write)) {
            return;
        }
        WriteStep step = write.steps().get(write.failedStep().getAsInt());
        List<Holding> possible = since(
                holdingsOf(nameIn(step).orElse("")),
                other -> other.write().endNanos() < write.startNanos(),
                write.endNanos());
        client.expect(
                owners(possible)
                        .anyMatch(id -> step.kind() == Kind.ALLOCATE
                                || id != step.rowKey().id()),
                () -> "a name was taken by nobody for " + write + " after " + possible);
    }

    /** Returns the last holding that a call must see, if there is one, and the later ones that had begun by its end. */
    private static List<Holding> since(List<Holding> all, Predicate<Holding> mustSee, long endNanos) {
        int first = all.size() - 1;
        while (first > 0 && !mustSee.test(all.get(first))) {
            first--;
        }
        return all.subList(Math.max(0, first), all.size()).stream()
                .filter(holding -> holding.write().startNanos() <= endNanos)
                .toList();
    }

    private static String fold(String name) {
        return name.toLowerCase(Locale.ROOT);
    }

    private static Stream<Long> owners(List<Holding> holdings) {
        return holdings.stream()
                .flatMap(holding -> Stream.ofNullable(holding.owner()))
                .map(Member::id);
    }

    private boolean mayBeFree(@Nullable Member owner, long nowMs) {
        return owner == null || traffic.checker.faults().mayHaveExpired(owner.dueMs(), nowMs);
    }

    private List<Holding> holdingsOf(String name) {
        return holdings.computeIfAbsent(name, first -> new ArrayList<>());
    }
}
