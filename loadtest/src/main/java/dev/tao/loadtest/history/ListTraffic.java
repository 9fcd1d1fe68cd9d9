package dev.tao.loadtest.history;

import dev.tao.client.Ticket;
import dev.tao.client.Totals;
import dev.tao.loadtest.history.CheckedClient.Freshness;
import dev.tao.loadtest.history.CheckedClient.Row;
import dev.tao.loadtest.history.WriteStep.Kind;
import dev.tao.schema.ErrorCode;
import dev.tao.schema.Fields;
import dev.tao.schema.ListIndex;
import dev.tao.schema.write.Inverse;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Edits, tags and votes on a few stories, from either end of each edge, and compares their lists and sums with the {@link ListModel} of their rows. It does so in the
 * end, and also whenever all of a story's writes have said that their entries are done, by reading with those writes' tickets.
 */
final class ListTraffic implements Scenario {
    private static final String STORY = "story";
    private static final String VOTED = "voted";
    private static final String VOTED_BY = "voted_by";
    private static final String TAGGED = "tagged";
    private static final String VOTE = "vote";
    private static final int STORIES = 3;
    private static final int OWNERS = 3;
    private static final int OPEN_MAX = 12;
    private static final int RESENDS_MAX = 3;
    private static final long RESEND_MS = 200;

    /** Centuries away, so that a schema can make the field an expiry and delete nothing. */
    private static final Instant FIRST_TIME = Instant.parse("2500-01-01T00:00:00Z");

    private static final class Story {
        final long id;
        Ticket ticket = Ticket.NONE;
        long begun;

        /** The writes that surely did not apply, or that the ticket covers with their entries. */
        long done;

        /** The entries at its last check, and its ticket then. */
        Map<RowKey, Long> checkedEntries = Map.of();

        Ticket checkedTicket = Ticket.NONE;

        Story(long id) {
            this.id = id;
        }
    }

    private final TrafficState traffic;
    private final ScenarioClient client;

    /** The readers, who are also the authors and the tags. */
    private final List<Long> owners;

    private final List<Story> active = new ArrayList<>();
    private final List<Story> all = new ArrayList<>();
    private final List<ListIndex> lists;

    ListTraffic(TrafficState traffic) {
        this.traffic = traffic;
        this.client = new ScenarioClient(traffic, Violation.Rule.LIST, OPEN_MAX);
        this.owners = traffic.freshIds(OWNERS);
        this.lists = traffic.cluster
                .schema()
                .indexes()
                .all(ListIndex.class)
                .filter(list -> list.source().name().equals(STORY) && !list.isHidden())
                .toList();
    }

    @Override
    public void start() {
        while (active.size() < STORIES) {
            var story = new Story(traffic.freshId());
            active.add(story);
            all.add(story);
        }
        Story story = traffic.anyOf(active);
        for (int left = 1 + traffic.random.nextInt(2); left > 0; left--) {
            client.start(() -> write(story));
        }
    }

    @Override
    public CompletableFuture<?> verify() {
        Map<RowKey, Long> expected = new HashMap<>();
        return ScenarioClient.inTurn(
                        all, story -> entriesOf(story.id, Freshness.LATEST).thenAccept(expected::putAll))
                .thenCompose(done -> ScenarioClient.forEach(everyList(), list -> verify(list, expected)))
                .thenCompose(done -> ScenarioClient.inTurn(
                        Stream.concat(
                                        all.stream().map(story -> RowKey.of(story.id, VOTED_BY)),
                                        owners.stream().map(id -> RowKey.of(id, VOTED)))
                                .toList(),
                        list -> wrongTotals(list, Freshness.LATEST).thenAccept(this::report)));
    }

    private CompletableFuture<Boolean> write(Story story) {
        List<WriteStep> steps = story.begun++ == 0 ? List.of(putStory(story.id)) : draw(story.id);
        // With no key, an import's retry finds its own row and says nothing of what that derives.
        boolean hasKey = !traffic.oneIn(4) || steps.get(0).kind() == Kind.IMPORT;
        var write = new CheckedClient.Submission(steps, hasKey ? client.newKey() : null, Ticket.NONE);
        return untilDone(write, hasKey ? RESENDS_MAX : 0).thenCompose(reply -> {
            if (isPending(reply) || reply.failedWith(ErrorCode.OUTCOME_UNKNOWN)) {
                // No ticket will ever cover it, so another story takes this one's place.
                active.remove(story);
                return CompletableFuture.completedFuture(false);
            }
            story.ticket = reply.isApplied() ? story.ticket.and(reply.applied().ticket()) : story.ticket;
            return ++story.done == story.begun && reply.isApplied()
                    ? checkWithTicket(story)
                    : CompletableFuture.completedFuture(false);
        });
    }

    /** A write whose entries are pending is sent again, which may find them done. */
    private CompletableFuture<WriteReply> untilDone(CheckedClient.Submission write, int resends) {
        return client.attempt(write)
                .thenCompose(reply -> resends > 0 && isPending(reply)
                        ? client.pause(RESEND_MS)
                                .thenCompose(due -> untilDone(write, resends - 1))
                                .thenApply(again -> again.isApplied() ? again : reply)
                        : CompletableFuture.completedFuture(reply));
    }

    private static boolean isPending(WriteReply reply) {
        return reply.isApplied() && reply.applied().derived() == Inverse.PENDING;
    }

    private CompletableFuture<Boolean> checkWithTicket(Story story) {
        long begun = story.begun;
        Freshness freshness = Freshness.of(story.ticket);
        Map<RowKey, Long> shown = new HashMap<>();
        return ScenarioClient.forEach(
                        everyList(),
                        list -> client.get(list.to(story.id), freshness)
                                .thenAccept(entry -> entry.ifPresent(row -> shown.put(list.to(story.id), row.time()))))
                .thenCombine(entriesOf(story.id, freshness), (read, expected) -> difference(shown, expected))
                .thenCombine(wrongTotals(RowKey.of(story.id, VOTED_BY), freshness), (entries, totals) -> {
                    if (story.begun == begun) {
                        traffic.checker.count(CoverageCounter.ENTRIES_CHECKED);
                        report(entries.or(() -> totals)
                                .map(what -> "with the ticket of writes that said done, " + what));
                        checkTicketCovers(story, shown);
                    }
                    return true;
                });
    }

    /** A cache is seldom behind, so reads alone would miss a ticket that leaves out the shard of a changed entry. */
    private void checkTicketCovers(Story story, Map<RowKey, Long> entries) {
        for (RowKey list : everyList()) {
            RowKey entry = list.to(story.id);
            int shard = traffic.cluster.shardOf(entry.id());
            client.expect(
                    Objects.equals(entries.get(entry), story.checkedEntries.get(entry))
                            || story.ticket.stampOn(shard) > story.checkedTicket.stampOn(shard),
                    () -> entry
                            + " has changed, but the tickets of writes that said done have nothing new on its shard");
        }
        story.checkedEntries = entries;
        story.checkedTicket = story.ticket;
    }

    private CompletableFuture<Boolean> verify(RowKey list, Map<RowKey, Long> everyEntry) {
        Set<Long> ours = all.stream().map(story -> story.id).collect(Collectors.toSet());
        Map<RowKey, Long> expected = new HashMap<>(everyEntry);
        expected.keySet().removeIf(entry -> !entry.list().equals(list));
        return client.list(list, Freshness.LATEST).thenApply(entries -> {
            if (!expected.isEmpty()) {
                traffic.checker.count(CoverageCounter.LISTS_CHECKED);
            }
            // A list with no owner also has the stories of earlier histories.
            return report(difference(
                    entries.stream()
                            .filter(entry -> ours.contains(entry.rowKey().id2()))
                            .collect(Collectors.toMap(
                                    Row::rowKey, entry -> entry.value().time())),
                    expected));
        });
    }

    /** Reads a story's rows, and returns the times of the entries that they call for. */
    private CompletableFuture<Map<RowKey, Long>> entriesOf(long story, Freshness freshness) {
        List<String> types = List.of(VOTED_BY, TAGGED);
        return client.get(RowKey.of(story, STORY), freshness)
                .thenCombine(
                        ScenarioClient.forEach(types, type -> client.list(RowKey.of(story, type), freshness)),
                        (found, edges) -> {
                            Map<RowKey, Long> entries = new HashMap<>();
                            found.ifPresent(object -> lists.forEach(list -> ListModel.entriesOf(
                                            list, object, type -> edges.get(types.indexOf(type.name())))
                                    .forEach((owner, time) ->
                                            entries.put(new RowKey(owner, list.name(), story), time))));
                            return entries;
                        });
    }

    private CompletableFuture<Optional<String>> wrongTotals(RowKey list, Freshness freshness) {
        return client.list(list, freshness)
                .thenCombine(
                        client.read(list, each -> each.totals(list, freshness)),
                        (votes, totals) ->
                                totals.equals(new Totals(votes.size(), Map.of(VOTE, ListModel.sumOf(votes, VOTE))))
                                        ? Optional.empty()
                                        : Optional.of(list + " has " + totals + " for " + votes));
    }

    private static Optional<String> difference(Map<RowKey, Long> shown, Map<RowKey, Long> expected) {
        return shown.equals(expected)
                ? Optional.empty()
                : Optional.of("the entries are " + shown + ", and the rows call for " + expected);
    }

    private boolean report(Optional<String> wrong) {
        return client.expect(wrong.isEmpty(), wrong::orElseThrow);
    }

    private List<RowKey> everyList() {
        return lists.stream()
                .flatMap(list -> (list.perField() == null && list.perList() == null ? List.of(0L) : owners)
                        .stream().map(owner -> RowKey.of(owner, list.name())))
                .toList();
    }

    /** A transaction names a story and at most one of its edges of each type, so never both halves of one. */
    private List<WriteStep> draw(long story) {
        List<WriteStep> steps = new ArrayList<>(List.of(
                changeStory(story),
                changeEdge(new RowKey(story, VOTED_BY, traffic.anyOf(owners)), Fields.of(VOTE, anyVote())),
                changeEdge(new RowKey(story, TAGGED, traffic.anyOf(owners)), Fields.NONE)));
        WriteStep first = steps.remove(traffic.random.nextInt(steps.size()));
        if (traffic.oneIn(4)) {
            return List.of(first, traffic.anyOf(steps));
        }
        return List.of(
                first.kind() == Kind.PUT && traffic.oneIn(5)
                        ? WriteStep.of(Kind.IMPORT, first.rowKey(), first.time(), first.fields())
                        : first);
    }

    private WriteStep changeStory(long id) {
        return traffic.oneIn(10)
                ? WriteStep.of(Kind.DELETE, RowKey.of(id, STORY))
                : traffic.oneIn(2) ? putStory(id) : WriteStep.of(Kind.PATCH, RowKey.of(id, STORY), storyFields(2));
    }

    private WriteStep putStory(long id) {
        return WriteStep.of(Kind.PUT, RowKey.of(id, STORY), storyFields(8));
    }

    /** Leaves out one field in so many, and unsets a few. */
    private Fields storyFields(int omitsOneIn) {
        Map<String, @Nullable Object> values = new TreeMap<>(Map.<String, Object>of(
                "author", traffic.anyOf(owners),
                "created", FIRST_TIME.plusMillis(traffic.random.nextInt(4)),
                "hotness", traffic.random.nextGaussian(),
                "removed", traffic.oneIn(5)));
        values.replaceAll((name, value) -> traffic.oneIn(10) ? null : value);
        values.keySet().removeIf(name -> traffic.oneIn(omitsOneIn));
        return Fields.of(values);
    }

    private WriteStep changeEdge(RowKey edge, Fields fields) {
        RowKey end = traffic.eitherEnd(edge);
        return traffic.oneIn(4)
                ? WriteStep.of(Kind.DELETE, end)
                : WriteStep.of(Kind.PUT, end, OptionalLong.of(traffic.random.nextInt(4)), fields);
    }

    /** The large ones make sums wrap. */
    private long anyVote() {
        return traffic.oneIn(8) ? traffic.random.nextLong() : traffic.random.nextLong(-2, 3);
    }
}
