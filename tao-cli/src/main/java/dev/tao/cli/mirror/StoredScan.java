package dev.tao.cli.mirror;

import dev.tao.protocol.read.ScanFilter;
import dev.tao.protocol.read.ScanPage;
import dev.tao.protocol.shard.Key;
import dev.tao.protocol.shard.KeyedRow;
import dev.tao.protocol.shard.ScanCursor;
import dev.tao.protocol.wire.ClientCall;
import dev.tao.schema.AssocType;
import dev.tao.schema.Type;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Reads the keys that tao's databases hold, several scans at a time. */
final class StoredScan {
    /** Each page may take {@link Limits#PAGE_BYTES}. */
    private static final int SHARDS_AT_ONCE = 8;

    private static final int PAGE_ROWS = 1000;

    private final Destination destination;
    private final int width;
    private final Iterator<ClientCall.ScanStored> waiting;
    private List<ClientCall.ScanStored> begun = new ArrayList<>();

    StoredScan(Destination destination, int width, Stream<ClientCall.ScanStored> scans) {
        this.destination = destination;
        this.width = width;
        this.waiting = scans.iterator();
    }

    /** Scans every shard for some types. */
    static StoredScan of(Destination destination, Collection<Type> types) {
        Map<Boolean, List<Integer>> areEdges = types.stream()
                .collect(Collectors.groupingBy(
                        AssocType.class::isInstance, Collectors.mapping(Type::number, Collectors.toList())));
        return new StoredScan(
                destination,
                SHARDS_AT_ONCE,
                areEdges.entrySet().stream()
                        .map(kind -> ScanFilter.all(
                                kind.getKey() ? ScanFilter.Source.EDGES : ScanFilter.Source.OBJECTS,
                                kind.getValue(),
                                PAGE_ROWS))
                        .flatMap(filter -> IntStream.range(
                                        0, destination.cluster().shardCount())
                                .mapToObj(shard -> new ClientCall.ScanStored(shard, filter, ScanCursor.START))));
    }

    boolean hasNext() {
        return !begun.isEmpty() || waiting.hasNext();
    }

    /** Returns the keys of the next pages, which may be none. */
    List<Key> next() {
        while (begun.size() < width && waiting.hasNext()) {
            begun.add(waiting.next());
        }
        List<ClientCall.ScanStored> calls = begun;
        List<ScanPage> pages = destination.callAll(calls);
        begun = new ArrayList<>();
        for (int i = 0; i < calls.size(); i++) {
            ScanCursor next = pages.get(i).next();
            if (next != null) {
                begun.add(new ClientCall.ScanStored(
                        calls.get(i).shard(), calls.get(i).filter(), next));
            }
        }
        return pages.stream()
                .flatMap(page -> page.rows().stream())
                .map(KeyedRow::key)
                .toList();
    }
}
