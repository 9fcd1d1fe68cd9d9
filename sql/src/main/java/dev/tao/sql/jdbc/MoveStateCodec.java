package dev.tao.sql.jdbc;

import dev.tao.schema.bytes.Blob;
import dev.tao.schema.bytes.ByteReader;
import dev.tao.schema.bytes.ByteWriter;
import dev.tao.schema.bytes.Numbered;
import dev.tao.schema.bytes.TaggedReader;
import dev.tao.schema.bytes.TaggedWriter;
import dev.tao.sql.MoveState;
import java.util.List;
import java.util.Objects;

/** A {@link MoveState} as the {@code state} and {@code custody} columns of {@code tao_shards}. */
final class MoveStateCodec {
    private static final List<MoveState.State> STATES = List.of(MoveState.State.values());

    private static final int GENERATION = 1;
    private static final int MOVE_ID = 2;
    private static final int DESTINATION = 3;
    private static final int ROWS_PER_SECOND = 4;
    private static final int KEEP_MS = 5;
    private static final int CURSOR = 6;
    private static final int ROWS = 7;
    private static final int DIFFERENCES = 8;
    private static final int KEPT_MS = 9;
    private static final int LAST_TAG = KEPT_MS;

    private MoveStateCodec() {}

    static Blob encode(MoveState state) {
        return ByteWriter.encode(out -> new TaggedWriter(out)
                .varint(GENERATION, state.generation())
                .varint(MOVE_ID, state.move().id())
                .varint(DESTINATION, state.move().to())
                .varint(ROWS_PER_SECOND, state.move().rowsPerSecond())
                .varint(KEEP_MS, state.move().keepMs())
                .blob(CURSOR, state.progress().cursor())
                .varint(ROWS, state.progress().rows())
                .varint(DIFFERENCES, state.progress().differences())
                .varint(KEPT_MS, state.progress().keptMs())
                .end());
    }

    /** {@code data} is empty for a shard that has never moved. */
    static MoveState decode(int stateNumber, Blob data) {
        MoveState.State state = Objects.requireNonNullElse(Numbered.find(STATES, stateNumber), MoveState.State.UNKNOWN);
        if (data.size() == 0) {
            return MoveState.FIRST.in(state);
        }
        var tags = new TaggedReader(new ByteReader(data), LAST_TAG);
        return new MoveState(
                state,
                tags.small(GENERATION),
                new MoveState.Move(
                        tags.varint(MOVE_ID),
                        tags.small(DESTINATION),
                        tags.natural(ROWS_PER_SECOND),
                        tags.natural(KEEP_MS)),
                new MoveState.Progress(
                        tags.blob(CURSOR), tags.natural(ROWS), tags.natural(DIFFERENCES), tags.natural(KEPT_MS)));
    }

    /** Returns whether a later release stored something that a step of a move must not drop. Other unknown tags may go. */
    static boolean needsLaterRelease(int stateNumber, Blob data) {
        return Numbered.find(STATES, stateNumber) == null
                || (data.size() > 0
                        && new TaggedReader(new ByteReader(data), LAST_TAG)
                                .unknown()
                                .anyRequired());
    }
}
