package dev.tao.node.sim;

import dev.tao.loadtest.history.CheckedClient;
import dev.tao.loadtest.history.ListModel;
import dev.tao.loadtest.history.RowKey;
import dev.tao.loadtest.history.RowValue;
import dev.tao.protocol.index.Claims;
import dev.tao.protocol.index.DueTimes;
import dev.tao.protocol.index.Total;
import dev.tao.protocol.shard.EdgeKey;
import dev.tao.protocol.shard.Key;
import dev.tao.protocol.shard.ListKey;
import dev.tao.protocol.shard.Row;
import dev.tao.schema.AssocType;
import dev.tao.schema.ExpiryIndex;
import dev.tao.schema.FieldCodec;
import dev.tao.schema.Fields;
import dev.tao.schema.Index;
import dev.tao.schema.Indexes;
import dev.tao.schema.ListIndex;
import dev.tao.schema.Schema;
import dev.tao.schema.SumIndex;
import dev.tao.schema.SystemTypes;
import dev.tao.schema.Type;
import dev.tao.schema.UniqueIndex;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Compares the indexes of a quiet cluster, hidden ones included, with what a plain model makes of the rows in its databases. */
final class IndexConvergence {
    /** The traffic deletes no row of these types, so only an expiry can leave them a tombstone. */
    private static final Set<String> ONLY_EXPIRED = Set.of("session", "mutes", "muted_by");

    private final Schema schema;
    private final SimTables all;
    private final boolean wasRestored;

    /** After a restore, two objects may hold one unique value. */
    IndexConvergence(SimCluster sim, boolean wasRestored) {
        this.schema = sim.schema();
        this.wasRestored = wasRestored;
        this.all = new SimTables("all", sim.cluster.shardCount());
        for (SimDatabase database : sim.databases) {
            copyServed(database.tables(), tables -> tables.objects);
            copyServed(database.tables(), tables -> tables.edges);
            copyServed(database.tables(), tables -> tables.tombstones);
        }
    }

    /** Describes the rows of the indexes that are wrong or missing. */
    List<String> differences() {
        Indexes indexes = schema.indexes();
        return Stream.of(
                        indexes.all(ListIndex.class).flatMap(this::compare),
                        indexes.all(SumIndex.class).flatMap(this::compare),
                        indexes.all(UniqueIndex.class).flatMap(this::compare),
                        indexes.all(ExpiryIndex.class).flatMap(this::compare))
                .flatMap(each -> each)
                .toList();
    }

    /** Returns the rows of removed indexes, and the tombstones that should have been reclaimed. */
    List<Key> leftovers() {
        return Stream.concat(
                        Stream.of(all.edges, all.tombstones)
                                .flatMap(table -> table.keySet().stream())
                                .filter(key -> schema.isRemoved(
                                        key.type() == SystemTypes.SUMS ? (int) ((EdgeKey) key).id2() : key.type())),
                        all.tombstones.keySet().stream()
                                .filter(key -> all.live(key) == null)
                                .filter(key -> schema.indexes().get(key.type()) != null
                                        || ONLY_EXPIRED.contains(
                                                key.typeIn(schema).name())))
                .toList();
    }

    /** Returns the claims that some object calls for, and that none has. */
    Set<Key> missingClaims() {
        return schema.indexes()
                .all(UniqueIndex.class)
                .flatMap(unique -> holdersOf(unique).keySet().stream())
                .filter(claim -> all.live(claim) == null)
                .collect(Collectors.toSet());
    }

    private Stream<String> compare(ListIndex list) {
        Map<Key, Long> expected = new TreeMap<>();
        rowsOf(list.source())
                .forEach((key, row) -> ListModel.entriesOf(
                                list, decode(key, row).value(), type -> edgesOf(new ListKey(key.id(), type.number())))
                        .forEach((owner, time) -> expected.put(new EdgeKey(owner, list.number(), key.id()), time)));
        return differences(list, timesIn(list), expected);
    }

    private Stream<String> compare(SumIndex sum) {
        Map<Key, Total> expected = new TreeMap<>();
        rowsOf(sum.source())
                .keySet()
                .forEach(edge -> expected.computeIfAbsent(Total.keyOf(sum, edge.id()), first -> {
                    List<CheckedClient.Row> edges = edgesOf(((EdgeKey) edge).list());
                    return new Total(ListModel.sumOf(edges, sum.field().name()), edges.size(), Long.MAX_VALUE);
                }));
        Map<Key, Total> stored = new TreeMap<>();
        rowsOf(schema.type(SystemTypes.SUMS)).forEach((key, row) -> {
            if (((EdgeKey) key).id2() == sum.number()) {
                stored.put(key, Total.of(row.time(), row.data()));
            }
        });
        return differences(sum, stored, expected);
    }

    private Stream<String> compare(UniqueIndex unique) {
        Map<Key, Long> stored = timesIn(unique);
        Map<Key, List<Long>> holders = holdersOf(unique);
        if (wasRestored) {
            holders.replaceAll((claim, ids) -> ids.contains(stored.get(claim)) ? List.of(stored.get(claim)) : ids);
        }
        Map<Key, List<Long>> claimed = new TreeMap<>();
        stored.forEach((claim, owner) -> claimed.put(claim, List.of(owner)));
        return differences(unique, claimed, holders);
    }

    /** Returns the objects that have each value, by the key of its claim. */
    private Map<Key, List<Long>> holdersOf(UniqueIndex unique) {
        Map<Key, List<Long>> holders = new TreeMap<>();
        rowsOf(unique.source()).forEach((key, row) -> {
            Object value = fieldsOf(key, row).get(unique.field().name());
            if (value != null) {
                holders.computeIfAbsent(Claims.keyOf(unique, value), first -> new ArrayList<>())
                        .add(key.id());
            }
        });
        return holders;
    }

    private Stream<String> compare(ExpiryIndex expiry) {
        Map<Key, Long> expected = new TreeMap<>();
        rowsOf(expiry.source())
                .forEach((key, row) -> fieldsOf(key, row)
                        .findInstant(expiry.field().name())
                        .ifPresent(time -> expected.put(key, time.toEpochMilli())));
        Map<Key, Long> stored = new TreeMap<>();
        rowsOf(schema.type(expiry.number())).values().forEach(row -> stored.putAll(DueTimes.decode(row.data())));
        return differences(expiry, stored, expected);
    }

    private static <T> Stream<String> differences(Index index, Map<Key, T> stored, Map<Key, T> expected) {
        return Stream.concat(stored.keySet().stream(), expected.keySet().stream())
                .distinct()
                .filter(key -> !Objects.equals(stored.get(key), expected.get(key)))
                .map(key -> "%s has %s at %s, and the rows call for %s"
                        .formatted(index.name(), stored.get(key), key, expected.get(key)));
    }

    private Map<Key, Long> timesIn(Index index) {
        Map<Key, Long> times = new TreeMap<>();
        rowsOf(schema.type(index.number())).forEach((key, row) -> times.put(key, row.time()));
        return times;
    }

    private Map<Key, Row> rowsOf(Type type) {
        Map<Key, Row> rows = new LinkedHashMap<>();
        (type instanceof AssocType ? all.edges : all.objects).forEach((key, row) -> {
            if (key.type() == type.number()) {
                rows.put(key, row);
            }
        });
        return rows;
    }

    private List<CheckedClient.Row> edgesOf(ListKey list) {
        return all.edgesOf(list).entrySet().stream()
                .map(edge -> decode(edge.getKey(), edge.getValue()))
                .toList();
    }

    private CheckedClient.Row decode(Key key, Row row) {
        return new CheckedClient.Row(
                new RowKey(
                        key.id(), key.typeIn(schema).name(), key instanceof EdgeKey edge ? edge.id2() : RowKey.NO_ID2),
                RowValue.of(fieldsOf(key, row), row.time(), row.version()));
    }

    private Fields fieldsOf(Key key, Row row) {
        return FieldCodec.decode(key.typeIn(schema), row.data());
    }

    private void copyServed(SimTables from, Function<SimTables, Map<Key, Row>> table) {
        table.apply(from).forEach((key, row) -> {
            if (from.serves(from.shardOf(key))) {
                table.apply(all).put(key, row);
            }
        });
    }
}
