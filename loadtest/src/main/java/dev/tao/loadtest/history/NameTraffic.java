package dev.tao.loadtest.history;

import dev.tao.loadtest.history.CheckedClient.Freshness;
import dev.tao.loadtest.history.WriteStep.Kind;
import dev.tao.schema.Fields;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Has a few members compete for fewer unique names. They take them, swap them, and give them up by every means: renaming, deletion, erasure and expiry. {@link NameHistory} judges the replies.
 */
final class NameTraffic implements Scenario {

    static final String NAME = "name";
    static final String UNTIL = "until";
    private static final String MEMBER = "member";
    private static final int MEMBERS = 4;
    private static final int NAMES = 6;
    private static final int OPEN_MAX = 12;
    private static final int LIFE_MS_MAX = 600;

    private final TrafficState traffic;
    private final ScenarioClient client;
    private final List<Long> members;
    private final List<String> names;
    private final List<WriteReply> writes = new ArrayList<>();
    private final List<NameHistory.Lookup> lookups = new ArrayList<>();

    /** The name that each member was last seen to get, which makes a swap likely to succeed. */
    private final Map<Long, String> lastNames = new TreeMap<>();

    NameTraffic(TrafficState traffic) {
        this.traffic = traffic;
        this.client = new ScenarioClient(traffic, Violation.Rule.UNIQUE, OPEN_MAX);
        this.members = traffic.freshIds(MEMBERS);
        this.names = traffic.freshIds(NAMES).stream().map(id -> "zoë-" + id).toList();
    }

    @Override
    public void start() {
        for (int left = 1 + traffic.random.nextInt(2); left > 0; left--) {
            client.start(() -> client.attempt(draw()).thenCompose(this::onEnded));
        }
    }

    @Override
    public CompletableFuture<?> verify() {
        var history = new NameHistory(traffic, client, writes);
        lookups.forEach(history::check);
        return ScenarioClient.inTurn(
                        history.dueTimes().entrySet(),
                        due -> client.awaitExpiry(RowKey.of(due.getKey(), MEMBER), due.getValue()))
                .thenCompose(gone -> ScenarioClient.forEach(names, name -> lookUp(name, null)))
                .thenAccept(settled -> settled.forEach(history::check));
    }

    private List<WriteStep> draw() {
        RowKey member = RowKey.of(traffic.anyOf(members), MEMBER);
        // No two serials are equal, so that a schema can make them unique and refuse nothing.
        Fields named = Fields.of(NAME, inAnyCase(traffic.anyOf(names)), "serial", traffic.freshId());
        Fields expiring =
                named.with(UNTIL, Instant.ofEpochMilli(traffic.nowMs() + traffic.random.nextInt(LIFE_MS_MAX)));
        if (lastNames.size() > 1 && traffic.oneIn(4)) {
            return swap();
        }
        return List.of(
                switch (traffic.random.nextInt(16)) {
                    case 0 -> WriteStep.of(Kind.ERASE, member);
                    case 1 -> WriteStep.of(Kind.DELETE, member);
                    case 2 -> WriteStep.of(Kind.PATCH, member, Fields.of(NAME, null));
                    // Nothing writes these again, so they expire, or the names would run out.
                    case 3 -> WriteStep.of(Kind.ALLOCATE, member, expiring);
                    case 4 -> WriteStep.of(Kind.IMPORT, RowKey.of(traffic.freshId(), MEMBER), expiring);
                    case 5 -> WriteStep.of(Kind.PUT, member, expiring);
                    case 6, 7, 8 -> WriteStep.of(Kind.PATCH, member, named);
                    default -> WriteStep.of(Kind.PUT, member, named);
                });
    }

    private List<WriteStep> swap() {
        List<Long> holders = new ArrayList<>(lastNames.keySet());
        long one = holders.remove(traffic.random.nextInt(holders.size()));
        long other = traffic.anyOf(holders);
        return List.of(
                WriteStep.of(Kind.PATCH, RowKey.of(one, MEMBER), Fields.of(NAME, lastNames.get(other))),
                WriteStep.of(Kind.PUT, RowKey.of(other, MEMBER), Fields.of(NAME, lastNames.get(one))));
    }

    /** Looks up the names that a write gave, and those that it is likely to have freed. */
    private CompletableFuture<Boolean> onEnded(WriteReply write) {
        writes.add(write);
        Set<String> touched = new TreeSet<>();
        for (WriteStep step : write.isApplied() ? write.steps() : List.<WriteStep>of()) {
            Optional<String> name = NameHistory.nameIn(step);
            name.ifPresent(touched::add);
            if (step.kind() != Kind.ALLOCATE && step.kind() != Kind.IMPORT) {
                Optional.ofNullable(lastNames.remove(step.rowKey().id())).ifPresent(touched::add);
                name.ifPresent(taken -> {
                    lastNames.values().remove(taken);
                    lastNames.put(step.rowKey().id(), taken);
                });
            }
        }
        return ScenarioClient.forEach(touched, name -> lookUp(name, traffic.oneIn(4) ? null : write))
                .thenApply(lookups::addAll);
    }

    /** It carries the write's ticket, or with no write is {@code latest}. */
    private CompletableFuture<NameHistory.Lookup> lookUp(String name, @Nullable WriteReply write) {
        long startNanos = traffic.loop.nanoTime();
        Freshness freshness =
                write == null ? Freshness.LATEST : Freshness.of(write.applied().ticket());
        return client.read(name, each -> each.find(MEMBER, NAME, inAnyCase(name), freshness))
                .thenApply(found -> new NameHistory.Lookup(
                        name, write, startNanos, traffic.loop.nanoTime(), traffic.nowMs(), found.orElse(null)));
    }

    private String inAnyCase(String name) {
        return traffic.oneIn(3) ? name.toUpperCase(Locale.ROOT) : name;
    }
}
