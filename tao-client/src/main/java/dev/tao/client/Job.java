package dev.tao.client;

import dev.tao.protocol.job.JobState;
import dev.tao.protocol.read.Read;
import dev.tao.protocol.read.Window;
import dev.tao.protocol.shard.EdgeKey;
import dev.tao.protocol.shard.Key;
import dev.tao.protocol.shard.ListKey;
import dev.tao.schema.SystemTypes;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Background work that the cluster finishes by itself, whatever crashes.
 *
 * @param id for {@link Tao#job}
 * @param done whether it has finished
 * @param rows how many it has deleted or sent so far; one that a crash interrupted may go uncounted
 */
public record Job(String id, boolean done, long rows) {
    private static final Pattern ID = Pattern.compile("([0-9]{1,5})-([0-9a-f]{1,16})");

    static Job queued(Key key) {
        return new Job(key.id() + "-" + Long.toHexString(((EdgeKey) key).id2()), false, 0);
    }

    /** A job moves from one list to the other in a transaction, so reading them in that order cannot miss it. */
    static CompletableFuture<Optional<Job>> read(QueryReader reader, String id) {
        Matcher parts = ID.matcher(id);
        long number = parts.matches() ? Long.parseUnsignedLong(parts.group(2), 16) : -1;
        if (number < 0 || Long.parseLong(parts.group(1)) >= reader.cluster.shardCount()) {
            return CompletableFuture.completedFuture(Optional.empty());
        }
        IntFunction<CompletableFuture<Optional<Job>>> lookIn = list -> reader.edges(new Read.Members(
                        new ListKey(Long.parseLong(parts.group(1)), list), Window.newest(1), List.of(number)))
                .thenApply(found -> found.edges().stream()
                        .findFirst()
                        .map(row -> new Job(
                                id,
                                list == SystemTypes.FINISHED_JOBS,
                                JobState.of(reader.schema(), row.data()).rows())));
        return lookIn.apply(SystemTypes.JOBS)
                .thenCompose(running -> running.isPresent()
                        ? CompletableFuture.completedFuture(running)
                        : lookIn.apply(SystemTypes.FINISHED_JOBS));
    }
}
