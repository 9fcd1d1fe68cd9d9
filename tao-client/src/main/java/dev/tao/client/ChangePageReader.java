package dev.tao.client;

import dev.tao.protocol.Limits;
import dev.tao.protocol.async.Joins;
import dev.tao.protocol.shard.Change;
import dev.tao.protocol.shard.LogEntry;
import dev.tao.protocol.shard.LogPage;
import dev.tao.protocol.shard.Position;
import dev.tao.protocol.wire.ClientCall;
import dev.tao.schema.ErrorCode;
import dev.tao.schema.Schema;
import dev.tao.schema.TaoException;
import dev.tao.schema.Type;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Puts one page of the change feed together from the shards' logs, the shard that is furthest behind first. The cluster
 * keeps nothing for a consumer, so a slow one costs the writers nothing.
 */
final class ChangePageReader {
    private static final int CHANGES_MAX = 10_000;
    static final Duration WAIT_MAX = Duration.ofMinutes(1);
    private static final Duration FIRST_READ_WITHIN = Duration.ofHours(1);
    private static final long POLL_MS = 50;
    private static final int WAVE_SHARDS_MAX = 32;

    /** A wave asks for at most this many times the entries read so far, in case the next ones are larger. */
    private static final int GROWTH_MAX = 8;

    private record Taken(int shard, long epoch, Change.OfRow change) {}

    private final QueryReader reader;
    private final int limit;
    /** Their numbers; none means all. */
    private final Set<Integer> types;

    private final long deadline;
    private final ChangeCursor start;
    private final ChangeCursor cursor;
    private final List<Taken> taken = new ArrayList<>();
    private long bytes;
    private long entriesRead;
    private int waveShards = 1;
    private List<Position> heads = List.of();

    private ChangePageReader(QueryReader reader, ChangeCursor start, int limit, Duration wait, Set<Integer> types) {
        this.reader = reader;
        this.types = types;
        this.limit = Math.min(limit, CHANGES_MAX);
        this.deadline = reader.loop.nanoTime() + reader.waitNanos(wait.compareTo(WAIT_MAX) < 0 ? wait : WAIT_MAX);
        this.start = start;
        this.cursor = start.copy();
    }

    static CompletableFuture<ChangePage> read(
            QueryReader reader, @Nullable String after, int limit, Duration wait, Set<String> types) {
        Range.checkLimit(limit);
        if (wait.isNegative()) {
            throw TaoException.invalid("wait must not be negative");
        }
        Set<Integer> wanted = numbersOf(types, reader.schema());
        return startOf(reader, after).thenCompose(start -> {
            var reading = new ChangePageReader(reader, start, limit, wait, wanted);
            return Joins.repeat(reading::poll).thenCompose(over -> reader.decode(reading::toPage));
        });
    }

    /** An object type and an association type may share a name, which then means both. */
    private static Set<Integer> numbersOf(Set<String> names, Schema schema) {
        List<Type> named = schema.types().stream()
                .filter(type -> names.contains(type.name()))
                .toList();
        for (String name : names) {
            if (named.stream().noneMatch(type -> type.name().equals(name))) {
                throw schema.lists().stream().anyMatch(list -> list.name().equals(name))
                        ? TaoException.invalid(name + " is a list that tao keeps, and its entries are not changes")
                        : new TaoException(
                                ErrorCode.UNKNOWN_TYPE, "the schema has no type " + TaoException.quote(name));
            }
        }
        return named.stream().map(Type::number).collect(Collectors.toSet());
    }

    private static CompletableFuture<ChangeCursor> startOf(QueryReader reader, @Nullable String after) {
        if (after != null && !after.equals(ChangeFeed.NOW)) {
            return CompletableFuture.completedFuture(ChangeCursor.parse(reader.cluster.current(), after));
        }
        return reader.call(new ClientCall.GetPositions(), heads -> ChangeCursor.at(reader.cluster.current(), heads))
                .thenCompose(
                        cursor -> after == null ? rewind(reader, cursor) : CompletableFuture.completedFuture(cursor));
    }

    /**
     * Moves the cursor back to each shard's oldest entry now, so that a later trim is detected. Entries that are about to
     * be trimmed are skipped, or the cursor would expire at once.
     */
    private static CompletableFuture<ChangeCursor> rewind(QueryReader reader, ChangeCursor cursor) {
        // Bounded by the newest stamp, because a local clock that is ahead would skip changes.
        long now = Math.min(
                reader.loop.wallMicros(),
                IntStream.range(0, reader.cluster.shardCount())
                        .mapToLong(shard -> cursor.get(shard).stamp())
                        .max()
                        .orElseThrow());
        long from = Math.max(0, now - TimeUnit.MICROSECONDS.convert(LogPage.KEPT_FOR.minus(FIRST_READ_WITHIN)));
        Iterator<Integer> shards =
                IntStream.range(0, reader.cluster.shardCount()).iterator();
        return Joins.repeat(() -> {
                    List<CompletableFuture<LogPage>> wave = new ArrayList<>();
                    while (shards.hasNext() && wave.size() < WAVE_SHARDS_MAX) {
                        wave.add(reader.call(new ClientCall.ReadLog(shards.next(), from, 1), log -> log));
                    }
                    return Joins.all(wave).thenApply(logs -> {
                        logs.stream()
                                .flatMap(log -> log.entries().stream())
                                .forEach(oldest -> cursor.set(oldest.shard(), oldest.previous()));
                        return shards.hasNext();
                    });
                })
                .thenApply(done -> cursor);
    }

    /** Completes with whether to poll again. */
    private CompletableFuture<Boolean> poll() {

        return reader.call(new ClientCall.GetPositions(), this::shardsBehind)
                .thenCompose(behind -> Joins.repeat(() -> nextWave(behind)))
                .thenCompose(done -> {
                    long leftMs = TimeUnit.NANOSECONDS.toMillis(deadline - reader.loop.nanoTime());
                    return !taken.isEmpty() || leftMs <= 0
                            ? CompletableFuture.completedFuture(false)
                            : reader.pause(Math.min(POLL_MS, leftMs));
                });
    }

    private Deque<Integer> shardsBehind(List<Position> latest) {
        heads = latest;
        return IntStream.range(0, heads.size())
                .filter(shard -> !heads.get(shard).equals(cursor.get(shard)))
                .boxed()
                .sorted(Comparator.comparingLong(this::stampOf))
                .collect(Collectors.toCollection(ArrayDeque::new));
    }

    /** The waves start small, since one busy shard may fill the page. */
    private CompletableFuture<Boolean> nextWave(Deque<Integer> behind) {
        List<Integer> shards = Stream.generate(behind::remove)
                .limit(Math.min(waveShards, behind.size()))
                .toList();
        int entriesMax = (int) Math.min(LogPage.ENTRIES_MAX, 2 + entriesWanted() / Math.max(1, shards.size()));
        return Joins.all(shards.stream()
                        .map(shard -> reader.call(
                                new ClientCall.ReadLog(shard, stampOf(shard), entriesMax), this::ofKnownTypes))
                        .toList())
                .thenApply(logs -> {
                    waveShards = Math.min(2 * waveShards, WAVE_SHARDS_MAX);
                    for (int i = 0; i < shards.size() && !isFull(); i++) {
                        take(shards.get(i), logs.get(i));
                        if (!logs.get(i).head().equals(cursor.get(shards.get(i)))) {
                            behind.addFirst(shards.get(i));
                            waveShards = 1;
                        }
                    }
                    return !isFull() && !behind.isEmpty() && !isOutOfTime();
                });
    }

    /** An entry may hold no change for the feed or thousands, so those read so far tell how many more fill the page. */
    private double entriesWanted() {
        double filled = Math.max((double) taken.size() / limit, (double) bytes / Limits.PAGE_BYTES_BEFORE_JSON);
        return entriesRead * Math.min(GROWTH_MAX, (1 - filled) / filled);
    }

    /** It throws for a type of a newer schema, which is then fetched: only that can tell whether it is an index. */
    private LogPage ofKnownTypes(LogPage log) {
        for (LogEntry entry : log.entries()) {
            entry.rowChanges().stream()
                    .map(change -> change.key().type())
                    .filter(Schema::isInDeclaredRange)
                    .forEach(reader.schema()::type);
        }
        return log;
    }

    /** Nodes leave out indexes and removed types too, but the one that read the log may not have heard of a removal. */
    private boolean isShown(Change.OfRow change) {
        return reader.schema().declares(change.key().type())
                && (types.isEmpty() || types.contains(change.key().type()));
    }

    private void take(int shard, LogPage log) {
        Position from = cursor.get(shard);
        if (!log.continues(from) && !startsAround(log, from)) {
            throw new TaoException(
                    ErrorCode.CURSOR_EXPIRED,
                    "the log of shard " + shard + " no longer goes on from this cursor: "
                            + (log.head().stamp() <= from.stamp()
                                    ? "its database has lost commits"
                                    : "it was trimmed past it, or its database has lost commits")
                            + "; take a cursor with after=now, copy the data again with tao export, and go on from there");
        }

        entriesRead += log.entries().size();
        long consumed = stampOf(shard);
        for (LogEntry entry : log.entries()) {
            long epoch = entry.position().epoch();
            for (Change.OfRow change : entry.rowChanges()) {
                if (change.stamp() > consumed && isShown(change)) {

                    // A page ends only between stamps, so it never holds part of a transaction.
                    if (isFull() && change.stamp() != stampOf(shard)) {
                        return;
                    }
                    taken.add(new Taken(shard, epoch, change));
                    bytes += change.bytes();
                    cursor.set(shard, new Position(epoch, change.stamp()));
                }
            }
            cursor.set(shard, entry.position());
        }
    }

    /** Returns whether the cursor is at one of the first entry's writes. After lost commits it would be between them. */
    private static boolean startsAround(LogPage log, Position from) {
        return !log.entries().isEmpty()
                && log.entries().get(0).position().epoch() == from.epoch()
                && log.entries().get(0).changes().stream().anyMatch(change -> change.stamp() == from.stamp());
    }

    /** The changes of other types can take longer to pass over than a caller waits. */
    private boolean isOutOfTime() {
        return !types.isEmpty()
                && reader.isHalfwayToDeadline()
                && (!taken.isEmpty() || reader.loop.nanoTime() - deadline >= 0);
    }

    private boolean isFull() {
        return taken.size() >= limit || bytes >= Limits.PAGE_BYTES_BEFORE_JSON;
    }

    private long stampOf(int shard) {
        return cursor.get(shard).stamp();
    }

    private ChangePage toPage() {
        // A type may have been removed since its change was taken.
        taken.removeIf(each -> !isShown(each.change()));
        return new ChangePage(
                taken.stream()
                        .map(each -> ReplyDecoder.change(reader.schema(), each.shard(), each.change()))
                        .toList(),
                taken.stream().map(Taken::epoch).toList(),
                start,
                cursor,
                IntStream.range(0, heads.size())
                        .allMatch(shard -> stampOf(shard) >= heads.get(shard).stamp()));
    }
}
