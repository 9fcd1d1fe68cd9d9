package dev.tao.cli.importer;

import static java.util.Objects.requireNonNull;

import dev.tao.protocol.index.Claims;
import dev.tao.protocol.shard.EdgeKey;
import dev.tao.protocol.shard.Row;
import dev.tao.schema.bytes.Blob;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Orders the writes that take or give up the same unique value, so that the source decides which row gets it, and timing does
 * not. Each value has a queue, and a write may be sent once it heads all of its queues. Other writes pass those that wait.
 */
final class ClaimOrder {
    /**
     * @param claims all that the write may take or give up
     * @param takes those that its object is known not to hold
     */
    private record Place(ImportRecord record, Set<EdgeKey> claims, Set<EdgeKey> takes) {}

    private final ImportTarget target;
    private final Map<EdgeKey, Deque<Place>> queues = new HashMap<>();
    private final Map<ImportRecord.Ends, Place> places = new HashMap<>();

    ClaimOrder(ImportTarget target) {
        this.target = target;
    }

    /**
     * Queues the write of an object that has no other here, and returns whether it may be sent now.
     *
     * @param stored the object's row or tombstone, or null if that is not known
     */
    boolean add(ImportRecord record, @Nullable Row stored) {
        if (target.uniqueKeys().isEmpty()) {
            return true;
        }
        Set<EdgeKey> wanted = claimsIn(stored == null ? record.data() : target.dataAfter(record, stored));
        Set<EdgeKey> held = stored == null || stored.deleted() ? Set.of() : claimsIn(stored.data());
        Set<EdgeKey> takes = new HashSet<>(wanted);
        takes.removeAll(held);
        Set<EdgeKey> claims = new HashSet<>(held);
        claims.removeAll(wanted);
        claims.addAll(takes);

        var place = new Place(record, claims, stored == null ? Set.of() : takes);
        places.put(record.ends(), place);
        claims.forEach(claim ->
                queues.computeIfAbsent(claim, first -> new ArrayDeque<>(2)).add(place));
        return isFirst(place);
    }

    /** Takes a write out of its queues, and returns those that may now be sent. */
    List<ImportRecord> remove(ImportRecord record) {
        Place place = places.remove(record.ends());
        if (place == null) {
            return List.of();
        }
        List<Place> next = new ArrayList<>();
        for (EdgeKey claim : place.claims) {
            Deque<Place> queue = requireNonNull(queues.get(claim));
            boolean wasFirst = queue.element().record.ends().equals(record.ends());
            queue.removeIf(each -> each.record.ends().equals(record.ends()));
            if (queue.isEmpty()) {
                queues.remove(claim);
            } else if (wasFirst) {
                next.add(queue.element());
            }
        }
        return next.stream().filter(this::isFirst).map(Place::record).distinct().toList();
    }

    /**
     * Returns the writes that wait for a value which this one was refused, and would be refused in their turn. Sending them one
     * by one would take hours where a million rows share a value.
     */
    List<ImportRecord> refusedWith(ImportRecord refused, String field) {
        return target.uniqueKeys().stream()
                .filter(key -> key.field().name().equals(field))
                .flatMap(key -> Stream.ofNullable(Claims.keyIn(key, refused.data())))
                .filter(claim ->
                        requireNonNull(places.get(refused.ends())).claims.contains(claim))
                .flatMap(claim -> requireNonNull(queues.get(claim)).stream()
                        .skip(1)
                        .takeWhile(place -> place.takes.contains(claim)))
                .map(Place::record)
                .toList();
    }

    private boolean isFirst(Place place) {
        return place.claims.stream()
                .allMatch(claim -> requireNonNull(queues.get(claim))
                        .element()
                        .record
                        .ends()
                        .equals(place.record.ends()));
    }

    private Set<EdgeKey> claimsIn(Blob data) {
        return target.uniqueKeys().stream()
                .flatMap(key -> Stream.ofNullable(Claims.keyIn(key, data)))
                .collect(Collectors.toSet());
    }
}
