package dev.tao.node.inspect;

import dev.tao.protocol.async.Callback;
import dev.tao.protocol.index.Claims;
import dev.tao.protocol.shard.EdgeKey;
import dev.tao.protocol.shard.Key;
import dev.tao.protocol.shard.KeyedRow;
import dev.tao.protocol.shard.ObjectKey;
import dev.tao.protocol.shard.Row;
import dev.tao.protocol.write.IndexRepair;
import dev.tao.protocol.write.Write;
import dev.tao.protocol.write.WriteRequest;
import dev.tao.schema.Type;
import dev.tao.schema.UniqueIndex;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Compares the claims of unique keys with the objects, which are taken to be right. A claim's key is a hash of its value, so neither is
 * ever shown.
 */
public record ClaimAudit(AuditReader reader) implements Audit {
    /** A claim that a scanned row names: by being it, or by being an object with its value. */
    private record Named(UniqueIndex index, EdgeKey claim, KeyedRow scanned) {}

    @Override
    public List<Type> types() {
        return reader.typesOf(reader.indexes(UniqueIndex.class));
    }

    @Override
    public void compare(List<KeyedRow> scanned, Callback<List<Discrepancy>> done) {
        List<Named> named = new ArrayList<>();
        for (UniqueIndex index : reader.indexes(UniqueIndex.class)) {
            for (KeyedRow row : scanned) {
                EdgeKey claim = row.key().type() == index.source().number()
                        ? Claims.keyIn(index, row.row().data())
                        : null;
                if (claim != null) {
                    named.add(new Named(index, claim, row));
                } else if (row.key().type() == index.number()) {
                    named.add(new Named(index, (EdgeKey) row.key(), row));
                }
            }
        }
        Map<Key, Row> rows = new HashMap<>();
        scanned.forEach(row -> rows.put(row.key(), row.row()));
        Predicate<Key> isUnread = key -> !rows.containsKey(key);
        reader.rows(named.stream().map(Named::claim).filter(isUnread), done, claims -> {
            rows.putAll(claims);
            reader.rows(
                    named.stream()
                            .flatMap(each -> Stream.ofNullable(holderOf(each, rows)))
                            .filter(isUnread),
                    done,
                    holders -> {
                        rows.putAll(holders);
                        done.succeed(named.stream()
                                .flatMap(each -> compare(each, rows).stream())
                                .toList());
                    });
        });
    }

    /** A transaction's shards write their rows at different moments, and a mirrored object's claim goes by its outbox. */
    @Override
    public void findInTransit(Set<Key> rows, Callback<Set<Key>> done) {
        reader.inIntents(
                rows,
                done.after(held -> reader.inOutboxes(
                        rows.stream()
                                .filter(row -> row instanceof ObjectKey
                                        && reader.schema().tables().feed(row.type()))
                                .mapToLong(Key::id),
                        rows,
                        done.mapping(queued ->
                                Stream.concat(held.stream(), queued.stream()).collect(Collectors.toSet())))));
    }

    private Optional<Discrepancy> compare(Named named, Map<Key, Row> rows) {
        UniqueIndex index = named.index();
        ObjectKey holder = holderOf(named, rows);
        Row held = holder == null ? null : AuditReader.live(rows, holder);
        boolean isStale = holder != null && (held == null || !named.claim().equals(Claims.keyIn(index, held.data())));
        List<Write> repairs = new ArrayList<>();
        if (holder != null && isStale) {
            repairs.add(new IndexRepair.Claim(holder, index.number(), named.claim()));
        }
        String description;
        if (!(named.scanned().key() instanceof ObjectKey object)) {
            if (holder == null || !isStale) {
                return Optional.empty();
            }
            description = "%s keeps a value taken for %s, which %s"
                    .formatted(index.name(), describe(holder), held == null ? "does not exist" : "does not have it");
        } else if (object.equals(holder)) {
            return Optional.empty();
        } else if (holder == null || isStale) {
            description = "%s is missing from %s".formatted(describe(object), index.name());
            repairs.add(new IndexRepair.Claim(object, index.number(), null));
        } else {
            description = "%s has the same %s as %s, which a look-up finds"
                    .formatted(describe(object), index.field().name(), describe(holder));
        }
        return Optional.of(new Discrepancy(
                named.scanned(),
                Stream.<Key>concat(Stream.of(named.claim(), named.scanned().key()), Stream.ofNullable(holder))
                        .toList(),
                List.of(
                        Discrepancy.versionOf(rows.get(named.claim())),
                        Discrepancy.versionOf(holder == null ? null : rows.get(holder))),
                description,
                repairs.stream().map(repair -> new WriteRequest(null, repair)).toList()));
    }

    private static @Nullable ObjectKey holderOf(Named named, Map<Key, Row> rows) {
        Row claim = AuditReader.live(rows, named.claim());
        return claim == null
                ? null
                : new ObjectKey(claim.time(), named.index().source().number());
    }

    private String describe(ObjectKey object) {
        return object.describe(reader.schema());
    }
}
