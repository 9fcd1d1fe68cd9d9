package dev.tao.loadtest.compare.check;

import static java.util.Objects.requireNonNull;

import dev.tao.loadtest.workload.Request;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Tracks the values that each written row may have once every write is answered: those of the writes that no other
 * write followed. Concurrent writes may have applied in any order. Thread-safe.
 */
final class LastWrites {
    /** An object's {@code id2} is 0. */
    record Row(boolean edge, long id1, long id2) {}

    /** {@code left} is an edge's time or a hash of an object's bytes; null if it removed the row. */
    private static final class Write {
        final @Nullable Long left;
        final long sentAt;

        @Nullable
        Request unanswered;

        long answeredAt = Long.MAX_VALUE;

        Write(Request request, long sentAt) {
            this.unanswered = request;
            this.sentAt = sentAt;
            this.left = switch (request.operation()) {
                case ASSOC_ADD -> Long.valueOf(request.time());
                case OBJ_ADD, OBJ_UPDATE -> Long.valueOf(hash(request.payload().array()));
                default -> null;
            };
        }
    }

    private final Map<Row, List<Write>> rows = new HashMap<>();
    private long clock;

    static long hash(byte[] bytes) {
        return Arrays.hashCode(bytes);
    }

    synchronized void sending(Request write) {
        rows.computeIfAbsent(rowOf(write), row -> new ArrayList<>(1)).add(new Write(write, ++clock));
    }

    synchronized void answered(Request request) {
        List<Write> writes = requireNonNull(rows.get(rowOf(request)));
        Write write = writes.stream()
                .filter(each -> request.equals(each.unanswered))
                .findFirst()
                .orElseThrow();
        write.unanswered = null;
        write.answeredAt = ++clock;
        writes.removeIf(other -> other.answeredAt < write.sentAt);
    }

    synchronized List<Row> rows() {
        return List.copyOf(rows.keySet());
    }

    /** Returns whether {@code found} is a value that the row may end with. */
    synchronized boolean mayBe(Request read, @Nullable Long found) {
        return requireNonNull(rows.get(rowOf(read))).stream().anyMatch(write -> Objects.equals(write.left, found));
    }

    private static Row rowOf(Request request) {
        boolean edge = !request.operation().onObject();
        return new Row(edge, request.id1(), edge ? request.id2() : 0);
    }
}
