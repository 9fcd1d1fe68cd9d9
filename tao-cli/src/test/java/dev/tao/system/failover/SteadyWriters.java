package dev.tao.system.failover;

import static dev.tao.system.failover.Setting.SHARDS;
import static dev.tao.system.failover.Setting.connect;
import static dev.tao.system.failover.Setting.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tao.client.Assoc;
import dev.tao.client.Tao;
import dev.tao.system.testing.Repeater;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.IntPredicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** A writer on every shard, about 200 writes a second in all. Half write in one tier and read in the other; half the reverse. */
final class SteadyWriters implements AutoCloseable {
    private static final Duration REST = Duration.ofMillis(50);
    private static final int PROGRESS_WRITES = 6;
    private static final AtomicLong RUNS = new AtomicLong();

    private final long firstId = RUNS.incrementAndGet() * 1_000_000 * SHARDS;
    private final List<Tao> clients = new ArrayList<>();
    private final List<List<Tao>> readersByTier = new ArrayList<>();
    private final List<ShardWriter> writers = new ArrayList<>();
    private final List<Repeater> repeaters = new ArrayList<>();

    SteadyWriters(String east, String west) {
        List<Tao> writing = List.of(client(east), client(west));
        readersByTier.add(new CopyOnWriteArrayList<>(List.of(client(west))));
        readersByTier.add(new CopyOnWriteArrayList<>(List.of(client(east))));
        for (int shard = 0; shard < SHARDS; shard++) {
            // In pairs, so that each tier writes to both databases.
            int tier = shard / 2 % 2;
            writers.add(new ShardWriter(firstId + shard, writing.get(tier), readersByTier.get(tier)));
        }
        writers.forEach(writer -> repeaters.add(new Repeater(REST, writer::writeOnce)));
    }

    /** Reads every later write back at this follower too. */
    void alsoReadAt(String follower) {
        Tao reader = client(follower);
        readersByTier.forEach(readers -> readers.add(reader));
    }

    long counterOn(int shard) {
        return writers.get(shard).counter();
    }

    void awaitWrites() {
        awaitWritesOn(shard -> true);
    }

    /** Waits until each of these shards has acknowledged a few more writes of every kind. */
    void awaitWritesOn(IntPredicate shards) {
        List<Integer> before = writers.stream().map(ShardWriter::acknowledged).toList();
        eventually().untilAsserted(() -> {
            repeaters.forEach(Repeater::assertNoFailure);
            IntStream.range(0, SHARDS)
                    .filter(shards)
                    .forEach(shard -> assertThat(writers.get(shard).acknowledged())
                            .as("writes on shard %d", shard)
                            .isGreaterThanOrEqualTo(before.get(shard) + PROGRESS_WRITES));
        });
    }

    /** Ends the writing, and fails if any request failed or any ticketed read was stale. */
    void finish() {
        repeaters.forEach(Repeater::stop);
        repeaters.forEach(Repeater::assertNoFailure);
        writers.forEach(ShardWriter::assertTicketsWereHonoured);
    }

    int writes() {
        return writers.stream().mapToInt(ShardWriter::acknowledged).sum();
    }

    int posts() {
        return writers.stream().mapToInt(writer -> writer.posts().size()).sum();
    }

    Duration longestPause(long sinceNanos) {
        return Duration.ofNanos(writers.stream()
                .mapToLong(writer -> writer.longestPauseNanos(sinceNanos))
                .max()
                .orElseThrow());
    }

    void assertEveryWriteAndInverseIsAt(Tao tao) {
        writers.forEach(writer -> writer.assertNothingIsLost(tao));
        Map<Long, List<Long>> fansByLandmark = writers.stream()
                .flatMap(writer -> writer.likes().stream())
                .collect(Collectors.groupingBy(Assoc::id2, Collectors.mapping(Assoc::id1, Collectors.toList())));
        eventually()
                .untilAsserted(() -> fansByLandmark.forEach((landmark, fans) -> assertThat(
                                tao.assocGet(landmark, "liked_by", fans).items())
                        .extracting(Assoc::id2)
                        .containsExactlyInAnyOrderElementsOf(fans)));
    }

    @Override
    public void close() {
        clients.forEach(Tao::close);
        repeaters.forEach(Repeater::stop);
    }

    private Tao client(String follower) {
        Tao client = connect(follower);
        clients.add(client);
        return client;
    }
}
