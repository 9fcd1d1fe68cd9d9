package dev.tao.node.transaction;

import dev.tao.node.cache.CachedList;
import dev.tao.node.cache.GraphCache;
import dev.tao.node.commit.Intent;
import dev.tao.node.placement.Databases;
import dev.tao.node.role.WriteRouter;
import dev.tao.node.timing.Timing;
import dev.tao.node.timing.Timings;
import dev.tao.protocol.async.Callback;
import dev.tao.protocol.async.Callbacks;
import dev.tao.protocol.async.Loop;
import dev.tao.protocol.async.Periodic;
import dev.tao.protocol.read.Answer;
import dev.tao.protocol.read.Edge;
import dev.tao.protocol.read.EdgeCursor;
import dev.tao.protocol.read.Read;
import dev.tao.protocol.read.Window;
import dev.tao.protocol.shard.EdgeKey;
import dev.tao.protocol.write.Outcome;
import dev.tao.protocol.write.TwoPhase;
import dev.tao.protocol.write.WriteRequest;
import dev.tao.protocol.write.WriteResult;
import dev.tao.schema.TaoException;
import dev.tao.schema.bytes.MalformedException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Ends the intents whose resolution has not come, on the shards that a leader leads. An intent is never dropped for its age: its coordinator
 * is asked, and while that cannot answer, its rows stay held.
 */
public final class IntentPoller {
    private static final int PAGE_INTENTS = 200;

    private final Databases databases;
    private final GraphCache cache;
    private final WriteRouter leaders;
    private final Supplier<List<Integer>> ledShards;
    private final Loop loop;
    private final Timings timings;

    /** By shard, the intents that its last check found. */
    private final Map<Integer, Set<Long>> seen = new HashMap<>();

    private final Set<Integer> checking = new HashSet<>();

    public IntentPoller(
            Databases databases,
            GraphCache cache,
            WriteRouter leaders,
            Supplier<List<Integer>> ledShards,
            Loop loop,
            Timings timings) {
        this.databases = databases;
        this.cache = cache;
        this.leaders = leaders;
        this.ledShards = ledShards;
        this.loop = loop;
        this.timings = timings;
    }

    public void start() {
        Periodic.every(
                loop,
                timings.ms(Timing.INTENT_POLL),
                () -> ledShards.get().stream().filter(this::mayHaveIntents).forEach(this::check));
    }

    private boolean mayHaveIntents(int shard) {
        CachedList cached = cache.list(Intent.listOf(shard));
        return cached == null
                ? databases
                        .location(shard)
                        .holder()
                        .filter(copy -> copy.row().gates().hasIntents())
                        .isPresent()
                : cached.count() > 0;
    }

    /** Reading through the cache also lets commits find the shard's intents there. */
    private void check(int shard) {
        if (!checking.add(shard)) {
            return;
        }
        Callback<List<WriteResult>> done = Callback.always(() -> checking.remove(shard));
        readAll(shard, null, new ArrayList<>(), done.after(intents -> {
            Set<Long> before = Objects.requireNonNullElse(
                    seen.put(shard, intents.stream().map(Edge::id2).collect(Collectors.toSet())), Set.of());
            Callbacks.all(
                    intents.stream().filter(edge -> before.contains(edge.id2())).toList(),
                    (edge, ended) -> ask(shard, edge, ended),
                    done);
        }));
    }

    /** The oldest may all belong to a coordinator that cannot answer. */
    private void readAll(int shard, @Nullable EdgeCursor after, List<Edge> intents, Callback<List<Edge>> done) {
        var window = new Window(Long.MAX_VALUE, Long.MIN_VALUE, false, after, 0, PAGE_INTENTS);
        cache.read(new Read.Range(Intent.listOf(shard), window), 0, done.after(found -> {
            var page = (Answer.Edges) found.answer();
            intents.addAll(page.edges());
            if (page.more()) {
                readAll(shard, intents.get(intents.size() - 1).cursor(), intents, done);
            } else {
                done.succeed(intents);
            }
        }));
    }

    private void ask(int shard, Edge edge, Callback<WriteResult> done) {
        EdgeKey key = Intent.listOf(shard).edgeTo(edge.id2());
        Intent intent;
        try {
            intent = Intent.decode(edge.data());
        } catch (MalformedException damaged) {
            // Otherwise one row would stop every leader that takes its shard. That shard's failing commits report it.
            done.fail(TaoException.from(damaged));
            return;
        }
        leaders.route(
                new WriteRequest(
                        null, new TwoPhase.AskOutcome(intent.coordinator(), intent.attempt(), key, edge.time())),
                done.after(answer -> {
                    if (answer.outcome() == Outcome.ABORTED) {
                        leaders.route(new WriteRequest(null, TwoPhase.Resolve.abort(key)), done);
                    } else {
                        done.succeed(answer);
                    }
                }));
    }
}
