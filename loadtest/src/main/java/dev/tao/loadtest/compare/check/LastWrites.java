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
 * For each row that a workload has written, what it may be once every write is answered: what a write left that no other
 * followed. Writes that were in flight together may have applied in any order. Any thread may use it.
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

    /** Whether a written row may be left as a read found it. */
    synchronized boolean mayBe(Request read, @Nullable Long found) {
        return requireNonNull(rows.get(rowOf(read))).stream().anyMatch(write -> Objects.equals(write.left, found));
    }

    private static Row rowOf(Request request) {
        boolean edge = !request.operation().onObject();
        return new Row(edge, request.id1(), edge ? request.id2() : 0);
    }
}
