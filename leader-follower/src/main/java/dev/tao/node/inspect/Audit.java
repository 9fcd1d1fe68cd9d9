package dev.tao.node.inspect;

import dev.tao.protocol.async.Callback;
import dev.tao.protocol.read.ScanFilter;
import dev.tao.protocol.shard.Key;
import dev.tao.protocol.shard.KeyedRow;
import dev.tao.schema.ErrorCode;
import dev.tao.schema.ObjectType;
import dev.tao.schema.Type;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Compares one kind of derived row with its sources, a page of a scan at a time. It scans both, since either can exist without the
 * other. {@code tao check} and the job that follows a restore share the audits.
 */
public interface Audit {
    /** Returns the types whose rows it compares: objects' and edges' alike. */
    List<Type> types();

    /**
     * Compares rows of those types with what is stored now. It fails with {@code too_large} if that is too much to hold at once. Live
     * writes cause discrepancies that go by themselves, and repairing one of those does no harm.
     */
    void compare(List<KeyedRow> scanned, Callback<List<Discrepancy>> done);

    /** Finds those of some {@linkplain Discrepancy#rows rows} that a write which is under way may still change. */
    default void findInTransit(Set<Key> rows, Callback<Set<Key>> done) {
        done.succeed(Set.of());
    }

    default ScanFilter filter(ScanFilter.Source table, int pageRows) {
        return ScanFilter.all(
                table,
                types().stream()
                        .filter(type -> (type instanceof ObjectType) == (table == ScanFilter.Source.OBJECTS))
                        .map(Type::number)
                        .distinct()
                        .toList(),
                pageRows);
    }

    /** Compares any number of rows. Small rows can lead to large objects, so it halves them until those fit. */
    default void compareAll(List<KeyedRow> scanned, Callback<List<Discrepancy>> done) {
        int half = scanned.size() / 2;
        Callback<List<Discrepancy>> compared = Callback.of(done::succeed, failure -> {
            if (failure.code() != ErrorCode.TOO_LARGE || half == 0) {
                done.fail(failure);
                return;
            }
            compareAll(
                    scanned.subList(0, half),
                    done.after(first -> compareAll(
                            scanned.subList(half, scanned.size()),
                            done.mapping(second -> Stream.concat(first.stream(), second.stream())
                                    .toList()))));
        });
        AuditReader.decoding(compared, (List<KeyedRow> rows) -> compare(rows, compared))
                .succeed(scanned);
    }
}
