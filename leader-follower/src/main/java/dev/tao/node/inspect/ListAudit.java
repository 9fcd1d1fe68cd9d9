package dev.tao.node.inspect;

import dev.tao.node.derive.ListEntries;
import dev.tao.node.derive.ShardState;
import dev.tao.protocol.async.Callback;
import dev.tao.protocol.index.Total;
import dev.tao.protocol.shard.EdgeKey;
import dev.tao.protocol.shard.Key;
import dev.tao.protocol.shard.KeyedRow;
import dev.tao.protocol.shard.ListKey;
import dev.tao.protocol.shard.ObjectKey;
import dev.tao.protocol.shard.Row;
import dev.tao.protocol.write.IndexRepair;
import dev.tao.protocol.write.WriteRequest;
import dev.tao.schema.ListIndex;
import dev.tao.schema.SumIndex;
import dev.tao.schema.Type;
import dev.tao.schema.bytes.Blob;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Compares the schema's lists, hidden ones too, with their objects. Repairs go one way: after a restore an entry may outrank its object,
 * so the object's shard derives it again at a stamp past the entry's.
 */
public record ListAudit(AuditReader reader) implements Audit {
    /** One object in one list, as a scanned row names it. That row is the object, or an entry. */
    private record Member(ListIndex list, long id, KeyedRow scanned) {
        ObjectKey object() {
            return new ObjectKey(id, list.source().number());
        }
    }

    @Override
    public List<Type> types() {
        return reader.typesOf(reader.indexes(ListIndex.class));
    }

    @Override
    public void compare(List<KeyedRow> scanned, Callback<List<Discrepancy>> done) {
        List<Member> members = new ArrayList<>();
        for (ListIndex list : reader.indexes(ListIndex.class)) {
            for (KeyedRow row : scanned) {
                if (row.key().type() == list.source().number()) {
                    members.add(new Member(list, row.key().id(), row));
                } else if (row.key().type() == list.number()) {
                    members.add(new Member(list, ((EdgeKey) row.key()).id2(), row));
                }
            }
        }
        var state = new StoredState();
        scanned.forEach(row -> state.rows.put(row.key(), row.row()));
        state.load(members, AuditReader.decoding(done, loaded -> compare(members, state, done)));
    }

    @Override
    public void findInTransit(Set<Key> rows, Callback<Set<Key>> done) {
        reader.inOutboxes(rows.stream().mapToLong(entry -> ((EdgeKey) entry).id2()), rows, done);
    }

    /** An entry at the wrong time is found from its object. */
    private void compare(List<Member> members, StoredState state, Callback<List<Discrepancy>> done) {
        List<Discrepancy> found = new ArrayList<>();
        Map<Member, Map<EdgeKey, Long>> wanted = new LinkedHashMap<>();
        for (Member member : members) {
            Map<EdgeKey, Long> entries = ListEntries.of(member.list(), member.id(), state);
            if (!(member.scanned().key() instanceof EdgeKey entry)) {
                wanted.put(member, entries);
            } else if (!entries.containsKey(entry)) {
                found.add(unwanted(member, entry, state.rows.get(member.object())));
            }
        }
        reader.rows(wanted.values().stream().flatMap(entries -> entries.keySet().stream()), done, stored -> {
            wanted.forEach((member, entries) -> lacking(member, entries, stored).ifPresent(found::add));
            done.succeed(found);
        });
    }

    private Discrepancy unwanted(Member member, EdgeKey entry, @Nullable Row object) {
        var repair = new IndexRepair.Entries(member.object(), member.list().number(), OptionalLong.of(entry.id()));
        return new Discrepancy(
                member.scanned(),
                List.of(entry),
                List.of(Discrepancy.versionOf(object)),
                "%s is in %s, but %s"
                        .formatted(
                                member.object().describe(reader.schema()),
                                listOf(member, entry),
                                object == null || object.deleted() ? "does not exist" : "does not belong there"),
                List.of(new WriteRequest(null, repair)
                        .after(member.scanned().row().version())));
    }

    private Optional<Discrepancy> lacking(Member member, Map<EdgeKey, Long> entries, Map<Key, Row> stored) {
        List<EdgeKey> wrong = new ArrayList<>(0);
        entries.forEach((key, time) -> {
            Row entry = AuditReader.live(stored, key);
            if (entry == null || entry.time() != time) {
                wrong.add(key);
            }
        });
        if (wrong.isEmpty()) {
            return Optional.empty();
        }
        List<Long> versions = wrong.stream()
                .map(key -> Discrepancy.versionOf(stored.get(key)))
                .toList();
        var repair = new IndexRepair.Entries(member.object(), member.list().number(), OptionalLong.empty());
        return Optional.of(new Discrepancy(
                member.scanned(),
                List.copyOf(wrong),
                versions,
                "%s is %s %s%s"
                        .formatted(
                                member.object().describe(reader.schema()),
                                AuditReader.live(stored, wrong.get(0)) == null ? "missing from" : "out of place in",
                                listOf(member, wrong.get(0)),
                                wrong.size() == 1
                                        ? ""
                                        : ", and wrong in " + (wrong.size() - 1) + " more of those lists"),
                List.of(new WriteRequest(null, repair).after(Collections.max(versions)))));
    }

    private static String listOf(Member member, EdgeKey entry) {
        return "(" + entry.id() + ", " + member.list().name() + ")";
    }

    /** What the databases have for some members. */
    private final class StoredState implements ShardState {
        final Map<Key, Row> rows = new HashMap<>();

        private final Map<ListKey, Long> counts = new HashMap<>();
        private final Map<ListKey, List<Long>> targets = new LinkedHashMap<>();

        void load(List<Member> members, Callback<Boolean> done) {
            List<Key> keys = new ArrayList<>();
            Set<ListKey> counted = new LinkedHashSet<>();
            for (Member member : members) {
                ListIndex list = member.list();
                keys.add(member.object());
                if (list.bySum() != null) {
                    keys.add(Total.keyOf(list.bySum(), member.id()));
                } else if (list.byList() != null) {
                    counted.add(new ListKey(member.id(), list.byList().number()));
                }
                if (list.perList() != null) {
                    targets.put(new ListKey(member.id(), list.perList().number()), new ArrayList<>());
                }
            }
            reader.rows(keys.stream().filter(key -> !rows.containsKey(key)), done, found -> {
                rows.putAll(found);
                reader.forEach(
                        counted,
                        this::loadCount,
                        done.after(ended -> reader.forEach(targets.keySet(), this::loadTargets, done)));
            });
        }

        private void loadCount(ListKey list, Callback<Boolean> done) {
            reader.count(list, done.after(count -> {
                counts.put(list, count);
                done.succeed(true);
            }));
        }

        private void loadTargets(ListKey list, Callback<Boolean> done) {
            reader.edges(list, ListIndex.OWNERS_MAX, edge -> newestTargets(list).add(edge.id2()), done);
        }

        @Override
        public @Nullable Blob data(ObjectKey object) {
            Row row = AuditReader.live(rows, object);
            return row == null ? null : row.data();
        }

        @Override
        public long count(ListKey list) {
            return Objects.requireNonNull(counts.get(list));
        }

        @Override
        public long sum(SumIndex sum, long id1) {
            Row row = AuditReader.live(rows, Total.keyOf(sum, id1));
            return row == null ? 0 : row.time();
        }

        @Override
        public List<Long> newestTargets(ListKey list) {
            return Objects.requireNonNull(targets.get(list));
        }
    }
}
